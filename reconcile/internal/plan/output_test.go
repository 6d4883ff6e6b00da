package plan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

func TestOutputFeedsAFanOutAndItsJoin(t *testing.T) {
	w := newWorld(t, `
children:
- {name: plan, job: {}}
- {name: load, forEach: {expression: fromJSON(steps.plan.output)}, job: {args: ["${= item }", "${= round.number }"]}}
- {name: join, job: {args: '${= [steps.load.state] + steps.load.instances.map(i, string(i.item) + "=" + i.output) }'}}`)
	w.expect("plan=Pending load=Pending join=Pending", "plan#1")
	w.succeed("plan", `["us", 7]`)
	w.expect("plan=Succeeded load[us]=Pending load[7]=Pending join=Pending", "load[us]#1", "load[7]#1")
	w.succeed("load[7]", "${= 1 }")
	w.succeed("load[us]", "a")
	if got := w.args("load", "7") + w.args("join", ""); got != "[7 1][Succeeded us=a 7=${= 1 }]" {
		t.Errorf("args %s", got)
	}
	if FormatOf(&w.ledger) != 2 {
		t.Error("a history with outputs has format 1")
	}
}

func TestOutputThatNobodyNamesIsNotStored(t *testing.T) {
	w := newWorld(t, `children: [{name: a, job: {}}, {name: b, job: {args: ["${= steps.a.state }", "${= round.number }"]}}]`)
	w.succeed("a", "secret")
	w.succeed("b", "secret")
	if w.ledger.Runs[0].Output != "" || FormatOf(&w.ledger) != 1 {
		t.Errorf("ledger %+v", w.ledger)
	}
}

func TestUnavailableOutputFailsItsReaderOnly(t *testing.T) {
	const spec = `children: [{name: a, %s job: {}}, {name: b, job: {args: "${= fromJSON(steps.a.output) }"}}, {name: c, dependsOn: [b], job: {}}]`
	for want, c := range map[string]struct{ field, output string }{
		"a has lost its output":    {},
		"is not JSON":              {output: "nonsense"},
		"found 7, want a list":     {output: "7"},
		"its result is a seed":     {field: `seed: {runs: [{lastSuccess: "2025-01-01T00:00:00Z"}]},`},
		"past the limit of 256 Ki": {output: strings.Repeat("x", maxOutputBytes+1)},
	} {
		w := newWorld(t, fmt.Sprintf(spec, c.field))
		if c.field == "" {
			w.succeed("a", c.output)
			w.created = nil
		}
		w.pass(time.Hour)
		if w.expect("a=Succeeded b=Failed c=Aborted"); w.last.Members[1].Reason != "OutputUnavailable" || !strings.Contains(w.last.Members[1].Message, want) {
			t.Errorf("got %+v, want %q", w.last.Members[1].Verdict, want)
		}
	}
}

func TestTryIsHeldUntilItsOutputIsStored(t *testing.T) {
	w := newWorld(t, `children: [{name: a, job: {ttlSecondsAfterFinished: 0}}, {name: b, job: {args: ["${= steps.a.output }"]}}]`)
	w.settle()
	valid := w.declared
	w.declared = nil
	if w.succeed("a", "value"); !w.latest("a").Declared.Held || w.latest("a").Declared.WithheldTTL != "0" {
		t.Fatalf("while the declaration has a fault, the try is %+v", w.latest("a").Declared)
	}
	w.declared = valid
	if p := w.plan(w.objects); len(p.Actions) != 1 || p.Actions[0].Verb != Read {
		t.Fatalf("actions %+v", p.Actions)
	}
	if w.settle(); w.latest("a").Declared.Held || w.args("b", "") != "[value]" {
		t.Errorf("the try is %+v, and its reader got %s", w.latest("a").Declared, w.args("b", ""))
	}
}

func TestWhenReadsAStepOnceThatHasEnded(t *testing.T) {
	w := newWorld(t, `
children:
- {name: check, job: {}}
- {name: fix, when: steps.check.output == "broken", job: {}}
- {name: last, job: {args: ["${= steps.fix.state }", '${= steps.fix.?output.orValue("none") }']}}`)
	w.expect("check=Pending fix=Pending last=Pending", "check#1")
	w.succeed("check", "fine")
	if w.expect("check=Succeeded last=Pending", "last#1"); w.args("last", "") != "[Skipped none]" {
		t.Errorf("args %s", w.args("last", ""))
	}
}

