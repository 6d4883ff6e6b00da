package decide

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

func childOfWeb(resource *watch.Resource, state health.State) *index.Child {
	return &index.Child{
		Parent:   index.ParentRef{Label: v1alpha1.LabelParent, Value: "web", Namespace: "home"},
		Resource: resource, Namespace: "home", Name: "a", UID: "a", Verdict: health.Verdict{State: state},
	}
}

func TestNoOverrideMakesReadyWhatIsBeingDeleted(t *testing.T) {
	for deleting, want := range map[bool]string{false: "Ready 1/1", true: "Pending 0/1"} {
		f, pod := newFixture(t), childOfWeb(&pods, health.Pending)
		pod.Deleting = deleting
		f.Apply(index.Put(pod))
		if got := f.report(f.parent("web", "", `spec: {overrides: [{state: Ready}]}`), 0); !strings.HasPrefix(got, want) {
			t.Errorf("deleting is %t: got %q, want %q", deleting, got, want)
		}
	}
}

func TestADescendantThatIsTooLargeHidesNoFault(t *testing.T) {
	var source v1alpha1.ParentKind
	err := yaml.UnmarshalStrict([]byte(`
spec:
  parent: {apiVersion: example.com/v1, kind: App}
  label: example.com/app
  childKinds: [Job.batch, Pod]
  overrides: [{when: 'child.descendants.exists(d, d.kind == "Pod" && d.object.status.bad)', state: Degraded}]`), &source)
	if err != nil {
		t.Fatal(err)
	}
	for kept, want := range map[index.Kept]string{
		{JSON: `{"status":{"bad":false}}`}: "Ready 1/1",
		{JSON: `{"status":{"bad":true}}`}:  "Degraded 0/1",
		{TooLarge: true}:                   "Pod/a-1: the fields that expressions read of it pass the limit",
	} {
		f, pod := newFixture(t), childOfWeb(&pods, health.Ready)
		if f.kind.Program, err = parentkind.Compile(&source); err != nil {
			t.Fatal(err)
		}
		pod.Name, pod.UID, pod.Kept = "a-1", "a-1", &kept
		pod.Owners = []index.Owner{{Group: "batch", Kind: "Job", Name: "a", UID: "a", Controller: true}}
		f.Apply(index.Put(childOfWeb(&jobs, health.Ready)))
		f.Apply(index.Put(pod))
		if got := f.report(f.parent("web", "", `spec: {}`), 0); !strings.Contains(got, want) || kept.TooLarge && !strings.HasPrefix(got, "Unknown") {
			t.Errorf("with %+v: got %q, want %q", kept, got, want)
		}
	}
}

func TestNoOverrideMakesReadyAnUpdateThatTheWatchHasYetToShow(t *testing.T) {
	f, pod := newFixture(t), childOfWeb(&pods, health.Pending)
	f.kind.Resource.Version = "v1alpha1"
	web := f.parent("web", "", `{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {namespace: home, name: web, uid: uid-web},
spec: {overrides: [{state: Ready}], children: [{name: a, updatePolicy: Never, template: {apiVersion: v1, kind: Pod, metadata: {name: a}}}]}}`)
	pod.Owners = []index.Owner{{Group: parents.Group, Kind: parents.Kind, Name: "web", UID: web.UID, Controller: true}}
	pod.Declared = &index.Declared{Instance: declare.Key{Child: "a"}.ID(web.UID), Authored: true, Applied: "old"}
	f.Apply(index.Put(pod))
	parent, err := f.kind.Read(web)
	if err != nil {
		t.Fatal(err)
	}
	for applied, want := range map[string]v1alpha1.State{"old": v1alpha1.StateReady, "new": v1alpha1.StatePending} {
		answer, expected := *pod, &family.Expectations{}
		answer.Declared = new(*pod.Declared)
		answer.Declared.Applied = applied
		expected.ExpectObject(&answer, true, epoch)
		view := f.world(0).View(parent, expected)
		if report, _ := Report(view, Plan(view)); report.Phase != want {
			t.Errorf("the server has the %s template: got %s (%s), want %s", applied, report.Phase, report.Message, want)
		}
	}
}

// An override may have turned a cause into any state, so no count tells whether the status rests on one.
func TestARestartKeepsWhatAnOverrideMadeOfACause(t *testing.T) {
	const overrides = `spec: {overrides: [{when: 'child.reason == "Unschedulable"', state: Failed}]}`
	f, job := newFixture(t), childOfWeb(&jobs, health.Pending)
	f.kind.Explains, job.Clues = true, &index.Clues{}
	f.Apply(index.Put(job))
	parent := f.parent("web", "", overrides+"\nstatus: {observedGeneration: 1, phase: Failed, progress: 0/1, counts: {total: 1, failed: 1}}")
	if got := f.report(parent, 0); got != "held" {
		t.Errorf("before the Pods are listed: got %q, want the status held", got)
	}
}

func TestNoOverrideEndsAJobThatHasLostItsTryLabel(t *testing.T) {
	f, job := newFixture(t), childOfWeb(&jobs, health.Running)
	job.Declared = &index.Declared{Held: true}
	f.Apply(index.Put(job))
	parent, err := f.kind.Read(f.parent("web", "", `spec: {overrides: [{state: Ready}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := f.world(0).View(parent, nil).Members[0].State; got != health.Running {
		t.Errorf("it counts as %s", got)
	}
}
