package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

const diamond = `
children:
- {name: a, job: {}}
- {name: left, dependsOn: [a], retries: %d, job: {}}
- {name: right, dependsOn: [a], job: {}}
- {name: join, dependsOn: [left, right], job: {}}
- {name: last, dependsOn: [join], job: {}}`

func failedDiamond(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, fmt.Sprintf(diamond, 0))
	w.expect("a=Pending left=Pending right=Pending join=Pending last=Pending", "a#1")
	w.set("a", health.Succeeded)
	w.set("left", health.Failed)
	w.set("right", health.Succeeded)
	w.pass(time.Hour)
	w.expect("a=Succeeded left=Failed right=Succeeded join=Aborted last=Aborted", "left#1", "right#1")
	return w
}

func TestFailureAbortsItsDependantsOnly(t *testing.T) {
	want := []string{
		"StepCreated a", "StepStarted a", "StepSucceeded a", "StepCreated left", "StepCreated right",
		"StepStarted left", "StepFailed left", "StepAborted join", "StepAborted last", "StepStarted right", "StepSucceeded right",
	}
	if diff := cmp.Diff(want, failedDiamond(t).events); diff != "" {
		t.Error(diff)
	}
}

func TestFailedWorkResumes(t *testing.T) {
	for name, resume := range map[string]func(*world){
		"retries raised":  func(w *world) { w.declare(fmt.Sprintf(diamond, 1)) },
		"retry requested": (*world).retry,
	} {
		t.Run(name, func(t *testing.T) {
			w := failedDiamond(t)
			resume(w)
			w.expect("a=Succeeded left=Pending right=Succeeded join=Pending last=Pending", "left#2")
			w.set("left", health.Failed)
			w.pass(time.Hour)
			w.expect("a=Succeeded left=Failed right=Succeeded join=Aborted last=Aborted")
		})
	}
}

func TestRetriesBackOff(t *testing.T) {
	w := newWorld(t, "children: [{name: a, retries: 2, job: {}}]")
	for i, wait := range []time.Duration{time.Second, 2 * time.Second} {
		w.set("a", health.Failed)
		w.expect("a=Degraded", fmt.Sprint("a#", i+1))
		if got := w.last.Wake.Sub(w.now); got != wait {
			t.Errorf("wakes after %v, want %v", got, wait)
		}
		w.pass(wait)
	}
	w.set("a", health.Failed)
	w.expect("a=Failed", "a#3")
}

func TestOrderRunsThroughGroupsAndChildrenLeftOut(t *testing.T) {
	w := newWorld(t, `
groups: [{name: load, dependsOn: [skipped]}]
children:
- {name: first, job: {}}
- {name: skipped, when: "false", dependsOn: [first], job: {}}
- {name: shard, group: load, forEach: {items: [1, 2, 3]}, parallelism: 2, job: {}}
- {name: last, dependsOn: [load], job: {}}`)
	w.expect("first=Pending shard[1]=Pending shard[2]=Pending shard[3]=Pending last=Pending", "first#1")
	w.set("first", health.Succeeded)
	w.expect("first=Succeeded shard[1]=Pending shard[2]=Pending shard[3]=Pending last=Pending", "shard[1]#1", "shard[2]#1")
	w.set("shard[2]", health.Succeeded)
	w.set("shard[3]", health.Succeeded)
	w.expect("first=Succeeded shard[1]=Pending shard[2]=Succeeded shard[3]=Succeeded last=Pending", "shard[3]#1")
	w.set("shard[1]", health.Succeeded)
	w.expect("first=Succeeded shard[1]=Succeeded shard[2]=Succeeded shard[3]=Succeeded last=Pending", "last#1")
}

func TestEditsAffectOnlyTriesNotYetStarted(t *testing.T) {
	const spec = "children: [{name: a, forEach: {items: %s}, parallelism: 1, job: {image: %s}}]"
	w := newWorld(t, fmt.Sprintf(spec, "[p, q]", "old"))
	w.expect("a[p]=Pending a[q]=Pending", "a[p]#1")
	w.declare(fmt.Sprintf(spec, "[q]", "new"))
	w.expect("a[q]=Pending")
	w.set("a[p]", health.Succeeded)
	w.change(w.latest("a[p]"), func(o *index.Child) { o.Deleting = true })
	w.declare(fmt.Sprintf(spec, "[q, p]", "newer"))
	w.expect("a[q]=Pending a[p]=Succeeded", "a[q]#1")
}