func TestLongLivedChildFollowsWhatItReads(t *testing.T) {
	w := newWorld(t, `
children:
- {name: db, template: {apiVersion: v1, kind: Service}}
- {name: config, template: {apiVersion: v1, kind: ConfigMap, data: {host: "${= steps.db.object.spec.clusterIP }"}}}`)
	address := func(spec string, state health.State) any {
		w.change(w.latest("db"), func(o *index.Child) { o.State, o.Kept = state, &index.Kept{JSON: `{"spec": ` + spec + `}`} })
		w.settle()
		return w.sent[declare.Key{Child: "config"}]
	}
	w.expect("db=Pending config=Pending", "db#0")
	address(`{}`, health.Ready)
	if w.expect("db=Ready config=Pending"); w.last.Members[1].Reason != "WaitingForValue" {
		t.Errorf("got %+v", w.last.Members[1].Verdict)
	}
	address(`{"clusterIP": "10.0.0.1"}`, health.Ready)
	w.set("config", health.Ready)
	for _, state := range []health.State{health.Ready, health.Pending} {
		address(`{}`, state)
		w.expect(fmt.Sprintf("db=%s config=Ready", state), w.created...)
	}
	if got := fmt.Sprint(address(`{"clusterIP": "10.0.0.2"}`, health.Ready)); !strings.Contains(got, "10.0.0.2") || len(w.created) > 0 {
		t.Errorf("sent %s, created %v", got, w.created)
	}
}

func TestDeferredStepsShareTheLimitsOfTheParent(t *testing.T) {
	for want, second := range map[string]string{
		"limit of 2000":  `forEach: {expression: lists.range(1999 + round.number)}, job: {}`,
		"are both Job/a": `template: {apiVersion: batch/v1, kind: Job, metadata: {name: '${= round.number > 0 ? "a" : "b" }'}}`,
	} {
		w := newWorld(t, "children: [{name: a, template: {apiVersion: batch/v1, kind: Job, metadata: {name: a}}}, {name: b, "+second+"}]")
		if w.expect("a=Pending b=Failed", "a#1"); !strings.Contains(w.last.Members[1].Message, want) {
			t.Errorf("got %q, want %q", w.last.Members[1].Message, want)
		}
	}
}

func TestOutputOf(t *testing.T) {
	pod := func(job string, phase corev1.PodPhase, message string, sidecars int) corev1.Pod {
		ended := func(name, message string) corev1.ContainerStatus {
			return corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: message}}}
		}
		return corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "Job", Name: job, Controller: new(true)}}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}, {Name: "aside"}}, InitContainers: make([]corev1.Container, sidecars)},
			Status:     corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{ended("aside", "other"), ended("main", message)}},
		}
	}
	const good = corev1.PodSucceeded
	for name, c := range map[string]struct {
		pods   []corev1.Pod
		output string
		none   v1alpha1.NoOutput
	}{
		"one newline goes":       {pods: []corev1.Pod{pod("j", good, "a\n\n", 0)}, output: "a\n"},
		"only the try's own":     {pods: []corev1.Pod{pod("j", good, "a", 0), pod("j", corev1.PodFailed, "b", 0), pod("j-2", good, "c", 0)}, output: "a"},
		"no Pod":                 {none: v1alpha1.OutputLost},
		"a bare newline":         {pods: []corev1.Pod{pod("j", good, "\n", 0)}, none: v1alpha1.OutputEmpty},
		"just short enough":      {pods: []corev1.Pod{pod("j", good, strings.Repeat("x", 4095), 1)}, output: strings.Repeat("x", 4095)},
		"a container's limit":    {pods: []corev1.Pod{pod("j", good, strings.Repeat("x", 4095)+"\n", 0)}, none: v1alpha1.OutputCut},
		"its share of the Pod's": {pods: []corev1.Pod{pod("j", good, strings.Repeat("x", 3072), 2)}, none: v1alpha1.OutputCut},
	} {
		if got := OutputOf(Ref{declare.JobKind, "j"}, c.pods); got.Output != c.output || got.NoOutput != c.none {
			t.Errorf("%s: got %.20q, %q", name, got.Output, got.NoOutput)
		}
	}
}
