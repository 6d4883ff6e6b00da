package plan

import (
	"fmt"
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

const approvedRelease = `
%s
children:
- {name: migrate, rerun: OnChange, retries: 1, job: {image: v%[2]d, args: ["${= round.number }"]}}
- {name: verify, dependsOn: [migrate], job: {}}
- {name: web, dependsOn: [verify], approval: true, template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %[2]d}}}`

// ship ends a release's steps and approves it.
func (w *world) ship() {
	w.t.Helper()
	w.set("migrate", health.Succeeded)
	w.set("verify", health.Succeeded)
	w.expectSummary("Suspended: web is waiting for approval")
	w.approve("web")
	w.set("web", health.Ready)
}

func TestChangeRunsAStepAndItsDependantsAgainBeforeItShips(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(approvedRelease, "", 1))
	w.ship()
	w.expect("migrate=Succeeded verify=Succeeded web=Ready", "migrate#1", "verify#1", "web#0")
	v1 := w.latest("web").Declared.Applied
	w.declare(fmt.Sprintf(approvedRelease, "", 2))
	w.expect("migrate=Pending verify=Pending web=Pending", "migrate#2")
	w.set("migrate", health.Failed)
	w.pass(time.Second)
	w.set("migrate", health.Failed)
	w.expect("migrate=Failed verify=Aborted web=Aborted", "migrate#3")
	w.declare(fmt.Sprintf(approvedRelease, "", 3))
	w.set("migrate", health.Succeeded)
	w.set("verify", health.Succeeded)
	if w.expect("migrate=Succeeded verify=Succeeded web=Suspended", "migrate#4", "verify#2"); w.latest("web").Declared.Applied != v1 {
		t.Fatal("shipped before its approval")
	}
	if w.approve("web"); w.latest("web").Declared.Applied == v1 || w.last.LatestRound().Number != 1 {
		t.Errorf("not shipped, or in round %d", w.last.LatestRound().Number)
	}
}

func TestChangeLetsRunningTriesEndAndDropsTheirResults(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(approvedRelease, "", 1))
	w.set("migrate", health.Running)
	w.declare(fmt.Sprintf(approvedRelease, "", 2))
	w.expect("migrate=Running verify=Pending web=Pending", "migrate#1")
	w.set("migrate", health.Succeeded)
	w.set("migrate", health.Succeeded)
	w.expect("migrate=Succeeded verify=Pending web=Pending", "migrate#2", "verify#1")
	w.declare(fmt.Sprintf(approvedRelease, "", 3))
	w.set("verify", health.Succeeded)
	w.expect("migrate=Pending verify=Pending web=Pending", "migrate#3")
	w.set("migrate", health.Succeeded)
	w.expect("migrate=Succeeded verify=Pending web=Pending", "verify#2")
}

func TestChangeBetweenScheduledRoundsWaitsForTheNext(t *testing.T) {
	const schedule = `schedule: {cron: "@hourly"}`
	w := newWorld(t, fmt.Sprintf(approvedRelease, schedule, 1))
	w.settle()
	w.pass(time.Hour)
	w.ship()
	w.pass(time.Hour)
	// Another round's number is no change.
	w.set("migrate", health.Succeeded)
	if w.set("verify", health.Failed); !w.ledger.Runs[1].LastSuccess.Equal(w.now.Add(-time.Hour)) {
		t.Errorf("verify has lost its latest success: %+v", w.ledger.Runs[1])
	}
	w.created = nil
	w.declare(fmt.Sprintf(approvedRelease, schedule, 2))
	w.expect("migrate=Succeeded verify=Failed web=Pending")
	w.pass(time.Hour)
	w.set("migrate", health.Succeeded)
	w.expect("migrate=Succeeded verify=Pending web=Pending", "migrate#3", "verify#3")
}

func TestDeletedDependantIsNotMadeAheadOfAChangedStep(t *testing.T) {
	const spec = `children: [{name: migrate, rerun: OnChange, job: {image: v%d}}, {name: web, dependsOn: [migrate], template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %[1]d}}}]`
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.set("migrate", health.Succeeded)
	w.declare(fmt.Sprintf(spec, 2))
	w.change(w.latest("web"), func(o *index.Child) { o.Deleting = true })
	w.expect("migrate=Pending web=Pending", "migrate#1", "web#0", "migrate#2")
}

func TestChangeReopensACancelledRoundOnlyIfItComesAfterIt(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(approvedRelease, "", 1))
	w.set("migrate", health.Running)
	w.declare(fmt.Sprintf(approvedRelease, "", 2))
	w.cancel()
	w.expect("migrate=Aborted verify=Aborted web=Aborted", "migrate#1")
	w.declare(fmt.Sprintf(approvedRelease, "", 3))
	w.expect("migrate=Pending verify=Pending web=Pending", "migrate#2")
}

