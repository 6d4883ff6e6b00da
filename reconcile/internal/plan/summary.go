package plan

import (
	"cmp"
	"fmt"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// Summarize completes a family's summary with what its members cannot tell:
// how its rounds and rotations stand, and what waits for a person.
func (p *Plan) Summarize(s v1alpha1.Summary) v1alpha1.Summary {
	p.noteApproval(&s)
	well := s.Phase == v1alpha1.StateReady || s.Phase == v1alpha1.StateRunning
	s.Message = p.annotate(s.Message, well)

	r, scheduled := p.LatestRound(), !p.NextRound.IsZero()
	quiet := s.Phase == v1alpha1.StateReady || s.Phase == v1alpha1.StateSucceeded
	switch {
	case r == nil:
	case stopped(r.Reason) != "":
		s.Message = fmt.Sprintf("round %d %s %s: %s", r.Number, stopped(r.Reason), r.Message, s.Message)
	case scheduled && r.Result == v1alpha1.StateFailed && quiet:
		s.Message = fmt.Sprintf("round %d failed: %s", r.Number, r.Message)
	case scheduled && r.Result == v1alpha1.StateFailed:
		s.Message = fmt.Sprintf("round %d failed: %s", r.Number, s.Message)
	case scheduled && r.Result != "" && quiet && p.Note == "" && len(p.cleanupErrors) == 0:
		s.Message = fmt.Sprintf("round %d succeeded", r.Number)
	}
	if r != nil && r.Result == v1alpha1.StateFailed && quiet {
		s.Phase = v1alpha1.StateFailed
	}
	if scheduled {
		p.noteSchedule(&s)
	}
	if !p.Ledger.Requests.Start.IsZero() && !p.RoundUnderWay() {
		s.Phase, s.Message = v1alpha1.StatePending, "the next round is about to start"
		if p.suspended {
			s.Phase, s.Message = v1alpha1.StateSuspended, "the next round will start when the parent is resumed"
		}
	}
	return s
}

// noteApproval keeps the steps that wait behind an approval from making the parent Pending.
func (p *Plan) noteApproval(s *v1alpha1.Summary) {
	var held string
	var behind int32
	for _, m := range p.Members {
		if m.AwaitsApproval() && held == "" {
			held = m.Key.Child
		}
		countsAsPending := m.Override == nil || !m.Override.Ignore && cmp.Or(m.Override.State, m.State) == health.Pending
		if m.State == health.Pending && m.Reason == reasonWaiting && countsAsPending {
			behind++
		}
	}
	if held != "" && (s.Phase == v1alpha1.StateSuspended || s.Phase == v1alpha1.StatePending && s.Counts.Pending == behind) {
		s.Phase, s.Message = v1alpha1.StateSuspended, held+" is waiting for approval: use kubectl brood approve"
	}
}

// noteSchedule keeps a parent that has rounds to come from a final phase.
func (p *Plan) noteSchedule(s *v1alpha1.Summary) {
	switch s.Phase {
	case v1alpha1.StateSucceeded:
		s.Phase = v1alpha1.StateReady
	case v1alpha1.StateFailed:
		s.Phase = v1alpha1.StateDegraded
	default:
	}
	if p.RoundUnderWay() {
		return
	}
	if p.LatestRound() == nil && s.Phase == v1alpha1.StateReady && p.Note == "" {
		s.Message = "no round yet"
	}
	if !p.suspended {
		s.Message += "; next round at " + clock(p.NextRound)
		return
	}
	if s.Message += "; no round starts while the parent is suspended"; s.Phase == v1alpha1.StateReady {
		s.Phase = v1alpha1.StateSuspended
	}
}

// LatestRound returns the round that is under way or ended last, or nil.
func (p *Plan) LatestRound() *v1alpha1.Round { return latestOf(p.Rounds) }

// RoundUnderWay reports whether the latest round has yet to end.
func (p *Plan) RoundUnderWay() bool {
	r := p.LatestRound()
	return r != nil && r.Result == ""
}

// RoundRequested reports whether a round has been asked to start or to go on, and has yet to.
func (p *Plan) RoundRequested() bool {
	return !p.Ledger.Requests.Start.IsZero() || p.Ledger.Requests.Reopen
}
