package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// stage is a step as one plan sees it.
type stage struct {
	// Step has the instances that count now, which for a deferred step may be its placeholder.
	*declare.Step
	// needs is the outcome of all that it depends on, and outcome its own.
	needs, outcome outcome
	// unrendered says why a placeholder cannot be created.
	unrendered health.Verdict
	// fromFailure is true if it was rendered after a failure in this round, which may have cost it instances.
	fromFailure bool
	// unapproved is true if it needs an approval that it does not have.
	unapproved bool
	// first is the place of its first instance in Members.
	first int
}

// itemsUnknown reports whether one placeholder stands for all of a step's items.
func (s *stage) itemsUnknown() bool { return s != nil && s.ForEach && s.Placeholder != nil }

// skipped reports whether a step with no items is left out by something that may differ in each round.
func (s *stage) skipped() bool {
	return s != nil && len(s.Instances) == 0 && !s.ForEach && (s.ReadsRound || len(s.Reads) > 0 || s.Unsteady)
}

// withdrawn reports whether an instance counts only because it had started when its forEach dropped it.
func (s *stage) withdrawn(in *declare.Instance) bool { return in.Placeholder && s.Placeholder == nil }

// inRounds reports whether an instance runs once in each round.
func (s *stage) inRounds(in *declare.Instance) bool { return in.RunOnce && !s.Repeats }

// candidate is an instance that lacks nothing but a slot.
type candidate struct {
	instance *declare.Instance
	member   int // in Members
}

// advance brings a step's runs up to date, judges its instances, and starts
// those that may start. The steps that it needs have been advanced.
func (p *planner) advance(step *declare.Step) {
	s := &stage{Step: new(*step), needs: p.outcomeOf(step.Needs), first: len(p.Members)}
	p.stages[s.Name], p.Steps = s, append(p.Steps, s.Step)
	p.followUpstream(s)
	p.chooseInstances(s)
	wasCleaningUp := p.cleansUp(step)
	if p.updateRuns(s); wasCleaningUp && !p.cleansUp(step) {
		p.Wake = p.Now // for the steps before it, which this plan has held
	}
	if s.RerunOnChange {
		p.rerunChanged(s)
	}
	s.unapproved = s.Approval && !slices.Contains(p.Plan.Ledger.Approved, s.Approves())
	if s.Repeats && s.Parallelism > 0 && !p.straysSought {
		p.straysSought, p.Strays = true, p.findStrays()
	}
	var candidates []candidate
	met := make([]bool, len(s.Instances))
	for i, in := range s.Instances {
		judge := p.judgeLongLived
		if in.RunOnce {
			judge = p.judgeRunOnce
		}
		member, isMet, due := judge(s, in)
		if due {
			candidates = append(candidates, candidate{in, len(p.Members)})
		}
		member.Key, member.Message, met[i] = in.Key, health.Clip(member.Message), isMet
		p.Members = append(p.Members, member)
		if in.RunOnce {
			p.tally(s, in, member, isMet)
		}
	}
	p.start(s.Step, candidates)
	// An override may read that a long-lived instance waits for a slot, which is known only now.
	for i, in := range s.Instances {
		if member := &p.Members[s.first+i]; !in.RunOnce {
			p.override(member)
			p.tally(s, in, member.forDependants(), met[i] && (member.Override == nil || member.Override.State == ""))
		}
	}
	p.passOn(s)
	p.noteAbort(s)
	if s.Repeats && !s.itemsUnknown() {
		p.rotation.survey(p, p.Members[s.first:])
		if len(s.Instances) > 0 {
			p.thin(s.Step)
		}
	}
}

// updateRuns adds the runs that seeds and surviving objects speak for, and follows every try.
func (p *planner) updateRuns(s *stage) {
	for _, in := range s.Instances {
		if s.itemsUnknown() {
			break
		}
		if p.instances[in.Key] = in; in.Seed != nil || len(p.tries[in.ID]) > 0 {
			p.record(in)
		}
	}
	for _, run := range p.runsOf[s.Name] {
		if p.updateRun(run); s.Repeats || roundOf(run) >= p.round.number {
			continue
		}
		run.FailuresInARow, run.Reason, run.Message, run.RetryRequested = 0, "", "", false
		if p.instances[keyOf(run)] == nil && (s.ForEach || run.Item != "") && !s.itemsUnknown() {
			p.dropOutput(run)
		}
	}
}

// pastOf is past, except that a placeholder for all of a step's items has none.
func (p *planner) pastOf(s *stage, in *declare.Instance) v1alpha1.Run {
	if s.itemsUnknown() {
		return v1alpha1.Run{}
	}
	return p.past(in.Key)
}

func (p *planner) noteAbort(s *stage) {
	at := slices.IndexFunc(p.Members[s.first:], func(m Member) bool { return m.State == health.Aborted })
	if at < 0 {
		return
	}
	p.Plan.Ledger.Aborted = append(p.Plan.Ledger.Aborted, s.Name)
	if !slices.Contains(p.Input.Ledger.Aborted, s.Name) {
		_, why, _ := strings.Cut(p.Members[s.first+at].Message, ", ")
		p.announce(reasonAborted, declare.Key{Child: s.Name}, "aborted, %s", why)
	}
}

