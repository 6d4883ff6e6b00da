package plan

import (
	"cmp"
	"time"

	"github.com/cenkalti/backoff/v4"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

const (
	firstRetryDelay   = time.Second
	longestRetryDelay = 5 * time.Minute
	firstCoolOff      = 10 * time.Second
)

// judgeRunOnce reports how an instance stands, whether its dependants may
// start, and whether it lacks nothing but a slot.
func (p *planner) judgeRunOnce(s *stage, in *declare.Instance) (m Member, met, due bool) {
	reading := p.storeOutput(s, in)
	run := p.pastOf(s, in)
	current := s.Repeats || roundOf(&run) == p.round.number
	met = current && !run.LastSuccess.IsZero() && run.FailuresInARow == 0 && !run.Superseded && !reading
	m.Ref, m.Uncreated = Ref{in.Kind.GroupKind(), in.Name(run.Tries + 1)}, true
	if current && run.Tries > 0 && !lastTry(&run).IsZero() {
		m.Ref, m.Uncreated = p.lastTryOf(in, &run), false
		m.Edited = !s.RerunOnChange && !in.Placeholder && run.Digest != "" && run.Digest != in.Digest
	}
	switch {
	case UnderWay(&run):
		action := p.actionFor(Inspect, &run)
		m.Ref, m.Verdict, m.Edited = action.Ref, p.unlessRefused(in.Key, creating), false
		if m.Object = p.find(action); m.Object != nil {
			m.Verdict = m.Object.AsTry()
		}
		m.Uncreated = m.Object == nil && action.UID == ""
	case reading:
		m.Verdict = p.unlessRefused(in.Key, verdict(health.Running, "ReadingOutput", "has succeeded, and its output is being read"))
	case met && !s.Repeats:
		m.Verdict = completed(&run)
	case p.failedForGood(s, in, &run):
		p.withdrawn[in.Key] = s.withdrawn(in)
		reason, message := p.causeOf(in, &run)
		m.Verdict = verdict(health.Failed, reason, "%s", message)
	default:
		m.Verdict, m.NotBefore, due = p.judgeIdle(s, in, &run)
		if backoff := p.backoff(in.Key); backoff.Reason != "" && m.Reason == backoff.Reason && run.Current == nil {
			m.Ref.Name, m.Uncreated = in.Name(run.Tries+1), true
		}
		m.Edited = false
	}
	// Between its runs, an item of a rotation is not work that has yet to end. Nor is a step between rounds.
	if m.Nature = health.RunOnce; s.Repeats && !UnderWay(&run) || m.Reason == reasonScheduled && m.Object == nil {
		m.Nature = health.LongLived
	}
	return m, met, due
}

func completed(run *v1alpha1.Run) health.Verdict {
	return verdict(health.Succeeded, "Completed", "ended at %s", clock(run.LastSuccess.Time))
}

func (p *planner) failedForGood(s *stage, in *declare.Instance, run *v1alpha1.Run) bool {
	switch {
	case s.Repeats || run.FailuresInARow == 0 || run.Superseded:
		return false
	case run.FailuresInARow > s.Retries && !run.RetryRequested, s.withdrawn(in):
		return true
	case p.round.stops(s.Step):
		p.round.interrupted = true
		return true
	}
	return p.round.between
}

// lastObject returns the row of the last try that has ended, or nil.
func (p *planner) lastObject(in *declare.Instance, run *v1alpha1.Run) *index.Child {
	for _, try := range p.tries[in.ID] {
		if try.Declared.Try == run.Tries {
			return try
		}
	}
	return nil
}

// lastTryOf names the last try that has ended, though the template has named another since.
func (p *planner) lastTryOf(in *declare.Instance, run *v1alpha1.Run) Ref {
	if object := p.lastObject(in, run); object != nil {
		return RefOf(object)
	}
	return Ref{in.Kind.GroupKind(), in.Name(run.Tries)}
}

// causeOf says why the last try failed. Where the history had no room for that, the try may still tell.
func (p *planner) causeOf(in *declare.Instance, run *v1alpha1.Run) (reason, message string) {
	if run.Reason == string(health.Failed) && run.Message == "" {
		if try := p.lastObject(in, run); try != nil && try.State == health.Failed {
			return try.Reason, p.cause(try, "")
		}
	}
	return run.Reason, run.Message
}

func (p *planner) judgeIdle(s *stage, in *declare.Instance, run *v1alpha1.Run) (_ health.Verdict, next time.Time, due bool) {
	v, blocked := p.obstacle(s, in, s.gate(in))
	if !blocked {
		if next = notBefore(s.Step, in, run); !p.waitsUntil(next) {
			next = time.Time{}
			if blocked = s.Repeats && s.needs.busy != ""; blocked {
				v = verdict(health.Pending, reasonWaiting, "waiting for %s", s.needs.busy)
			}
			due = !blocked && !p.waitsUntil(p.backoff(in.Key).Until) && run.Current == nil
		}
	}
	then := "it is due again"
	switch {
	case blocked:
		then = v.Message
	case run.Current != nil:
		then = "waiting for its Pods to stop"
	case !next.IsZero():
		then = "next at " + clock(next)
	}
	// The verdict's reason is the failure's, so the message does not repeat it.
	reason, message := p.causeOf(in, run)
	why := cmp.Or(message, reason)
	switch {
	case v.State == health.Aborted, v.State == health.Failed, v.Reason == reasonAwaitingApproval:
		return v, next, false
	case run.FailuresInARow > 0 && s.Repeats:
		v = verdict(health.Degraded, reason, "failures in a row: %d; %s; %s", run.FailuresInARow, why, then)
	case run.FailuresInARow > 0:
		v = verdict(health.Degraded, reason, "try %d failed: %s; %s", run.FailuresInARow, why, then)
	case s.Repeats && !run.LastSuccess.IsZero() && v.State != health.Suspended:
		v = verdict(health.Ready, reasonLastRunSucceeded, "succeeded at %s; %s", clock(run.LastSuccess.Time), then)
	}
	if !blocked {
		v = p.unlessRefused(in.Key, v)
	}
	return v, next, due
}

// notBefore returns the time from which an instance may be tried again.
func notBefore(step *declare.Step, in *declare.Instance, run *v1alpha1.Run) time.Time {
	switch {
	case run.RetryRequested, lastTry(run).IsZero(), !step.Repeats && run.FailuresInARow == 0:
		return time.Time{}
	case !step.Repeats:
		return run.LastFailure.Add(delay(firstRetryDelay, longestRetryDelay, run.FailuresInARow))
	case run.FailuresInARow == 0:
		return run.LastSuccess.Add(in.Every)
	}
	coolOff := delay(firstCoolOff, in.Every, run.FailuresInARow)
	if in.CoolOff != nil {
		coolOff = *in.CoolOff
	}
	due, cooled := run.LastSuccess.Add(in.Every), run.LastFailure.Add(coolOff)
	if due.After(cooled) {
		return due
	}
	return cooled
}

// delay doubles with each failure. It has no jitter, because a status tells of it.
func delay(first, longest time.Duration, failures int32) time.Duration {
	policy := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(min(first, longest)), backoff.WithMaxInterval(longest),
		backoff.WithMultiplier(2), backoff.WithRandomizationFactor(0), backoff.WithMaxElapsedTime(0),
	)
	d := policy.NextBackOff()
	for ; failures > 1 && d < longest; failures-- {
		d = policy.NextBackOff()
	}
	return d
}

func clock(t time.Time) string { return t.UTC().Format(time.RFC3339) }
