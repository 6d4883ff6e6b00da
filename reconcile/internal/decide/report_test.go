package decide

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

var (
	epoch   = time.Unix(1e9, 0)
	pods    = watch.Resource{Kind: "Pod", Namespaced: true}
	jobs    = watch.Resource{Group: "batch", Kind: "Job", Namespaced: true}
	parents = watch.Resource{Group: "brood.dev", Kind: "Parent", Namespaced: true, HasStatus: true}
)

const failedStatus = `status: {observedGeneration: 1, phase: Failed, progress: 1/2, counts: {total: 2, failed: 1}, kinds: [%s]}`

type fixture struct {
	*index.Index
	t      *testing.T
	kind   *parentkind.Kind
	others []*parentkind.Kind
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	program, _ := parentkind.Compile(nil)
	return fixture{Index: index.New(), t: t, kind: &parentkind.Kind{Program: program, Binding: parentkind.Binding{
		Resource: parents, Label: v1alpha1.LabelParent,
		Watched: parentkind.KindSet{pods.GroupKind(): true, jobs.GroupKind(): true, parents.GroupKind(): true},
	}}}
}

func (f fixture) parent(name, childOf, content string) *index.Object {
	data, err := yaml.YAMLToJSON([]byte(content))
	if err != nil {
		f.t.Fatal(err)
	}
	obj := &index.Object{
		Kind: parents.GroupKind(), NamespacedName: types.NamespacedName{Namespace: "home", Name: name}, UID: types.UID("uid-" + name),
		Generation: 1, Labels: map[string]string{v1alpha1.LabelParent: childOf}, JSON: data,
	}
	f.Apply(index.Put(obj))
	return obj
}

func (f fixture) readyPod(name, parent string) {
	f.Apply(index.Put(&index.Child{
		Parent:   index.ParentRef{Label: v1alpha1.LabelParent, Value: parent, Namespace: "home"},
		Resource: &pods, Namespace: "home", Name: name, UID: types.UID(name), Verdict: health.Verdict{State: health.Ready},
	}))
}

func (f fixture) gap(source watch.Source, state watch.State) {
	f.Apply(index.Event{Source: source, State: state, Cause: "no way", Time: epoch})
}

func (f fixture) world(after time.Duration) family.World {
	return family.World{Snapshot: f.Snapshot(), Kinds: append([]*parentkind.Kind{f.kind}, f.others...), Now: epoch.Add(after)}
}

func (f fixture) report(obj *index.Object, after time.Duration) string {
	parent, err := f.kind.Read(obj)
	if err != nil {
		f.t.Fatal(err)
	}
	view := f.world(after).View(parent, nil)
	report, writable := Report(view, Plan(view))
	if !writable {
		return "held"
	}
	return fmt.Sprint(report.Phase, " ", report.Progress, " ", report.Message)
}

// doubt is the source of an API group whose discovery fails.
func doubt(group string) watch.Source { return watch.Source{Kind: schema.GroupKind{Group: group}} }

func children(kind schema.GroupKind, namespace string) watch.Source {
	return watch.Source{Kind: kind, Label: v1alpha1.LabelParent, Namespace: namespace}
}

