package plan

import (
	"fmt"
	"testing"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

func TestFailedRoundDeletesNoLongLivedChildThatReadsItsSteps(t *testing.T) {
	for items, afterFailure := range map[string]string{
		"fromJSON(steps.plan.output)":                "plan=Failed load=Aborted data=Aborted",
		`fromJSON(steps.plan.?output.orValue("[]"))`: "plan=Failed data=Pending",
	} {
		w := newWorld(t, `
children:
- {name: plan, job: {}}
- {name: load, forEach: {expression: '`+items+`'}, job: {}}
- {name: data, forEach: {expression: "steps.load.instances.map(i, i.item)"}, template: {apiVersion: v1, kind: PersistentVolumeClaim}}`)
		w.succeed("plan", `["eu"]`)
		w.set("load[eu]", health.Succeeded)
		w.set("data[eu]", health.Ready)
		claim := w.latest("data[eu]").UID
		w.rerun()
		w.set("plan", health.Failed)
		w.expect(afterFailure, "plan#1", "load[eu]#1", "data[eu]#0", "plan#2")
		w.rerun()
		w.succeed("plan", `["eu"]`)
		if w.expect("plan=Succeeded load[eu]=Pending data[eu]=Ready", "plan#3", "load[eu]#2"); w.latest("data[eu]").UID != claim {
			t.Errorf("%s: the claim was made again", items)
		}
	}
}

func TestLongLivedChildKeepsTheOutputOfAStepThatARoundSkips(t *testing.T) {
	w := newWorld(t, `
roundTimeout: 1h
children:
- {name: init, when: round.number == 1, job: {}}
- {name: work, job: {}}
- {name: config, template: {apiVersion: v1, kind: ConfigMap, data: {id: "${= steps.init.state } ${= steps.init.output }"}}}`)
	w.succeed("init", "seven")
	w.set("work", health.Succeeded)
	w.set("config", health.Ready)
	w.rerun()
	w.expect("work=Pending config=Ready", "init#1", "work#1", "config#0", "work#2")
	for range keptRounds + 1 {
		w.set("work", health.Succeeded)
		w.rerun()
	}
	w.created = nil
	w.expect("work=Pending config=Ready")
	if got := fmt.Sprint(w.sent[declare.Key{Child: "config"}].Object["data"]); got != "map[id:Succeeded seven]" {
		t.Errorf("data is %s", got)
	}
}

func TestStepThatTheSpecTurnsOffStaysSkippedToItsReaders(t *testing.T) {
	const spec = `
children:
- {name: issue, when: "%t", job: {}}
- {name: work, job: {}}
- {name: config, template: {apiVersion: v1, kind: ConfigMap, data: {state: "${= steps.issue.state }"}}}`
	w := newWorld(t, fmt.Sprintf(spec, true))
	w.set("issue", health.Succeeded)
	w.set("work", health.Succeeded)
	w.declare(fmt.Sprintf(spec, false))
	w.settle()
	w.rerun()
	if got := fmt.Sprint(w.sent[declare.Key{Child: "config"}].Object["data"]); got != "map[state:Skipped]" {
		t.Errorf("data is %s", got)
	}
}

func TestFailedRoundStopsNoRotationThatReadsItsSteps(t *testing.T) {
	w := newWorld(t, `
children:
- {name: fetch, job: {}}
- {name: build, dependsOn: [fetch], job: {args: ["${= round.number }"]}}
- {name: sync, repeat: {every: 1h}, job: {args: ["${= steps.build.output }"]}}`)
	w.set("fetch", health.Succeeded)
	w.succeed("build", "one")
	w.set("sync", health.Succeeded)
	w.rerun()
	w.set("fetch", health.Failed)
	w.pass(time.Hour)
	w.expect("fetch=Failed build=Aborted sync=Pending", "fetch#1", "build#1", "sync#1", "fetch#2", "sync#2")
}

func TestLongLivedChildKeepsAStepsNameUntilItsNextTryEnds(t *testing.T) {
	w := newWorld(t, `
children:
- {name: dump, job: {}}
- {name: note, template: {apiVersion: v1, kind: ConfigMap, data: {job: "${= steps.dump.name }"}}}`)
	expectName := func(want string) {
		t.Helper()
		if got := fmt.Sprint(w.sent[declare.Key{Child: "note"}].Object["data"]); got != "map[job:"+want+"]" {
			t.Errorf("data is %s, want %s", got, want)
		}
	}
	w.set("dump", health.Succeeded)
	first := w.latest("dump").Name
	w.rerun()
	expectName(first)
	w.set("dump", health.Succeeded)
	expectName(w.latest("dump").Name)
}

func TestFailedRoundDoesNotWaitForAChildThatItHolds(t *testing.T) {
	w := newWorld(t, `
children:
- {name: plan, job: {}}
- {name: migrate, job: {}}
- {name: load, dependsOn: [migrate], forEach: {expression: fromJSON(steps.plan.output)}, job: {}}
- {name: config, template: {apiVersion: v1, kind: ConfigMap, data: {shards: "${= string(size(steps.load.instances)) }"}}}
- {name: notify, dependsOn: [config], runOn: Failure, job: {}}`)
	w.succeed("plan", `["eu"]`)
	w.set("migrate", health.Succeeded)
	w.set("load[eu]", health.Succeeded)
	w.set("config", health.Ready)
	w.rerun()
	w.succeed("plan", `["eu"]`)
	w.set("migrate", health.Failed)
	if w.set("notify", health.Succeeded); w.last.RoundUnderWay() {
		t.Error("the round has not ended")
	}
}

func TestStepThatTheStatusTurnsOffKeepsItsLatestSuccess(t *testing.T) {
	const spec = `
children:
- {name: init, when: "!has(parent.status.id)", job: {}}
- {name: work, job: {}}
- {name: config, template: {apiVersion: v1, kind: ConfigMap, data: {id: "${= steps.init.output }"}}}`
	w := newWorld(t, "{}")
	w.status = map[string]any{}
	w.declare(spec)
	w.succeed("init", "seven")
	w.set("work", health.Succeeded)
	w.set("config", health.Ready)
	w.status = map[string]any{"id": "seven"}
	w.declare(spec)
	w.settle()
	w.rerun()
	w.expect("work=Pending config=Ready", "init#1", "work#1", "config#0", "work#2")
}

func TestRotationIsReadyToItsReadersWhileItRunsAgain(t *testing.T) {
	w := newWorld(t, `
children:
- {name: sync, repeat: {every: 1h}, job: {}}
- {name: data, when: 'steps.sync.state == "Ready"', template: {apiVersion: v1, kind: PersistentVolumeClaim}}`)
	w.set("sync", health.Succeeded)
	w.set("data", health.Ready)
	w.pass(time.Hour)
	w.expect("sync=Pending data=Ready", "sync#1", "data#0", "sync#2")
}

func TestRotationThatIsTurnedOffKeepsItsLatestSuccess(t *testing.T) {
	const spec = `children: [{name: snapshot, when: "%t", repeat: {every: 1d}, job: {}}]`
	w := newWorld(t, fmt.Sprintf(spec, true))
	w.set("snapshot", health.Succeeded)
	w.declare(fmt.Sprintf(spec, false))
	if w.settle(); len(w.objects) != 1 {
		t.Errorf("%d tries are left", len(w.objects))
	}
}

func TestRotationThatTheStatusTurnsOffKeepsEachLatestSuccess(t *testing.T) {
	const spec = `children: [{name: snapshot, when: "!has(parent.status.off)", forEach: {items: [photos, mail]}, repeat: {every: 1d}, job: {}}]`
	w := newWorld(t, "{}")
	w.status = map[string]any{}
	w.declare(spec)
	w.set("snapshot[photos]", health.Succeeded)
	w.status = map[string]any{"off": true}
	w.declare(spec)
	if w.settle(); len(w.objects) != 2 {
		t.Errorf("%d tries are left, want the success of photos and the running try of mail", len(w.objects))
	}
}

func TestRotationThatCannotBeRenderedIsFailedToItsReaders(t *testing.T) {
	w := newWorld(t, `
children:
- {name: plan, job: {}}
- {name: sync, repeat: {every: 1h}, when: fromJSON(steps.plan.output), job: {}}
- {name: alert, runOn: Always, when: 'steps.sync.state == "Failed"', job: {}}`)
	w.succeed("plan", "true")
	w.set("sync", health.Succeeded)
	w.rerun()
	w.succeed("plan", "no JSON")
	w.expect("plan=Succeeded sync=Failed alert=Pending", "plan#1", "sync#1", "plan#2", "alert#1")
}

func TestReaderOfAnAbortedRotationKeepsItsObject(t *testing.T) {
	const spec = `
children:
- {name: migrate, rerun: OnChange, job: {image: "v%d"}}
- {name: sync, dependsOn: [migrate], repeat: {every: 1h}, job: {}}
- {name: data, when: 'steps.sync.state == "Ready"', template: {apiVersion: v1, kind: PersistentVolumeClaim}}`
	w := newWorld(t, fmt.Sprintf(spec, 1))
	w.set("migrate", health.Succeeded)
	w.set("sync", health.Succeeded)
	w.set("data", health.Ready)
	w.declare(fmt.Sprintf(spec, 2))
	w.set("migrate", health.Failed)
	w.expect("migrate=Failed sync=Aborted data=Aborted", "migrate#1", "sync#1", "data#0", "migrate#2")
	w.latest("data") // fails if the claim is gone
}
