package kinds

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestHealthRuleJudgesUnchangedChildrenAnewWhenItChanges(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	f.brood.Args = []string{"--child-kinds=" + f.widgets.String()}
	f.brood.Start()
	f.Create(harness.Parent("p"), f.widgets.New("w").ChildOf("p").With(`status: {level: 3, place: shelf, conditions: [{type: Ready, status: "True"}]}`))
	f.WaitPhase("p", "Ready")

	rule := f.Create(f.HealthRule("widgets", f.widgets.Plural()+"."+f.widgets.Group).With(`
spec:
  rules:
  - {when: object.status.absent == 1, state: Failed}
  - {when: object.status.level > 2, state: Degraded, reason: TooHigh, message: "on the ${= object.status.place }"}
  - {state: Suspended}`)).Ref()
	if got := f.WaitPhase("p", "Degraded").Problems[0]; got.Reason != "TooHigh" || got.Message != "on the shelf" {
		t.Errorf("the problem is %+v", got)
	}
	f.WaitVerdict(rule, "Accepted")
	f.brood.ExpectNoWrites(f.brood.Restart)

	f.Patch(rule, `spec: {rules: [{when: object.status.level == 3, state: Succeeded}]}`)
	f.WaitPhase("p", "Succeeded")
	f.Delete(rule)
	f.WaitPhase("p", "Ready")
}

func TestHealthRuleSeesEveryFieldOfAPodOrAConfigMap(t *testing.T) {
	f := prepare(t)
	f.brood.Start()
	f.Create(harness.Parent("p"), harness.Pod("a", "p").With(`
metadata: {annotations: {verdict: bad}}
spec: {containers: [{name: main, image: app, env: [{name: MODE, value: canary}]}]}`).After(node.Run))
	f.WaitPhase("p", "Running")

	f.Create(f.HealthRule("pods", "Pod").With(`
spec:
  rules:
  - when: object.kind == "Pod" && object.metadata.annotations.verdict == "bad"
    state: Degraded
    message: "${= object.spec.containers[0].env[0].value }"`))
	if got := f.WaitPhase("p", "Degraded").Problems[0].Message; got != "canary" {
		t.Errorf("the message is %q, want canary", got)
	}
	f.Patch("pod/a", `metadata: {annotations: {verdict: good}}`)
	f.WaitPhase("p", "Running")

	f.Create(f.HealthRule("maps", "ConfigMap").With(`spec: {rules: [{when: 'object.data.ok == "false"', state: Degraded}]}`),
		harness.NewObject("v1", "ConfigMap", "c").ChildOf("p").With(`data: {ok: "false"}`))
	f.WaitPhase("p", "Degraded")
}

func TestHealthRuleThatErrsMakesOnlyThatChildUnknown(t *testing.T) {
	f := prepare(t)
	f.brood.Start()
	f.Create(f.HealthRule("pods", "Pod").With(`spec: {rules: [{when: "int(object.metadata.labels.size) > 1", state: Ready}]}`))
	f.Create(harness.Parent("p"), harness.Pod("good", "p").Label("size", "2"), harness.Pod("bad", "p").Label("size", "big"))

	problem := f.WaitProgress("p", "Unknown", "1/2").Problems[0]
	if problem.Name != "bad" || problem.Reason != "HealthRuleFailed" || !strings.Contains(problem.Message, "spec.rules[0].when") {
		t.Errorf("the problem is %+v", problem)
	}
}

func TestMistakeInAHealthRuleDoesNotUndoItsVerdict(t *testing.T) {
	f := prepare(t)
	f.brood.Start()
	rule := f.Create(f.HealthRule("pods", "Pod").With(`spec: {rules: [{when: "1 == 1", state: Failed}]}`)).Ref()
	f.Create(harness.Parent("p"), harness.Pod("a", "p").After(node.Succeed))
	f.WaitPhase("p", "Failed")

	f.Patch(rule, `spec: {rules: [{when: "1 = 1", state: Failed}]}`)
	if message := f.WaitPhase("p", "Unknown").Message; !strings.Contains(message, "spec.rules[0].when") {
		t.Errorf("the message is %q", message)
	}
}

func TestFailedParentStaysFailedWhileHealthRulesCannotBeRead(t *testing.T) {
	e := harness.NewIsolated(t, controlplane.Options{NoControllerManager: true})
	b := e.NewBrood()
	b.Namespaces = nil
	b.Start()
	e.Apply(`{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: pods}, spec: {kind: Pod, rules: [{state: Failed}]}}`)
	e.Create(harness.Parent("p"), harness.Pod("a", "p").After(node.Succeed))
	e.WaitPhase("p", "Failed")
	for i := range 30 {
		name := fmt.Sprint("p", i)
		e.Create(harness.Pod(name, name).After(node.Succeed), harness.Parent(name))
		e.WaitPhase(name, "Failed")
	}

	var refusal *proxy.Rule
	b.ExpectNoWrites(func() {
		b.Kill()
		refusal = b.Proxy.Fail(proxy.Resource("healthrules"), http.StatusForbidden)
		b.Start()
	})

	// Nor is any judged between the rules' arrival and their use.
	b.Proxy.Forget()
	refusal.Lift()
	e.Create(harness.Parent("last"), harness.Pod("last", "last").After(node.Succeed))
	e.WaitPhase("last", "Failed")
	b.Settle()
	for _, write := range b.Writes() {
		if strings.HasPrefix(write.Name, "p") && strings.Contains(string(write.Body), `"phase":"Succeeded"`) {
			t.Errorf("Brood sent %s: %s", write, write.Body)
		}
	}
}

func TestHealthRuleSaysWhatIsWrongWithIt(t *testing.T) {
	f := prepare(t)
	f.brood.Start()
	rule := f.Create(f.HealthRule("older", f.widgets.String()).With(`spec: {rules: [{when: "object.(", state: Ready}]}`))
	f.WaitVerdict(rule.Ref(), "Invalid", "spec.rules[0].when", "1:")

	f.Patch(rule.Ref(), `spec: {rules: [{state: Ready}]}`)
	f.WaitVerdict(rule.Ref(), "UnknownKind", "spec.kind", f.widgets.String())
	f.Create(f.widgets.CRD())
	f.WaitVerdict(rule.Ref(), "Accepted")

	younger := f.Create(f.HealthRule("another", f.widgets.String()).With(`spec: {rules: [{state: Failed}]}`)).Ref()
	f.WaitVerdict(younger, "Conflict", rule.GetName())
	f.Delete(rule.Ref())
	f.WaitVerdict(younger, "Accepted")
}
