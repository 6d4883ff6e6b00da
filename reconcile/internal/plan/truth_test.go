package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

func TestChainOfRepeatingStepsKeepsItsOrder(t *testing.T) {
	w := newWorld(t, `
children:
- {name: a, repeat: {every: 30s}, job: {}}
- {name: b, dependsOn: [a], repeat: {every: 30s}, job: {}}
- {name: config, dependsOn: [b], template: {apiVersion: v1, kind: ConfigMap}}
- {name: c, dependsOn: [config], repeat: {every: 30s}, job: {}}`)
	takes, ends, order := map[string]int{"a": 10, "b": 1, "c": 1, "config": 1}, map[string]int{}, ""
	for second := range 200 {
		for child, end := range ends {
			if end == second {
				w.set(child, health.Succeeded)
				order += strings.TrimPrefix(child, "config")
			}
		}
		w.settle()
		for _, try := range w.created {
			child, _, _ := strings.Cut(try, "#")
			ends[child] = second + takes[child]
		}
		w.created, w.now = nil, w.now.Add(time.Second)
	}
	if order != strings.Repeat("abc", 5) {
		t.Errorf("the steps ended in the order %s", order)
	}
}

func TestStartedStepCountsWhateverTheStatusMakesOfIt(t *testing.T) {
	const failing = `parent.status.phase in ["Failed", "Degraded"]`
	for name, c := range map[string]struct{ choice, instance, want string }{
		"when":         {"when: '!(" + failing + ")'", "a", "a=Failed"},
		"when by item": {"forEach: {items: [p]}, when: 'item == \"\" || !(" + failing + ")'", "a[p]", "a[p]=Failed"},
		"forEach":      {"forEach: {expression: '" + failing + " ? [] : [\"p\"]'}", "a[p]", "a[p]=Failed"},
		"repeat":       {"repeat: {every: 1m}, when: '!(" + failing + ")'", "a", "a=Degraded"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := fmt.Sprintf("children: [{name: a, %s, job: {}}]", c.choice)
			w := newWorld(t, "{}")
			w.status = map[string]any{"phase": "Pending"}
			w.declare(spec)
			w.set(c.instance, health.Failed)
			w.status = map[string]any{"phase": "Failed"}
			w.declare(spec)
			w.pass(time.Hour)
			w.expect(c.want, c.instance+"#1")
			w.declare("children: [{name: b, job: {}}]")
			w.expect("b=Pending", "b#1")
		})
	}
}

func TestStartedStepKeepsItsRetriesThoughItsWhenTurnsFalse(t *testing.T) {
	const spec = `children: [{name: a, retries: 1, when: 'parent.status.phase == "Pending"', job: {}}]`
	w := newWorld(t, "{}")
	w.status = map[string]any{"phase": "Pending"}
	w.declare(spec)
	w.set("a", health.Failed)
	w.status = map[string]any{"phase": "Degraded"}
	w.declare(spec)
	w.pass(time.Second)
	w.expect("a=Pending", "a#1", "a#2")
}

func TestEarlierParentsPodHoldsItsSlotAndDoesNotCount(t *testing.T) {
	for _, shape := range []string{"parallelism: 1, repeat: {every: 1h}", "repeat: {every: 1h}", "parallelism: 1"} {
		w := newWorld(t, fmt.Sprintf("children: [{name: r, %s, job: {}}]", shape))
		instance := declare.Key{Child: "r"}.ID("earlier")
		job, pod := w.add(Ref{declare.JobKind, "old"}, "earlier"), w.add(Ref{declare.PodKind, "old-x"}, "job")
		job.Declared, job.State = &index.Declared{Child: "r", Instance: instance, Try: 1, Authored: true}, health.Failed
		pod.Declared, pod.State = &index.Declared{Child: "r", Instance: instance}, health.Running
		if w.expect("r=Pending"); !strings.Contains(w.last.Members[0].Message, "Pod/old-x") || !w.last.Represented[job.UID] || !w.last.Represented[pod.UID] {
			t.Errorf("%s: message %q, represented %v", shape, w.last.Members[0].Message, w.last.Represented)
		}
		w.change(pod, func(o *index.Child) { o.State = health.Failed })
		w.expect("r=Pending", "r#1")
	}
}

func TestListedFailuresKeepTheirMessages(t *testing.T) {
	w := newWorld(t, "children: [{name: a, forEach: {expression: lists.range(800)}, job: {}}]")
	w.settle()
	cause := strings.Repeat("x", 200)
	for _, object := range w.objects {
		object.Verdict = health.Verdict{State: health.Failed, Reason: "Error", Message: cause}
	}
	w.settle()
	if at := slices.IndexFunc(w.last.Members, func(m Member) bool { return m.Message != cause }); at >= 0 {
		t.Errorf("while its Job exists, %+v", w.last.Members[at])
	}
	w.objects = nil
	w.settle()
	slices.SortFunc(w.last.Members, func(a, b Member) int { return strings.Compare(a.Ref.Name, b.Ref.Name) })
	for _, m := range w.last.Members[:10] {
		if m.Message != cause {
			t.Errorf("once its Job is gone, %+v", m)
		}
	}
}
