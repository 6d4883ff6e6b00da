package plan

import (
	"cmp"
	"slices"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// Timing says when a parent's work last ran, and when it should. A zero time means never.
type Timing struct {
	// LastEnd and LastDuration are those of the round, or the try of a repeating
	// child, that ended last, with any result.
	LastEnd      time.Time
	LastDuration time.Duration
	// Due is the earliest time at which scheduled or repeating work was or will be
	// due, and has not succeeded since. Only a success moves it on.
	Due time.Time
}

// Timing takes the declaration that the plan was made from.
func (p *Plan) Timing(declared *declare.Expansion) (t Timing) {
	for _, r := range p.Rounds {
		if r.Result != "" {
			t.LastEnd, t.LastDuration = r.EndedAt.Time, r.EndedAt.Sub(r.StartedAt.Time)
		}
	}
	if declared == nil {
		return t
	}
	t.Due = p.roundDue(declared.Schedule)
	for in, run := range p.repeating {
		if end := lastTry(run); run.Tries > 0 && end.After(t.LastEnd) {
			t.LastEnd = end
			t.LastDuration, _ = time.ParseDuration(run.LastDuration) // a try that was lost has none
		}
		due := declared.Created // the history does not say when an item was added
		if !run.LastSuccess.IsZero() {
			due = run.LastSuccess.Add(in.Every)
		}
		if t.Due.IsZero() || due.Before(t.Due) {
			t.Due = due
		}
	}
	if declared.Suspended {
		t.Due = time.Time{}
	}
	return t
}

// roundDue returns when the first round after the last that succeeded was due, or will be.
func (p *Plan) roundDue(schedule *declare.Schedule) time.Time {
	if schedule == nil {
		return time.Time{}
	}
	since := p.Ledger.Schedule.Since.Time
	var due time.Time
	after := since
	for _, r := range slices.Backward(p.Rounds) {
		if r.Result == v1alpha1.StateSucceeded {
			after = lastOf(since, r.ScheduledAt.Time, r.EndedAt.Time)
			break
		}
		due = dueOf(r).Time
	}
	if due.IsZero() {
		return schedule.Next(since, after)
	}
	return due
}

// repeating yields each instance that repeats, with its run, which may be empty.
func (p *Plan) repeating(yield func(*declare.Instance, *v1alpha1.Run) bool) {
	if !slices.ContainsFunc(p.Steps, func(step *declare.Step) bool { return step.Repeats }) {
		return
	}
	runs := make(map[declare.Key]*v1alpha1.Run, len(p.Ledger.Runs))
	for i := range p.Ledger.Runs {
		run := &p.Ledger.Runs[i]
		runs[keyOf(run)] = run
	}
	for _, step := range p.Steps {
		if !step.Repeats {
			continue
		}
		for _, in := range step.Instances {
			past := cmp.Or(runs[in.Key], in.Seed)
			if step.ForEach && step.Placeholder != nil {
				past = p.mostNeglected(step.Name) // its items are unknown
			}
			if !yield(in, cmp.Or(past, &v1alpha1.Run{})) {
				return
			}
		}
	}
}

// mostNeglected returns the run of a child whose last success is oldest, or nil.
func (p *Plan) mostNeglected(child string) (oldest *v1alpha1.Run) {
	for i := range p.Ledger.Runs {
		if run := &p.Ledger.Runs[i]; run.Child == child && (oldest == nil || run.LastSuccess.Before(oldest.LastSuccess.Time)) {
			oldest = run
		}
	}
	return oldest
}
