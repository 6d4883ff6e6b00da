package hook

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

type object = *unstructured.Unstructured

func compatibleFamily(t *testing.T, policy v1alpha1.KindUpdatePolicy) Input {
	f := newFamily(t, "")
	kind := f.Parent.Kind
	kind.Program = &parentkind.Program{Source: &v1alpha1.ParentKind{Spec: v1alpha1.ParentKindSpec{
		Hook: &v1alpha1.Hook{Compatibility: v1alpha1.CompatibilityMetacontroller, GenerateSelector: true},
	}}}
	kind.HookPolicies[configMaps.GroupKind()] = policy
	for _, name := range []string{"ConfigMap", "Node"} {
		resource, _ := f.Served(schema.GroupVersionKind{Version: "v1", Kind: name})
		kind.HookKinds = append(kind.HookKinds, resource)
	}
	f.Selector, _ = f.Parent.ClaimSelector()
	return f
}

func stored(t *testing.T, f Input, desired string, edit func(object)) *index.Child {
	f.Rows = nil
	out, err := Plan(f, parse[[]map[string]any](t, "["+desired+"]"))
	if err != nil {
		t.Fatal(err)
	}
	made := out.Actions[0].Desired
	made.SetUID("uid")
	if edit != nil {
		edit(made)
	}
	return selected(made)
}

func selected(o object) *index.Child {
	row := (&index.Projection{Resource: configMaps, KeepJSON: true}).Child(o)
	row.Labels, row.Declared = index.LabelsOf(o.GetLabels()), nil
	return row
}

