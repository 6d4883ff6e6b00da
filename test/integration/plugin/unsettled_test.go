package plugin_test

import (
	"net/http"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestParentThatIsBeingDeletedEndsNoWaitAsReady(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Create(harness.Parent("web").With(`metadata: {finalizers: [example.com/keep]}`), harness.ConfigMap("a", "web"))
	e.WaitPhase("web", "Ready")
	e.Delete("parent/web")
	wait := start(t, e, "wait", "web")
	wait.waitOutput(`^Parent/web +Pending.*being deleted`)
	e.Patch("parent/web", `metadata: {finalizers: null}`)
	expect(t, wait.result(), 1)
}

func TestWaitOutlastsAHooksRollingUpdate(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	widgets := e.InstallKind("Widget")
	e.Create(e.ParentKind(widgets, "widget").With(`spec: {childKinds: [ConfigMap],
  hook: {sync: {url: "http://127.0.0.1:1"}, updatePolicies: [{kind: ConfigMap, updatePolicy: Recreate, rolling: true}]}}`))
	w := e.Create(harness.NewObject("v1", "ConfigMap", "a").Label("widget", "w"), widgets.New("w")).Ref()
	e.PatchStatus(w, `status: {observedGeneration: 1, conditions: [{type: Updated, status: "False", message: replacing ConfigMap b}]}`)
	wait := start(t, e, "wait", w)
	wait.waitOutput(`^Widget/w +Pending.*replacing ConfigMap b`)
	e.PatchStatus(w, `status: {conditions: [{type: Updated, status: "True"}]}`)
	expect(t, wait.result(), 0)
}

func TestReadThatFailsForATimeEndsNoWait(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	widgets := e.InstallKind("Widget")
	e.Create(e.ParentKind(widgets, "widget").With(`spec: {childKinds: [Pod], statusTemplate: {phase: "${= phase }"}}`))
	b := e.StartBrood()
	e.Create(widgets.New("w"), harness.Pod("work", "none").Label("widget", "w").After(node.Run), harness.Parent("web"), harness.ConfigMap("a", "web"))
	e.WaitField(widgets.Ref("w"), "status.phase", "Running")
	e.WaitPhase("web", "Ready")
	b.Kill()
	e.Delete("configmap/a")

	through := "--kubeconfig=" + e.Kubeconfig(b.Proxy.Route(e.Plane.Config()))
	// Judged alone, the first would be Ready, and the second's old status says so.
	for resource, parent := range map[string]string{"parentkinds": widgets.Ref("w"), "configmaps": "web"} {
		failure := b.Proxy.Fail(proxy.Resource(resource), http.StatusInternalServerError)
		expect(t, plugin(e, through, "wait", parent, "--timeout=4s"), 2)
		failure.Lift()
	}
}
