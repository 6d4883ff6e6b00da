package declared

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestParentIsNotReadyBetweenTwoStages(t *testing.T) {
	e, b := setUp(t)
	b.Proxy.Fail(podCreates, 429)
	parents := e.Record("parents")
	e.declare("p", `{name: a, `+configMap+`}, {name: b, dependsOn: [a], `+pod+`}`)
	e.WaitStatus("p", func(s harness.Status) bool { return s.Progress == "1/2" })
	for _, s := range parents.Statuses("p") {
		if s.Phase == "Ready" || s.Counts["total"] != 2 {
			t.Errorf("the parent was %s at %s", s.Phase, s.Progress)
		}
	}
}

func TestDiamondWithAFailedArmEndsFailedUntilRetriesAreRaised(t *testing.T) {
	e, b := setUp(t)
	pods := e.Record("pods")
	const diamond = `{name: top, ` + pod + `}, {name: left, retries: %d, dependsOn: [top], ` + pod + `},
{name: right, dependsOn: [top], ` + pod + `}, {name: join, dependsOn: [left, right], ` + pod + `}`
	e.declare("p", fmt.Sprintf(diamond, 0))
	e.SetPod(e.podOf("top"), node.Succeed)
	e.SetPod(e.podOf("left"), node.Fail)
	e.WaitStatus("p", func(s harness.Status) bool { return s.Phase == "Degraded" && s.Counts["aborted"] == 1 })
	e.SetPod(e.podOf("right"), node.Succeed)
	e.WaitProgress("p", "Failed", "2/4")
	e.waitEvents("StepAborted", "join: aborted, because left failed")
	e.Kubectl("delete", "pods", "--all")
	b.Restart()
	if b.Settle(); e.Status("p").Phase != "Failed" || len(e.List("pods", "")) > 0 {
		t.Fatalf("after clean-up the parent is %+v", e.Status("p"))
	}

	e.declare("p", fmt.Sprintf(diamond, 1))
	e.SetPod(e.podOf("left"), node.Succeed)
	e.SetPod(e.podOf("join"), node.Succeed)
	e.WaitProgress("p", "Succeeded", "4/4")
	e.expectCreated(pods, "pods", "brood.dev/try", "1", "1", "1", "2", "1")
}

func TestNoRetriesMeansOneTryUnlessAnotherIsRequested(t *testing.T) {
	e, b := setUp(t)
	pods := e.Record("pods")
	e.declare("p", `{name: a, retries: 0, job: {image: app}}`)
	e.podOf("a")
	// The Pod is named only if Brood has its failure by the time that it has the Job's.
	b.Kill()
	e.StartNode(func(*corev1.Pod) node.Behaviour { return node.Behaviour{Action: node.Fail} })
	e.Until("the Job has failed", func() bool { return finished(e.List("jobs", "")[0]) })
	b.Start()
	e.waitProblem("p", "Failed", "BackoffLimitExceeded", "Pod/p-a-")
	e.expectCreated(pods, "pods", childLabel, "a")

	e.Kubectl("patch", e.List("runhistories", "")[0].Ref(), "--type=json", "-p", `[{"op": "add", "path": "/runs/0/retryRequested", "value": true}]`)
	e.waitProblem("p", "Failed", "-2: BackoffLimitExceeded")
	e.expectCreated(pods, "pods", childLabel, "a", "a")
}

func TestPodNeedNotWaitForItsClaimToBind(t *testing.T) {
	e, _ := setUp(t)
	e.declare("p", `{name: data, template: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}, {name: user, dependsOn: [data], `+pod+`}`)
	if e.podOf("user"); e.Get("persistentvolumeclaims/data").Field("status.phase") != "Pending" {
		t.Error("the claim was meant to stay unbound")
	}
}

func TestAwkwardNamesGiveValidDistinctChildren(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(nil)
	long := strings.Repeat("n", 99)
	for _, parent := range []string{long + "1", long + "2"} {
		e.declare(parent, `{name: each, forEach: {items: [My Photos/2024, my-photos-2024]}, job: {image: app}}`)
	}
	e.declare("a-b", `{name: c, job: {image: app}}`)
	e.declare("a", `{name: b-c, job: {image: app}}`)
	for _, parent := range []string{long + "1", long + "2", "a-b", "a"} {
		e.WaitPhase(parent, "Succeeded")
	}
	if n := len(e.List("jobs", "")); n != 6 {
		t.Errorf("%d Jobs, want 6", n)
	}
}

func TestChildrenDoNotInheritTrackingLabels(t *testing.T) {
	e, _ := setUp(t)
	e.Create(harness.Parent("p").With(`
metadata:
  labels: {app.kubernetes.io/instance: gitops}
  annotations: {argocd.argoproj.io/tracking-id: gitops}
spec: {children: [{name: a, job: {image: app}}, {name: b, %s}]}`, configMap))
	e.WaitProgress("p", "Running", "1/2")
	for _, kind := range []string{"jobs", "configmaps", "runhistories"} {
		for _, o := range e.List(kind, "") {
			if strings.Contains(o.Field("metadata")+o.Field("spec"), "gitops") {
				t.Errorf("%s has inherited: %s", o.Ref(), o.Field("metadata"))
			}
		}
	}
}

