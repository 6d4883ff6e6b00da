package plan

import (
	"fmt"
	"slices"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// outcome is what a step means to those that need it. The zero value is "met".
type outcome struct {
	// awaited names a step that is not yet Ready or Succeeded.
	awaited string
	// failed names the child whose failure aborts them.
	failed string
}

// candidate is an instance that lacks nothing but a slot.
type candidate struct {
	instance *declare.Instance
	member   int // in Members
}

// advance judges a step's instances, and starts those that may start.
func (p *planner) advance(step *declare.Step) {
	gate := p.gate(step)
	if len(step.Instances) == 0 {
		if step.IsGroup && gate.awaited != "" {
			gate.awaited = step.Name
		}
		p.outcomes[step.Name] = gate
	}
	if p.leaving[step.Name] {
		p.outcomes[step.Name] = outcome{awaited: step.Name, failed: p.outcomes[step.Name].failed}
	}
	if step.Repeats && step.Parallelism > 0 && !p.straysSought {
		p.straysSought, p.Strays = true, p.findStrays()
	}
	first := len(p.Members)
	var candidates []candidate
	for _, in := range step.Instances {
		judge := p.judgeLongLived
		if in.RunOnce {
			judge = p.judgeRunOnce
		}
		member, met, due := judge(step, in, gate)
		if due {
			candidates = append(candidates, candidate{in, len(p.Members)})
		}
		member.Key, member.Message = in.Key, health.Clip(member.Message)
		p.Members = append(p.Members, member)
		p.tally(step, member, met, gate)
	}
	p.start(step, candidates)
	p.noteAbort(step, gate, p.Members[first:])
	if step.Repeats {
		p.rotation.survey(p, p.Members[first:])
		p.thin(step)
	}
}

func (p *planner) gate(step *declare.Step) (gate outcome) {
	for _, need := range slices.Backward(step.Needs) {
		other := p.outcomes[need]
		if other.awaited != "" {
			gate.awaited = other.awaited
		}
		if other.failed != "" {
			gate.failed = other.failed
		}
	}
	return gate
}

func (p *planner) tally(step *declare.Step, member Member, met bool, gate outcome) {
	result := p.outcomes[step.Name]
	if !met {
		result.awaited = step.Name
	}
	if member.State == health.Failed {
		result.failed = step.Name
	}
	if member.State == health.Aborted && result.failed == "" {
		result.failed = gate.failed
	}
	p.outcomes[step.Name] = result
}

func (p *planner) noteAbort(step *declare.Step, gate outcome, members []Member) {
	if !slices.ContainsFunc(members, func(m Member) bool { return m.State == health.Aborted }) {
		return
	}
	p.Plan.Ledger.Aborted = append(p.Plan.Ledger.Aborted, step.Name)
	if !slices.Contains(p.Input.Ledger.Aborted, step.Name) {
		p.announce(reasonAborted, declare.Key{Child: step.Name}, "aborted, because %s failed", gate.failed)
	}
}

// obstacle says what keeps an instance from starting, apart from time and slots.
func (p *planner) obstacle(gate outcome) (_ health.Verdict, blocked bool) {
	switch {
	case gate.failed != "":
		return verdict(health.Aborted, "DependencyFailed", "will not start, because %s failed", gate.failed), true
	case p.Declared.Suspended:
		return verdict(health.Suspended, "Suspended", "held while the parent is suspended"), true
	case gate.awaited != "":
		return verdict(health.Pending, "WaitingForDependency", "waiting for %s", gate.awaited), true
	}
	return creating, false
}

var creating = verdict(health.Pending, "Creating", "being created")

func verdict(state health.State, reason, format string, args ...any) health.Verdict {
	return health.Verdict{State: state, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// start gives the free slots to the candidates that have waited longest. A
// refused create counts as a try here, so that it starves nobody either.
func (p *planner) start(step *declare.Step, candidates []candidate) {
	waitingSince := func(c candidate) time.Time {
		past := p.past(c.instance.Key)
		if until := p.backoff(c.instance.Key).Until; until.After(lastTry(&past)) {
			return until
		}
		return lastTry(&past)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return waitingSince(a).Compare(waitingSince(b)) })
	free, paused := p.freeSlots(step), p.refusals(step) >= batch
	inLine := 0
	for _, c := range candidates {
		member := &p.Members[c.member]
		switch {
		case free <= 0:
			inLine++
			member.Place = inLine
			p.awaitSlot(step, member)
		case paused:
		case c.instance.RunOnce && p.claim(c.instance, member), !c.instance.RunOnce && p.apply(c.instance, nil):
			free--
		}
	}
}

func (p *planner) freeSlots(step *declare.Step) int {
	if step.Parallelism == 0 {
		return declare.MaxInstances
	}
	free := int(step.Parallelism) - p.slots[step.Name]
	if step.Repeats {
		free -= len(p.Strays)
	}
	return free
}

// refusals counts the instances that are backing off. A batch of them suggests that the
// server would refuse the rest too, as when a quota is used up.
func (p *planner) refusals(step *declare.Step) (n int) {
	for key, backoff := range p.Backoffs {
		if key.Child == step.Name && backoff.Reason != "" && !backoff.Invalid && p.waitsUntil(p.backoff(key).Until) {
			n++
		}
	}
	return n
}

func (p *planner) awaitSlot(step *declare.Step, member *Member) {
	message := fmt.Sprintf("waiting for a slot (parallelism is %d)", step.Parallelism)
	if step.Repeats && len(p.Strays) > 0 {
		message = StrayNote(p.Strays)
	}
	if member.State == health.Pending || member.State == health.Ready {
		member.Reason, member.Message = "WaitingForSlot", message
	}
}

// claim reports whether the batch and the history had room for another try.
func (p *planner) claim(in *declare.Instance, member *Member) bool {
	if p.verbs[Create] == batch || p.size > maxLedgerSize {
		return false
	}
	run := p.record(in)
	run.Current = &v1alpha1.Try{Stage: v1alpha1.TryClaimed, APIGroup: in.Kind.Group, Kind: in.Kind.Kind, Name: in.Name(run.Tries + 1)}
	p.size += sizeOfTry(run.Current)
	action := p.actionFor(Create, run)
	member.Ref, member.Verdict = action.Ref, p.unlessRefused(in.Key, creating)
	member.Nature = health.RunOnce
	return p.act(action)
}

func (p *planner) unlessRefused(key declare.Key, v health.Verdict) health.Verdict {
	if backoff := p.backoff(key); backoff.Reason != "" {
		v.State, v.Reason, v.Message = health.Degraded, backoff.Reason, backoff.Message
	}
	return v
}
