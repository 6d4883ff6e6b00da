package plan

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

const aThenB = "children: [{name: a, job: {}}, {name: b, dependsOn: [a], job: {}}]"

func (w *world) addPod(job *index.Child, name string, v health.Verdict) *index.Child {
	pod := w.add(Ref{declare.PodKind, name}, job.UID)
	pod.Verdict, pod.Declared = v, &index.Declared{Child: job.Declared.Child, Instance: job.Declared.Instance}
	return pod
}

func TestAGuessedReadyEndsNoTryButMeetsALongLivedDependency(t *testing.T) {
	for runOnce, want := range map[string]string{"true": "a=Running b=Pending", "false": "a=Ready b=Pending"} {
		w := newWorld(t, "children: [{name: a, runOnce: "+runOnce+", template: {apiVersion: example.io/v1, kind: Load}}, {name: b, dependsOn: [a], job: {}}]")
		w.settle()
		w.created = nil
		w.change(w.latest("a"), func(o *index.Child) { o.State, o.Guessed = health.Ready, true })
		w.expect(want, map[string][]string{"false": {"b#1"}}[runOnce]...)
	}
}

func TestAJobOwesNoSuccessToAKilledPod(t *testing.T) {
	killed := health.Verdict{State: health.Failed, Reason: "Deleted", Killed: true}
	uncounted := killed
	uncounted.Uncounted = true
	for name, c := range map[string]struct {
		job  health.State
		pods []health.Verdict
		want health.State
	}{
		"that it is about to count":     {health.Running, []health.Verdict{uncounted}, health.Failed},
		"that it has counted":           {health.Succeeded, []health.Verdict{killed}, health.Failed},
		"that it will replace":          {health.Running, []health.Verdict{killed}, health.Running},
		"that it has replaced":          {health.Succeeded, []health.Verdict{killed, {State: health.Succeeded}}, health.Succeeded},
		"whose replacement's row lags":  {health.Succeeded, []health.Verdict{killed, {State: health.Running}}, health.Succeeded},
		"but may have lost its own Pod": {health.Succeeded, nil, health.Succeeded},
	} {
		w := newWorld(t, aThenB)
		w.settle()
		for i, v := range c.pods {
			w.addPod(w.latest("a"), strings.Repeat("p", i+1), v)
		}
		w.change(w.latest("a"), func(o *index.Child) { o.State = c.job })
		w.settle()
		if got := w.last.Members[0].State; got != c.want || slices.Contains(w.created, "b#1") != (c.want == health.Succeeded) {
			t.Errorf("%s: a is %s, want %s; created %v", name, got, c.want, w.created)
		}
	}
}

func TestACauseOutlivesItsPod(t *testing.T) {
	pulling := health.Verdict{State: health.Degraded, Reason: "ErrImagePull", Message: "no such image"}
	for want, course := range map[string][]health.Verdict{
		"Pod/p: ErrImagePull: no such image": {pulling},
		"Pod/p: Unschedulable: no room":      {{State: health.Pending, Reason: "Unschedulable", Message: "no room"}},
		"Pod/p: exited with code 3":          {pulling, {State: health.Running, Crashed: true, Message: "exited with code 3"}},
		"too slow":                           {pulling, {State: health.Running}},
	} {
		w := newWorld(t, aThenB)
		w.settle()
		pod := w.addPod(w.latest("a"), "p", health.Verdict{})
		for _, v := range course {
			w.change(pod, func(o *index.Child) { o.Verdict = v })
			w.settle()
		}
		w.change(pod, func(o *index.Child) { o.Deleting = true })
		w.change(w.latest("a"), func(o *index.Child) { o.State, o.Message = health.Failed, "too slow" })
		if w.settle(); w.ledger.Runs[0].Message != want {
			t.Errorf("got %q, want %q", w.ledger.Runs[0].Message, want)
		}
	}
}

func TestCausesOfTriesLeaveRoomInTheHistory(t *testing.T) {
	w := newWorld(t, `children: [{name: a, forEach: {expression: "lists.range(500)"}, job: {}}]`)
	w.settle()
	for _, job := range slices.Clone(w.objects) {
		w.addPod(job, job.Name, health.Verdict{State: health.Degraded, Message: strings.Repeat("<", 256)})
	}
	w.settle()
	if raw, _ := json.Marshal(w.ledger); len(raw) > maxLedgerSize/2 || w.ledger.Runs[0].Current.Cause == "" {
		t.Errorf("the history has %d bytes, and begins with %+v", len(raw), w.ledger.Runs[0].Current)
	}
}
