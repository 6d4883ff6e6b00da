package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

const failurePaths = `
children:
- {name: work, retries: %d, job: {}}
- {name: publish, dependsOn: [work], job: {}}
- {name: alert, dependsOn: [publish], runOn: Failure, job: {}}
- {name: report, runOn: Always, job: {args: ["${= steps.publish.state }"]}}
- {name: last, dependsOn: [report], job: {}}`

func TestRunOnStepsFollowAFailureAndItsRetry(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(failurePaths, 0))
	w.set("work", health.Failed)
	w.expect("work=Failed publish=Aborted alert=Pending report=Pending last=Aborted", "work#1", "alert#1", "report#1")
	w.set("alert", health.Succeeded)
	w.set("report", health.Succeeded)
	w.expect("work=Failed publish=Aborted alert=Succeeded report=Succeeded last=Aborted")
	if w.expectSummary("Failed"); w.args("report", "") != "[Aborted]" {
		t.Errorf("args %s", w.args("report", ""))
	}
	w.retry()
	w.set("work", health.Succeeded)
	w.set("publish", health.Succeeded)
	w.set("report", health.Succeeded)
	w.expect("work=Succeeded publish=Succeeded report=Succeeded last=Pending", "work#2", "publish#1", "report#2", "last#1")
	if w.args("report", "") != "[Succeeded]" || FormatOf(&w.ledger) != 1 {
		t.Errorf("args %s, ledger %+v", w.args("report", ""), w.ledger)
	}
}

func TestCleanUpWaitsForAllThatRunsBeforeIt(t *testing.T) {
	w := newWorld(t, `children: [{name: a, job: {}}, {name: b, job: {}}, {name: c, dependsOn: [a, b], job: {}}, {name: d, dependsOn: [c], runOn: Always, job: {}}]`)
	w.set("a", health.Failed)
	w.expect("a=Failed b=Pending c=Aborted d=Pending", "a#1", "b#1")
	w.set("b", health.Succeeded)
	w.expect("a=Failed b=Succeeded c=Aborted d=Pending", "d#1")
}

func TestRetryWaitsForACleanUpThatRuns(t *testing.T) {
	for name, end := range map[string]func(*index.Child){
		"and succeeds":   func(o *index.Child) { o.State = health.Succeeded },
		"and is deleted": func(o *index.Child) { o.Deleting = true },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, `children: [{name: a, job: {}}, {name: b, dependsOn: [a], job: {}}, {name: clean, dependsOn: [b], runOn: Always, job: {}}]`)
			w.set("a", health.Failed)
			w.set("clean", health.Running)
			w.retry()
			if w.expect("a=Degraded b=Pending clean=Running", "a#1", "clean#1"); !strings.HasSuffix(w.last.Members[0].Message, "waiting for clean to end") {
				t.Errorf("a says %q", w.last.Members[0].Message)
			}
			// No event need follow its end, so each plan must ask for the next.
			w.change(w.latest("clean"), end)
			for again := true; again; {
				p := w.plan(slices.Clone(w.objects))
				w.store(p)
				for _, action := range p.Actions {
					w.do(action)
				}
				again = len(p.Actions) > 0 || p.Wake.Equal(w.now)
			}
			if !slices.Equal(w.created, []string{"a#2"}) {
				t.Fatalf("created %v", w.created)
			}
			w.set("a", health.Succeeded)
			w.set("b", health.Succeeded)
			w.expect("a=Succeeded b=Succeeded clean=Pending", "a#2", "b#1", "clean#2")
		})
	}
}

func TestCancelStopsTheRoundAndASecondItsRunOnSteps(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(failurePaths, 5))
	w.set("work", health.Running)
	w.cancel()
	w.pass(time.Hour)
	w.expect("work=Failed publish=Aborted alert=Pending report=Pending last=Aborted", "work#1", "alert#1", "report#1")
	w.set("alert", health.Succeeded)
	w.cancel()
	w.expect("work=Failed publish=Aborted alert=Succeeded report=Failed last=Aborted")
	if w.expectSummary("Failed: round 1 was cancelled"); len(w.objects) != 1 || w.last.LatestRound().Reason != "Cancelled" {
		t.Errorf("%d objects, rounds %+v", len(w.objects), w.last.Rounds)
	}
	if _, err := w.last.RequestCancel(&w.ledger); err == nil {
		t.Error("a round that has ended can be cancelled")
	}
	w.retry()
	w.expect("work=Pending publish=Pending alert=Pending report=Pending last=Pending", "work#2")
}

func TestRetryReopensARoundThatWasCancelledBeforeAnyFailure(t *testing.T) {
	w := newWorld(t, "children: [{name: a, approval: true, job: {}}, {name: b, dependsOn: [a], job: {}}]")
	w.expectSummary("Suspended: a is waiting for approval")
	w.cancel()
	w.expect("a=Aborted b=Aborted")
	w.retry()
	w.expect("a=Suspended b=Pending")
	if w.last.RequestApproval(&w.ledger, "b") == nil {
		t.Error("a step without approval can be approved")
	}
	w.approve("a")
	w.expect("a=Pending b=Pending", "a#1")
}