// The reasons of members that others look for.
const (
	reasonWaiting          = "WaitingForDependency"
	reasonAwaitingApproval = "WaitingForApproval"
	reasonScheduled        = "Scheduled"
	reasonLastRunSucceeded = "LastRunSucceeded"
)

// obstacle says what keeps an instance from starting, apart from time and slots.
func (p *planner) obstacle(s *stage, in *declare.Instance, gate gate) (_ health.Verdict, blocked bool) {
	switch {
	case s.inRounds(in) && p.round.stops(s.Step):
		p.round.interrupted = true
		return verdict(health.Aborted, p.round.stop, "will not start, because %s", p.round.whyStopped()), true
	case gate.failed != "":
		return verdict(health.Aborted, "DependencyFailed", "will not start, because %s failed", gate.failed), true
	case in.Placeholder && s.unrendered.State == health.Failed:
		return s.unrendered, true
	case s.inRounds(in) && p.round.between:
		return verdict(health.Ready, reasonScheduled, "will run in the next round"), true
	case p.Declared.Suspended:
		return verdict(health.Suspended, "Suspended", "held while the parent is suspended"), true
	case s.RunOn == v1alpha1.RunOnFailure && !gate.closed() && !s.needs.broken && p.past(in.Key).FailuresInARow == 0:
		return verdict(health.Pending, "LeftOut", "no step before it has failed"), true
	case gate.awaited != "":
		return verdict(health.Pending, reasonWaiting, "waiting for %s", gate.awaited), true
	case s.inRounds(in) && p.cleaningUp[s.Name] != "":
		return verdict(health.Pending, reasonWaiting, "waiting for %s to end", p.cleaningUp[s.Name]), true
	case in.Placeholder:
		return s.unrendered, true
	case s.unapproved:
		return awaitingApproval, true
	}
	return creating, false
}

var awaitingApproval = verdict(health.Suspended, reasonAwaitingApproval, "held until kubectl brood approve")

var creating = verdict(health.Pending, "Creating", "being created")

func verdict(state health.State, reason, format string, args ...any) health.Verdict {
	return health.Verdict{State: state, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// start gives the free slots to the candidates that have waited longest. A
// refused create counts as a try here, so that it starves nobody either.
func (p *planner) start(step *declare.Step, candidates []candidate) {
	waitingSince := func(c candidate) time.Time {
		past := p.past(c.instance.Key)
		if !step.Repeats && past.FailuresInARow == 0 {
			past = v1alpha1.Run{}
		}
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
		case c.instance.RunOnce && p.claim(step, c.instance, member), !c.instance.RunOnce && p.apply(c.instance, nil):
			free--
		}
	}
}

func (p *planner) freeSlots(step *declare.Step) int {
	free := -p.slots[step.Name] - len(p.predecessors[step.Name])
	switch {
	case step.Parallelism > 0 && step.Repeats:
		return free + int(step.Parallelism) - len(p.Strays)
	case step.Parallelism > 0:
		return free + int(step.Parallelism)
	case step.Repeats && len(p.predecessors[step.Name]) > 0:
		return free + len(step.Instances)
	}
	return declare.MaxInstances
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
	if earlier := p.predecessors[step.Name]; len(earlier) > 0 {
		message = fmt.Sprintf("waiting for a slot that %s, of an earlier parent of this name, holds until it ends", RefOf(earlier[0]))
	}
	if member.State == health.Pending || member.State == health.Ready {
		member.Reason, member.Message = "WaitingForSlot", message
	}
}

// claim reports whether the batch and the history had room for another try.
func (p *planner) claim(step *declare.Step, in *declare.Instance, member *Member) bool {
	if p.verbs[Create] == batch || p.size > maxLedgerSize {
		return false
	}
	run := p.record(in)
	run.Current = &v1alpha1.Try{Stage: v1alpha1.TryClaimed, APIGroup: in.Kind.Group, Kind: in.Kind.Kind, Name: in.Name(run.Tries + 1)}
	if !step.Repeats {
		run.Current.Round, run.Current.Digest = p.round.recorded, in.Digest
		p.stages[step.Name].outcome.retried = true
	}
	p.size += sizeOfTry(run.Current)
	action := p.actionFor(Create, run)
	member.Ref, member.Verdict = action.Ref, p.unlessRefused(in.Key, creating)
	member.Nature, member.Uncreated = health.RunOnce, true
	return p.act(action)
}

func (p *planner) unlessRefused(key declare.Key, v health.Verdict) health.Verdict {
	if backoff := p.backoff(key); backoff.Reason != "" {
		v.State, v.Reason, v.Message = health.Degraded, backoff.Reason, backoff.Message
	}
	return v
}
