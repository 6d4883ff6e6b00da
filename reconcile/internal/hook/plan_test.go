package hook

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

const label = "widget"

var configMaps = watch.Resource{Version: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = utiljson.Unmarshal(encoded, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func newFamily(t *testing.T, policy v1alpha1.UpdatePolicy) Input {
	content := parse[map[string]any](t, `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: ns, uid: parent}}`)
	kind := &parentkind.Kind{Program: &parentkind.Program{}, Binding: parentkind.Binding{
		Label: label, Watched: parentkind.KindSet{configMaps.GroupKind(): true, {Kind: "Node"}: true},
		HookPolicies: map[schema.GroupKind]v1alpha1.KindUpdatePolicy{configMaps.GroupKind(): {UpdatePolicy: policy}},
	}}
	return Input{
		Parent: &parentkind.Parent{Object: index.NewObject(&unstructured.Unstructured{Object: content}), Kind: kind, Content: content},
		Served: func(gvk schema.GroupVersionKind) (watch.Resource, bool) {
			return watch.Resource{Version: gvk.Version, Kind: gvk.Kind, Namespaced: gvk.Kind != "Node"}, gvk.Version == "v1"
		},
	}
}

func configMap(name, rest string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, %s}`, name, rest)
}

// created returns the row of a child as the server would store it, after an edit.
func created(t *testing.T, f Input, desired string, edit func(*unstructured.Unstructured)) *index.Child {
	out, err := Plan(Input{Parent: f.Parent, Served: f.Served}, parse[[]map[string]any](t, "["+desired+"]"))
	if err != nil {
		t.Fatal(err)
	}
	object := out.Actions[0].Desired
	object.SetUID(types.UID("uid-" + object.GetName()))
	object.SetResourceVersion("7")
	object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "brood"}})
	if edit != nil {
		edit(object)
	}
	return (&index.Projection{Resource: configMaps, Label: label, KeepJSON: true}).Child(object)
}

func TestPlan(t *testing.T) {
	const never, apply, recreate = v1alpha1.UpdateNever, v1alpha1.UpdateApply, v1alpha1.UpdateRecreate
	same, changed := configMap("a", `data: {k: one}, list: [{a: 1}]`), configMap("a", `data: {k: two}`)
	drift := func(o object) { o.Object["data"] = map[string]any{"k": "drifted"} }
	for name, c := range map[string]struct {
		policy v1alpha1.UpdatePolicy
		edit   func(object)
		// In desired, ECHO is the child as it was observed, and EDITED that with a change.
		desired string
		want    []string
	}{
		"unchanged":              {apply, nil, same, nil},
		"left out":               {never, nil, `null`, []string{"delete"}},
		"creates come first":     {never, nil, configMap("b", ""), []string{"create", "delete"}},
		"changed with no policy": {"", nil, changed, nil},
		"changed, Apply":         {apply, nil, changed, []string{"update"}},
		"changed, Recreate":      {recreate, nil, changed, []string{"delete"}},
		"drifted, Apply":         {apply, drift, same, []string{"repair"}},
		"drifted, Recreate":      {recreate, drift, same, nil},
		"added to by others": {apply, func(o object) {
			o.Object["list"] = []any{map[string]any{"b": true}, map[string]any{"a": int64(1), "default": "x"}}
		}, same, nil},
		"sent back":              {recreate, drift, "ECHO", nil},
		"sent back with an edit": {apply, nil, "EDITED", []string{"update"}},
		"being deleted":          {recreate, func(o object) { o.SetDeletionTimestamp(new(metav1.Now())) }, changed, nil},
		"a copy by hand":         {apply, func(o object) { o.SetManagedFields(nil) }, changed, nil},
		"orphaned":               {never, func(o object) { o.SetOwnerReferences(nil) }, ``, nil},
		"in another namespace":   {never, func(o object) { o.SetNamespace("other") }, ``, nil},
		"declared":               {never, func(o object) { o.SetLabels(map[string]string{v1alpha1.LabelInstance: "x"}) }, ``, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFamily(t, c.policy)
			row := created(t, f, same, c.edit)
			f.Rows = []*index.Child{row}
			desired := strings.NewReplacer("ECHO", string(row.JSON), "EDITED", strings.Replace(string(row.JSON), "one", "two", 1)).Replace(c.desired)
			out, err := Plan(f, parse[[]map[string]any](t, "["+desired+"]"))
			var got []string
			for _, action := range out.Actions {
				verb := Describe(action)
				if action.Optional {
					verb = "repair"
				}
				if got = append(got, verb); verb != "create" && action.Object != row {
					t.Errorf("%s is for %+v", verb, action.Object)
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestDriftIsAChangeInTheFieldsThatBroodOwns(t *testing.T) {
	f, desired := newFamily(t, v1alpha1.UpdateApply), configMap("a", `args: [x]`)
	for _, step := range []struct {
		what, args, fields string
		// answer is what the server then says of the fields, if the repair reaches it.
		want, answer string
	}{
		{"first seen, and changed", `[y]`, "less", "repair: update a", ""},
		{"first seen as wanted", `[x]`, "all", "", ""},
		{"a longer list", `[x, y]`, "less", "repair: update a", ""},
		{"the repair has failed", `[x, y]`, "less", "repair: update a", "new"},
		{"respelt by the server", `[X]`, "new", "", ""},
	} {
		row := created(t, f, desired, func(o object) { o.Object["args"] = parse[any](t, step.args) })
		row.Declared.Fields, f.Rows = step.fields, []*index.Child{row}
		out, err := Plan(f, parse[[]map[string]any](t, "["+desired+"]"))
		if err != nil || summary(out) != step.want {
			t.Fatalf("%s: got %q and %v, want %q", step.what, summary(out), err, step.want)
		}
		f.Memory = out.Memory
		f.Memory.NoteApplies(map[declare.Key]plan.Finding{idOf(row).key(): {Fields: step.answer}})
	}
}

func TestOneBadChildRefusesTheWholeList(t *testing.T) {
	metadata := func(fields string) string { return `{apiVersion: v1, kind: ConfigMap, metadata: {` + fields + `}}` }
	for bad, want := range map[string]string{
		`{}`:                           "give apiVersion and kind",
		configMap("good", ""):          "list it once",
		metadata(`generateName: x-`):   "metadata.name is missing",
		metadata(`name: a/b`):          "not a valid name",
		metadata(`name: 7`):            "all as strings",
		metadata(`name: x, labels: 7`): "all as strings",

		metadata(`name: x, namespace: other`):                                 "parent's namespace only",
		metadata(`name: x, labels: {widget: other}`):                          "names another parent",
		metadata(`name: x, labels: {widget: {}}`):                             "names another parent",
		metadata(`name: x, labels: {brood.dev/parent: p}`):                    "Brood's to set",
		metadata(`name: x, finalizers: [brood.dev/result]`):                   "Brood's own",
		metadata(`name: x, ownerReferences: [{uid: other}]`):                  "ownerReferences",
		`{apiVersion: v1, kind: Pod, metadata: {name: x}}`:                    "childKinds",
		`{apiVersion: v1, kind: Node, metadata: {name: x}}`:                   "cluster-scoped",
		`{apiVersion: v9, kind: ConfigMap, metadata: {name: x}}`:              "no kind ConfigMap in v9",
		`{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: x}}`: "cannot create a Parent",
	} {
		out, err := Plan(newFamily(t, ""), parse[[]map[string]any](t, "["+configMap("good", "")+", "+bad+"]"))
		if len(out.Actions) > 0 || err == nil || !strings.Contains(err.Error(), "children[1]") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %d actions and %v, want %q", bad, len(out.Actions), err, want)
		}
	}
}

func TestHookMayLabelItsChildWithTheParentsNameOrUID(t *testing.T) {
	for labels, want := range map[string]string{`{}`: "w", `{widget: w}`: "w", `{widget: parent}`: "parent"} {
		row := created(t, newFamily(t, ""), `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: `+labels+`}}`, nil)
		if row.Parent.Value != want || !Created(row, "parent") {
			t.Errorf("%s: got %s", labels, row.JSON)
		}
	}
}

func TestRespeltQuantityIsNoDrift(t *testing.T) {
	for _, c := range []struct {
		field             string
		observed, desired any
		want              bool
	}{
		{"requests", "500m", "0.5", true},
		{"limits", "500m", 0.5, true},
		{"limits", "1Gi", "1024Mi", true},
		{"limits", "0.5", "0.5", true},
		{"limits", "600m", "0.5", false},
		{"data", "500m", "0.5", false},
	} {
		in := func(amount any) any { return map[string]any{c.field: map[string]any{"x": amount}} }
		if got := contains(in(c.observed), in(c.desired)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
