package kinds

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

const summaryTemplate = `statusTemplate: {phase: "${= phase }", progress: "${= progress }", why: "${= message }"}`

// unlabelled returns a Pod that has the label app, and not that of Widgets' children.
func unlabelled(name, app string, action node.Action) harness.Object {
	return pod(name, "", action).With(`metadata: {labels: {%s: null, app: %q}}`, label, app)
}

func ownedBy(o, owner harness.Object) harness.Object {
	return o.With(`metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]}`, owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
}

func (f *fixture) waitWhy(ref, summary, words string) {
	f.WaitFor(ref, func(o harness.Object) bool {
		return strings.HasPrefix(o.Field("status.phase")+" "+o.Field("status.progress"), summary) && strings.Contains(o.Field("status.why"), words)
	})
}

func TestOwnedChildrenNeedNoLabel(t *testing.T) {
	f := start(t)
	f.StartNode(nil)
	f.serve(`{owned: true, childKinds: [StatefulSet.apps, ConfigMap, Pod], %s}`, summaryTemplate)
	w, other := f.Create(f.widgets.New("w")), f.Create(f.widgets.New("other"))
	f.waitWhy(w.Ref(), "Pending 0/0", "nothing has it as an owner")

	set := harness.NewObject("apps/v1", "StatefulSet", "db").
		With(`spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: app}]}}}`)
	f.Create(set.ControlledBy(w).Behave("crash-loop"), ownedBy(harness.NewObject("v1", "ConfigMap", "shared"), w).ControlledBy(other), pod("labelled", "w", node.Succeed))
	f.waitWhy(w.Ref(), "Degraded 2/3", "StatefulSet/db: Pod/db-0: CrashLoopBackOff")
	f.waitWhy(other.Ref(), "Ready 1/1", "")
	f.brood.ExpectNoWrites(f.brood.Restart)

	f.Patch("statefulset/db", `metadata: {ownerReferences: null}`)
	f.waitWhy(w.Ref(), "Succeeded 2/2", "")
}

func TestRestartBetweenCrashesLeavesATemplatedParentDegraded(t *testing.T) {
	f := start(t)
	f.serve(`{owned: true, childKinds: [StatefulSet.apps], statusTemplate: {state: "${= phase }"}}`)
	w := f.Create(f.widgets.New("w"))
	f.Create(harness.NewObject("apps/v1", "StatefulSet", "db").ControlledBy(w).
		With(`spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: app}]}}}`))
	f.WaitField("pod/db-0", "metadata.name", "db-0")
	f.SetPod("db-0", node.CrashLoop)
	f.WaitField(w.Ref(), "status.state", "Degraded")

	// With no probe, the Pod is ready as soon as it runs again.
	f.PatchStatus("pod/db-0", `status: {conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: main, image: app, imageID: "", ready: true,
  restartCount: 4, state: {running: {startedAt: %q}}, lastState: {terminated: {exitCode: 1}}}]}`, time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	f.WaitField("statefulset/db", "status.availableReplicas", "1")
	f.brood.ExpectNoWrites(f.brood.Restart)
	f.WaitField(w.Ref(), "status.state", "Degraded")

	f.SetPod("db-0", node.Run)
	f.WaitField(w.Ref(), "status.state", "Ready")
}

func TestASelectorComesFromEachParent(t *testing.T) {
	f := start(t)
	kind := f.serve(`{selector: "${= parent.spec.selector }", %s}`, summaryTemplate)
	f.Create(unlabelled("a", "x", node.Succeed), unlabelled("b", "y", node.Fail))
	for i, c := range []struct{ spec, summary, why string }{
		{`{selector: {app: x}}`, "Succeeded 1/1", ""},
		{`{selector: {matchExpressions: [{key: app, operator: In, values: [x, "y"]}]}}`, "Failed 1/2", "Pod/b"},
		{`{selector: {}}`, "Unknown", "is empty"},
		{`{selector: {matchLabels: {}}}`, "Unknown", "is empty"},
		{`{}`, "Unknown", "spec.selector"},
		{`{selector: {app: 1}}`, "Unknown", "want a string"},
		{`{selector: {app: "x y"}}`, "Unknown", "Invalid value"},
		{`{selector: app=x}`, "Unknown", "is no selector"},
	} {
		f.waitWhy(f.widget(fmt.Sprint("w", i), "spec: "+c.spec), c.summary, c.why)
	}
	f.WaitVerdict(kind, "ExpressionFailed", "spec.selector")

	w := f.Create(f.widgets.New("x"))
	f.Create(ownedBy(unlabelled("both", "x", node.Succeed), w), ownedBy(unlabelled("only-owned", "y", node.Fail), w))
	f.Patch(kind, `spec: {owned: true, selector: {matchLabels: {app: "${= parent.metadata.name }"}}}`)
	f.waitWhy(w.Ref(), "Succeeded 1/1", "")
	f.Patch(kind, `spec: {owned: null, selector: null}`)
	f.Patch(kind, `spec: {selector: {}}`)
	f.waitWhy(w.Ref(), "Failed 2/4", "")
	f.Patch(kind, `spec: {selector: {matchExpressions: [{key: app, operator: Has}]}}`)
	f.WaitVerdict(kind, "Invalid", "spec.selector.matchExpressions[0].operator")
}

func TestAClusterScopedParentSelectsInItsChildNamespaces(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD().With(`spec: {scope: Cluster}`))
	f.brood.Start()
	away := f.NewNamespace()
	f.Create(unlabelled("here", f.Namespace, node.Succeed), harness.NewObject("scheduling.k8s.io/v1", "PriorityClass", f.Namespace).Label("app", f.Namespace))
	away.Create(unlabelled("away", f.Namespace, node.Fail))
	kind := f.serve(`{selector: {app: %s}, childKinds: [Pod, PriorityClass.scheduling.k8s.io], %s}`, f.Namespace, summaryTemplate)
	w := f.widget(f.Namespace, `{}`) // other tests' Pods are labelled for "w"
	f.waitWhy(w, "Ready 1/1", "")
	f.Patch(kind, `spec: {childNamespaces: [%s]}`, f.Namespace)
	f.waitWhy(w, "Succeeded 2/2", "")
	f.Patch(kind, `spec: {childNamespaces: ["*"]}`)
	f.waitWhy(w, "Failed 2/3", "Pod/away")
	away.Delete("pod/away")
	f.waitWhy(w, "Succeeded 2/2", "")
}

func TestAnOperatorSelectsWhatItsParentOwns(t *testing.T) {
	f := prepare(t)
	f.operate(t, operator{Selector: `{"app": parent.spec.mode}`, Owned: true, ChildKinds: []string{"Pod"}, Status: describe})
	w := f.Create(f.widgets.New("w").With(`spec: {mode: x}`))
	f.Create(unlabelled("a", "x", node.Run), ownedBy(unlabelled("b", "y", node.Fail), w), ownedBy(unlabelled("c", "x", node.Succeed), w))
	f.WaitField(w.Ref(), "status.seen", "Pod/c=Succeeded")
	f.Patch(w.Ref(), `spec: {mode: "y"}`)
	f.WaitField(w.Ref(), "status.seen", "Pod/b=Failed")
}
