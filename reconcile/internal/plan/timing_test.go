package plan

import (
	"fmt"
	"testing"
	"time"

	"brood.dev/brood/index/health"
)

// expectTiming compares times as clock readings, with - for none.
func (w *world) expectTiming(want string) {
	w.t.Helper()
	w.settle()
	show := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.UTC().Format("15:04")
	}
	t := w.last.Timing(w.declared)
	if got := fmt.Sprintf("ended %s after %s, due %s", show(t.LastEnd), t.LastDuration, show(t.Due)); got != want {
		w.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestOnlyASuccessMovesAScheduleOn(t *testing.T) {
	const spec = "schedule: {cron: '@hourly'}\nchildren: [{name: a, job: {}}]\n"
	w := newWorld(t, spec)
	w.expectTiming("ended - after 0s, due 01:00")
	w.pass(time.Hour)
	w.pass(5 * time.Minute)
	w.expectTiming("ended - after 0s, due 01:00")
	w.set("a", health.Failed)
	w.expectTiming("ended 01:05 after 5m0s, due 01:00")
	w.pass(55 * time.Minute)
	w.pass(2 * time.Minute)
	w.expectTiming("ended 01:05 after 5m0s, due 01:00")
	w.set("a", health.Succeeded)
	w.expectTiming("ended 02:02 after 2m0s, due 03:00")
	w.declare(spec + "suspend: true")
	w.expectTiming("ended 02:02 after 2m0s, due -")
}

func TestARotationIsDueWithItsMostNeglectedItem(t *testing.T) {
	w := newWorld(t, `children: [{name: a, forEach: {items: [p, q]}, repeat: {every: 6h}, job: {}}]`)
	w.expectTiming("ended - after 0s, due 00:00")
	w.pass(time.Minute)
	w.set("a[p]", health.Succeeded)
	w.expectTiming("ended 00:01 after 1m0s, due 00:00")
	w.pass(time.Minute)
	w.set("a[q]", health.Succeeded)
	w.expectTiming("ended 00:02 after 2m0s, due 06:01")
	w.pass(6 * time.Hour)
	w.pass(3 * time.Minute)
	w.set("a[p]", health.Failed)
	w.set("a[q]", health.Succeeded)
	w.expectTiming("ended 06:05 after 3m0s, due 06:01")
}

func TestARotationIsNoMoreDueWhileItCannotBeRendered(t *testing.T) {
	for instance, items := range map[string]string{"a": "", "a[p]": "forEach: {items: [p]}, "} {
		w := newWorld(t, `
children:
- {name: db, template: {apiVersion: apps/v1, kind: Deployment}}
- {name: a, `+items+`repeat: {every: 6h}, job: {args: ["${= steps.db.name }"]}}`)
		w.set("db", health.Ready)
		w.set(instance, health.Succeeded)
		w.set("db", health.Pending)
		w.expectTiming("ended 00:00 after 0s, due 06:00")
	}
}

func TestWorkThatRunsOnceIsNeverDue(t *testing.T) {
	w := newWorld(t, `children: [{name: a, job: {}}]`)
	w.expectTiming("ended - after 0s, due -")
	w.pass(time.Minute)
	w.set("a", health.Succeeded)
	w.pass(time.Hour)
	w.expectTiming("ended 00:01 after 1m0s, due -")
}

func TestAScheduleStaysDueThroughMoreFailuresThanAreKept(t *testing.T) {
	w := newWorld(t, "schedule: {cron: '*/5 * * * *'}\nchildren: [{name: a, job: {}}]")
	w.settle()
	rounds := func(n int, result health.State) {
		for range n {
			w.pass(5 * time.Minute)
			w.set("a", result)
		}
	}
	rounds(25, health.Failed)
	w.expectTiming("ended 02:05 after 0s, due 00:05")
	rounds(1, health.Succeeded)
	w.expectTiming("ended 02:10 after 0s, due 02:15")
	rounds(25, health.Failed)
	w.expectTiming("ended 04:15 after 0s, due 02:15")
}