func TestCannotSeeIsNotGone(t *testing.T) {
	const unaffected = "Ready 1/1 1 ready"
	for name, test := range map[string]struct {
		had           string
		gap           watch.Source
		at59s, at1min string
	}{
		"a kind that it had":              {"Job.batch", children(jobs.GroupKind(), ""), "held", "Unknown 1/2 cannot read Job.batch: no way"},
		"a kind that it has":              {"", children(pods.GroupKind(), "home"), "held", "Unknown 1/2 cannot read Pod: no way"},
		"a kind whose discovery fails":    {"Thing.a.io", doubt("a.io"), "held", "Unknown 1/2 cannot read Thing.a.io: no way"},
		"a server that is not ready":      {"Thing.a.io", doubt(watch.AllGroups), "held", "Unknown 1/2 cannot read Thing.a.io: no way"},
		"a kind that it never had":        {"Pod", children(jobs.GroupKind(), ""), unaffected, unaffected},
		"another namespace":               {"Job.batch", children(jobs.GroupKind(), "away"), unaffected, unaffected},
		"a kind that is gone":             {"Thing.a.io", doubt("b.io"), unaffected, unaffected},
		"a watched kind in a bad group":   {"Job.batch", doubt("batch"), unaffected, unaffected},
		"the same kind for another label": {"Job.batch", watch.Source{Kind: jobs.GroupKind(), Label: "app"}, unaffected, unaffected},
	} {
		f := newFixture(t)
		web := f.parent("web", "", fmt.Sprintf(failedStatus, test.had))
		f.readyPod("a", "web")
		f.gap(test.gap, watch.Failing)
		if early, late := f.report(web, 59*time.Second), f.report(web, time.Minute); early != test.at59s || late != test.at1min {
			t.Errorf("%s: %q, then %q; want %q, then %q", name, early, late, test.at59s, test.at1min)
		}
	}
}

