package plugin_test

import (
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestAScheduledWorkflowIsRerunCancelledAndRecalled(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: nightly}
spec:
  schedule: {cron: "@every 8760h"}
  children:
  - {name: load, ` + pod + `}
  - {name: alert, dependsOn: [load], runOn: Failure, ` + pod + `}`)
	expect(t, plugin(e, "wait", "nightly"), 0, `no round yet`)
	expect(t, plugin(e, "why", "nightly"), 0, `The next round is due in `)
	expect(t, plugin(e, "history", "nightly"), 0, `has had no round`)
	expect(t, plugin(e, "cancel", "nightly"), 1, `Parent/nightly has no round under way`)

	// With Brood away, the status goes on saying Ready, which must end no wait.
	b.Kill()
	expect(t, plugin(e, "rerun", "nightly"), 0, `Parent/nightly: starting round 1`)
	wait := start(t, e, "wait", "nightly")
	wait.waitOutput(`^Parent/nightly +Pending`)
	expect(t, plugin(e, "rerun", "nightly"), 1, `is in round 1`)
	b.Start()
	e.SetPod(podOf(e, "load", 1), node.Succeed)
	expect(t, wait.result(), 0, `round 1 succeeded`)
	expect(t, plugin(e, "tree", "nightly"), 0, `^Parent/nightly +Ready +\S+ +1/1 in round 1`, `^└─ alert +Skipped +- +it runs only after a failure`)
	expect(t, plugin(e, "tree", "nightly", "-o", "mermaid"), 0, `Ready, round 1`, `"alert<br>Skipped"`, `-\.->\|Failure\|`)
	expect(t, plugin(e, "why", "nightly"), 0, `^Round 1 succeeded \S+ ago`, `^alert is skipped`)

	expect(t, plugin(e, "rerun", "nightly", "-o", "json"), 0, `"name":"nightly","round":2`)
	wait = start(t, e, "wait", "nightly")
	second := podOf(e, "load", 2)
	expect(t, plugin(e, "cancel", "nightly"), 0, `cancelling round 2$`)
	e.WaitGone("pod/" + second)
	podOf(e, "alert", 1)
	expect(t, plugin(e, "why", "nightly"), 0, `^Round 2 is stopping.\n +Cancelled`)
	if wait.ended() {
		t.Fatalf("the wait ended during the round:\n%s", wait.output())
	}
	expect(t, plugin(e, "cancel", "nightly"), 0, `cancelling round 2, and its runOn steps too`)
	expect(t, wait.result(), 1, `Parent/nightly has failed in round 2`, `To start a new round: kubectl brood rerun nightly`)
	expect(t, withInput(e, "{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: nightly}}", "wait", "-f", "-", "--timeout=20s"), 1, `Parent/nightly has failed in round 2`)
	expect(t, plugin(e, "history", "nightly"), 0, `\AROUND +RESULT.*\n1 +Succeeded .*\n2 +Failed .*Cancelled`)

	expect(t, plugin(e, "retry", "nightly"), 0, `retrying load`)
	wait = start(t, e, "wait", "nightly")
	e.SetPod(podOf(e, "load", 3), node.Succeed)
	expect(t, wait.result(), 0, `round 2 succeeded`)
	expect(t, plugin(e, "history", "nightly", "-o", "json"), 0, `\A{"number":1,.*\n{"number":2,.*"result":"Succeeded"}\n\z`)
}

func TestAStepIsApprovedOnlyWhileItWaits(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	release := strings.Replace(twoSteps, "dependsOn: [fetch],", "dependsOn: [fetch], approval: true,", 1)
	e.Apply(release)
	first := podOf(e, "fetch", 1)
	expect(t, plugin(e, "approve", "nightly", "publish"), 1, `is not waiting for an approval of publish`)
	expect(t, plugin(e, "approve", "nightly", "fetch"), 1, `needs no approval for fetch`)
	expect(t, plugin(e, "approve", "nightly"), 1, `name the parent and the step`)
	expect(t, plugin(e, "rerun", "nightly"), 1, `is in round 1`)

	e.SetPod(first, node.Succeed)
	e.WaitPhase("nightly", "Suspended")
	expect(t, plugin(e, "tree", "nightly"), 0, `publish \(Pod\) +Suspended +- +waits for approval`)
	expect(t, plugin(e, "tree", "nightly", "-o", "mermaid"), 0, `"publish<br>Suspended, waits for approval"`, `-->\|approval\|`)
	expect(t, plugin(e, "why", "nightly"), 0, `^publish waits for approval`, `kubectl brood approve nightly -n \S+ publish$`)
	expect(t, plugin(e, "approve", "nightly", "publish"), 0, `Parent/nightly: approved publish`)
	e.SetPod(podOf(e, "publish", 1), node.Succeed)
	expect(t, plugin(e, "wait", "nightly"), 0)
	expect(t, plugin(e, "history", "nightly"), 0, `^1 +Succeeded`)

	e.Apply(strings.Replace(release, "busybox", "busybox:2", 1))
	expect(t, plugin(e, "why", "nightly"), 0, `^fetch was edited after it ran, and will not run again`)
	expect(t, plugin(e, "rerun", "nightly", "fetch"), 1, `fetch is no item of a rotation`)
	expect(t, plugin(e, "rerun", "nightly"), 0, `starting round 2`)
	e.SetPod(podOf(e, "fetch", 2), node.Succeed)
	e.WaitPhase("nightly", "Suspended")
}

func TestEachEditOfALongLivedChildIsApproved(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	for _, version := range []string{"v1", "v2"} {
		e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: release}
spec:
  children:
  - {name: settings, approval: true, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {version: ` + version + `}}}`)
		e.WaitPhase("release", "Suspended")
		expect(t, plugin(e, "why", "release"), 0, `^settings .*waits for approval`)
		expect(t, plugin(e, "approve", "release", "settings"), 0, `approved settings$`)
		e.WaitField("configmap/settings", "data.version", version)
		e.WaitPhase("release", "Ready")
		expect(t, plugin(e, "approve", "release", "settings"), 1, `has an approval for settings already`)
	}
}

func TestOneItemOfARotationIsRerun(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.StartNode(nil)
	e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: backups}
spec:
  children: [{name: backup, forEach: {items: [mail, photos]}, repeat: {every: 1d}, ` + pod + `}]`)
	e.WaitProgress("backups", "Ready", "2/2")
	expect(t, plugin(e, "rerun", "backups"), 1, `name an item of a rotation`)
	expect(t, plugin(e, "rerun", "backups", "backup[photos]"), 0, `running backup\[photos\] again`)
	if name := podOf(e, "backup", 2); !strings.Contains(name, "-photos-") {
		t.Errorf("%s ran again", name)
	}
}

func TestWaitGivesUpOnWhatStaysDegraded(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Create(harness.Parent("web"), harness.Pod("a", "web").With("spec: {restartPolicy: Always}").After(node.PullError))
	patient := start(t, e, "wait", "web", "--fail-after=1h")
	expect(t, plugin(e, "wait", "web", "--fail-after=1s"), 1, `^Pod/a cannot pull its image`, `error: Pod/a has been Degraded for 1s`)
	expect(t, plugin(e, "wait", "web", "--fail-after=1s", "-o", "json"), 1, `"message":"Pod/a: ImagePullBackOff`)
	expect(t, plugin(e, "wait", "web", "--fail-after=-1s"), 1, `--fail-after is negative`)
	e.SetPod("a", node.Run)
	expect(t, patient.result(), 0)
}
