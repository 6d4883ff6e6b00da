package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

const keptRounds = 20

// roundState is the latest round as one plan sees it. A round starts at the top
// of a plan, so that its first tries are claimed in the same write. It ends at
// the bottom of one, so no plan holds the tries of two rounds.
type roundState struct {
	// number is at least 1. recorded is the same, or 0 while the ledger has no round.
	number, recorded int32
	// between is true while a scheduled parent has no round under way.
	between bool
	// closed is true if the round has ended, and only a request can reopen it.
	closed bool
	// stop is the reason for which it has been stopped, if any. stopAll takes in the runOn steps.
	stop    string
	stopAll bool

	// What this plan has done to it.
	justRecorded, justStopped, reopened bool

	// What its steps come to.
	hasSteps, unfinished bool
	// hasWork is true if some unfinished instance is sure to need a try.
	hasWork bool
	// interrupted is true if the stop has made a difference to some instance.
	interrupted bool
	sawResult   bool
	lastResult  time.Time
	failure     *Member
}

// add takes in one of the round's instances.
func (r *roundState) add(m Member, run *v1alpha1.Run, o outcome) {
	r.hasSteps, r.unfinished = true, r.unfinished || o.unended != ""
	if o.broken && (r.failure == nil || m.State.Compare(r.failure.State) < 0) {
		r.failure = &m
	}
	if last := lastTry(run); run.Tries > 0 && last.After(r.lastResult) {
		r.lastResult = last
	}
}

func (r *roundState) beforeFirst() bool { return r.between && r.recorded == 0 }

func (r *roundState) stops(step *declare.Step) bool {
	return r.stop != "" && (step.RunOn == "" || r.stopAll)
}

func (r *roundState) whyStopped() string { return "the round " + stopped(r.stop) }

// stopped words the reason for which a round was stopped, or gives "" for any other.
func stopped(reason string) string {
	return map[string]string{v1alpha1.RoundCancelled: "was cancelled", v1alpha1.RoundTimedOut: "timed out"}[reason]
}

func roundOf(run *v1alpha1.Run) int32 { return max(run.Round, 1) }

func latestOf(rounds []v1alpha1.Round) *v1alpha1.Round {
	if len(rounds) == 0 {
		return nil
	}
	return &rounds[len(rounds)-1]
}

// stamp is a time as it comes back from a stored history.
func stamp(t time.Time) v1alpha1.Timestamp {
	return v1alpha1.Timestamp{Time: t.UTC().Truncate(time.Millisecond)}
}

