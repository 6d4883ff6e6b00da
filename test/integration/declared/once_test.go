package declared

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestJobWithATTLOfZeroThatEndsWhileBroodIsDownRunsOnce(t *testing.T) {
	e, b := setUp(t)
	jobs := e.Record("jobs")
	e.declare("p", `
{name: a, template: {apiVersion: batch/v1, kind: Job, spec: {ttlSecondsAfterFinished: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}},
{name: b, dependsOn: [a], job: {image: app}}`)
	a := e.await("jobs", childLabel+"=a")
	b.Kill()
	e.StartNode(nil)
	e.WaitFor(a.Ref(), func(o harness.Object) bool { return o.GetDeletionTimestamp() != nil })
	b.Start()
	e.WaitProgress("p", "Succeeded", "2/2")
	e.WaitGone(a.Ref())
	b.ExpectNoWrites(b.Restart)
	e.expectCreated(jobs, "jobs", childLabel, "a", "b")
}

func TestCrashRightAfterACreateMakesOneChild(t *testing.T) {
	e, b := setUp(t)
	pods, unanswered := e.Record("pods"), b.Proxy.Stall(podCreates)
	e.declare("p", twoPods)
	a := e.podOf("a")
	b.Kill()
	unanswered.Lift()
	e.SetPod(a, node.Succeed)
	e.Delete("pod/" + a)
	b.Start()
	e.SetPod(e.podOf("b"), node.Succeed)
	e.WaitPhase("p", "Succeeded")
	e.expectCreated(pods, "pods", childLabel, "a", "b")
}

func TestCreateThatWasSentHoldsItsSlotThroughACrash(t *testing.T) {
	e, b := setUp(t)
	pods, inFlight := e.Record("pods"), b.Proxy.Hold(proxy.First(1, podCreates))
	const spec = `{name: a, parallelism: 1, forEach: {items: [ITEMS]}, ` + itemPod + `}`
	e.declare("p", strings.Replace(spec, "ITEMS", "first, second", 1))
	e.Until("the create is on its way", func() bool { return inFlight.Hits() == 1 })
	b.Kill()
	e.declare("p", strings.Replace(spec, "ITEMS", "second, first", 1))
	b.Start()
	first := e.podOf("a")
	inFlight.Lift()
	e.Until("the late create is refused", func() bool { return b.Proxy.Requests(podCreates)[0].Code == http.StatusConflict })
	e.SetPod(first, node.Succeed)
	e.SetPod(e.podOf("a"), node.Succeed)
	e.WaitPhase("p", "Succeeded")
	e.expectCreated(pods, "pods", "item", "first", "second")
}

func TestLaggingWatchesRepeatNothing(t *testing.T) {
	for _, resource := range []string{"pods", "runhistories"} {
		t.Run(resource, func(t *testing.T) {
			e, b := setUp(t)
			pods := e.Record("pods")
			b.Proxy.Stall(proxy.And(proxy.Verb("watch"), proxy.Resource("runhistories")))
			lag := b.Proxy.Stall(proxy.And(proxy.Verb("watch"), proxy.Resource(resource)))
			e.declare("p", `{name: a, parallelism: 1, forEach: {items: [first, second]}, `+itemPod+`}`)
			first := e.podOf("a")
			b.Settle()
			e.SetPod(first, node.Succeed)
			e.Delete("pod/" + first)
			e.Patch("parent/p", "metadata: {annotations: {touched: once}}")
			b.Settle()
			lag.Lift()
			e.SetPod(e.podOf("a"), node.Succeed)
			e.WaitPhase("p", "Succeeded")
			e.expectCreated(pods, "pods", "item", "first", "second")
			if n := len(b.Proxy.Requests(podCreates)); n != 2 {
				t.Errorf("%d creates were sent", n)
			}
		})
	}
}

func TestStaleParentStartsNothing(t *testing.T) {
	e, b := setUp(t)
	pods := e.Record("pods")
	e.declare("p", twoPods)
	a := e.podOf("a")
	b.Settle()
	lag := b.Proxy.Stall(proxy.And(proxy.Verb("watch"), proxy.Resource("parents")))
	e.Patch("parent/p", "spec: {suspend: true}")
	b.Proxy.Forget()
	e.SetPod(a, node.Succeed)
	e.Until("Brood has read the parent", func() bool { return len(b.Proxy.Requests(proxy.And(proxy.Verb("get"), proxy.Name("p")))) > 0 })
	lag.Lift()
	e.WaitProgress("p", "Suspended", "1/2")
	e.expectCreated(pods, "pods", childLabel, "a")
}

func TestNewLeaderWithStaleCachesRepeatsNothing(t *testing.T) {
	e := newEnv(t)
	e.grant("{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, update]}")
	args := []string{fewKinds, "--leader-elect", "--leader-election-namespace=" + e.Namespace}
	leader, pods := e.start(args...), e.Record("pods")
	e.declare("p", twoPods)
	a := e.podOf("a")
	standby := e.start(args...)
	lag := standby.Proxy.Stall(proxy.And(proxy.Verb("watch"), proxy.Resource("runhistories")))
	e.SetPod(a, node.Succeed)
	e.Delete("pod/" + a)
	e.WaitGone("pod/" + a)
	second := e.podOf("b")
	leader.Terminate()
	e.SetPod(second, node.Succeed)
	e.WaitProgress("p", "Succeeded", "2/2")
	lag.Lift()
	e.waitReleased("pods")
	e.expectCreated(pods, "pods", childLabel, "a", "b")
}

