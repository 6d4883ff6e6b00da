package declared

import (
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestStepThatTimesOutKeepsWhatAnEventSaid(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", `{name: a, job: {image: app}}`)
	a := e.Get("pod/" + e.podOf("a"))
	e.Create(harness.NewObject("v1", "Event", "mount").With(`{type: Warning, reason: FailedMount, message: no such ConfigMap, lastTimestamp: %q, involvedObject: {namespace: %s, uid: %s}}`,
		time.Now().UTC().Format(time.RFC3339), e.Namespace, a.GetUID()))
	e.WaitStatus("p", func(s harness.Status) bool { return strings.Contains(s.Message, "FailedMount: no such ConfigMap") })
	b.ExpectNoWrites(b.Restart)

	e.Patch(e.await("jobs", "").Ref(), "spec: {activeDeadlineSeconds: 1}")
	e.WaitGone(a.Ref())
	e.waitProblem("p", "Failed", "DeadlineExceeded", "FailedMount: no such ConfigMap")
}

func TestNoDependantStartsWhileAWorkloadIsBetweenCrashes(t *testing.T) {
	e := newEnv(t)
	b := e.start(fewKinds + ",Deployment.apps")
	e.declare("p", `
{name: db, template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: app}]}}}}},
{name: first, `+pod+`}, {name: migrate, dependsOn: [db, first], job: {image: app}}`)
	db := e.await("pods", "app=db")
	e.SetPod(db.GetName(), node.CrashLoop)
	e.waitProblem("p", "Degraded", "CrashLoopBackOff")

	// With no probe, the Pod is ready as soon as it runs again.
	e.PatchStatus(db.Ref(), `status: {conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: main, image: app, imageID: "", ready: true,
  restartCount: 4, state: {running: {startedAt: %q}}, lastState: {terminated: {exitCode: 1}}}]}`, time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	e.WaitField("deployment/db", "status.availableReplicas", "1")
	b.Settle()
	jobs := e.Record("jobs")
	e.SetPod(e.podOf("first"), node.Succeed)
	e.WaitProgress("p", "Degraded", "1/3")
	b.ExpectNoWrites(b.Restart)
	e.expectCreated(jobs, "jobs", childLabel)

	e.SetPod(db.GetName(), node.Run)
	e.await("jobs", childLabel+"=migrate")
}
