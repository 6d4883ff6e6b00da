package main

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/test/harness"
)

func TestQuantileInterpolates(t *testing.T) {
	for _, c := range []struct {
		of      samples
		q, want float64
	}{{samples{7}, 0.95, 7}, {samples{9, 1, 2}, 0.5, 2}, {samples{4, 1, 2, 9}, 0.5, 3}, {samples{3, 8, 1}, 1, 8}} {
		if got := c.of.quantile(c.q); got != c.want {
			t.Errorf("quantile %v of %v = %v, want %v", c.q, c.of, got, c.want)
		}
	}
}

func TestReportComparesWithTheFloorOfTheSameKind(t *testing.T) {
	res, r := results{}, new(report)
	res.add(floor, coldStart, 1)
	res.add(customFloor, coldStart, 2)
	res.add(broodKind, coldStart, 3)
	r.table(res, []metric{coldStart, restart}, coldStart)
	r.atMost(brood, "a", asCount, 2, 2)
	r.under(brood, "b", asCount, 2, 2)
	r.atMost(brood, "c", asCount, math.NaN(), 2)
	want := `| Subject | Cold start | Restart |
|---|---|---|
| Floor | 1.00 s |  |
| Floor, custom kind | 2.00 s |  |
| Brood, ParentKind | 3.00 s (1.5×) |  |

| Subject | Figure | Target | Measured | Result |
|---|---|---|---|---|
| Brood, Parent | a | at most 2 | 2 | met |
| Brood, Parent | b | under 2 | 2 | MISSED |
| Brood, Parent | c | at most 2 |  | not measured |
`
	if diff := cmp.Diff(want, r.String()); diff != "" {
		t.Error(diff)
	}
}

func TestRoundsAlternateInDirection(t *testing.T) {
	if got := interleave([]subject{floor, brood}, 3); !slices.Equal(got, []subject{floor, brood, brood, floor, floor, brood}) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyTheSubjectsWritesCount(t *testing.T) {
	log := &auditLog{path: t.TempDir() + "/audit.log"}
	const lines = `{"userAgent": "bench", "objectRef": {"resource": "pods", "subresource": "status"}}
{"userAgent": "brood", "objectRef": {"resource": "parents", "subresource": "status"}}
{"userAgent": "brood", "objectRef": {"resource": "events"}}
{"userAgent": "brood", "objectRef": {"resource": "parentkinds", "subresource": "status"}}
{"userAgent": "floor", "objectRef": {"resource": "batches", "subresource": "status"}}
`
	// The first read meets a line that is half written.
	for _, step := range []struct {
		length int
		want   writes
	}{{len(lines) - 9, writes{1, 1, 1}}, {len(lines), writes{status: 1}}} {
		if err := os.WriteFile(log.path, []byte(lines[:step.length]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := log.next(); err != nil || got != step.want {
			t.Errorf("got %+v, %v; want %+v", got, err, step.want)
		}
	}
}

func TestUsageIsReadFromProc(t *testing.T) {
	got, err := parseUsage("7 (a) b) S 1 7 7 0 -1 4194304 90 0 0 0 120 30 5 5 20 0", "VmPeak:\t9 kB\nVmHWM:\t   51200 kB\n")
	if want := (usage{1500 * time.Millisecond, 50}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestOnlyARightStatusIsTimed(t *testing.T) {
	start, o := time.Now(), newObserver(time.Millisecond)
	want := expect(&family{name: "a", ended: []bool{true, false}})
	show := func(status string, after time.Duration) {
		key, value := readStatus(harness.Parent("a").With("status: %s", status).Unstructured)
		o.note(key, value, start.Add(after))
	}
	show("{phase: Running, progress: 1/2, counts: {total: 2, pending: 1, succeeded: 1}}", time.Second)
	if _, err := o.await(t.Context(), start, want); err == nil || !strings.Contains(err.Error(), "Pending:1") {
		t.Errorf("wrong counts gave %v", err)
	}
	const right = "{phase: Running, progress: 1/2, counts: {total: 2, running: 1, succeeded: 1}}"
	show(right, 2*time.Second)
	show("{brood: "+right+"}", 3*time.Second)
	if took, err := o.await(t.Context(), start, want); err != nil || took != 2*time.Second {
		t.Errorf("got %v, %v; want the time of the first right status", took, err)
	}
	if _, err := o.await(t.Context(), start.Add(time.Minute), want); err == nil {
		t.Error("a status that was right before the start was timed")
	}
}