func TestDeletedTryFailsOnceAndHoldsItsSlotUntilItsPodsAreGone(t *testing.T) {
	for name, held := range map[string]bool{"Deleted": true, "Vanished": false} {
		w := newWorld(t, "children: [{name: a, forEach: {items: [p, q]}, parallelism: 1, job: {}}]")
		w.set("a[p]", health.Running)
		job := w.latest("a[p]")
		pod := w.add(Ref{declare.PodKind, "pod"}, job.UID)
		pod.Declared = &index.Declared{Instance: job.Declared.Instance}
		w.change(job, func(o *index.Child) { o.Deleting, o.Declared.Held = true, held })
		w.expect("a[p]=Failed a[q]=Pending", "a[p]#1")
		w.change(pod, func(o *index.Child) { o.Deleting = true })
		w.expect("a[p]=Failed a[q]=Pending", "a[q]#1")
		if run := w.ledger.Runs[0]; run.Reason != name || run.FailuresInARow != 1 {
			t.Errorf("%s: got %+v", name, run)
		}
	}
}

func TestLostHistoryIsRebuiltFromSurvivingTries(t *testing.T) {
	w := failedDiamond(t)
	w.ledger = v1alpha1.Ledger{}
	w.expect("a=Succeeded left=Failed right=Succeeded join=Aborted last=Aborted")
}

func TestFaultyDeclarationStillStoresAndReleases(t *testing.T) {
	w := newWorld(t, "children: [{name: a, job: {}}, {name: b, dependsOn: [a], job: {}}, {name: c, template: {apiVersion: v1, kind: ConfigMap}}]")
	w.expect("a=Pending b=Pending c=Pending", "a#1", "c#0")
	valid := w.declared
	w.declared = nil
	w.set("a", health.Succeeded)
	w.change(w.latest("a"), func(o *index.Child) { o.Deleting = true })
	if w.expect(""); len(w.objects) != 1 {
		t.Fatalf("%d objects, want the ConfigMap alone", len(w.objects))
	}
	w.declared = valid
	w.expect("a=Succeeded b=Pending c=Pending", "b#1")
}

func TestRefusedItemStarvesNobody(t *testing.T) {
	w := newWorld(t, "children: [{name: a, forEach: {items: [bad, p, q]}, parallelism: 1, job: {}}]")
	w.refused["a[bad]"] = true
	w.expect("a[bad]=Degraded a[p]=Pending a[q]=Pending", "a[p]#1")
	w.pass(time.Minute)
	clear(w.refused)
	w.set("a[p]", health.Succeeded)
	w.set("a[q]", health.Succeeded)
	w.expect("a[bad]=Pending a[p]=Succeeded a[q]=Succeeded", "a[q]#1", "a[bad]#1")
}

func TestObjectOfTheReplacedOperatorIsNotTakenOver(t *testing.T) {
	w := newWorld(t, `
children:
- {name: a, template: {apiVersion: batch/v1, kind: Job, metadata: {name: old}}}
- {name: b, template: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: old}}}`)
	before := []*index.Child{w.add(Ref{declare.JobKind, "old"}, parentUID), w.add(Ref{declare.ClaimKind, "old"}, parentUID)}
	if w.expect("a=Degraded b=Degraded"); !slices.Equal(before, w.objects) {
		t.Error("the objects were changed")
	}
}

func TestSuspensionStartsNothingAndLeavesWhatRuns(t *testing.T) {
	const spec = "{suspend: %t, children: [{name: a, job: {}}, {name: b, dependsOn: [a], job: {}}]}"
	w := newWorld(t, fmt.Sprintf(spec, false))
	w.set("a", health.Running)
	w.declare(fmt.Sprintf(spec, true))
	w.expect("a=Running b=Suspended", "a#1")
	w.set("a", health.Succeeded)
	w.expect("a=Succeeded b=Suspended")
}

