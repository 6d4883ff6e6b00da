package parentkind

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

var (
	noon  = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ready = Report{Summary: v1alpha1.Summary{Phase: "Ready", Message: "2 ready", Progress: "2/2", Counts: v1alpha1.Counts{Total: 2, Ready: 2}}}
)

func encoded(t *testing.T, text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func object(t *testing.T, text string) (decoded map[string]any) {
	t.Helper()
	if err := utiljson.Unmarshal(encoded(t, text), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

// compile gives the built-in Parent for an empty spec.
func compile(t *testing.T, spec string) (*Program, error) {
	t.Helper()
	if spec == "" {
		return Compile(nil)
	}
	source := &v1alpha1.ParentKind{}
	if err := yaml.UnmarshalStrict([]byte(spec), &source.Spec); err != nil {
		t.Fatal(err)
	}
	return Compile(source)
}

func read(t *testing.T, spec, parent string) *Parent {
	t.Helper()
	program, err := compile(t, spec)
	if err != nil {
		t.Fatal(err)
	}
	kind := &Kind{Program: program, Binding: Binding{Resource: watch.Resource{Kind: "Thing", HasStatus: true}}}
	p, err := kind.Read(&index.Object{Generation: 3, JSON: encoded(t, parent)})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStatusChangesOnlyWhatBroodOwns(t *testing.T) {
	for name, test := range map[string]struct {
		spec, observed, want, wantErr string
		uncounted                     bool
	}{
		"leaves of the template": {
			spec:     `statusTemplate: {state: "${= phase }", pods: {ready: "${= counts.ready }"}, old: null}`,
			observed: `{theirs: 1, old: x, pods: {theirs: 2, ready: 0}}`,
			want:     `{theirs: 1, state: Ready, pods: {theirs: 2, ready: 2}}`,
		},
		"conditions beside others', keeping the time of an unchanged one": {
			spec:     `{statusTemplate: {}, conditions: [Ready, Stalled]}`,
			observed: `{conditions: [{type: Stalled, status: "False", lastTransitionTime: then}, {type: Theirs, odd: 1}, {type: Ready, status: "False", lastTransitionTime: then}]}`,
			want: `{conditions: [{type: Stalled, status: "False", reason: Ready, message: "", observedGeneration: 3, lastTransitionTime: then}, {type: Theirs, odd: 1},
				{type: Ready, status: "True", reason: Ready, message: 2 ready, observedGeneration: 3, lastTransitionTime: "2030-01-01T12:00:00Z"}]}`,
		},
		"a field that errs stays": {
			spec:     `statusTemplate: {a: "${= parent.spec.missing }", b: "${= phase }"}`,
			observed: `{a: old}`, want: `{a: old, b: Ready}`, wantErr: "spec.statusTemplate.a",
		},
		"figures stay while they are not known": {
			spec:     `statusTemplate: {done: "${= counts.ready }", state: "${= phase == 'Ready' ? phase : progress }"}`,
			observed: `{done: 7}`, want: `{done: 7, state: Ready}`, uncounted: true,
		},
		"a status that is no object": {spec: `{label: x}`, observed: `running`, want: `null`, wantErr: "not an object"},
	} {
		t.Run(name, func(t *testing.T) {
			parent, report := read(t, test.spec, "status: "+test.observed), ready
			report.Uncounted = test.uncounted
			got, err := parent.Status(report, &expr.Clock{Now: noon}, nil)
			if (err != nil) != (test.wantErr != "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
				t.Errorf("error = %v; want %q", err, test.wantErr)
			}
			if diff := cmp.Diff(object(t, strings.ReplaceAll(test.want, "\t", " ")), got); diff != "" {
				t.Errorf("status (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(object(t, "status: "+test.observed), parent.Content); diff != "" {
				t.Errorf("the observed parent was changed:\n%s", diff)
			}
		})
	}
}

func TestRebuildingAWrittenStatusChangesNothing(t *testing.T) {
	for _, spec := range []string{"", `{conditions: [Ready]}`, `{statusTemplate: {share: "${= double(counts.ready) / 2.0 }", list: "${= problems }"}}`} {
		status, err := read(t, spec, "{}").Status(ready, &expr.Clock{Now: noon}, nil)
		if err != nil {
			t.Fatal(err)
		}
		written, _ := json.Marshal(map[string]any{"status": status})
		parent := read(t, spec, string(written))
		again, _ := parent.Status(ready, &expr.Clock{Now: noon.Add(time.Hour)}, nil)
		if observed, _ := parent.Observed(); !Dropped(nil).Same(again, observed) {
			t.Errorf("%q would be written again:\n%s", spec, cmp.Diff(observed, again))
		}
	}
}

func TestGenerationIsLeftOutWhereWritingRaisesIt(t *testing.T) {
	parent := read(t, `{conditions: [Ready]}`, "{}")
	parent.Kind.Resource.HasStatus = false
	if status, _ := parent.Status(ready, &expr.Clock{Now: noon}, nil); len(status) != 2 || strings.Contains(fmt.Sprint(status), "observedGeneration") {
		t.Errorf("status = %v", status)
	}
}

func TestTemplateMayFillButNotPass16KiB(t *testing.T) {
	for _, spec := range []string{
		`{statusTemplate: {copy: "${= parent.text }"}}`,
		`{statusTemplate: {a: 1, deep: {inside: {copy: "${= parent.text }"}}}}`,
		`{statusTemplate: {copy: "${= parent.text }"}, conditions: [Ready, Stalled]}`,
	} {
		size := func(length int) (int, error) {
			status, err := read(t, spec, fmt.Sprintf("text: %q", strings.Repeat("x", length))).Status(ready, &expr.Clock{Now: noon}, nil)
			data, _ := json.Marshal(status)
			return len(data), err
		}
		empty, _ := size(0)
		room := 16<<10 - empty
		if got, err := size(room); got != 16<<10 || err != nil {
			t.Errorf("%s, just within: %d bytes, %v", spec, got, err)
		}
		if got, err := size(room + 1); got > empty || err == nil || !strings.Contains(err.Error(), "16 KiB") {
			t.Errorf("%s, just past: %d bytes, %v", spec, got, err)
		}
	}
}

func TestWorstFamilyGivesAStatusUnder16KiB(t *testing.T) {
	escaped := strings.Repeat("<", 256) // six bytes each in JSON
	members := make([]rollup.Member, 50)
	for i := range members {
		members[i] = rollup.Member{
			Kind: schema.GroupKind{Group: strings.Repeat("g", 253), Kind: strings.Repeat("K", 63)}, Namespace: strings.Repeat("n", 63),
			Name: fmt.Sprintf("%0253d", i), State: health.Failed, Reason: escaped[:64], Message: escaped,
		}
	}
	status, _ := read(t, "", "{}").Status(Report{Summary: rollup.Summarize(members, rollup.Expectation{})}, &expr.Clock{Now: noon}, nil)
	if data, _ := json.Marshal(status); len(data) > MaxStatusBytes || status["problems"] == nil {
		t.Errorf("the status has %d bytes, and problems: %v", len(data), status["problems"] != nil)
	}
}

func TestSettingsOfOneParent(t *testing.T) {
	const spec = `{when: "parent.spec.mode == 'new'", minChildren: "${= parent.spec.replicas }"}`
	if p := read(t, spec, `spec: {mode: new, replicas: 4}`); !p.Selected || p.Invalid != nil || *p.MinChildren != 4 {
		t.Errorf("selected %v, invalid %v, minChildren %d", p.Selected, p.Invalid, *p.MinChildren)
	}
	for _, parent := range []string{`spec: {mode: old}`, `spec: {}`} {
		if read(t, spec, parent).Selected {
			t.Errorf("%s is selected", parent)
		}
	}
	for _, parent := range []string{`spec: {mode: new}`, `spec: {mode: new, replicas: many}`, `spec: {mode: new, replicas: -1}`} {
		if err := read(t, spec, parent).Invalid; err == nil || !strings.Contains(err.Error(), "spec.minChildren") {
			t.Errorf("%s is invalid for: %v", parent, err)
		}
	}
}

func TestCompileNamesTheFieldAtFault(t *testing.T) {
	for spec, field := range map[string]string{
		`when: "parent.spec +"`: "spec.when", `minChildren: three`: "spec.minChildren", `minChildren: -1`: "spec.minChildren",
		`statusTemplate: {a: {b: "${= phaze }"}}`: "spec.statusTemplate.a.b", `statusTemplate: text`: "spec.statusTemplate",
		`{statusTemplate: {conditions: []}, conditions: [Ready]}`: "spec.statusTemplate.conditions",
	} {
		if _, err := compile(t, spec); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: error %v does not name %s", spec, err, field)
		}
	}
}

func TestDroppedFieldsAreNoDifference(t *testing.T) {
	stored := object(t, `{state: Ready, conditions: [{type: Ready}]}`)
	dropped := Dropped(nil).Learn(object(t, `{state: Ready, done: 1, zero: 0, conditions: [{type: Ready, observedGeneration: 1}]}`), stored)
	if diff := cmp.Diff([]string{"status.done", "status.zero"}, dropped.Fields()); diff != "" {
		t.Errorf("fields (-want +got):\n%s", diff)
	}
	for desired, same := range map[string]bool{
		`{state: Ready, done: 5, zero: 0, conditions: [{type: Ready, observedGeneration: 2}]}`: true,
		`{state: Failed, done: 1, conditions: [{type: Ready}]}`:                                false,
		`{state: Ready, zero: 1, conditions: [{type: Ready}]}`:                                 false,
		`{conditions: [{type: Ready}]}`:                                                        false,
	} {
		if got := dropped.Same(object(t, desired), stored); got != same {
			t.Errorf("Same(%s) = %v", desired, got)
		}
	}
	if fixed := dropped.Learn(object(t, `{done: 1}`), object(t, `{done: 1}`)); len(fixed.Fields()) != 1 {
		t.Errorf("a field that is kept again is still among %v", fixed.Fields())
	}
}

func TestMisspeltFieldsOfBroodsVariablesAreRefused(t *testing.T) {
	for source, misspelt := range map[string]string{
		`counts.redy`:             "redy",
		`{'n': [counts['redy']]}`: "redy",
		`problems.map(p, p.nmae)`: "nmae",
		`children[0].nmae.size()`: "nmae",
		`children.filter(c, c.state == 'Failed').map(c, c.nmae)`: "nmae",

		`counts.ready + counts['failed'] + counts[phase] + size(counts)`: "",
		`has(counts.other) || counts.?other.hasValue()`:                  "",
		`parent.spec.items.map(counts, counts.any)`:                      "",
		`parent.?spec.optMap(counts, counts.any)`:                        "",
		`problems.map(p, p.reason != '', {'n': p.name}).map(p, p.n)`:     "",
		`problems.map(p, parent.items.map(p, p.any))`:                    "",
		`children.sortBy(c, c.name).exists_one(c, c.apiGroup == '')`:     "",
	} {
		_, err := compile(t, fmt.Sprintf(`statusTemplate: {a: "${= %s }"}`, source))
		if (err != nil) != (misspelt != "") || err != nil && !strings.Contains(err.Error(), fmt.Sprintf("no field %q", misspelt)) {
			t.Errorf("%s: error %v, want one for %q", source, err, misspelt)
		}
	}
}

func TestStatusIsBehindOnlyByAGenerationThatBroodWrites(t *testing.T) {
	const (
		hook     = `{childKinds: [Pod], hook: {sync: {url: "http://hook"}}}`
		template = `statusTemplate: {observedGeneration: "${= parent.metadata.generation }"}`
	)
	for _, c := range []struct {
		spec, status string
		want         bool
	}{
		{hook, `null`, true},
		{hook, `{observedGeneration: 2}`, true},
		{hook, `{observedGeneration: 3}`, false},
		{hook, `{a: b}`, false},
		{template, `{observedGeneration: 2}`, true},
		{`statusTemplate: {a: b}`, `{observedGeneration: 2}`, false},
	} {
		if got := read(t, c.spec, "status: "+c.status).Behind(); got != c.want {
			t.Errorf("%s with the status %s: Behind() = %t", c.spec, c.status, got)
		}
	}
}