func TestRoundTimeoutPausesWhileSuspendedAndStartsAfreshOnRetry(t *testing.T) {
	const spec = "{suspend: %t, roundTimeout: 1h, children: [{name: a, job: {}}]}"
	w := newWorld(t, fmt.Sprintf(spec, false))
	w.pass(0)
	w.pass(40 * time.Minute)
	w.declare(fmt.Sprintf(spec, true))
	w.pass(0)
	w.pass(24 * time.Hour)
	w.declare(fmt.Sprintf(spec, false))
	if w.expect("a=Pending", "a#1"); w.last.Wake.Sub(w.now) != 20*time.Minute {
		t.Errorf("wakes after %v", w.last.Wake.Sub(w.now))
	}
	w.pass(20 * time.Minute)
	w.expectSummary("Failed: round 1 timed out after 1h0m0s")
	w.retry()
	if w.expect("a=Pending", "a#2"); w.last.Wake.Sub(w.now) != time.Hour {
		t.Errorf("wakes after %v", w.last.Wake.Sub(w.now))
	}
	// It ends in time, but Brood sees that late.
	w.latest("a").State = health.Succeeded
	w.pass(2 * time.Hour)
	w.expectSummary("Succeeded")
}

func TestRerunStartsARoundWithFreshRetriesAndKeepsOnlyTwoRoundsObjects(t *testing.T) {
	w := newWorld(t, `
children:
- {name: a, retries: 1, seed: {runs: [{lastSuccess: "2025-01-01T00:00:00Z"}]}, job: {args: ["${= round.number }"]}}
- {name: web, dependsOn: [a], template: {apiVersion: apps/v1, kind: Deployment}}
- {name: b, dependsOn: [web], job: {}}`)
	w.set("web", health.Ready)
	if _, err := w.last.RequestRound(&w.ledger, w.now); err == nil {
		t.Error("a round can start during another")
	}
	w.set("b", health.Succeeded)
	w.expect("a=Succeeded web=Ready b=Succeeded", "web#0", "b#1")
	for _, first := range []int{1, 3} {
		w.rerun()
		w.set("a", health.Failed)
		w.pass(time.Second)
		w.set("a", health.Failed)
		w.expect("a=Failed web=Ready b=Aborted", fmt.Sprint("a#", first), fmt.Sprint("a#", first+1))
	}
	w.rerun()
	w.set("a", health.Succeeded)
	w.expect("a=Succeeded web=Ready b=Pending", "a#5", "b#2")
	var rounds []int32
	for _, object := range w.objects {
		rounds = append(rounds, object.Declared.Round)
	}
	if diff := cmp.Diff([]int32{0, 3, 3, 4, 4}, rounds); diff != "" || w.args("a", "") != "[4]" {
		t.Errorf("args %s; the rounds of the objects: %s", w.args("a", ""), diff)
	}
}

func TestRerunOfOneItemOfARotation(t *testing.T) {
	w := newWorld(t, "children: [{name: r, forEach: {items: [p, q]}, repeat: {every: 1d}, job: {}}]")
	w.set("r[p]", health.Succeeded)
	w.set("r[q]", health.Succeeded)
	w.last.RequestRun(&w.ledger, func(key declare.Key) bool { return key.Item == "q" })
	w.set("r[q]", health.Succeeded)
	w.expect("r[p]=Ready r[q]=Ready", "r[p]#1", "r[q]#1", "r[q]#2")
}

const hourly = `{schedule: {cron: "0 * * * *", %s}, suspend: %t, children: [{name: a, job: {args: ["${= round.scheduledAt }"]}}, {name: z, dependsOn: [a], runOn: Always, job: {}}]}`

func (w *world) finishRound(state health.State) {
	w.t.Helper()
	w.set("a", state)
	w.set("z", health.Succeeded)
}

func TestScheduleStartsRoundsAndSkipsFiringsDuringOne(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(hourly, "overlap: Skip", false))
	w.expect("a=Ready z=Ready")
	w.expectSummary("Ready: no round yet; next round at 2026-01-01T01:00:00Z")
	w.pass(w.last.Wake.Sub(w.now))
	w.pass(90 * time.Minute)
	w.finishRound(health.Failed)
	w.expect("a=Failed z=Succeeded", "a#1", "z#1")
	w.expectSummary("Degraded: round 1 failed: ")
	w.pass(30 * time.Minute)
	w.finishRound(health.Succeeded)
	w.expect("a=Succeeded z=Succeeded", "a#2", "z#2")
	if w.expectSummary("Ready: round 2 succeeded; next round at 2026-01-01T04:00:00Z"); w.args("a", "") != "[2026-01-01T03:00:00Z]" {
		t.Errorf("args %s", w.args("a", ""))
	}
}

