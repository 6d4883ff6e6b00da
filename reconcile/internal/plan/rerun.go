package plan

import (
	"slices"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// followUpstream has a step run again, with a fresh approval, after a step
// that it depends on has changed. A runOn step also follows one that is retried,
// if it has to wait for that.
func (p *planner) followUpstream(s *stage) {
	if !s.needs.rerun && (!s.needs.retried || s.RunOn == "" || s.needs.unended == "") {
		return
	}
	revokeApproval(&p.Plan.Ledger, s.Name)
	for _, run := range p.runsOf[s.Name] {
		switch {
		case s.Repeats || !s.needs.rerun && !p.started(run):
		case run.Current != nil:
			run.Superseded = true
		default:
			p.dropResult(run)
		}
	}
}

// findCleanUps notes the steps after which a runOn step has a try. They start
// nothing until that ends, since it may be removing what they would use.
func (p *planner) findCleanUps() {
	p.cleaningUp = map[string]string{}
	for _, step := range slices.Backward(p.Declared.Steps) {
		after := p.cleaningUp[step.Name]
		if p.cleansUp(step) {
			after = step.Name
		}
		for _, need := range step.Needs {
			if after != "" {
				p.cleaningUp[need] = after
			}
		}
	}
}

// cleansUp reports whether a step has runOn and a try.
func (p *planner) cleansUp(step *declare.Step) bool {
	return step.RunOn != "" && slices.ContainsFunc(p.runsOf[step.Name], func(run *v1alpha1.Run) bool { return run.Current != nil })
}

// rerunChanged drops the results of a step's instances whose objects would now
// be rendered otherwise. Where that must wait, it holds the dependants back.
func (p *planner) rerunChanged(s *stage) {
	asOf := map[int32]map[declare.Key]string{}
	for _, in := range s.Instances {
		if s.withdrawn(in) {
			continue
		}
		run := p.pastOf(s, in)
		was, is := run.Digest, in.Digest
		if run.Current != nil {
			was = run.Current.Digest
		} else if round := roundOf(&run); s.ReadsRound && round != p.round.number && was != "" && !in.Placeholder {
			if asOf[round] == nil {
				asOf[round] = p.resolver.Digests(s.Step, p.facts(s, true, round))
			}
			is = asOf[round][in.Key]
		}
		switch {
		case was == "" && run.Current == nil && !lastTry(&run).IsZero() && (!s.ReadsRound || roundOf(&run) == p.round.number):
			// A seeded or recovered result stands for the step as it is now, so that its next change is seen.
			p.runs[in.Key].Digest = is
		case was == "" || was == is:
		case in.Placeholder || run.Current != nil || p.round.between:
			s.outcome.change.awaited = s.Name
		default:
			p.dropResult(p.runs[in.Key])
			// The digest stays, so that a further change is seen before the step has run.
			p.runs[in.Key].Digest, p.runs[in.Key].Round = in.Digest, p.round.recorded
			revokeApproval(&p.Plan.Ledger, s.Name)
			s.outcome.rerun = true
			if p.round.closed {
				p.Plan.Ledger.Requests.Reopen, p.Wake = true, p.Now
			}
		}
	}
}

// claimOutdated reports whether a change has come between a try's claim and its
// creation. Made now, it would have the new object under the old digest, and run twice.
func (p *planner) claimOutdated(in *declare.Instance) bool {
	run := p.runs[in.Key]
	return run.Superseded || p.stages[in.Child].RerunOnChange && run.Current.Digest != in.Digest
}

// dropResult leaves of a run only its count of tries.
func (p *planner) dropResult(run *v1alpha1.Run) {
	p.dropOutput(run)
	*run = v1alpha1.Run{Child: run.Child, Item: run.Item, Tries: run.Tries, Round: run.Round, AppliedFields: run.AppliedFields}
}

func revokeApproval(ledger *v1alpha1.Ledger, child string) {
	ledger.Approved = slices.DeleteFunc(ledger.Approved, func(approval string) bool { return declare.ApprovedStep(approval) == child })
}
