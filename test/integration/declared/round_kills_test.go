package declared

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

// flow marks each Job itself, so that the watcher relies on none of Brood's labels.
const flow = `
metadata: {annotations: {version: "0"}}
spec:
  %s
  defaults:
    image: app
    ttlSecondsAfterFinished: 0
    labels: {flow: "${= parent.metadata.name }", round: "${= round.number }"}
    annotations: {due: "${= round.scheduledAt }"}
  children:
  - {name: migrate, rerun: OnChange, job: {labels: {step: migrate, item: "${= parent.metadata.annotations.version }"}}}
  - {name: plan, job: {labels: {step: plan}}}
  - {name: load, forEach: {expression: fromJSON(steps.plan.output)}, job: {labels: {step: load, item: "${= item }"}}}
  - {name: publish, dependsOn: [load], approval: true, job: {labels: {step: publish}}}
  - {name: report, runOn: Always, job: {labels: {step: report, state: "${= steps.publish.state }"}}}`

// operator makes the requests that a person would, while Brood is down.
type operator struct {
	env
	random *rand.Rand
	// approved and cancelled have each flow and round, as in "a/1".
	approved, cancelled map[string]bool
}

func TestRoundsRunEachStepOnceThroughKills(t *testing.T) {
	t.Logf("-seed=%d", *seed)
	e, random := newEnv(t), rand.New(rand.NewPCG(*seed, 1))
	o := operator{e, random, map[string]bool{}, map[string]bool{}}
	e.StartNode(func(p *corev1.Pod) node.Behaviour {
		return node.Behaviour{Output: fmt.Sprintf(`["%[1]s-x", "%[1]s-y"]`, p.Labels["round"])}
	})
	b, jobs := e.newBrood("--child-kinds=Job.batch,Pod"), e.Record("jobs")
	flows := map[string]string{"asked": "roundTimeout: 1h", "timed": `schedule: {cron: "@every 2s"}`}
	for name, head := range flows {
		e.Create(harness.Parent(name).With(flow, head))
	}
	for kill := 0; kill < 60 || len(o.approved) < 4 || len(o.cancelled) < 2; kill++ {
		if kill == 3*kills {
			t.Fatalf("only %d approvals and %d cancellations in %d kills", len(o.approved), len(o.cancelled), kill)
		}
		runAndKill(b, random)
		name := []string{"asked", "timed"}[kill%2]
		if o.act(name, true); kill%15 == 14 {
			e.Patch("parent/"+name, `metadata: {annotations: {version: "%d"}}`, kill)
		}
	}

	e.Patch("parent/timed", "spec: {schedule: null}")
	b.Start()
	for name := range flows {
		e.Until(name+" has ended its last round", func() bool { return o.act(name, false) })
	}
	e.Until("every Job is released, and so gone", func() bool { return len(e.List("jobs", "")) == 0 })
	o.check(e.changes(jobs, "jobs"))
}

// act approves, or if it may cancels or reruns. It reports whether the latest round has ended.
func (o operator) act(name string, mayStir bool) (ended bool) {
	stored := o.List("runhistories", "brood.dev/history-of="+string(o.Get("parent/"+name).GetUID()))
	var h history
	if len(stored) > 0 {
		stored[0].Into(&h)
	}
	if len(h.Rounds) == 0 {
		return false
	}
	latest, loaded := h.Rounds[len(h.Rounds)-1], 0
	for _, run := range h.Runs {
		if run.Child == "load" && run.Round == latest.Number && run.FailuresInARow == 0 {
			loaded++
		}
	}
	round, fields := fmt.Sprint(name, "/", latest.Number), stored[0].Object
	switch {
	case latest.Result != "" && mayStir && name == "asked":
		fields["requests"] = map[string]any{"start": time.Now().UTC().Format(time.RFC3339Nano)}
	case latest.Result != "":
		return fields["requests"] == nil
	case mayStir && latest.Reason == "" && !o.cancelled[round] && o.random.IntN(12) == 0:
		fields["requests"], o.cancelled[round] = map[string]any{"cancel": int64(1)}, true
	case loaded == 2 && h.Approved == nil:
		fields["approved"], o.approved[round] = []any{"publish"}, true
	default:
		return false
	}
	// A conflict only loses the request.
	_, _ = o.Resource("runhistories").Update(o.t.Context(), stored[0].Unstructured, metav1.UpdateOptions{})
	return false
}

// check replays all that happened to Jobs, in the server's order.
func (o operator) check(changes []harness.Change) {
	started, succeeded, running, roundDue := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]string{}
	for _, c := range changes {
		labels := c.GetLabels()
		round, step := labels["flow"]+"/"+labels["round"], labels["step"]
		try := round + "/" + step + "/" + labels["item"]
		if c.Type == watch.Added {
			loaded := succeeded[round+"/load/"+labels["round"]+"-x"] && succeeded[round+"/load/"+labels["round"]+"-y"]
			due := labels["flow"] + c.GetAnnotations()["due"]
			for fault, happened := range map[string]bool{
				"twice":                         started[try],
				"for another round's firing":    labels["flow"] == "timed" && roundDue[due] != "" && roundDue[due] != round,
				"before its plan":               step == "load" && !succeeded[round+"/plan/"],
				"with another round's output":   step == "load" && !strings.HasPrefix(labels["item"], labels["round"]+"-"),
				"before its loads or approval":  step == "publish" && (!loaded || !o.approved[round]),
				"with a false success":          labels["state"] == "Succeeded" && !succeeded[round+"/publish/"],
				"with a false failure":          step == "report" && labels["state"] != "Succeeded" && !o.cancelled[round],
				"while what it must await runs": o.mustAwait(running, round, step),
			} {
				if happened {
					o.t.Errorf("%s started %s", try, fault)
				}
			}
			started[try], roundDue[due] = true, round
		}
		succeeded[try] = succeeded[try] || strings.Contains(c.Field("status.conditions"), `"type":"Complete"`)
		if running[try] = true; c.Type == watch.Deleted || finished(c.Object) {
			delete(running, try)
		}
	}
	for try := range started {
		if parts := strings.Split(try, "/"); !started[parts[0]+"/"+parts[1]+"/report/"] {
			o.t.Errorf("the round of %s had no report", try)
		}
	}
	o.t.Logf("%d Jobs in %d rounds, of which %d were approved and %d cancelled", len(started), len(roundDue), len(o.approved), len(o.cancelled))
}

// mustAwait reports whether a Job of another round runs, or for a report one that comes before it.
func (operator) mustAwait(running map[string]bool, round, step string) bool {
	flow, _, _ := strings.Cut(round, "/")
	for try := range running {
		parts := strings.Split(try, "/")
		if parts[0] == flow && (!strings.HasPrefix(try, round+"/") || step == "report" && slices.Contains([]string{"plan", "load", "publish"}, parts[2])) {
			return true
		}
	}
	return false
}
