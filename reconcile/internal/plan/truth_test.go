package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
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

func TestRepeatingStepThatCannotBeRenderedStillHoldsBackTheNext(t *testing.T) {
	w := newWorld(t, `
children:
- {name: db, template: {apiVersion: apps/v1, kind: Deployment}}
- {name: dump, repeat: {every: 1h}, job: {args: ["${= steps.db.name }"]}}
- {name: upload, dependsOn: [dump], repeat: {every: 1h}, job: {}}`)
	w.set("db", health.Ready)
	w.set("dump", health.Succeeded)
	w.set("upload", health.Succeeded)
	w.pass(time.Hour)
	w.set("db", health.Pending)
	w.expect("db=Pending dump=Pending upload=Ready", "db#0", "dump#1", "upload#1", "dump#2")
}

func TestItemThatHasLeftIsNoChangeToItsStep(t *testing.T) {
	const spec = `
children:
- {name: a, rerun: OnChange, forEach: {expression: 'parent.status.phase == "Pending" ? ["p"] : []'}, job: {}}
- {name: b, dependsOn: [a], job: {}}`
	w := newWorld(t, "{}")
	w.status = map[string]any{"phase": "Pending"}
	w.declare(spec)
	w.settle()
	w.status = map[string]any{"phase": "Running"}
	w.declare(spec)
	w.set("a[p]", health.Succeeded)
	w.expect("a[p]=Succeeded b=Pending", "a[p]#1", "b#1")
}

func TestStoppedRoundFailsThoughItsOnlyStepIsThenLeftOut(t *testing.T) {
	w := newWorld(t, `
roundTimeout: 1h
children:
- {name: db, template: {apiVersion: apps/v1, kind: Deployment}}
- {name: backup, when: 'steps.db.state == "Ready"', job: {}}`)
	w.settle()
	w.pass(time.Hour)
	if r := w.last.LatestRound(); r.Result != v1alpha1.StateFailed || r.Reason != v1alpha1.RoundTimedOut {
		t.Errorf("the round is %+v", r)
	}
	w.set("db", health.Ready)
	w.expect("db=Ready backup=Aborted", "db#0")
}

func TestCleanUpRunsAgainAfterWorkThatAnEditResumes(t *testing.T) {
	const spec = `
children:
- {name: plan, job: {}}
- {name: load, job: {args: "${= fromJSON(steps.plan.output).%s }"}}
- {name: clean, dependsOn: [load], runOn: Always, job: {}}`
	w := newWorld(t, fmt.Sprintf(spec, "typo"))
	w.succeed("plan", `{"args": ["a"]}`)
	w.set("clean", health.Succeeded)
	w.expect("plan=Succeeded load=Failed clean=Succeeded", "plan#1", "clean#1")
	w.declare(fmt.Sprintf(spec, "args"))
	w.set("load", health.Succeeded)
	w.expect("plan=Succeeded load=Succeeded clean=Pending", "load#1", "clean#2")
}

func TestCleanUpDoesNotRunAgainBesideWorkThatItDoesNotWaitFor(t *testing.T) {
	const spec = `
children:
- {name: a, forEach: {items: [%s]}, job: {}}
- {name: b, dependsOn: [a], job: {}}
- {name: clean, dependsOn: [b], runOn: Always, job: {}}`
	w := newWorld(t, fmt.Sprintf(spec, "p"))
	for _, step := range []string{"a[p]", "b", "clean"} {
		w.set(step, health.Succeeded)
	}
	w.declare(fmt.Sprintf(spec, "p, q"))
	w.expect("a[p]=Succeeded a[q]=Pending b=Succeeded clean=Succeeded", "a[p]#1", "b#1", "clean#1", "a[q]#1")
}

func TestSuspendedParentIsNotReadyForAnEditThatItHolds(t *testing.T) {
	const spec = "{suspend: %t, children: [{name: web, template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %d}}}]}"
	w := newWorld(t, fmt.Sprintf(spec, false, 1))
	w.set("web", health.Ready)
	w.declare(fmt.Sprintf(spec, true, 1))
	w.expect("web=Ready", "web#0")
	w.declare(fmt.Sprintf(spec, true, 2))
	w.expect("web=Suspended")
}

func TestUpdateWaitsForANewStepBehindAnUnchangedChild(t *testing.T) {
	const spec = `
children:
- {name: migrate-%[1]d, job: {}}
- {name: config, dependsOn: [migrate-%[1]d], template: {apiVersion: v1, kind: ConfigMap}}
- {name: web, dependsOn: [config], template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %[1]d}}}`
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.set("migrate-1", health.Succeeded)
	w.set("config", health.Ready)
	w.set("web", health.Ready)
	expectReplicas := func(want string) {
		t.Helper()
		if w.settle(); fmt.Sprint(w.sent[declare.Key{Child: "web"}].Object["spec"]) != "map[replicas:"+want+"]" {
			t.Errorf("web is %v, want %s replicas", w.sent[declare.Key{Child: "web"}].Object["spec"], want)
		}
	}
	w.declare(fmt.Sprintf(spec, 2))
	expectReplicas("1")
	w.set("migrate-2", health.Succeeded)
	expectReplicas("2")
}

func TestStartedStepCountsWhateverTheStatusMakesOfIt(t *testing.T) {
	const failing = `parent.status.phase in ["Failed", "Degraded"]`
	for name, c := range map[string]struct{ choice, instance, want string }{
		"when":         {"when: '!(" + failing + ")'", "a", "a=Failed"},
		"when by item": {"forEach: {items: [p]}, when: 'item == \"\" || !(" + failing + ")'", "a[p]", "a[p]=Failed"},
		"forEach":      {"forEach: {expression: '" + failing + " ? [] : [\"p\"]'}", "a[p]", "a[p]=Failed"},
		"with retries": {"retries: 1, forEach: {expression: '" + failing + " ? [] : [\"p\"]'}", "a[p]", "a[p]=Failed"},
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
			dropped := strings.Contains(c.choice, "expression")
			if retried := w.last.RequestRetry(w.ledger.DeepCopy(), func(declare.Key) bool { return true }); (len(retried) == 0) != dropped {
				t.Errorf("a retry is accepted for %v", retried)
			}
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
