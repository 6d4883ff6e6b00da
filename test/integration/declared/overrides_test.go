package declared

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestAnOverrideSaysWhenADependantMayStart(t *testing.T) {
	e := newEnv(t)
	journal := filepath.Join(t.TempDir(), "journal")
	b := e.start("--child-kinds=Pod,Service,ConfigMap", "--journal="+journal)
	pods := e.Record("pods")
	e.Create(harness.Parent("web").With(`
spec:
  children:
  - {name: gate, template: {apiVersion: v1, kind: Service, metadata: {name: gate}, spec: {ports: [{port: 80}]}}}
  - {name: flag, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: flag}}}
  - {name: run, dependsOn: [gate, flag], ` + pod + `}
  overrides:
  - {kind: Service, when: '!has(child.object.metadata.labels.open)', state: Pending, reason: Closed}
  - {kind: ConfigMap, when: 'child.object.?data.?go.orValue("") != "yes"', state: Pending, reason: NoGo, message: 'step ${= child.step }'}
  - {kind: Pod, state: Succeeded}`))
	e.waitProblem("web", "Pending", "ConfigMap/flag: NoGo: step flag")
	b.ExpectNoWrites(b.Restart)
	for _, command := range []string{"why", "tree"} {
		if out := e.Run(e.Command("kubectl-brood", command, "web")).Stdout; !strings.Contains(out, "NoGo") || !strings.Contains(out, "by spec.overrides[1]") {
			t.Errorf("%s does not name the override:\n%s", command, out)
		}
	}
	b.Kill()
	if out := e.Run(e.Command("brood", "replay", journal)).Stdout; !strings.Contains(out, "ConfigMap/flag: NoGo: step flag") {
		t.Errorf("a replay gives:\n%s", out)
	}
	b.Start()
	e.Patch("configmap/flag", `data: {go: "yes"}`)
	e.WaitProgress("web", "Pending", "1/3")

	// The row lacks this field, and gets it without a list.
	opened := func() []proxy.Request {
		// A new leader's sweep for finalizers lists by other labels, in its own time.
		ofChildren := func(r proxy.Request) bool { return r.URL.Query().Get("labelSelector") == harness.ParentLabel }
		return b.Proxy.Requests(proxy.And(proxy.Resource("services"), ofChildren))
	}
	before := opened()
	e.Kubectl("patch", "parent/web", "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/overrides/0", "value": {"when": "child.object.spec.sessionAffinity == 'None'", "state": "Pending", "reason": "Loose"}}]`)
	e.WaitStatus("web", func(s harness.Status) bool { return strings.Contains(fmt.Sprint(s.Problems), "Loose") })
	if after := opened(); len(after) != len(before) || len(before) == 0 {
		t.Errorf("an edit of a Parent caused %v", after[len(before):])
	}
	e.expectCreated(pods, "pods", childLabel)

	e.Patch("service/gate", `spec: {sessionAffinity: ClientIP}`)
	// No override changes the result of a declared Pod.
	e.SetPod(e.podOf("run"), node.Fail)
	e.WaitPhase("web", "Failed")
}

func TestAnOverrideGivesTheResultOfATemplateThatRunsOnce(t *testing.T) {
	e, b := setUp(t)
	e.Create(harness.Parent("web").With(`
spec:
  children:
  - {name: order, runOnce: true, ` + configMap + `}
  - {name: spare, dependsOn: [order], ` + configMap + `}
  overrides:
  - {when: 'child.step == "spare"', ignore: true}
  - {when: 'child.object.data.answer == "done"', state: Succeeded}
  - {state: Running, reason: Asked}`))
	e.WaitStatus("web", func(s harness.Status) bool { return s.Progress == "0/1" && strings.Contains(s.Message, "Asked") })
	order := e.await("configmaps", childLabel+"=order").Ref()
	e.Patch(order, `data: {answer: done}`)
	e.WaitProgress("web", "Succeeded", "1/1")
	e.await("configmaps", childLabel+"=spare")

	b.Settle()
	if tree := e.KubectlBrood("tree", "web"); !strings.Contains(tree, "spec.overrides[0] ignores it") {
		t.Errorf("the tree does not say why a child is not counted:\n%s", tree)
	}

	// What is stored stays.
	e.Patch(order, `data: {answer: undone}`)
	b.Settle()
	e.WaitProgress("web", "Succeeded", "1/1")
	b.ExpectNoWrites(b.Restart)
}

func TestAParentSeesNoObjectOfAChildThatItDoesNotDeclare(t *testing.T) {
	e, _ := setUp(t)
	e.Create(harness.Pod("a", "web").After(node.Fail), harness.Parent("web").With(`
spec:
  overrides:
  - {when: 'child.object.metadata.name == "a"', state: Ready}
  - {when: 'child.state == "Failed"', state: Degraded, reason: Tolerated}`))
	e.waitProblem("web", "Degraded", "Pod/a: Tolerated")
	e.Patch("parent/web", `spec: {overrides: [{when: 'child.stat == "Failed"', ignore: true}]}`)
	e.waitProblem("web", "Unknown", `spec.overrides[0].when: 1:6: no field "stat"`)
}

func TestAParentIsToldOfAnOverrideOfAnUnknownKind(t *testing.T) {
	e, _ := setUp(t)
	e.Create(harness.Parent("web").With(`
spec:
  children: [{name: a, template: {apiVersion: later.example.com/v1, kind: Later}}]
  overrides:
  - {kind: Later.later.example.com, ignore: true}
  - {kind: StatefulSet.apps, ignore: true}
  - {kind: StatefullSet.apps, ignore: true}`))
	e.waitEvents("UnknownKind", `spec.overrides[2].kind: the server has no kind "StatefullSet.apps"`)
}
