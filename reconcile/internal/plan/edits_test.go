package plan

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

const release = `
children:
- {name: migrate-%d, job: {}}
- {name: web, dependsOn: [migrate-%[1]d], template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %[1]d}}}`

func released(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, fmt.Sprintf(release, 1, "web"))
	w.set("migrate-1", health.Succeeded)
	w.set("web", health.Ready)
	w.expect("migrate-1=Succeeded web=Ready", "migrate-1#1", "web#0")
	return w
}

func TestUpdateWaitsForItsDependencies(t *testing.T) {
	w := released(t)
	old := w.latest("web").Declared.Applied
	w.declare(fmt.Sprintf(release, 2, "web"))
	w.expect("migrate-2=Pending web=Pending", "migrate-2#1")
	if got := w.last.Members[1].Message; got != "its update is waiting for migrate-2" {
		t.Errorf("message %q", got)
	}
	w.set("migrate-2", health.Failed)
	if w.expect("migrate-2=Failed web=Aborted"); w.latest("web").Declared.Applied != old {
		t.Fatal("updated before the migration")
	}
	w.retry()
	if w.set("migrate-2", health.Succeeded); w.latest("web").Declared.Applied == old {
		t.Error("not updated after the migration")
	}
}

func TestOldChildStaysUntilItsReplacementExists(t *testing.T) {
	w := released(t)
	old := w.latest("web")
	w.declare(fmt.Sprintf(release, 2, "renamed"))
	if w.expect("migrate-2=Pending web=Pending", "migrate-2#1"); w.latest("web") != old {
		t.Fatal("the old object was touched")
	}
	w.set("migrate-2", health.Succeeded)
	w.expect("migrate-2=Succeeded web=Pending", "web#0")
	for _, object := range w.objects {
		if object.UID == old.UID {
			t.Error("the old object is still there")
		}
	}
}

func TestRefusedDeleteIsPacedAndReported(t *testing.T) {
	w := released(t)
	w.tidyHolds = map[types.UID]Backoff{w.latest("web").UID: {Until: w.now.Add(time.Second), Reason: "Invalid", Message: "cannot delete"}}
	w.declare("children: [{name: other, job: {}}]")
	w.expect("other=Pending", "other#1")
	if got := w.last.annotate("fine", true); got != "fine; cannot delete" || len(w.objects) != 3 {
		t.Errorf("message %q, %d objects", got, len(w.objects))
	}
	if w.pass(time.Second); w.last.annotate("fine", true) != "fine" || len(w.objects) != 2 {
		t.Errorf("%d objects after the hold", len(w.objects))
	}
}

func TestStepLeftOutWhileItRunsIsAwaited(t *testing.T) {
	const spec = "children: [{name: a, %s, job: {}}, {name: b, dependsOn: [a], job: {}}]"
	for edit, rest := range map[string]string{`when: "false"`: "", "forEach: {items: [p]}": "a[p]=Succeeded "} {
		w := newWorld(t, fmt.Sprintf(spec, "forEach: {items: [p, q]}"))
		w.set("a[p]", health.Succeeded)
		w.declare(fmt.Sprintf(spec, edit))
		w.expect(rest+"b=Pending", "a[p]#1", "a[q]#1")
		w.set("a[q]", health.Succeeded)
		w.expect(rest+"b=Pending", "b#1")
	}
}

func TestOrphanedPodOfATryIsAwaitedAndNeverCountsBesideIt(t *testing.T) {
	w := newWorld(t, "children: [{name: a, retries: 1, job: {}}]")
	w.set("a", health.Running)
	job, pod := w.latest("a"), w.add(Ref{declare.PodKind, "orphan"}, "")
	pod.Declared = &index.Declared{Instance: job.Declared.Instance}
	w.change(job, func(o *index.Child) { o.Deleting = true })
	w.settle()
	w.pass(time.Minute)
	if got := w.last.Members[0].Message; got != "try 1 failed: it was deleted before it ended; waiting for its Pods to stop" {
		t.Errorf("message %q", got)
	}
	w.change(pod, func(o *index.Child) { o.State = health.Failed })
	w.set("a", health.Succeeded)
	if w.expect("a=Succeeded", "a#1", "a#2"); !w.last.Represented[pod.UID] {
		t.Error("the Pod counts beside its instance")
	}
}

func TestRetryOfANamedTryTakesNoOtherItemsName(t *testing.T) {
	w := newWorld(t, `children: [{name: a, retries: 1, forEach: {items: [db, db-2]},
  template: {apiVersion: batch/v1, kind: Job, metadata: {name: "dump-${= item }"}}}]`)
	w.set("a[db]", health.Failed)
	w.refused["a[db]"] = true
	w.pass(time.Second)
	refused := w.last.Members[0].Ref
	clear(w.refused)
	w.pass(time.Second)
	w.expect("a[db]=Pending a[db-2]=Pending", "a[db]#1", "a[db-2]#1", "a[db]#2")
	if retry := RefOf(w.latest("a[db]")); refused != retry {
		t.Errorf("the refusal of %s named %s", retry, refused)
	}
}

func TestBatchOfInvalidItemsPausesNoOther(t *testing.T) {
	w := newWorld(t, fmt.Sprintf("children: [{name: a, forEach: {expression: lists.range(%d)}, job: {}}]", batch+1))
	for _, in := range w.declared.Steps[0].Instances[:batch] {
		w.holds[in.Key] = Backoff{Until: w.now.Add(time.Hour), Reason: "Invalid", Invalid: true, Digest: in.Digest}
	}
	if w.settle(); len(w.created) != 1 {
		t.Errorf("created %v", w.created)
	}
}

func TestRotationWithoutParallelismHasNoStrays(t *testing.T) {
	w := newWorld(t, "children: [{name: r, repeat: {every: 1h}, job: {}}]")
	w.add(Ref{declare.PodKind, "by-hand"}, "")
	if w.expect("r=Pending", "r#1"); w.last.Note != "running r" {
		t.Errorf("note %q", w.last.Note)
	}
}

func TestFailureGivesItsCauseAndThenTheNextTimeOnce(t *testing.T) {
	w := newWorld(t, "children: [{name: r, repeat: {every: 1h}, job: {}}]")
	w.settle()
	w.change(w.latest("r"), func(o *index.Child) { o.State, o.Reason, o.Message = health.Failed, "Error", "disk full" })
	w.settle()
	for problem, want := range map[string]string{
		w.last.Members[0].Message: "failures in a row: 1; disk full; next at 2026-01-01T00:00:10Z",
		"another problem":         "another problem; next is r at 2026-01-01T00:00:10Z",
	} {
		if got := w.last.annotate(problem, false); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
