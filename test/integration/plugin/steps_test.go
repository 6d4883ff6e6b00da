package plugin_test

import (
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

const twoSteps = `
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: nightly}
spec:
  children:
  - {name: fetch, ` + pod + `}
  - {name: publish, dependsOn: [fetch], ` + pod + `}
`

func TestAWorkflowIsWaitedForRetriedSuspendedAndResumed(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	e.Apply(twoSteps)
	wait := start(t, e, "wait", "nightly")
	e.SetPod(podOf(e, "fetch", 1), node.Run)
	wait.waitOutput(`Running +0/2`)
	expect(t, plugin(e, "tree", "nightly"), 0, `fetch \(Pod/nightly-fetch-\w+\) +Running`, `publish \(Pod\) +Pending +- +waits for fetch`)
	expect(t, plugin(e, "wait", "nightly", "--timeout", "1s"), 2, `timed out after 1s`)
	expect(t, plugin(e, "retry", "nightly"), 1, `no failed step`)

	e.SetPod(podOf(e, "fetch", 1), node.Fail)
	expect(t, wait.result(), 1, `^fetch \(Pod/\S+\) has failed`, `exited with code 1`, `It has aborted publish`, `kubectl brood retry nightly`)
	expect(t, plugin(e, "retry", "nightly", "publish"), 1, `because fetch failed`)
	expect(t, plugin(e, "retry", "nightly", "fetsh"), 1, `no declared child, group or item "fetsh"`)

	// With Brood away, the status goes on saying Failed, which must end no wait.
	b.Kill()
	expect(t, plugin(e, "retry", "nightly", "fetch"), 0, `retrying fetch`)
	wait = start(t, e, "wait", "nightly", "-o", "json")
	wait.waitOutput(`"phase":"(Pending|Degraded)"`)
	b.Start()

	second := podOf(e, "fetch", 2)
	expect(t, plugin(e, "suspend", "nightly"), 0, `Parent/nightly suspended`)
	e.WaitStatus("nightly", func(s harness.Status) bool { return s.Counts["suspended"] == 1 })
	e.SetPod(second, node.Succeed)
	e.WaitProgress("nightly", "Suspended", "1/2")
	expect(t, plugin(e, "why", "nightly"), 0, `kubectl brood resume nightly`)
	expect(t, plugin(e, "resume", "nightly"), 0, `Parent/nightly resumed`)
	e.SetPod(podOf(e, "publish", 1), node.Succeed)
	expect(t, wait.result(), 0, `"phase":"Succeeded","progress":"2/2"`)
	if status := e.Status("nightly"); status.Phase != "Succeeded" {
		t.Errorf("wait ended while the status was %s", status.Phase)
	}
}

func TestWhyTellsTheTurnOfEachItemOfARotation(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: backups}
spec:
  children:
  - name: backup
    forEach: {items: [bad, good, busy, last]}
    parallelism: 1
    repeat: {every: 1d, failureCoolOff: 3h}
    ` + pod)
	for _, step := range []struct {
		item   string
		action node.Action
	}{{"bad", node.Fail}, {"good", node.Succeed}, {"busy", node.Run}} {
		e.Until(step.item+" has a Pod", func() bool {
			for _, p := range e.List("pods", "") {
				if lacking(p.GetName(), []string{"-" + step.item + "-"}) == nil {
					e.SetPod(p.GetName(), step.action)
					return true
				}
			}
			return false
		})
	}
	expect(t, plugin(e, "why", "backups"), 0, `\[bad\] +failed its last run; it cools off, and is due in (3h|1[67]\dm), at `,
		`\[good\] +succeeded \S+ ago; it is due in 2[34]h`, `\[busy\] +has been running for`, `\[last\] +has never run; it is due, and number 1 in line behind backup\[busy\]`)
}

func TestWhyNamesACreateThatTheServerRefused(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: web}
spec:
  children:
  - {name: front, template: {apiVersion: v1, kind: Service, spec: {ports: [{port: 99999}]}}}`)
	e.WaitPhase("web", "Degraded")
	expect(t, plugin(e, "why", "web"), 0, `^Parent/web is Degraded`, `^front is degraded`, `99999`)

	// So too for a child that is rendered only once another has ended.
	e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: late}
spec:
  children:
  - {name: settings, template: {apiVersion: v1, kind: ConfigMap}}
  - {name: back, template: {apiVersion: v1, kind: Service, spec: {selector: {app: "${= steps.settings.name }"}, ports: [{port: 88888}]}}}`)
	e.WaitPhase("late", "Degraded")
	expect(t, plugin(e, "why", "late"), 0, `^Parent/late is Degraded`, `^back is degraded`, `88888`)
}

func TestWhyNamesAFaultThatOnlyTheControllerCanFind(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood("--child-kinds=Pod")
	e.Create(harness.Parent("web").With(`spec: {children: [{name: settings, template: {apiVersion: v1, kind: ConfigMap}}]}`))
	e.WaitPhase("web", "Unknown")
	expect(t, plugin(e, "why", "web"), 0, `^Parent/web is Unknown`, `ConfigMap is not watched`)
}

func TestRenderPrintsWhatBroodThenCreates(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Apply(twoSteps)
	live := e.WriteFile("live.yaml", e.Kubectl("get", "parent/nightly", "-o", "yaml"))
	expect(t, plugin(e, "render", "-f", live), 0, `^# Parent/nightly: publish, after fetch`, `^  name: `+podOf(e, "fetch", 1)+`$`)
}
