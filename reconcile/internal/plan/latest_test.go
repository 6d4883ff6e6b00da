package plan

import (
	"fmt"
	"testing"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

func TestFailedRoundDeletesNoLongLivedChildThatReadsItsSteps(t *testing.T) {
	w := newWorld(t, `
children:
- {name: plan, job: {}}
- {name: load, forEach: {expression: fromJSON(steps.plan.output)}, job: {}}
- {name: data, forEach: {expression: "steps.load.instances.map(i, i.item)"}, template: {apiVersion: v1, kind: PersistentVolumeClaim}}`)
	w.succeed("plan", `["eu"]`)
	w.set("load[eu]", health.Succeeded)
	w.set("data[eu]", health.Ready)
	claim := w.latest("data[eu]").UID
	w.rerun()
	w.set("plan", health.Failed)
	w.expect("plan=Failed load=Aborted data=Aborted", "plan#1", "load[eu]#1", "data[eu]#0", "plan#2")
	w.rerun()
	w.succeed("plan", `["eu"]`)
	if w.expect("plan=Succeeded load[eu]=Pending data[eu]=Ready", "plan#3", "load[eu]#2"); w.latest("data[eu]").UID != claim {
		t.Error("the claim was made again")
	}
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
