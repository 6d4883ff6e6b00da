package declared

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestChainOfRepeatingStepsKeepsItsOrder(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(func(p *corev1.Pod) node.Behaviour {
		return node.Behaviour{After: map[string]time.Duration{"a": 3 * time.Second}[p.Labels[childLabel]]}
	})
	pods := e.Record("pods")
	e.declare("p", `{name: a, repeat: {every: 15s}, `+pod+`}, {name: b, dependsOn: [a], repeat: {every: 15s}, `+pod+`},
  {name: c, dependsOn: [b], repeat: {every: 15s}, `+pod+`}`)
	e.Until("c has run twice", func() bool { return e.runs()["c"].Tries >= 2 })
	// Wherever b or c starts, all before it have ended, and none of those is due.
	running, order := map[string]bool{}, ""
	for _, c := range e.changes(pods, "pods") {
		child := c.GetLabels()[childLabel]
		if len(added([]harness.Change{c})) > 0 {
			if order += child; child != "a" && running["a"] || child == "c" && running["b"] {
				t.Errorf("%s started while %v ran", c.GetName(), running)
			}
		}
		running[child] = !finished(c.Object)
	}
	if !strings.HasPrefix(order, "abcab") {
		t.Errorf("the steps started in the order %s", order)
	}
}

func TestFailedStepCountsThoughItsWhenReadsThePhase(t *testing.T) {
	e, b := setUp(t)
	parents := e.Record("parents")
	e.declare("p", `{name: a, `+pod+`}, {name: b, dependsOn: [a], when: 'parent.?status.?phase.orValue("") != "Failed"', `+pod+`}`)
	e.SetPod(e.podOf("a"), node.Succeed)
	e.SetPod(e.podOf("b"), node.Fail)
	e.WaitProgress("p", "Failed", "1/2")
	e.waitReleased("pods")
	b.ExpectNoWrites(b.Restart)
	for _, s := range parents.Statuses("p") {
		if s.Phase == "Succeeded" {
			t.Errorf("the parent was %+v", s)
		}
	}
	if why := e.Run(e.Command("kubectl-brood", "why", "p")); !strings.Contains(why.Stdout, "Failed") || e.Status("p").Phase != "Failed" {
		t.Errorf("the parent is %s, and why says:\n%s", e.Status("p").Phase, why.Stdout)
	}
}

func TestChildThatItsOwnStatusTurnsOnAndOffIsSlowed(t *testing.T) {
	for name, when := range map[string]string{"unless ready": `!= "Ready"`, "while pending": `in ["", "Pending"]`} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t)
			b := e.start(fewKinds + ",Service")
			services := e.Record("services")
			e.Create(harness.Parent("p").With(`spec: {minChildren: 1, children: [{name: door, when: 'parent.?status.?phase.orValue("") %s',
  template: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}}]}`, when))
			e.waitProblem("p", "Degraded", "Contested", "its when or forEach")
			b.Settle()
			if n := len(added(services.Changes())); n > 4 || e.Status("p").Phase != "Degraded" {
				t.Errorf("it was created %d times, and the parent is %+v", n, e.Status("p"))
			}
		})
	}
}

func TestPodOfAnEarlierParentHoldsItsSlot(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(func(*corev1.Pod) node.Behaviour { return node.Behaviour{Action: node.Run, Linger: true} })
	pods := e.Record("pods")
	const rotation = `{name: backup, forEach: {items: [p, q]}, parallelism: 1, repeat: {every: 1h}, job: {image: app}}`
	e.declare("p", rotation)
	old := "pod/" + e.podOf("backup")
	e.WaitField(old, "status.phase", "Running")
	e.Delete("parent/p")
	e.WaitFor(old, func(o harness.Object) bool { return o.GetDeletionTimestamp() != nil })
	e.declare("p", rotation)
	e.WaitStatus("p", func(s harness.Status) bool {
		return strings.Contains(s.Message, "earlier parent") || s.Phase == "Running"
	})
	if b.Settle(); e.Status("p").Counts["total"] != 2 {
		t.Errorf("the status is %+v", e.Status("p"))
	}
	e.Behave(old, "run")
	e.Until("the new parent has a Pod", func() bool { return len(added(pods.Changes())) > 1 })
	if n := mostAtOnce(e.changes(pods, "pods")); n != 1 {
		t.Errorf("%d Pods ran at once", n)
	}
}

func TestMessageNamesTheStepOfAnObjectThatDoesNotExistYet(t *testing.T) {
	e, _ := setUp(t)
	e.Create(harness.Parent("p").With(`spec: {suspend: true, children: [{name: a, forEach: {items: [eu]}, job: {image: app}}]}`))
	if s := e.WaitPhase("p", "Suspended"); s.Message != "a[eu]: Suspended: held while the parent is suspended" {
		t.Errorf("the message is %q", s.Message)
	}
}
