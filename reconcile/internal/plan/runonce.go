package plan

import (
	"cmp"
	"time"

	"github.com/cenkalti/backoff/v4"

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
func (p *planner) judgeRunOnce(step *declare.Step, in *declare.Instance, gate outcome) (m Member, met, due bool) {
	run := p.past(in.Key)
	met = !run.LastSuccess.IsZero() && run.FailuresInARow == 0
	m.Ref = Ref{in.Kind.GroupKind(), in.Name(run.Tries)}
	switch {
	case underWay(&run):
		action := p.actionFor(Inspect, &run)
		m.Ref, m.Verdict = action.Ref, p.unlessRefused(in.Key, creating)
		if m.Object = p.find(action); m.Object != nil {
			m.Verdict = m.Object.Verdict
		}
	case met && !step.Repeats:
		m.Verdict = verdict(health.Succeeded, "Completed", "ended at %s", clock(run.LastSuccess.Time))
	case run.FailuresInARow > step.Retries && !step.Repeats && !run.RetryRequested:
		m.Verdict = verdict(health.Failed, run.Reason, "%s", run.Message)
	default:
		m.Verdict, m.NotBefore, due = p.judgeIdle(step, in, &run, gate)
		if backoff := p.backoff(in.Key); backoff.Reason != "" && m.Reason == backoff.Reason && run.Current == nil {
			m.Ref.Name = in.Name(run.Tries + 1)
		}
	}
	// Between its runs, an item of a rotation is not work that has yet to end.
	if m.Nature = health.RunOnce; step.Repeats && !underWay(&run) {
		m.Nature = health.LongLived
	}
	return m, met, due
}

func (p *planner) judgeIdle(step *declare.Step, in *declare.Instance, run *v1alpha1.Run, gate outcome) (_ health.Verdict, next time.Time, due bool) {
	v, blocked := p.obstacle(gate)
	if !blocked {
		if next = notBefore(step, in, run); !p.waitsUntil(next) {
			next = time.Time{}
			due = !p.waitsUntil(p.backoff(in.Key).Until) && run.Current == nil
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
	why := cmp.Or(run.Message, run.Reason)
	switch {
	case v.State == health.Aborted:
		return v, next, false
	case run.FailuresInARow > 0 && step.Repeats:
		v = verdict(health.Degraded, run.Reason, "failures in a row: %d; %s; %s", run.FailuresInARow, why, then)
	case run.FailuresInARow > 0:
		v = verdict(health.Degraded, run.Reason, "try %d failed: %s; %s", run.FailuresInARow, why, then)
	case !run.LastSuccess.IsZero() && v.State != health.Suspended:
		v = verdict(health.Ready, "LastRunSucceeded", "succeeded at %s; %s", clock(run.LastSuccess.Time), then)
	}
	if !blocked {
		v = p.unlessRefused(in.Key, v)
	}
	return v, next, due
}

// notBefore returns the time from which an instance may be tried again.
func notBefore(step *declare.Step, in *declare.Instance, run *v1alpha1.Run) time.Time {
	switch {
	case run.RetryRequested, lastTry(run).IsZero():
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
