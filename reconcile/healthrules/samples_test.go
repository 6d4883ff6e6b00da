package healthrules_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// sample is one object of testdata, whose README gives the notation.
type sample struct {
	name   string
	kind   schema.GroupKind
	object *unstructured.Unstructured
	// want is a state, or Passive. says is part of "REASON: MESSAGE".
	want, says  string
	subresource bool
}

// entry is a sample as it is written.
type entry struct {
	Want        string         `json:"want"`
	Says        string         `json:"says"`
	Like        string         `json:"like"`
	Subresource *bool          `json:"subresource"`
	Generation  int64          `json:"generation"`
	Conditions  []any          `json:"conditions"`
	Object      map[string]any `json:"object"`
	Metadata    map[string]any `json:"metadata"`
	Spec        map[string]any `json:"spec"`
	Status      map[string]any `json:"status"`
}

func readSamples(t *testing.T) []sample {
	t.Helper()
	files, err := filepath.Glob("testdata/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no test data: %v", err)
	}
	var samples []sample
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var byKinds map[string]map[string]entry
		if err := yaml.UnmarshalStrict(content, &byKinds); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for key, entries := range byKinds {
			group, kinds, _ := strings.Cut(key, " ")
			for kind := range strings.FieldsSeq(kinds) {
				for name := range entries {
					samples = append(samples, newSample(t, schema.GroupKind{Group: group, Kind: kind}, entries, name))
				}
			}
		}
	}
	samples = append(samples, edited(samples)...)
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.name, b.name) })
	return samples
}

// edited raises the generation of each Ready sample that reports one. A rule
// comes before the conventions, so one that gives Ready must mind that itself.
func edited(samples []sample) []sample {
	var edits []sample
	for _, s := range samples {
		if s.want == "Ready" && strings.Contains(fmt.Sprint(s.object.Object["status"]), "observedGeneration") {
			s.name, s.want, s.says, s.object = s.name+", then edited", "Pending", "", s.object.DeepCopy()
			s.object.SetGeneration(s.object.GetGeneration() + 1)
			edits = append(edits, s)
		}
	}
	return edits
}

func newSample(t *testing.T, kind schema.GroupKind, entries map[string]entry, name string) sample {
	t.Helper()
	e := entries[name]
	// The round trip makes whole numbers int64, as a client does.
	encoded, err := (&unstructured.Unstructured{Object: merge(contentOf(t, entries, name), map[string]any{
		"apiVersion": kind.Group + "/v1", "kind": kind.Kind,
	})}).MarshalJSON()
	object := &unstructured.Unstructured{}
	if err == nil {
		err = object.UnmarshalJSON(encoded)
	}
	if err != nil {
		t.Fatalf("%s/%s: %v", kind, name, err)
	}
	return sample{
		name: kind.String() + "/" + name, kind: kind, object: object,
		want: e.Want, says: e.Says, subresource: e.Subresource == nil || *e.Subresource,
	}
}

func contentOf(t *testing.T, entries map[string]entry, name string) map[string]any {
	t.Helper()
	e, ok := entries[name]
	if !ok {
		t.Fatalf("like: there is no %q among %v", name, slices.Sorted(maps.Keys(entries)))
	}
	content := map[string]any{"metadata": map[string]any{"name": "sample", "generation": int64(1)}}
	if e.Like != "" {
		content = contentOf(t, entries, e.Like)
	}
	for field, value := range map[string]map[string]any{"metadata": e.Metadata, "spec": e.Spec, "status": e.Status} {
		if value != nil {
			merge(content, map[string]any{field: value})
		}
	}
	if e.Generation != 0 {
		merge(content, map[string]any{"metadata": map[string]any{"generation": e.Generation}})
	}
	if e.Conditions != nil {
		merge(content, map[string]any{"status": map[string]any{"conditions": e.Conditions}})
	}
	return merge(content, e.Object)
}

// merge lays a copy of patch over content: maps by key, and conditions by type.
func merge(content, patch map[string]any) map[string]any {
	for key, value := range patch {
		list, isList := value.([]any)
		inner, isMap := value.(map[string]any)
		switch {
		case isMap:
			old, _ := content[key].(map[string]any)
			if old == nil {
				old = map[string]any{}
			}
			content[key] = merge(old, inner)
		case isList && key == "conditions":
			old, _ := content[key].([]any)
			content[key] = mergeConditions(old, list)
		case isList:
			content[key] = copyList(list)
		default:
			content[key] = value
		}
	}
	return content
}

func copyList(list []any) []any {
	copied := slices.Clone(list)
	for i, item := range list {
		if inner, ok := item.(map[string]any); ok {
			copied[i] = merge(map[string]any{}, inner)
		}
	}
	return copied
}

func mergeConditions(conditions, patch []any) []any {
	for _, written := range patch {
		c := conditionOf(written)
		if i := slices.IndexFunc(conditions, func(old any) bool { return old.(map[string]any)["type"] == c["type"] }); i >= 0 {
			conditions[i] = c
		} else {
			conditions = append(conditions, c)
		}
	}
	return append([]any{}, conditions...)
}

var shorthand = regexp.MustCompile(`^([^=]+)=(\w+)(?:/([^@ ]+))?(?:@(\d+))?(?: (.*))?$`)

// conditionOf reads a map, or "Type=Status/Reason@generation message".
func conditionOf(written any) map[string]any {
	text, ok := written.(string)
	if !ok {
		return runtime.DeepCopyJSON(written.(map[string]any))
	}
	parts := shorthand.FindStringSubmatch(text)
	if parts == nil {
		panic("not a condition: " + text)
	}
	c := map[string]any{"type": parts[1], "status": parts[2], "reason": parts[3], "message": parts[5]}
	maps.DeleteFunc(c, func(_ string, value any) bool { return value == "" })
	if generation, err := strconv.ParseInt(parts[4], 10, 64); err == nil {
		c["observedGeneration"] = generation
	}
	return c
}
