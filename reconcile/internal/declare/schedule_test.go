package declare

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func schedule(t *testing.T, cron, zone string) *Schedule {
	t.Helper()
	x, _ := mustExpand(t, "p", fmt.Sprintf("{schedule: {cron: %q, timeZone: %q}, children: [{name: a, job: {image: x}}]}", cron, zone))
	return x.Schedule
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse("2006-01-02T15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestFiringsAcrossDaylightSaving(t *testing.T) {
	for name, c := range map[string]struct{ cron, zone, from, want string }{
		"an hour that is left out fires at the jump": {"30 2 * * *", "Europe/Berlin", "2026-03-28T00:00", "28T01:30 29T01:00 30T00:30"},
		"an hour that repeats fires once":            {"0 2 * * *", "Europe/Berlin", "2026-10-23T12:00", "24T00:00 25T00:00 26T01:00"},
		"the same west of Greenwich, in spring":      {"30 2 * * *", "America/New_York", "2026-03-07T00:00", "07T07:30 08T07:00 09T06:30"},
		"and in autumn":                              {"30 1 * * *", "America/New_York", "2026-10-31T00:00", "31T05:30 01T05:30 02T06:30"},
		"a jump at midnight":                         {"@daily", "America/Santiago", "2026-09-05T00:00", "05T04:00 06T04:00 07T03:00"},
		"several firings in the gap are one":         {"0,30 2,3 * * *", "Europe/Berlin", "2026-03-29T00:00", "29T01:00 29T01:30 30T00:00"},
		"every hour goes by real time in autumn":     {"0 * * * *", "Europe/Berlin", "2026-10-24T23:30", "25T00:00 25T01:00 25T02:00"},
		"and in spring":                              {"0 * * * *", "Europe/Berlin", "2026-03-28T23:30", "29T00:00 29T01:00 29T02:00"},
		"UTC by default":                             {"0 2 * * *", "", "2026-03-28T02:00", "29T02:00 30T02:00 31T02:00"},
		"intervals count from their origin":          {"@every 90m", "", "2026-03-28T02:10", "28T03:40 28T05:10 28T06:40"},
	} {
		s, origin := schedule(t, c.cron, c.zone), at(t, c.from)
		var got []string
		for next := origin; len(got) < 3; got = append(got, next.Format("02T15:04")) {
			next = s.Next(origin, next)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestLatestFiringIsTheLastThatNextGives(t *testing.T) {
	origin := at(t, "2026-10-20T00:00")
	for _, cron := range []string{"* * * * *", "0 2 * * *", "15 */5 * * 0", "@every 7m", "0 0 1 1 *"} {
		s := schedule(t, cron, "Europe/Berlin")
		var want time.Time
		for now := origin; now.Before(origin.Add(7 * day)); now = now.Add(37 * time.Minute) {
			for next := s.Next(origin, origin); !next.After(now); next = s.Next(origin, next) {
				if want = next; cron == "* * * * *" {
					want = now
					break
				}
			}
			if got := s.Latest(origin, origin, now); !got.Equal(want) {
				t.Fatalf("%s at %v: got %v, want %v", cron, now, got, want)
			}
		}
	}
}

func TestScheduleMayComeFromTheParent(t *testing.T) {
	const spec = `{schedule: {cron: %q}, roundTimeout: "${= parent.spec.gpus }h", children: [{name: a, job: {image: x}}]}`
	x, _ := mustExpand(t, "p", fmt.Sprintf(spec, "0 ${= parent.spec.gpus } * * *"))
	if x.Schedule.String() != "0 2 * * * (UTC)" || x.RoundTimeout != 2*time.Hour {
		t.Errorf("schedule %s, timeout %v", x.Schedule, x.RoundTimeout)
	}
	if x, _ = mustExpand(t, "p", fmt.Sprintf(spec, "${= parent.spec.?cron }")); x.Schedule != nil {
		t.Errorf("schedule %s", x.Schedule)
	}
}
