package plan

import (
	"slices"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/problem"
)

const (
	reasonOutputUnavailable = "OutputUnavailable"
	// afterTimeout is the wait before a step whose expressions ran out of time is rendered again.
	afterTimeout = 30 * time.Second
)

// chooseInstances settles which instances a step has in this plan.
func (p *planner) chooseInstances(s *stage) {
	if s.Placeholder != nil {
		p.resolve(s)
	}
	switch {
	case s.RunOn == v1alpha1.RunOnFailure && s.needs.unended == "" && !s.needs.broken:
		s.LeftOut, s.Instances, s.Placeholder = slices.Concat(s.Instances, s.LeftOut), nil, nil
		p.keepStarted(s)
	case s.Unsteady && s.Placeholder == nil:
		p.keepStarted(s)
	}
}

// keepStarted gives a step back the instances that have started. A step whose
// when reads the parent's phase would otherwise take its own failure out of that phase.
// A long-lived child that it has turned on and off too often is held likewise.
func (p *planner) keepStarted(s *stage) {
	wanted, leftOut := map[declare.Key]bool{}, map[declare.Key]*declare.Instance{}
	for _, in := range s.Instances {
		wanted[in.Key] = true
	}
	for _, in := range s.LeftOut {
		leftOut[in.Key] = in
	}
	s.Instances = slices.Clip(s.Instances)
	s.unrendered = verdict(health.Pending, "LeftOut", "left out for now by its when or forEach")
	for _, run := range p.runsOf[s.Name] {
		key := keyOf(run)
		switch in := leftOut[key]; {
		case wanted[key]:
		case p.Backoffs[key].Reason == problem.ReasonContested:
			held := p.Declared.Placeholder(key)
			held.RunOnce, s.Instances = false, append(s.Instances, held)
		case !p.started(run) && !s.Repeats:
		case s.Repeats:
			// It is not started again, but a run that is under way or has failed still counts.
			if in != nil && (run.Current != nil || run.FailuresInARow > 0) {
				s.Instances = append(s.Instances, p.Declared.Placeholder(key))
			}
		case in != nil:
			s.Instances = append(s.Instances, in)
		default:
			s.Instances = append(s.Instances, p.Declared.Placeholder(key))
		}
	}
}

// started reports whether a run has a try in this round.
func (p *planner) started(run *v1alpha1.Run) bool {
	return run.Current != nil || run.Tries > 0 && roundOf(run) == p.round.number && !lastTry(run).IsZero()
}

// resolve renders a deferred step once the steps that it reads have ended.
// Until then, or if that fails, its placeholder is its one instance.
func (p *planner) resolve(s *stage) {
	inRounds := s.inRounds(s.Placeholder)
	s.Instances = []*declare.Instance{s.Placeholder}
	s.unrendered = verdict(health.Pending, reasonWaiting, "waiting for the first round")
	if s.ReadsRound && p.round.beforeFirst() {
		return
	}
	for _, read := range s.Reads {
		if p.awaitsRead(s, inRounds, read.Step) {
			s.unrendered = verdict(health.Pending, reasonWaiting, "waiting for %s", read.Step)
			return
		}
	}
	facts := p.facts(s, inRounds, p.round.number)
	resolved, err := p.resolver.Resolve(s.Step, facts)
	if err != nil {
		s.unrendered = p.explain(s, facts, err)
		return
	}
	*s.Step = *resolved
	if inRounds && s.RunOn == "" {
		s.fromFailure = s.ForEach && len(s.Reads) > 0 && s.needs.round.failed != ""
		// It may be left out only because the stop has ended its wait.
		p.round.interrupted = p.round.interrupted || len(s.Instances) == 0 && s.needs.broken && p.round.stops(s.Step)
	}
}

// awaitsRead reports whether a step cannot yet be rendered from one that it reads.
func (p *planner) awaitsRead(s *stage, inRounds bool, source string) bool {
	switch o := p.outcomes[source]; {
	case inRounds:
		return o.unended != ""
	case len(p.runsOf[s.Name]) > 0:
		// Rendered from a failure, a child that exists could lose its items, and so its objects.
		return o.latest.closed() || p.stages[source].fromFailure
	default:
		return o.latest.awaited != "" && o.latest.failed == ""
	}
}

