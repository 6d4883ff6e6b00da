package kinds

import (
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

	b.ExpectNoWrites(func() {
		b.Kill()
		b.Proxy.Fail(proxy.Resource("healthrules"), http.StatusForbidden)
		b.Start()
	})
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