func summary(out Outcome) string {
	var words []string
	for _, a := range out.Actions {
		word := Describe(a) + " " + a.Ref.Name
		if a.Repair {
			word = "repair: " + word
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}

func TestMetacontrollersRulesTellChangeFromDrift(t *testing.T) {
	const never, apply, recreate = v1alpha1.UpdateNever, v1alpha1.UpdateApply, v1alpha1.UpdateRecreate
	same, changed := configMap("a", `data: {k: one}, args: [x], n: 1.0`), configMap("a", `data: {k: two}`)
	set := func(field string, value any) func(object) { return func(o object) { o.Object[field] = value } }
	drift, unrecorded := set("data", map[string]any{"k": "drifted"}), func(o object) { o.SetAnnotations(nil) }
	for name, c := range map[string]struct {
		policy        v1alpha1.UpdatePolicy
		edit          func(object)
		desired, want string
	}{
		"unchanged":                     {recreate, nil, same, ""},
		"added to by others":            {recreate, set("extra", true), same, ""},
		"with what the server sets":     {recreate, nil, strings.Replace(same, "{name: a}", "{name: a, creationTimestamp: null}, status: {x: 1}", 1), ""},
		"changed, Never":                {never, nil, changed, ""},
		"changed, Apply":                {apply, nil, changed, "update a"},
		"changed, Recreate":             {recreate, nil, changed, "delete a"},
		"drifted, Apply":                {apply, drift, same, "repair: update a"},
		"drifted, Recreate":             {recreate, drift, same, "repair: delete a"},
		"a list has grown, Apply":       {apply, set("args", []any{"x", "y"}), same, "repair: update a"},
		"a list has grown, Recreate":    {recreate, set("args", []any{"x", "y"}), same, ""},
		"as wanted, but with no record": {recreate, unrecorded, same, "update a"},
		"otherwise, and with no record": {recreate, unrecorded, changed, "repair: delete a"},
		"listed twice":                  {recreate, nil, changed + ", " + same, ""},
		"made by someone else":          {never, func(o object) { o.SetLabels(nil) }, "", "delete a"},
		"another's":                     {recreate, func(o object) { o.SetOwnerReferences([]metav1.OwnerReference{{UID: "x", Controller: new(true)}}) }, changed, ""},
	} {
		f := compatibleFamily(t, v1alpha1.KindUpdatePolicy{UpdatePolicy: c.policy})
		f.Rows = []*index.Child{stored(t, f, same, c.edit)}
		if out, err := Plan(f, parse[[]map[string]any](t, "["+c.desired+"]")); err != nil || summary(out) != c.want {
			t.Errorf("%s: got %q and %v, want %q", name, summary(out), err, c.want)
		}
	}
}

func TestChildThatIsSentBackSettles(t *testing.T) {
	f := compatibleFamily(t, v1alpha1.KindUpdatePolicy{UpdatePolicy: v1alpha1.UpdateRecreate})
	row := stored(t, f, configMap("a", `data: {k: v}`), func(o object) { o.SetResourceVersion("1") })
	for version, want := range []string{"update a", ""} {
		f.Rows = []*index.Child{row}
		out, err := Plan(f, parse[[]map[string]any](t, "["+string(shownRow(f.Parent.Kind, row))+"]"))
		if err != nil || summary(out) != want {
			t.Fatalf("got %q and %v, want %q", summary(out), err, want)
		}
		for _, a := range out.Actions {
			a.Desired.SetResourceVersion(fmt.Sprint(version + 2))
			row = selected(a.Desired)
		}
	}
}

func TestRollingUpdateWaitsForThoseBefore(t *testing.T) {
	status := func(text string) func(object) {
		return func(o object) { o.Object["status"] = parse[any](t, text); o.SetGeneration(2) }
	}
	const ready = `conditions: [{type: Ready, status: "True", reason: Fine}]`
	states := map[rune]struct {
		data string
		edit func(object)
	}{
		'o': {"old", nil},
		'R': {"new", status(`{` + ready + `}`)},
		'n': {"new", nil},
		'f': {"new", status(`{conditions: [{type: Ready, status: "False", reason: Fine}]}`)},
		'r': {"new", status(`{conditions: [{type: Ready, status: "True", reason: Other}]}`)},
		's': {"new", status(`{observedGeneration: 1, ` + ready + `}`)},
		'd': {"old", func(o object) { o.SetDeletionTimestamp(new(metav1.Now())) }},
	}
	// Each letter is a child: old, Ready, or new with no condition, a false one, another reason or a stale status; deleted, or missing.
	for family, want := range map[string]string{
		"ooo": "update c0; RolloutProgressing",
		"Roo": "update c1; RolloutProgressing",
		"Ron": "update c1; RolloutProgressing",
		"noo": "; RolloutWaiting", "foo": "; RolloutWaiting", "roo": "; RolloutWaiting", "soo": "; RolloutWaiting", "doo": "; RolloutWaiting",
		"-oo": "create c0; RolloutWaiting",
		"no-": "create c2; RolloutWaiting",
		"RRd": "; RolloutProgressing",
		"RRn": "; OnLatestRevision",
	} {
		f := compatibleFamily(t, v1alpha1.KindUpdatePolicy{
			UpdatePolicy: v1alpha1.UpdateApply, Rolling: true, StatusChecks: []v1alpha1.StatusCheck{{Type: "Ready", Status: "True", Reason: "Fine"}},
		})
		var desired []string
		for i, letter := range family {
			name := fmt.Sprint("c", i)
			desired = append(desired, configMap(name, `data: {k: new}`))
			if s, exists := states[letter]; exists {
				f.Rows = append(f.Rows, stored(t, f, configMap(name, `data: {k: `+s.data+`}`), s.edit))
			}
		}
		out, err := Plan(f, parse[[]map[string]any](t, "["+strings.Join(desired, ",")+"]"))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(summary(out), "; ", out.Rollout.Condition().Reason); got != want {
			t.Errorf("%s: got %q, want %q", family, got, want)
		}
	}
}

func TestChildThatTheParentWouldLoseIsRefused(t *testing.T) {
	metadata := func(fields string) string { return `{apiVersion: v1, kind: ConfigMap, metadata: {` + fields + `}}` }
	for bad, want := range map[string]string{
		`{}`:                                  "give apiVersion and kind",
		`{apiVersion: v1, kind: ConfigMap}`:   "metadata.name is missing",
		metadata(`name: a/b`):                 "not a valid name",
		metadata(`name: x, labels: {a: 7}`):   "as strings",
		metadata(`name: x, namespace: other`): "parent's namespace only",
		metadata(`name: x, labels: {controller-uid: other}`): "do not match the parent's selector",
		metadata(`name: ` + strings.Repeat("x", 254)):        "not a valid name",
		metadata(`name: x, finalizers: [brood.dev/hook]`):    "Brood's own",
		`{apiVersion: v1, kind: Pod, metadata: {name: x}}`:   "childKinds",
		`{apiVersion: v1, kind: Node, metadata: {name: x}}`:  "cluster-scoped",
	} {
		out, err := Plan(compatibleFamily(t, v1alpha1.KindUpdatePolicy{}), parse[[]map[string]any](t, "["+configMap("good", "")+", "+bad+"]"))
		if len(out.Actions) > 0 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q and %v, want %q", bad, summary(out), err, want)
		}
	}
}

func TestTakenNameUnderMetacontrollersRulesAdvisesNoDeletion(t *testing.T) {
	out, err := Plan(compatibleFamily(t, v1alpha1.KindUpdatePolicy{}), parse[[]map[string]any](t, "["+configMap("a", "")+"]"))
	if err != nil {
		t.Fatal(err)
	}
	for want, owners := range map[string][]metav1.OwnerReference{
		"labels that match controller-uid=parent": nil,
		"belongs to StatefulSet/db":               {{Kind: "StatefulSet", Name: "db", UID: "db", Controller: new(true)}},
		"":                                        {{UID: "parent", Controller: new(true)}},
	} {
		got := out.Actions[0].WhyTaken(&metav1.ObjectMeta{OwnerReferences: owners})
		if !strings.Contains(got, want) || (got == "") != (want == "") || strings.Contains(got, "delete") {
			t.Errorf("got %q, want %q and no advice to delete", got, want)
		}
	}
}

func TestSecretsDataIsShownOnlyIfAskedFor(t *testing.T) {
	kind := compatibleFamily(t, v1alpha1.KindUpdatePolicy{}).Parent.Kind
	row := &index.Child{
		Resource: &watch.Resource{Version: "v1", Kind: "Secret"},
		JSON:     []byte(`{"kind":"Secret","metadata":{"name":"s","annotations":{"` + lastApplied + `":"sesame"}},"data":{"k":"sesame"}}`),
	}
	if got := string(shownRow(kind, row)); got != `{"kind":"Secret","metadata":{"name":"s"}}` {
		t.Errorf("by default: %s", got)
	}
	if kind.Hook().SecretData = true; string(shownRow(kind, row)) != string(row.JSON) {
		t.Errorf("with secretData: %s", shownRow(kind, row))
	}
}