func TestFailingForEachIsReportedAndPrunesNothing(t *testing.T) {
	e, b := setUp(t)
	each := func(expression string) {
		e.declare("p", `{name: a, forEach: {expression: "`+expression+`"}, `+configMap+`}`)
	}
	each("[1, 2, 3]")
	e.WaitProgress("p", "Ready", "3/3")
	for expression, cause := range map[string]string{
		"parent.spec.missing": "no such key: missing",
		"lists.range(2001)":   "limit of 2000",
		"[[1]]" + strings.Repeat(".map(x, x + x)", 30) + "[0]": "cost limit",
	} {
		each(expression)
		e.waitProblem("p", "Unknown", "spec.children[a]", cause)
		if b.Settle(); len(e.List("configmaps", childLabel)) != 3 {
			t.Fatalf("%s: children were pruned", expression)
		}
	}
	each("[2]")
	e.WaitProgress("p", "Ready", "1/1")
	e.declare("p", "")
	e.Until("the last child is pruned", func() bool { return len(e.List("configmaps", childLabel)) == 0 })
}

func TestEditsReachLongLivedChildrenAndSpareOthersFields(t *testing.T) {
	e, b := setUp(t)
	const spec = `{name: kept, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: kept}, data: %[1]s}},
{name: once, updatePolicy: Never, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: once}, data: %[1]s}}`
	e.declare("p", fmt.Sprintf(spec, "{a: old, b: old}"))
	e.WaitPhase("p", "Ready")
	b.Settle()
	b.Proxy.Forget()
	e.Patch("configmap/kept", "data: {theirs: x}")
	// The marker comes down the same watch, so once it counts Brood has seen the edit.
	e.Create(harness.Parent("marker"), harness.ConfigMap("marker", "marker"))
	e.WaitPhase("marker", "Ready")
	b.Settle()
	if writes := slices.DeleteFunc(b.Writes(), func(r proxy.Request) bool { return r.Name == "marker" }); len(writes) > 0 {
		t.Errorf("another's field caused these writes: %v", writes)
	}
	e.declare("p", fmt.Sprintf(spec, "{a: new}"))
	e.WaitField("configmap/kept", "data", `{"a":"new","theirs":"x"}`)
	e.Patch("configmap/kept", "{metadata: {labels: null}, data: {a: drifted}}")
	e.WaitField("configmap/kept", "data.a", "new")
	e.WaitProgress("p", "Ready", "2/2")
	if data := e.Get("configmap/once").Field("data"); data != `{"a":"old","b":"old"}` {
		t.Errorf("the child that is never updated has %s", data)
	}
}

func TestRotationWithAFailingItemSurvivesAKillAfterEachCreate(t *testing.T) {
	e, b := setUp(t)
	const every, coolOff = 3 * time.Second, 2 * time.Second
	pods, unanswered := e.Record("pods"), b.Proxy.Stall(podCreates)
	e.declare("p", `{name: r, parallelism: 1, repeat: {every: 3s, failureCoolOff: 2s}, forEach: {items: [bad, one, two]}, `+itemPod+`}`)
	tries, notBefore := map[string]int{}, map[string]time.Time{}
	for tries["bad"] < 3 || tries["one"] < 3 || tries["two"] < 3 {
		running := e.await("pods", childLabel)
		item := running.GetLabels()["item"]
		if sent := b.Proxy.Requests(podCreates); sent[len(sent)-1].Time.Before(notBefore[item].Truncate(time.Millisecond)) {
			t.Errorf("%s ran again too soon", item)
		}
		b.Restart()
		action, wait := node.Succeed, every
		if tries[item]++; item == "bad" {
			action, wait = node.Fail, coolOff
		}
		notBefore[item] = time.Now().Add(wait)
		if tries["bad"] >= 3 && tries["one"] >= 3 && tries["two"] >= 3 {
			e.Patch("parent/p", "spec: {suspend: true}")
		}
		e.SetPod(running.GetName(), action)
	}
	unanswered.Lift()
	e.waitReleased("pods")
	e.Until("only each item's latest Pod is left", func() bool { return len(e.List("pods", childLabel)) == 3 })
	runs, changes := e.runs(), e.changes(pods, "pods")
	if runs["bad"].FailuresInARow != tries["bad"] || runs["one"].Tries != tries["one"] || mostAtOnce(changes) != 1 {
		t.Errorf("after %v, with %d at once: %+v", tries, mostAtOnce(changes), runs)
	}
	if n := len(slices.DeleteFunc(changes, func(c harness.Change) bool { return c.Type != watch.Added })); n != tries["bad"]+tries["one"]+tries["two"] {
		t.Errorf("%d Pods for %v", n, tries)
	}
}

func TestStrayPodBlocksTheSlotAndIsLeftAlone(t *testing.T) {
	e, b := setUp(t)
	stray := e.Create(harness.Pod("by-hand", "p").After(node.Run))
	b.Restart()
	e.declare("p", `{name: r, parallelism: 1, repeat: {every: 1h}, `+pod+`}`)
	e.waitProblem("p", "Running", "stray Pod/by-hand")
	e.waitEvents("StrayFound", "Pod/by-hand")
	if n := len(e.List("pods", "")); n != 1 || e.Get(stray.Ref()).GetResourceVersion() != stray.GetResourceVersion() {
		t.Errorf("%d Pods, or the stray was changed", n)
	}
	e.SetPod("by-hand", node.Succeed)
	e.podOf("r")
}

func TestFanOutIsStoredInBatches(t *testing.T) {
	e, b := setUp(t)
	e.SkipCleanup()
	e.declare("wide", `{name: a, forEach: {expression: lists.range(250)}, runOnce: true, `+configMap+`}, {name: b, dependsOn: [a], `+pod+`}`)
	e.podOf("b")
	e.waitReleased("configmaps")
	creates := b.Proxy.Requests(proxy.And(proxy.Verb("create"), proxy.Resource("configmaps")))
	stores := b.Proxy.Requests(proxy.And(proxy.Writes, proxy.Resource("runhistories")))
	if len(creates) != 250 || len(stores) > 100 {
		t.Errorf("%d creates and %d writes of the history", len(creates), len(stores))
	}
}