func TestResultWithoutADigestOrWithoutRerunStays(t *testing.T) {
	const spec = "children: [{name: old, rerun: OnChange, job: {image: v%d}}, {name: plain, job: {image: v%[1]d}}]"
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.set("old", health.Succeeded)
	w.set("plain", health.Succeeded)
	w.ledger.Runs[0].Digest = ""
	w.declare(fmt.Sprintf(spec, 2))
	if w.expect("old=Succeeded plain=Succeeded", "old#1", "plain#1"); w.last.Members[0].Edited || !w.last.Members[1].Edited {
		t.Errorf("members %+v", w.last.Members)
	}
}

func TestResultWithoutADigestRunsAgainAtItsNextChange(t *testing.T) {
	const spec = `
children:
- {name: migrate, rerun: OnChange, seed: {runs: [{lastSuccess: "2025-01-01T00:00:00Z"}]}, job: {image: v%d}}
- {name: web, dependsOn: [migrate], template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %[1]d}}}`
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.set("web", health.Ready)
	w.expect("migrate=Succeeded web=Ready", "web#0")
	w.declare(fmt.Sprintf(spec, 2))
	w.expect("migrate=Pending web=Pending", "migrate#1")
}

func TestChangeBetweenAClaimAndItsCreateRunsOnce(t *testing.T) {
	const spec = "children: [{name: migrate, rerun: OnChange, job: {image: v%d}}]"
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.store(w.plan(nil))
	w.declare(fmt.Sprintf(spec, 2))
	w.set("migrate", health.Succeeded)
	w.expect("migrate=Succeeded", "migrate#1")
}

func TestEditOfALongLivedChildNeedsAnotherApproval(t *testing.T) {
	const spec = `children: [{name: web, approval: true, forEach: {items: [%s]}, template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %d}}}]`
	w := newWorld(t, fmt.Sprintf(spec, "a, b", 1))
	w.settle()
	w.approve("web")
	w.set("web[a]", health.Ready)
	w.set("web[b]", health.Ready)
	w.expect("web[a]=Ready web[b]=Ready", "web[a]#0", "web[b]#0")
	v1 := w.latest("web[a]").Declared.Applied

	// What was approved is made again, in whatever order its items are written.
	w.declare(fmt.Sprintf(spec, "b, a", 1))
	w.change(w.latest("web[b]"), func(o *index.Child) { o.Deleting = true })
	w.set("web[b]", health.Ready)
	w.expect("web[b]=Ready web[a]=Ready", "web[b]#0")

	w.declare(fmt.Sprintf(spec, "a, b, c", 1))
	w.expect("web[a]=Ready web[b]=Ready web[c]=Suspended")
	w.declare(fmt.Sprintf(spec, "a, b", 2))
	w.change(w.latest("web[b]"), func(o *index.Child) { o.Deleting = true })
	if w.expect("web[a]=Suspended web[b]=Suspended"); w.latest("web[a]").Declared.Applied != v1 {
		t.Fatal("shipped before its approval")
	}
	if w.approve("web"); w.latest("web[a]").Declared.Applied == v1 || len(w.ledger.Approved) != 1 {
		t.Errorf("not shipped, or the approvals are %v", w.ledger.Approved)
	}
}

func TestEditBetweenAnApprovalAndItsUseNeedsAnother(t *testing.T) {
	const spec = `children: [{name: web, approval: true, template: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: %d}}}]`
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.settle()
	w.declare(fmt.Sprintf(spec, 2))
	w.approve("web") // by the plan of the first
	w.expect("web=Suspended")
}

func TestAStepIsNotMetWhileAChangeBeforeItHoldsItsDependants(t *testing.T) {
	const spec = `children: [%s {name: verify, %s job: {}}, {name: ship, dependsOn: [verify], approval: true, job: {}}]`
	w := newWorld(t, fmt.Sprintf(spec, "", ""))
	w.set("verify", health.Succeeded)
	if w.expect("verify=Succeeded ship=Suspended", "verify#1"); !w.last.Met("verify") {
		t.Error("a step that has succeeded is not met")
	}
	w.declare(fmt.Sprintf(spec, "{name: migrate, rerun: OnChange, job: {}},", "dependsOn: [migrate],"))
	if w.expect("migrate=Pending verify=Succeeded ship=Pending", "migrate#1"); w.last.Met("verify") {
		t.Error("ship waits, though all that it needs is met")
	}
}
