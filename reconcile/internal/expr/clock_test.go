package expr

import (
	"strings"
	"testing"
	"time"
)

func TestOlderThan(t *testing.T) {
	scope := NewShapedScope(map[string]Shape{"parent": {}, ClockName: {}})
	now := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		source  string
		want    bool
		wake    time.Duration
		failure string
	}{
		{source: `olderThan(parent.at, "10m")`, want: true},
		{source: `olderThan(parent.at, "10m1s")`, wake: time.Second},
		{source: `olderThan("2026-01-02T13:50:00+02:00", duration("1h"))`, wake: 50 * time.Minute},
		{source: `olderThan(parent.at, "2 days") || olderThan(parent.at, "11m") || olderThan(parent.at, "1h")`, wake: time.Minute},
		{source: `olderThan(null, "1s") || olderThan(parent.?gone, "1s")`},
		{source: `false && olderThan(parent.at, "1h")`},
		{source: `olderThan("yesterday", "1s")`, failure: `"yesterday" is no time`},
		{source: `olderThan(7, "1s")`, failure: `"7" is no time`},
		{source: `olderThan(parent.at, "10")`, failure: `1:22: olderThan: "10" is not a duration`},
	} {
		clock, got := &Clock{Now: now}, false
		e, err := scope.Compile("f", c.source)
		if err == nil {
			got, err = e.Bool(NewBudget(), Vars{"parent": map[string]any{"at": now.Add(-10 * time.Minute)}, ClockName: clock})
		}
		if (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: got the error %v, want %q", c.source, err, c.failure)
		}
		if wake := max(clock.Wake.Sub(now), 0); got != c.want || wake != c.wake {
			t.Errorf("%s: got %v and a wake-up in %s, want %v and %s", c.source, got, wake, c.want, c.wake)
		}
	}
	if _, err := testScope.Compile("f", `olderThan(parent.created, "1s")`); err == nil {
		t.Error("a scope with no clock has olderThan")
	}
}