// explain turns the failure to render a step into its verdict.
func (p *planner) explain(s *stage, facts declare.Facts, err error) health.Verdict {
	// A busy machine is no fault of the step's.
	if expr.IsTimeout(err) {
		p.waitsUntil(p.Now.Add(afterTimeout))
		return verdict(health.Pending, "WaitingForValue", "%v", err)
	}
	var readsOutput, readsObject bool
	for _, read := range s.Reads {
		readsOutput, readsObject = readsOutput || read.Output, readsObject || read.Object
		for _, result := range facts.Steps[read.Step].Instances {
			if read.Output && result.Output == "" && expr.Lacks(err, "output") {
				return verdict(health.Failed, reasonOutputUnavailable, "%s %s", result.Instance.Key, p.whyNoOutput(result))
			}
		}
		if read.Output && len(facts.Steps[read.Step].Instances) == 0 && expr.Lacks(err, "output") {
			return verdict(health.Failed, reasonOutputUnavailable, "%s has no output, as it was left out", read.Step)
		}
	}
	switch {
	case readsObject && expr.IsMissing(err) && !s.needs.broken:
		return verdict(health.Pending, "WaitingForValue", "%v", err)
	case readsOutput:
		return verdict(health.Failed, reasonOutputUnavailable, "%v", err)
	}
	return verdict(health.Failed, "Invalid", "%v", err)
}

// facts gathers what a step's expressions read, as of a round.
func (p *planner) facts(s *stage, inRounds bool, round int32) declare.Facts {
	facts := declare.Facts{Steps: make(map[string]declare.StepResult, len(s.Reads))}
	if s.ReadsRound {
		facts.Round, facts.ScheduledAt = round, p.scheduledAt(round)
	}
	for _, read := range s.Reads {
		source, step := p.stages[read.Step], declare.StepResult{State: declare.Skipped}
		for i, in := range source.Instances {
			result := p.resultOf(source, in, p.Members[source.first+i].forDependants(), read, inRounds)
			if i == 0 || result.State.Compare(step.State) < 0 {
				step.State = result.State
			}
			if !source.itemsUnknown() {
				step.Instances = append(step.Instances, result)
			}
		}
		if !inRounds && source.skipped() {
			// A round that leaves a step out does not take back its latest success.
			in := p.Declared.Placeholder(declare.Key{Child: read.Step})
			if run := p.past(in.Key); source.inRounds(in) && roundOf(&run) < p.round.number && !run.LastSuccess.IsZero() {
				step = declare.StepResult{State: health.Succeeded, Instances: []declare.Result{p.resultOf(source, in, Member{}, read, inRounds)}}
			}
		}
		facts.Steps[read.Step] = step
	}
	return facts
}

// resultOf shows a reader that is outside rounds the latest success, and any reader that of a rotation.
func (p *planner) resultOf(source *stage, in *declare.Instance, m Member, read declare.Read, inRounds bool) declare.Result {
	run := p.pastOf(source, in)
	if !inRounds && source.inRounds(in) && p.round.number > 1 && !run.LastSuccess.IsZero() {
		m.Verdict = completed(&run)
	}
	if broken := m.State == health.Aborted || m.State == health.Failed; source.Repeats && !broken && !run.LastSuccess.IsZero() && run.FailuresInARow == 0 {
		m.Verdict = verdict(health.Ready, reasonLastRunSucceeded, "succeeded at %s", clock(run.LastSuccess.Time))
	}
	if !inRounds && run.Tries > 0 {
		m.Ref, m.Uncreated = p.lastTryOf(in, &run), false
	}
	result := declare.Result{Instance: in, Item: in.Item, State: m.State, Reason: m.Reason, Message: m.Message}
	if !m.Uncreated || !in.RunOnce {
		result.Name = m.Ref.Name
	}
	if read.Output && (source.Repeats || m.State == health.Succeeded) {
		result.Output = run.Output
	}
	if read.Object && !in.RunOnce {
		result.Object = p.objectOf(m.Ref)
	}
	return result
}

// objectOf shows nothing of another's object that has taken a child's name.
func (p *planner) objectOf(ref Ref) (object map[string]any) {
	if row := p.byRef[ref]; row != nil && p.created(row) {
		object, _ = row.Object()
	}
	return object
}
