package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// The requests each change a copy of the stored ledger from which the plan was
// made. The caller stores that under [FormatOf], guarded by the history's
// version. An error completes a sentence that starts with the parent's name.

// RequestRetry asks for one more try of each failed instance that the filter
// accepts, and returns those instances. What was aborted then resumes by itself.
// It also reopens a round that has failed, for instances that had no try in it
// because it was stopped or has ended.
func (p *Plan) RequestRetry(ledger *v1alpha1.Ledger, filter func(declare.Key) bool) []declare.Key {
	var keys []declare.Key
	for i := range ledger.Runs {
		run := &ledger.Runs[i]
		if run.FailuresInARow > 0 && !UnderWay(run) && !p.withdrawn[keyOf(run)] && filter(keyOf(run)) {
			run.RetryRequested, keys = true, append(keys, keyOf(run))
		}
	}
	r := latestOf(p.Ledger.Rounds)
	if r == nil || r.Reason == "" {
		return keys
	}
	for _, m := range p.Members {
		untried := m.State == health.Aborted && m.Reason == r.Reason || m.Reason == reasonScheduled && m.Object == nil
		if untried && filter(m.Key) {
			keys = append(keys, m.Key)
		}
	}
	for _, key := range keys {
		if step := p.Step(key.Child); step != nil && !step.Repeats {
			ledger.Requests.Reopen = true
		}
	}
	return keys
}

// RequestRound asks for a new round, and returns its number.
func (p *Plan) RequestRound(ledger *v1alpha1.Ledger, now time.Time) (int32, error) {
	r, number := p.LatestRound(), int32(1)
	if r != nil {
		number = r.Number + 1
	}
	switch {
	case p.RoundUnderWay():
		return 0, fmt.Errorf("is in round %d: wait for it, or cancel it", r.Number)
	case p.RoundRequested():
		return 0, errors.New("has a round that is about to start")
	case r == nil && p.NextRound.IsZero():
		return 0, errors.New("has no step that runs once; name an item of a rotation to run it now")
	}
	ledger.Requests.Start = stamp(now)
	return number, nil
}

// RequestRun makes the idle instances of rotations that the filter accepts due, and returns them.
func (p *Plan) RequestRun(ledger *v1alpha1.Ledger, filter func(declare.Key) bool) []declare.Key {
	var keys []declare.Key
	for i := range ledger.Runs {
		run := &ledger.Runs[i]
		if step := p.Step(run.Child); step != nil && step.Repeats && !UnderWay(run) && filter(keyOf(run)) {
			run.RetryRequested, keys = true, append(keys, keyOf(run))
		}
	}
	return keys
}

// RequestCancel stops the round that is under way, and reports whether that
// takes in its runOn steps. With none under way, it withdraws a request for one.
func (p *Plan) RequestCancel(ledger *v1alpha1.Ledger) (again bool, err error) {
	switch {
	case !p.RoundUnderWay() && p.RoundRequested():
		ledger.Requests.Start, ledger.Requests.Reopen = v1alpha1.Timestamp{}, false
		return false, nil
	case !p.RoundUnderWay():
		return false, errors.New("has no round under way")
	}
	ledger.Requests.Cancel++
	return p.LatestRound().Reason != "", nil
}

// RequestApproval approves a child that is waiting for that.
func (p *Plan) RequestApproval(ledger *v1alpha1.Ledger, child string) error {
	at := slices.IndexFunc(p.Members, func(m Member) bool { return m.Key.Child == child })
	step := p.Step(child)
	switch {
	case step == nil || step.IsGroup:
		return fmt.Errorf("has no child %.64q", child)
	case !step.Approval:
		return fmt.Errorf("needs no approval for %s", child)
	case slices.Contains(p.Ledger.Approved, step.Approves()):
		return fmt.Errorf("has an approval for %s already", child)
	case at < 0:
		return fmt.Errorf("leaves %s out", child)
	case !slices.ContainsFunc(p.Members[at:], func(m Member) bool { return m.Key.Child == child && m.AwaitsApproval() }):
		return fmt.Errorf("is not waiting for an approval of %s, which is %s: %s", child, p.Members[at].State, p.Members[at].Message)
	}
	revokeApproval(ledger, child)
	ledger.Approved = append(ledger.Approved, step.Approves())
	return nil
}

// Step returns the child or group of a name, or nil.
func (p *Plan) Step(name string) *declare.Step {
	if at := slices.IndexFunc(p.Steps, func(step *declare.Step) bool { return step.Name == name }); at >= 0 {
		return p.Steps[at]
	}
	return nil
}