func lastOf(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// openRound acts on the requests and the clock.
func (p *planner) openRound() {
	l, schedule := &p.Plan.Ledger, p.Declared.Schedule
	switch {
	case schedule == nil:
		l.Schedule = v1alpha1.ScheduleRecord{}
	case l.Schedule.Cron != schedule.String():
		l.Schedule = v1alpha1.ScheduleRecord{Cron: schedule.String(), Since: stamp(p.Now)}
	}
	if len(l.Rounds) == 0 {
		p.recordFirstRound()
	}
	r := latestOf(l.Rounds)
	if r != nil && r.Result != "" && p.retryRequested() {
		p.reopen(r)
	}
	if r == nil || r.Result != "" {
		p.startIfDue(r)
	}
	if r = latestOf(l.Rounds); r != nil && r.Result == "" {
		p.supervise(r)
	} else {
		l.Requests.Reopen = false
	}
	l.Requests.Cancel = 0

	p.round.number, p.round.between = 1, schedule != nil
	if r != nil {
		ended := r.Result != ""
		p.round.number, p.round.recorded, p.round.between = max(r.Number, 1), r.Number, ended && schedule != nil
		if stopped(r.Reason) != "" {
			p.round.stop, p.round.stopAll = r.Reason, r.CancelledAgain || ended
		}
		p.round.closed = p.round.between || ended && p.round.stop != ""
	}
}

// recordFirstRound gives a line to a round that began without one, if it needs
// one now. After a lost history, the surviving tries tell which round that is.
func (p *planner) recordFirstRound() {
	l, repeats := &p.Plan.Ledger, map[string]bool{}
	for _, step := range p.Declared.Steps {
		repeats[step.Name] = step.Repeats
	}
	isStep := func(child string) bool {
		repeating, declared := repeats[child]
		return declared && !repeating
	}
	begun := slices.ContainsFunc(p.Input.Ledger.Runs, func(run v1alpha1.Run) bool { return isStep(run.Child) && (run.Tries > 0 || run.Current != nil) })
	var number int32
	for _, tries := range p.tries {
		last := tries[len(tries)-1].Declared
		begun, number = begun || isStep(last.Child), max(number, last.Round)
	}
	needed := number > 0 || p.Declared.RoundTimeout > 0 || l.Requests != v1alpha1.RoundRequests{}
	if p.Declared.Schedule != nil {
		needed = begun
	}
	if needed {
		r := p.firstRound()
		r.Number, r.TimeoutFrom = max(number, 1), stamp(p.Now)
		l.Rounds, p.round.justRecorded = append(l.Rounds, r), true
	}
}

func (p *planner) firstRound() v1alpha1.Round {
	return v1alpha1.Round{Number: 1, ScheduledAt: stamp(p.Declared.Created), StartedAt: stamp(p.Declared.Created)}
}

func (p *planner) scheduledAt(number int32) time.Time {
	for _, r := range p.Plan.Ledger.Rounds {
		if r.Number == number {
			return r.ScheduledAt.Time
		}
	}
	return p.Declared.Created
}

// stepRuns returns the runs of the declared children that do not repeat.
func (p *planner) stepRuns() (runs []*v1alpha1.Run) {
	for _, step := range p.Declared.Steps {
		if !step.Repeats {
			runs = append(runs, p.runsOf[step.Name]...)
		}
	}
	return runs
}

func (p *planner) retryRequested() bool {
	return p.Plan.Ledger.Requests.Reopen ||
		slices.ContainsFunc(p.stepRuns(), func(run *v1alpha1.Run) bool { return run.RetryRequested && run.FailuresInARow > 0 })
}

func (p *planner) dropRetryRequests() {
	for _, run := range p.stepRuns() {
		run.RetryRequested = false
	}
}

func (p *planner) reopen(r *v1alpha1.Round) {
	*r = v1alpha1.Round{Number: r.Number, ScheduledAt: r.ScheduledAt, StartedAt: r.StartedAt, TimeoutFrom: stamp(p.Now)}
	p.round.reopened = true
}

// startIfDue starts a round that has been asked for, or else the latest firing
// since the last round. Those that came during that round are thereby skipped.
func (p *planner) startIfDue(last *v1alpha1.Round) {
	l := &p.Plan.Ledger
	if last == nil {
		last = &v1alpha1.Round{}
	}
	due := l.Requests.Start.Time
	if due.IsZero() {
		due = p.firingAfter(lastOf(last.ScheduledAt.Time, last.EndedAt.Time))
	}
	if due.IsZero() || p.Declared.Suspended {
		return
	}
	r := v1alpha1.Round{Number: last.Number + 1, ScheduledAt: stamp(due), StartedAt: stamp(p.Now), TimeoutFrom: stamp(p.Now)}
	l.Rounds = trimRounds(append(l.Rounds, r))
	l.Requests.Start = v1alpha1.Timestamp{}
	if r.Number > 1 {
		l.Approved = nil
	}
	p.announceRound(reasonRoundStarted, &r, "started")
}

// trimRounds drops the oldest rounds. One that failed hands its due time to the
// next, or a frequent schedule that always fails would never be long overdue.
func trimRounds(rounds []v1alpha1.Round) []v1alpha1.Round {
	for ; len(rounds) > keptRounds; rounds = rounds[1:] {
		if rounds[0].Result != v1alpha1.StateSucceeded {
			rounds[1].UnmetSince = dueOf(rounds[0])
		}
	}
	return rounds
}

func dueOf(r v1alpha1.Round) v1alpha1.Timestamp { return cmp.Or(r.UnmetSince, r.ScheduledAt) }

// firingAfter returns the latest firing after t that may still start a round, or zero.
func (p *planner) firingAfter(t time.Time) time.Time {
	schedule, since := p.Declared.Schedule, p.Plan.Ledger.Schedule.Since.Time
	if schedule == nil || p.Declared.Suspended {
		return time.Time{}
	}
	if schedule.StartingDeadline > 0 {
		t = lastOf(t, p.Now.Add(-schedule.StartingDeadline))
	}
	return schedule.Latest(since, lastOf(t, since), p.Now)
}

// supervise stops a round that is cancelled, late or replaced.
func (p *planner) supervise(r *v1alpha1.Round) {
	requests := &p.Plan.Ledger.Requests
	switch suspended := p.Declared.Suspended; {
	case suspended && r.SuspendedAt.IsZero():
		r.SuspendedAt = stamp(p.Now)
	case !suspended && !r.SuspendedAt.IsZero():
		r.TimeoutFrom, r.SuspendedAt = stamp(r.TimeoutFrom.Add(p.Now.Sub(r.SuspendedAt.Time))), v1alpha1.Timestamp{}
	}
	if requests.Cancel > 0 {
		r.CancelledAgain = r.CancelledAgain || requests.Cancel > 1 || r.Reason != ""
		p.stopRound(r, v1alpha1.RoundCancelled, "by kubectl brood cancel")
	}
	if r.Reason == "" && p.awaitTimeout(r) {
		p.stopRound(r, v1alpha1.RoundTimedOut, "after "+p.Declared.RoundTimeout.String())
	}
	if schedule := p.Declared.Schedule; schedule != nil && schedule.Replace {
		if firing := p.firingAfter(lastOf(r.ScheduledAt.Time, r.StartedAt.Time, requests.Start.Time)); !firing.IsZero() {
			requests.Start = stamp(firing)
			p.stopRound(r, v1alpha1.RoundCancelled, "for the firing at "+clock(firing))
		}
	}
	// A retry that is asked for while the round is stopping waits for its end.
	requests.Reopen = requests.Reopen && r.Reason != "" && !p.round.justStopped
}

// awaitTimeout reports whether a round is late, and otherwise asks to be woken when it will be.
func (p *planner) awaitTimeout(r *v1alpha1.Round) (late bool) {
	return p.Declared.RoundTimeout > 0 && r.SuspendedAt.IsZero() && !p.waitsUntil(r.TimeoutFrom.Add(p.Declared.RoundTimeout))
}

func (p *planner) stopRound(r *v1alpha1.Round, reason, detail string) {
	if r.Reason == "" {
		r.Reason, r.Message, p.round.justStopped = reason, detail, true
		p.dropRetryRequests()
	}
}

// closeRound records what the steps have come to.
func (p *planner) closeRound() {
	l := &p.Plan.Ledger
	switch r := latestOf(l.Rounds); {
	case r == nil || p.round.closed:
	case r.Result != "" && p.round.hasWork:
		// An edit has given it more to do.
		p.reopen(r)
		p.awaitTimeout(r)
	case p.round.unfinished:
	case r.Result != "":
		p.conclusion(r)
	default:
		p.endRound(r)
	}
	p.Rounds = l.Rounds
	if r := latestOf(l.Rounds); r == nil && p.round.hasSteps && !p.round.between {
		p.Rounds = []v1alpha1.Round{p.firstRound()}
		if r = &p.Rounds[0]; !p.round.unfinished {
			r.EndedAt = stamp(lastOf(r.StartedAt.Time, p.round.lastResult))
			p.conclusion(r)
		}
	} else if r != nil && r.Result == v1alpha1.StateFailed {
		l.LastFailedRound = r.Number
	} else if r != nil && r.Result != "" && l.LastFailedRound == r.Number {
		l.LastFailedRound = 0
	}
	if schedule := p.Declared.Schedule; schedule != nil {
		p.NextRound = schedule.Next(l.Schedule.Since.Time, lastOf(p.Now, l.Schedule.Since.Time))
		p.waitsUntil(p.NextRound)
	}
}

func (p *planner) endRound(r *v1alpha1.Round) {
	// Its steps may all have ended in time, unseen.
	if p.round.justStopped && !p.round.interrupted {
		r.Reason = ""
	}
	// After downtime, the last try's own end tells which firings came during the round.
	end := p.Now
	if p.round.sawResult || p.round.justRecorded {
		end = p.round.lastResult
	}
	r.EndedAt, r.TimeoutFrom, r.SuspendedAt = stamp(lastOf(end, r.StartedAt.Time)), v1alpha1.Timestamp{}, v1alpha1.Timestamp{}
	if p.conclusion(r); r.Result == v1alpha1.StateFailed {
		p.announceRound(reasonRoundFailed, r, "failed: "+join(r.Reason, r.Message))
	} else {
		p.announceRound(reasonRoundSucceeded, r, "succeeded")
	}
	requests := p.Plan.Ledger.Requests
	if !requests.Reopen {
		p.dropRetryRequests()
	}
	if requests != (v1alpha1.RoundRequests{}) || !p.firingAfter(r.EndedAt.Time).IsZero() {
		p.Wake = p.Now
	}
}

// conclusion sets the result of a round whose steps have all ended.
func (p *planner) conclusion(r *v1alpha1.Round) {
	switch m := p.round.failure; {
	case stopped(r.Reason) != "":
		r.Result = v1alpha1.StateFailed
	case m != nil:
		r.Result, r.Reason, r.Message = v1alpha1.StateFailed, v1alpha1.RoundStepFailed, health.Clip(m.Key.String()+": "+join(m.Reason, m.Message))
	default:
		r.Result, r.Reason, r.Message = v1alpha1.StateSucceeded, "", ""
	}
}

func (p *planner) announceRound(reason string, r *v1alpha1.Round, text string) {
	p.announce(reason, declare.Key{Child: fmt.Sprint("round ", r.Number)}, "%s", text)
}

// outlived reports whether a try belongs neither to the latest round nor to the latest that failed.
func (p *planner) outlived(try index.Declared) bool {
	s, round := p.stages[try.Child], max(try.Round, 1)
	inRounds := try.Round > 0 || s != nil && !s.Repeats
	return inRounds && round < p.round.recorded && round != p.Plan.Ledger.LastFailedRound
}