func TestErasedStatusIsRebuiltAndNothingRunsAgain(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(nil)
	pods := e.Record("pods")
	e.declare("p", twoPods)
	e.WaitPhase("p", "Succeeded")
	e.Kubectl("delete", "pods", "--all")
	b.Kill()
	e.PatchStatus("parent/p", "status: null")
	b.Start()
	e.WaitProgress("p", "Succeeded", "2/2")
	b.Settle()
	e.expectCreated(pods, "pods", childLabel, "a", "b")
}

func TestResultThatCannotBeStoredKeepsItsTryAndHoldsTheNext(t *testing.T) {
	e, b := setUp(t)
	pods := e.Record("pods")
	e.declare("p", twoPods)
	a := e.podOf("a")
	refusal := b.Proxy.Fail(proxy.And(proxy.Writes, proxy.Resource("runhistories")), http.StatusForbidden)
	e.SetPod(a, node.Succeed)
	e.waitProblem("p", "Unknown", "RunHistory", "cannot be stored")
	if e.expectCreated(pods, "pods", childLabel, "a"); !slices.Contains(e.Get("pod/"+a).GetFinalizers(), finalizer) {
		t.Error("the try was released before its result was stored")
	}
	refusal.Lift()
	e.podOf("b")
}

func TestHistoryOfAnotherFormatIsLeftAlone(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", twoPods)
	a := e.podOf("a")
	b.Settle()
	history := e.Patch(e.List("runhistories", "")[0].Ref(), "formatVersion: 3")
	e.waitProblem("p", "Unknown", "formatVersion is 3")
	e.SetPod(a, node.Succeed)
	b.Restart()
	if b.Settle(); e.Get(history.Ref()).GetResourceVersion() != history.GetResourceVersion() || len(e.List("pods", "")) != 1 {
		t.Error("the history was written, or the next step started")
	}
}

func TestTryThatLosesItsLabelsGetsThemBack(t *testing.T) {
	e, _ := setUp(t)
	pods := e.Record("pods")
	e.declare("p", twoPods)
	a := e.podOf("a")
	for _, loss := range []string{"{brood.dev/parent: null}", "{brood.dev/child: null}", "{brood.dev/parent: other}", "null"} {
		e.Patch("pod/"+a, "metadata: {labels: %s}", loss)
		e.WaitFor("pod/"+a, func(o harness.Object) bool {
			return len(o.GetLabels()) == 4 && o.GetLabels()[harness.ParentLabel] == "p"
		})
	}
	if !slices.Contains(e.Get("pod/"+a).GetFinalizers(), finalizer) {
		t.Error("the try was released")
	}
	e.SetPod(a, node.Succeed)
	e.podOf("b")
	e.expectCreated(pods, "pods", childLabel, "a", "b")
}

func TestDeletedJobFailsOnceAndHoldsItsSlotUntilItsPodsAreGone(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(nil)
	jobs := e.Record("jobs")
	e.declare("p", `{name: a, parallelism: 1, forEach: {items: [first, second]},
  job: {image: app, labels: {item: "${= item }"}, annotations: {`+node.Annotation+`: run linger}}}`)
	running, job := e.podOf("a"), e.await("jobs", "item=first")
	e.WaitField("pod/"+running, "status.phase", "Running")
	e.Delete(job.Ref())
	e.WaitGone(job.Ref())
	e.waitProblem("p", "Degraded", "deleted before it ended")
	b.Restart()
	b.Settle()
	e.expectCreated(jobs, "jobs", "item", "first")
	e.Behave("pod/"+running, "run")
	if e.await("jobs", "item=second"); e.runs()["first"].FailuresInARow != 1 {
		t.Errorf("history: %+v", e.runs())
	}
}

func TestTryStrippedOfItsFinalizerAndDeletedIsAFailure(t *testing.T) {
	e, b := setUp(t)
	pods := e.Record("pods")
	e.declare("p", twoPods)
	a := e.podOf("a")
	e.waitEvents("StepCreated", "a: ")
	b.Kill()
	e.Patch("pod/"+a, "metadata: {finalizers: null}")
	e.Delete("pod/" + a)
	b.Start()
	e.waitProblem("p", "Failed", "Vanished")
	e.expectCreated(pods, "pods", childLabel, "a")
}

func TestTryThatCannotBeReleasedIsReportedAndHoldsUpNothing(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(nil)
	refusal := b.Proxy.Fail(proxy.And(proxy.Verb("patch"), proxy.Resource("pods")), http.StatusForbidden)
	e.declare("p", twoPods)
	e.WaitPhase("p", "Succeeded")
	e.waitEvents("Forbidden", "cannot release Pod/p-a-")
	refusal.Lift()
	e.waitReleased("pods")
}

// It runs alone and explains nothing, since a new CRD or a new watch brings a whole sync at once.
func TestEndOfATryDoesNotWaitForTheDebounce(t *testing.T) {
	e := env{harness.New(t), t}
	e.start(fewKinds, "--debounce=1h", "--max-wait=1h", "--explain=false")
	e.declare("p", twoPods)
	e.WaitProgress("p", "Pending", "0/2")
	e.SetPod(e.podOf("a"), node.Succeed)
	if e.podOf("b"); e.Status("p").Progress != "0/2" {
		t.Error("the status did not wait for the debounce")
	}
}
