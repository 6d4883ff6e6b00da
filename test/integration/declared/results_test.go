package declared

import (
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

// thenB declares a child that depends on a.
const thenB = `, {name: b, dependsOn: [a], ` + pod + `}`

// jobThat is the body of a child whose Job's Pod has a behaviour.
func jobThat(behaviour, fields string) string {
	return `job: {image: app, annotations: {` + node.Annotation + `: ` + behaviour + `}, ` + fields + `}`
}

// runningPod waits until the Pod of the declared child a runs, and Brood has seen that.
func (e env) runningPod() string {
	e.t.Helper()
	ref := "pod/" + e.podOf("a")
	e.WaitField(ref, "status.phase", "Running")
	e.WaitPhase("p", "Running")
	return ref
}

func (e env) expectNoSuccess() {
	e.t.Helper()
	if a, started := e.runs()["a"], e.List("pods", childLabel+"=b"); a.LastSuccess != "" || len(started) > 0 {
		e.t.Errorf("a is stored as %+v, and b has %d Pods", a, len(started))
	}
}

func TestSideConditionIsNoSuccess(t *testing.T) {
	for name, c := range map[string]struct{ kind, status string }{
		"a milestone of work": {"JobSet", `conditions: [{type: StartupPolicyCompleted, status: "True"}], groups: [{active: 2, succeeded: 0}]`},
		"a side condition":    {"Load", `conditions: [{type: Synced, status: "True"}]`},
		"a phase":             {"Load", `phase: Running`},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t)
			kind := e.InstallKind(c.kind)
			e.grant("{apiGroups: [%s], resources: ['*'], verbs: [create, patch, delete]}", kind.Group)
			b := e.start(fewKinds + "," + kind.String())
			e.declare("p", `{name: a, runOnce: true, template: {apiVersion: `+kind.Group+`/v1, kind: `+c.kind+`}}`+thenB)
			try := e.await(kind.String(), childLabel+"=a").Ref()

			e.PatchStatus(try, "status: {"+c.status+"}")
			e.WaitPhase("p", "Running")
			b.Settle()
			e.expectNoSuccess()
			e.WaitProgress("p", "Running", "0/2")

			e.PatchStatus(try, `status: {phase: null, groups: null, conditions: [{type: Complete, status: "True"}]}`)
			e.podOf("b")
		})
	}
}

func TestPodThatExitsWith0OnDeletionWhileBroodIsDownHasFailed(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(nil)
	e.declare("p", `{name: a, template: {apiVersion: v1, kind: Pod, metadata: {annotations: {`+node.Annotation+`: run graceful}},
		spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}`+thenB)
	a := e.runningPod()
	b.Kill()
	e.Delete(a)
	e.WaitField(a, "metadata.deletionGracePeriodSeconds", "0")
	e.WaitField(a, "status.phase", "Succeeded")
	b.Start()
	e.waitProblem("p", "Failed", "deleted before it ended")
	e.expectNoSuccess()
}

// Before Kubernetes 1.34, a kubelet does not say which generation it has seen.
func TestPodThatDoesNotShowWhetherItEndedBeforeItsDeletionHasFailed(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", twoPods)
	a := "pod/" + e.podOf("a")
	b.Kill()
	e.PatchStatus(a, `status: {phase: Succeeded, containerStatuses: [{name: main, state: {terminated: {exitCode: 0, finishedAt: %q}}}]}`,
		e.Get(a).Field("metadata.creationTimestamp"))
	e.Delete(a)
	b.Start()
	e.waitProblem("p", "Failed", "does not show which came first")
	e.expectNoSuccess()
}

func TestJobWhosePodExitsWith0OnDeletionHasFailed(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(nil)
	e.declare("p", `{name: a, `+jobThat("run graceful", "")+`}`+thenB)
	a := e.runningPod()
	// It would go a second after it has ended, and Brood must see it. A strategic merge keeps the Job's finalizer.
	e.Kubectl("patch", a, "-p", `{"metadata":{"finalizers":["example.com/keep"]}}`)
	e.Delete(a)
	e.waitProblem("p", "Failed", "deleted before it ended")
	e.Kubectl("patch", a, "-p", `{"metadata":{"$deleteFromPrimitiveList/finalizers":["example.com/keep"]}}`)
	e.expectNoSuccess()
}

func TestWorkThatEndedBeforeItsDeletionWhileBroodIsDownHasSucceeded(t *testing.T) {
	const spec = `{restartPolicy: Never, containers: [{name: main, image: app}]}`
	const running = `metadata: {annotations: {` + node.Annotation + `: run}}`
	for name, template := range map[string]string{
		"a Pod":            `{apiVersion: v1, kind: Pod, ` + running + `, spec: ` + spec + `}`,
		"a Job with a TTL": `{apiVersion: batch/v1, kind: Job, spec: {ttlSecondsAfterFinished: 0, template: {` + running + `, spec: ` + spec + `}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			e, b := setUp(t)
			e.StartNode(nil)
			e.declare("p", `{name: a, template: `+template+`}`+thenB)
			a := e.runningPod()
			b.Kill()
			if e.Behave(a, "succeed"); strings.Contains(template, "Job") {
				e.WaitGone(a)
			} else {
				e.WaitFor(a, finished)
				e.Delete(a)
			}
			b.Start()
			e.WaitProgress("p", "Succeeded", "2/2")
		})
	}
}

func TestExitCodeOutlivesThePodOfAJobThatRestartsIt(t *testing.T) {
	e, b := setUp(t)
	e.StartNode(nil)
	e.declare("p", `{name: a, `+jobThat("run", "restartPolicy: OnFailure")+`}`)
	a := e.runningPod()
	e.Behave(a, "restart linger")
	e.WaitFor(e.history().Ref(), func(o harness.Object) bool { return strings.Contains(o.Field("runs"), "exited with code 1") })
	e.Behave(a, "restart")
	e.WaitGone(a)
	e.waitProblem("p", "Failed", "exited with code 1")
	b.ExpectNoWrites(b.Restart)
}

func TestStepThatTimesOutKeepsItsLastCause(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(nil)
	e.declare("p", `{name: a, `+jobThat("pull-error", "")+`}`)
	a := "pod/" + e.podOf("a")
	e.waitProblem("p", "Degraded", "ImagePullBackOff")
	e.Patch(e.await("jobs", "").Ref(), "spec: {activeDeadlineSeconds: 1}")
	e.WaitGone(a)
	e.waitProblem("p", "Failed", "DeadlineExceeded", "ImagePullBackOff")
}

func TestExitIsNamedWhileAnotherContainerRunsOn(t *testing.T) {
	e, _ := setUp(t)
	e.declare("p", `{name: a, template: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never,
		containers: [{name: main, image: app}, {name: proxy, image: proxy}]}}}}}`)
	e.PatchStatus("pod/"+e.podOf("a"), `status: {phase: Running, containerStatuses: [
		{name: main, state: {terminated: {exitCode: 7}}}, {name: proxy, ready: true, state: {running: {}}}]}`)
	e.WaitStatus("p", func(s harness.Status) bool { return strings.Contains(s.Message, "container main exited with code 7") })
}