func TestRotationTakesTurnsAndKeepsTheLatestOfEachResult(t *testing.T) {
	w := newWorld(t, "children: [{name: r, forEach: {items: [bad, good]}, parallelism: 1, repeat: {every: 25s}, job: {}}]")
	var timeline []string
	for second := range 80 {
		for w.settle(); len(w.created) > 0; {
			instance, _, _ := strings.Cut(w.created[0], "#")
			timeline, w.created = append(timeline, fmt.Sprint(second, instance)), nil
			w.set(instance, map[string]health.State{"r[bad]": health.Failed, "r[good]": health.Succeeded}[instance])
		}
		w.now = w.now.Add(time.Second)
	}
	want := []string{"0r[bad]", "0r[good]", "10r[bad]", "25r[good]", "30r[bad]", "50r[good]", "55r[bad]", "75r[good]"}
	if diff := cmp.Diff(want, timeline); diff != "" {
		t.Error(diff)
	}
	if note := "next is r[bad] at 2026-01-01T00:01:20Z"; w.last.Note != note || len(w.objects) != 2 {
		t.Errorf("note %q, %d objects", w.last.Note, len(w.objects))
	}
}

func TestSeededRotationWaitsAndAStrayTakesItsSlot(t *testing.T) {
	w := newWorld(t, `
children:
- name: r
  forEach: {items: [p, q]}
  parallelism: 1
  repeat: {every: 1d, failureCoolOff: 1h}
  seed: {runs: [{item: p, lastSuccess: "2025-12-31T01:00:00Z"}, {item: q, lastFailure: "2025-12-31T23:30:00Z"}]}
  job: {}`)
	w.expect("r[p]=Ready r[q]=Degraded")
	stray := w.add(Ref{declare.PodKind, "by-hand"}, "")
	w.pass(2 * time.Hour)
	if w.expect("r[p]=Ready r[q]=Degraded"); !strings.Contains(w.last.Note, "Pod/by-hand") {
		t.Errorf("note %q", w.last.Note)
	}
	w.change(stray, func(o *index.Child) { o.State = health.Succeeded })
	w.expect("r[p]=Pending r[q]=Degraded", "r[p]#1")
}

func TestLongLivedChildrenAreKeptAsDeclared(t *testing.T) {
	const claim = "{name: data, updatePolicy: Never, template: {apiVersion: v1, kind: PersistentVolumeClaim}}"
	w := newWorld(t, "children: ["+claim+", {name: web, dependsOn: [data], template: {apiVersion: apps/v1, kind: Deployment}}]")
	w.expect("data=Pending web=Pending", "data#0", "web#0")
	for name, want := range map[string]string{"data": "fewer", "web": "all"} {
		w.change(w.latest(name), func(o *index.Child) { o.Declared.Fields = "fewer" })
		if w.settle(); w.latest(name).Declared.Fields != want {
			t.Errorf("%s has %s fields after drift", name, w.latest(name).Declared.Fields)
		}
	}
	w.change(w.latest("web"), func(o *index.Child) { o.Deleting = true })
	w.expect("data=Pending web=Pending", "web#0")

	copied := w.add(Ref{RefOf(w.latest("web")).Kind, "copy"}, parentUID)
	copied.Declared = &index.Declared{Child: "web", Instance: w.latest("web").Declared.Instance}
	w.declare("children: [" + claim + "]")
	if w.expect("data=Pending"); len(w.objects) != 2 || w.objects[1] != copied {
		t.Errorf("want the claim and the copy made by hand, got %d objects", len(w.objects))
	}
}

func TestLargestHistoryFitsInEtcd(t *testing.T) {
	name, largest := strings.Repeat("c", 63), 0
	w := newWorld(t, "{}")
	for round := range 2 {
		w.declare(fmt.Sprintf(`children: [{name: %s, forEach: {expression: "lists.range(2000).map(i, '%s' + string(i))"}, repeat: {every: 1s},
  template: {apiVersion: batch/v1, kind: Job, metadata: {name: "%s${= item }"}}}]`, name, strings.Repeat(fmt.Sprint(round), 60), strings.Repeat("n", 180)))
		for _, state := range []health.State{health.Succeeded, health.Succeeded, health.Failed, health.Failed} {
			w.pass(time.Minute + time.Millisecond)
			raw, _ := json.Marshal(w.ledger)
			largest = max(largest, len(raw))
			for _, object := range w.objects {
				if !ended(object) {
					object.Verdict = health.Verdict{State: state, Reason: strings.Repeat("R", 128), Message: strings.Repeat("<", 256)}
				}
			}
		}
	}
	if largest > 1_200_000 || len(w.created) < 4000 {
		t.Errorf("the history reached %d bytes, after %d tries", largest, len(w.created))
	}
}