func TestWeekOfDowntimeOrSuspensionStartsOneRoundAtMost(t *testing.T) {
	for _, suspend := range []bool{false, true} {
		for deadline, want := range map[string][]string{"1d": {"a#1", "z#1"}, "5m": nil} {
			w := newWorld(t, fmt.Sprintf(hourly, "startingDeadline: "+deadline, suspend))
			w.settle()
			w.now = w.now.Add(7*24*time.Hour + 10*time.Minute)
			if suspend {
				w.expectSummary("Suspended")
				w.declare(fmt.Sprintf(hourly, "startingDeadline: "+deadline, false))
			}
			if w.settle(); want != nil {
				w.finishRound(health.Succeeded)
			}
			if !slices.Equal(w.created, want) || want != nil && w.args("a", "") != "[2026-01-08T00:00:00Z]" {
				t.Errorf("suspended %t, deadline %s: created %v", suspend, deadline, w.created)
			}
		}
	}
}

func TestFiringAfterARoundThatEndedUnseenIsNotSkipped(t *testing.T) {
	w := newWorld(t, `{schedule: {cron: "@hourly"}, children: [{name: a, job: {}}]}`)
	w.settle()
	w.pass(time.Hour)
	w.latest("a").Verdict = health.Verdict{State: health.Succeeded, Ended: w.now.Unix() + 60}
	w.pass(70 * time.Minute)
	w.expect("a=Pending", "a#1", "a#2")
}

func TestReplaceWaitsForTheRunOnSteps(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(hourly, "overlap: Replace, startingDeadline: 1m", false))
	w.settle()
	w.pass(time.Hour)
	w.pass(time.Hour)
	w.expect("a=Failed z=Pending", "a#1", "z#1")
	w.pass(10 * time.Minute)
	w.set("z", health.Succeeded)
	if w.expect("a=Pending z=Pending", "a#2"); w.last.Rounds[0].Reason != "Cancelled" || w.args("a", "") != "[2026-01-01T02:00:00Z]" {
		t.Errorf("rounds %+v, args %s", w.last.Rounds, w.args("a", ""))
	}
}

func TestScheduleThatIsAddedOrEditedDoesNotFireForThePast(t *testing.T) {
	const spec = "{%s children: [{name: a, job: {}}, {name: b, dependsOn: [a], job: {}}]}"
	w := newWorld(t, fmt.Sprintf(spec, ""))
	w.set("a", health.Running)
	w.pass(50*time.Hour + time.Minute)
	w.declare(fmt.Sprintf(spec, `schedule: {cron: "@daily"},`))
	w.set("a", health.Succeeded)
	w.set("b", health.Succeeded)
	w.pass(3 * time.Hour)
	w.declare(fmt.Sprintf(spec, `schedule: {cron: "@hourly"},`))
	w.expect("a=Succeeded b=Succeeded", "a#1", "b#1")
	w.pass(time.Hour)
	w.expect("a=Pending b=Pending", "a#2")
}

func TestLostHistoryGoesOnInTheRoundOfItsTries(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(hourly, "overlap: Skip", false))
	w.settle()
	w.pass(time.Hour)
	w.finishRound(health.Failed)
	w.pass(time.Hour)
	w.set("a", health.Succeeded)
	w.ledger, w.created = v1alpha1.Ledger{}, nil
	if w.expect("a=Succeeded z=Pending"); w.last.LatestRound().Number != 2 {
		t.Errorf("rounds %+v", w.last.Rounds)
	}
}

func TestHistoryIsFlatOverRoundsWithNewItems(t *testing.T) {
	w := newWorld(t, `
schedule: {cron: "@hourly"}
children:
- {name: a, job: {}}
- {name: b, forEach: {expression: "[steps.a.output]"}, job: {}}`)
	w.settle()
	sizes := map[int]int{}
	for round := 1; round <= 160; round++ {
		w.pass(time.Hour)
		w.succeed("a", fmt.Sprint(1000+round))
		w.set(fmt.Sprintf("b[%d]", 1000+round), health.Succeeded)
		raw, _ := json.Marshal(w.ledger)
		sizes[round] = len(raw)
	}
	if sizes[160] != sizes[125] || len(w.ledger.Rounds) != 20 || len(w.objects) != 2 {
		t.Errorf("%d bytes after 125 rounds and %d after 160, with %d lines and %d objects", sizes[125], sizes[160], len(w.ledger.Rounds), len(w.objects))
	}
}

func TestRoundThatHasEndedIsNotReopenedByAnUnreadyDependency(t *testing.T) {
	w := newWorld(t, `
roundTimeout: 1h
children:
- {name: db, template: {apiVersion: apps/v1, kind: Deployment}}
- {name: load, forEach: {expression: "[steps.db.name]"}, job: {}}
- {name: alert, dependsOn: [db], runOn: Failure, job: {}}`)
	w.set("db", health.Ready)
	w.set(w.last.Members[1].Key.String(), health.Succeeded)
	w.created = nil
	w.set("db", health.Degraded)
	w.pass(2 * time.Hour)
	if w.set("db", health.Ready); len(w.created) > 0 || w.last.LatestRound().Result != v1alpha1.StateSucceeded {
		t.Errorf("created %v, rounds %+v", w.created, w.last.Rounds)
	}
}