func TestFailedParentWaitsForHealthRulesThatAreMissed(t *testing.T) {
	for name, test := range map[string]struct {
		state                    watch.State
		readsRules, withoutRules bool
		held                     bool
	}{
		"refused":                {state: watch.Forbidden, readsRules: true, held: true},
		"refused to a shard":     {state: watch.Forbidden},
		"failing for a shard":    {state: watch.Failing, held: true},
		"read, and not yet used": {state: watch.Live, readsRules: true, withoutRules: true, held: true},
		"read and used":          {state: watch.Live, readsRules: true},
	} {
		f := newFixture(t)
		f.kind.ReadsRules, f.kind.WithoutRules = test.readsRules, test.withoutRules
		f.gap(watch.Source{Kind: parentkind.HealthRules}, test.state)
		if got := f.report(f.parent("web", "", fmt.Sprintf(failedStatus, "Pod")), 0); (got == "held") != test.held {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestDegradedWorkloadNeedsTheKindsThatExplainIt(t *testing.T) {
	for counts, held := range map[string]bool{"degraded: 1": true, "ready: 1": false} {
		f := newFixture(t)
		web := f.parent("web", "", "status: {phase: Degraded, kinds: [CronJob.batch], counts: {"+counts+"}}")
		f.gap(children(jobs.GroupKind(), ""), watch.Forbidden)
		if got := f.report(web, 0); (got == "held") != held {
			t.Errorf("with %s and Jobs forbidden: %q", counts, got)
		}
	}
}

func TestKeptResultOutlastsCleanUpAndBlindnessButNotAnEdit(t *testing.T) {
	f := newFixture(t)
	web := f.parent("web", "", "spec: {keepResult: true}\n"+fmt.Sprintf(failedStatus, "Job.batch"))
	edited := *web
	edited.Generation++
	if kept, fresh := f.report(web, 0), f.report(&edited, 0); kept != "Failed 1/2 " || !strings.HasPrefix(fresh, "Pending 0/0") {
		t.Errorf("%q, and after an edit %q", kept, fresh)
	}
	f.gap(children(jobs.GroupKind(), ""), watch.Forbidden)
	if got := f.report(web, time.Hour); got != "held" {
		t.Errorf("while blind: %q", got)
	}
}

func TestChildrenAreFoundByNameAndByUID(t *testing.T) {
	f := newFixture(t)
	f.readyPod("a", "web")
	f.readyPod("b", "uid-web")
	if got := f.report(f.parent("web", "", "{}"), 0); got != "Ready 2/2 2 ready" {
		t.Errorf("got %q", got)
	}
	long := strings.Repeat("n", 64)
	if got := f.report(f.parent(long, "", "{}"), 0); !strings.HasSuffix(got, "brood.dev/parent=uid-"+long) {
		t.Errorf("a name too long for a label is suggested in %q", got)
	}
}

func TestDeclaredPodOnProbationIsDegradedLikeAnyOther(t *testing.T) {
	f := newFixture(t)
	f.kind.Resource.Version = "v1alpha1"
	web := f.parent("web", "", `{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {namespace: home, name: web, uid: uid-web},
spec: {children: [{name: a, updatePolicy: Never, template: {apiVersion: v1, kind: Pod, metadata: {name: a}}}]}}`)
	f.Apply(index.Put(&index.Child{
		Parent:   index.ParentRef{Label: v1alpha1.LabelParent, Value: "web", Namespace: "home"},
		Resource: &pods, Namespace: "home", Name: "a", UID: "a",
		Owners:   []index.Owner{{Group: parents.Group, Kind: parents.Kind, Name: "web", UID: web.UID, Controller: true}},
		Declared: &index.Declared{Instance: declare.Key{Child: "a"}.ID(web.UID), Authored: true},
		Verdict:  health.Verdict{State: health.Ready, Probation: health.Probation{Until: epoch.Unix() + 10, Message: "it crashes"}},
	}))
	if during, after := f.report(web, 0), f.report(web, time.Minute); during != "Degraded 0/1 Pod/a: CrashLoopBackOff: it crashes" || after != "Ready 1/1 1 ready" {
		t.Errorf("%q, and then %q", during, after)
	}
}

func TestOnlyTheMembersOfACycleAreUnknown(t *testing.T) {
	f := newFixture(t)
	a, _, below, self := f.parent("a", "b", "{}"), f.parent("b", "uid-a", "{}"), f.parent("below", "a", "{}"), f.parent("self", "self", "{}")
	for obj, want := range map[*index.Object]string{
		a:     "Unknown 0/0 parents form a cycle, Parent/a in Parent/b in Parent/a:",
		self:  "Unknown 0/0 parents form a cycle, Parent/self in Parent/self:",
		below: "Pending",
	} {
		if got := f.report(obj, 0); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %q; want %q", obj.Name, got, want)
		}
	}
}

func TestAnObjectThatItsParentKindLeavesAloneIsInNoCycle(t *testing.T) {
	for when, want := range map[string]string{"true": "Unknown 0/0 parents form a cycle", "false": "Pending"} {
		f := newFixture(t)
		program, err := parentkind.Compile(&v1alpha1.ParentKind{Spec: v1alpha1.ParentKindSpec{When: when, Label: "widget"}})
		if err != nil {
			t.Fatal(err)
		}
		widgets := &parentkind.Kind{Program: program, Binding: parentkind.Binding{
			Resource: watch.Resource{Group: "a.io", Kind: "Widget", Namespaced: true}, Label: "widget", Watched: f.kind.Watched,
		}}
		f.kind.Watched[widgets.Resource.GroupKind()] = true
		a := f.parent("a", "", "{}")
		a.Labels["widget"] = "w"
		f.Apply(index.Put(&index.Object{
			Kind: widgets.Resource.GroupKind(), NamespacedName: types.NamespacedName{Namespace: "home", Name: "w"}, UID: "w",
			Labels: map[string]string{v1alpha1.LabelParent: "a"}, JSON: []byte("{}"),
		}))
		f.others = []*parentkind.Kind{widgets}
		if got := f.report(a, 0); !strings.HasPrefix(got, want) {
			t.Errorf("when is %s: got %q, want %q", when, got, want)
		}
	}
}

func TestFirstStatusesWaitForListsButNotForFailures(t *testing.T) {
	f := newFixture(t)
	f.gap(children(jobs.GroupKind(), ""), watch.Forbidden)
	if left := f.world(0).Unfilled(f.kind); left != 0 {
		t.Errorf("a forbidden kind holds them up for %v", left)
	}
	f.gap(children(pods.GroupKind(), ""), watch.Listing)
	if early, late := f.world(time.Second).Unfilled(f.kind), f.world(31*time.Second).Unfilled(f.kind); early != 29*time.Second || late != 0 {
		t.Errorf("a list holds them up for %v, and later %v; want 29s and 0s", early, late)
	}
}
