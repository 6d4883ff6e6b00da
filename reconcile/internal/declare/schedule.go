package declare

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone database

	"github.com/robfig/cron/v3"
	"k8s.io/utils/lru"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// Schedule says when rounds start.
type Schedule struct {
	// Replace is true if a firing cancels the round that is under way.
	Replace bool
	// StartingDeadline is 0 for none.
	StartingDeadline time.Duration

	line string
	zone *time.Location
	cron cron.Schedule
}

// String returns the cron line and the zone.
func (s *Schedule) String() string { return s.line + " (" + s.zone.String() + ")" }

// Next returns the first firing after t. The intervals of @every count from origin.
func (s *Schedule) Next(origin, t time.Time) time.Time {
	const allHours = 1<<24 - 1
	switch line := s.cron.(type) {
	case cron.ConstantDelaySchedule:
		origin = origin.Truncate(time.Second)
		return origin.Add(t.Sub(origin).Truncate(line.Delay)).Add(line.Delay)
	case *cron.SpecSchedule:
		if line.Hour&allHours == allHours {
			return line.Next(t.In(s.zone)).UTC()
		}
	}
	// A line that names its hours fires once for each, where the library would
	// skip the hour that daylight saving leaves out and double the one that it repeats.
	for wall := s.cron.Next(wallClock(t.In(s.zone))); !wall.IsZero(); wall = s.cron.Next(wall) {
		if at := s.firstReached(wall); at.After(t) {
			return at.UTC()
		}
	}
	return time.Time{}
}

// wallClock returns what a clock in t's zone shows, as a time in UTC.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstReached returns when the zone's clocks first show a time, or jump past it.
func (s *Schedule) firstReached(wall time.Time) time.Time {
	// No zone is a day away from UTC, so this starts before the answer.
	for t := wall.Add(-day).In(s.zone); ; {
		at := t.Add(max(wall.Sub(wallClock(t)), 0))
		_, end := t.ZoneBounds()
		if end.IsZero() || at.Before(end) || !end.After(t) {
			return at
		}
		t = end
	}
}

// Latest returns the last firing after from and up to now, or zero. It looks
// back from now, so that a long downtime costs no more than a short one.
func (s *Schedule) Latest(origin, from, now time.Time) (latest time.Time) {
	const longestWindow = 10 * 365 * day
	due := func(t time.Time) bool { return !t.IsZero() && !t.After(now) }
	if !due(s.Next(origin, from)) {
		return latest
	}
	for window := time.Second; latest.IsZero() && window < longestWindow; window *= 2 {
		start := now.Add(-window)
		if start.Before(from) {
			start = from
		}
		for t := s.Next(origin, start); due(t); t = s.Next(origin, t) {
			latest = t
		}
	}
	return latest
}

// compileTiming checks what is written out of schedule and roundTimeout, and compiles the rest.
func (w *Workflow) compileTiming(scope *expr.Scope, d *v1alpha1.Declaration) (*expr.Template, error) {
	if d.Schedule == nil && d.RoundTimeout == "" {
		return nil, nil
	}
	errs := []error{checkLiteral("spec.roundTimeout", d.RoundTimeout, expr.ParseDuration)}
	if s := d.Schedule; s != nil {
		errs = append(errs,
			checkLiteral("spec.schedule.cron", s.Cron, parseCron),
			checkLiteral("spec.schedule.timeZone", s.TimeZone, loadZone),
			checkLiteral("spec.schedule.startingDeadline", s.StartingDeadline, parseEvery),
			w.checkSchedule(s))
	}
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return compileTemplate(scope, "spec", v1alpha1.Declaration{Schedule: d.Schedule, RoundTimeout: d.RoundTimeout})
}

func (w *Workflow) checkSchedule(s *v1alpha1.Schedule) error {
	mayBeInRounds := func(c *child) bool { return c.Repeat == nil && (c.head.runOnce || !c.head.certain) }
	switch {
	case s.Cron == "":
		return errors.New(`spec.schedule.cron: give a schedule, such as "0 2 * * *"`)
	case s.Overlap != "" && s.Overlap != v1alpha1.OverlapSkip && s.Overlap != v1alpha1.OverlapReplace:
		return fmt.Errorf("spec.schedule.overlap: is %q; write Skip or Replace", s.Overlap)
	case !slices.ContainsFunc(slices.Collect(maps.Values(w.children)), mayBeInRounds):
		return errors.New("spec.schedule: has nothing to start; declare a child that runs once and does not repeat")
	}
	return nil
}

// timing renders schedule and roundTimeout.
func (e *expander) timing() error {
	if e.workflow.timing == nil {
		return nil
	}
	rendered, err := e.workflow.timing.Render(e.budget, e.scope)
	if err != nil {
		return err
	}
	spec, _ := rendered.(map[string]any)
	given := mapAt(spec, "schedule")
	s := &Schedule{Replace: given["overlap"] == string(v1alpha1.OverlapReplace), zone: time.UTC}
	for _, err := range []error{
		parseGiven(&e.RoundTimeout, "spec.roundTimeout", spec["roundTimeout"], expr.ParseDuration),
		parseGiven(&s.cron, "spec.schedule.cron", given["cron"], parseCron),
		parseGiven(&s.zone, "spec.schedule.timeZone", given["timeZone"], loadZone),
		parseGiven(&s.StartingDeadline, "spec.schedule.startingDeadline", given["startingDeadline"], parseEvery),
	} {
		if err != nil {
			return err
		}
	}
	if s.cron != nil {
		s.line, e.Schedule = strings.Join(strings.Fields(asText(given["cron"])), " "), s
	}
	return nil
}

func parseCron(line string) (cron.Schedule, error) {
	const maxLength = 1024
	switch {
	case len(line) > maxLength:
		return nil, fmt.Errorf("is longer than %d characters", maxLength)
	case strings.Contains(line, "TZ="):
		return nil, errors.New("cannot name a zone; use timeZone")
	}
	parsed, err := cron.ParseStandard(strings.TrimSpace(line))
	if err != nil {
		return nil, fmt.Errorf(`%.64q is no schedule, such as "0 2 * * *": %w`, line, err)
	}
	// The library looks five years ahead, which from here takes in every date.
	if parsed.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, fmt.Errorf("%.64q never fires: no such date exists", line)
	}
	return parsed, nil
}

var (
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+)*$`)
	// Loading a zone parses its whole history.
	zones = lru.New(64)
)

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Get(name); ok {
		return zone.(*time.Location), nil
	}
	if zoneName.MatchString(name) && name != "Local" {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Add(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%.64q is no time zone; give a name such as Europe/Berlin", name)
}
