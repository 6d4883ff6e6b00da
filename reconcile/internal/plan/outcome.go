package plan

import (
	"cmp"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// gate is what keeps dependants from starting. The zero value is open.
type gate struct {
	// awaited names a step that is not yet Ready or Succeeded.
	awaited string
	// failed names the child whose failure aborts them.
	failed string
}

func (g gate) or(other gate) gate {
	return gate{cmp.Or(g.awaited, other.awaited), cmp.Or(g.failed, other.failed)}
}

func (g gate) closed() bool { return g != gate{} }

// outcome is what a step means to those that need it. The zero value is "met".
type outcome struct {
	// latest goes by each instance's latest success, in whatever round.
	latest gate
	// round goes by the results of this round. It passes through the children
	// that are outside rounds, so that they keep the order around them.
	round gate
	// steps is latest for the steps alone. It passes through like round, so that an
	// update waits for a new step even behind a child that needs no update.
	steps gate
	// unended names a step that runOn steps must wait for, and broken is true if
	// one has failed or was aborted.
	unended string
	broken  bool

	// The rest reaches dependants at any remove.

	// change is closed by a step with rerun: OnChange that has yet to succeed as it is declared now.
	change gate
	// rerun is true in the one plan that drops such a step's result.
	rerun bool
	// retried is true while a step of this round that had failed or been stopped goes on,
	// and in the plan that claims any try of the round.
	retried bool
	// busy names a repeating step that is running or due.
	busy string
}

func (o outcome) or(other outcome) outcome {
	return outcome{
		latest: o.latest.or(other.latest), round: o.round.or(other.round), steps: o.steps.or(other.steps),
		unended: cmp.Or(o.unended, other.unended), broken: o.broken || other.broken,
		change: o.change.or(other.change), rerun: o.rerun || other.rerun,
		retried: o.retried || other.retried, busy: cmp.Or(o.busy, other.busy),
	}
}

func (p *planner) outcomeOf(needs []string) (all outcome) {
	for _, need := range needs {
		all = all.or(p.outcomes[need])
	}
	return all
}

// gate returns what an instance's dependencies mean to it.
func (s *stage) gate(in *declare.Instance) gate {
	switch {
	case !in.RunOnce:
		return s.needs.latest.or(s.needs.steps).or(s.needs.change)
	case s.Repeats:
		return s.needs.latest.or(s.needs.change)
	case s.RunOn != "":
		return gate{awaited: s.needs.unended}
	}
	return s.needs.inRound()
}

// inRound is the gate of an ordinary step that runs once in each round. No gate
// but a runOn step's is closed while this one is open.
func (o outcome) inRound() gate { return o.latest.or(o.round).or(o.change) }

// tally adds an instance to its step's outcome.
func (p *planner) tally(s *stage, in *declare.Instance, m Member, met bool) {
	var own gate
	if !met {
		own.awaited = s.Name
	}
	switch m.State {
	case health.Failed:
		own.failed = s.Name
	case health.Aborted:
		own.failed = cmp.Or(s.gate(in).failed, s.Name)
	default:
	}
	run := p.pastOf(s, in)
	o := outcome{latest: own, broken: own.failed != ""}
	if s.inRounds(in) {
		p.tallyInRounds(s, in, &run, &o)
		p.round.add(m, &run, o)
	} else {
		p.tallyOutsideRounds(s, in, &run, &o)
	}
	// A step that is aborted early must not let a clean-up overtake what still runs before it.
	if !met || !s.inRounds(in) {
		o.unended = cmp.Or(o.unended, s.needs.unended)
	}
	// An instance that has itself failed is the better one to name.
	if m.State == health.Failed {
		s.outcome = o.or(s.outcome)
	} else {
		s.outcome = s.outcome.or(o)
	}
}

// tallyInRounds completes the outcome of an instance that runs once in each round.
func (p *planner) tallyInRounds(s *stage, in *declare.Instance, run *v1alpha1.Run, o *outcome) {
	o.round = o.latest
	if o.round.awaited != "" && o.round.failed == "" || run.Current != nil {
		o.unended, o.retried = s.Name, run.FailuresInARow > 0 || p.round.reopened
		// These two only seem unfinished whenever a long-lived dependency is not ready.
		undecided := in.Placeholder || s.RunOn == v1alpha1.RunOnFailure
		p.round.hasWork = p.round.hasWork || !undecided || run.Current != nil
	}
	if p.round.number > 1 && !run.LastSuccess.IsZero() && !run.Superseded && !p.awaitsOutput(s, in, run) {
		o.latest = gate{}
	}
	if o.steps = o.latest; s.RerunOnChange {
		o.change = o.latest
	}
}

// tallyOutsideRounds completes the outcome of an instance that is long-lived or repeats.
func (p *planner) tallyOutsideRounds(s *stage, in *declare.Instance, run *v1alpha1.Run, o *outcome) {
	o.round, o.steps, o.broken = s.needs.round, s.needs.steps, o.broken || s.needs.round.failed != ""
	switch {
	case o.latest.awaited == "" || o.latest.failed != "":
	case p.round.stop != "": // the round waits for nothing more
		o.broken = true
	case s.needs.round.failed != "" && (in.Placeholder || s.gate(in).closed()): // nor for what its failure holds back
	default:
		o.unended = s.Name
	}
	if s.Repeats && (run.Current != nil || !in.Placeholder && !notBefore(s.Step, in, run).After(p.Now)) {
		o.busy = s.Name
	}
}

// passOn completes a step's outcome with what reaches beyond it.
func (p *planner) passOn(s *stage) {
	beyond := outcome{change: s.needs.change, rerun: s.needs.rerun, retried: s.needs.retried, busy: s.needs.busy}
	switch {
	case len(s.Instances) == 0:
		beyond = s.needs
		if s.IsGroup {
			beyond.latest, beyond.round = beyond.latest.named(s.Name), beyond.round.named(s.Name)
		}
	case s.RunOn != "":
		beyond.latest.failed, beyond.round.failed, beyond.steps.failed = s.needs.latest.failed, s.needs.round.failed, s.needs.steps.failed
	}
	if p.leaving[s.Name] {
		s.outcome = outcome{latest: gate{awaited: s.Name}, unended: s.Name}.or(s.outcome)
		p.round.unfinished = p.round.unfinished || !s.Repeats
	}
	p.outcomes[s.Name] = s.outcome.or(beyond)
}

// named has a group awaited under its own name.
func (g gate) named(group string) gate {
	if g.awaited != "" {
		g.awaited = group
	}
	return g
}
