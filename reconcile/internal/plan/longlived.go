package plan

import (
	"cmp"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/problem"
)

// judgeLongLived is judgeRunOnce for a long-lived child. It also updates one
// that exists, which needs no slot.
func (p *planner) judgeLongLived(s *stage, in *declare.Instance) (m Member, met, due bool) {
	if in.Placeholder {
		return p.holdLongLived(s, in), false, false
	}
	gate := s.gate(in)
	m.Ref = Ref{in.Kind.GroupKind(), in.Name(0)}
	p.recordFields(in, m.Ref)
	p.converging = p.converging || p.backoff(in.Key).Reason != ""
	object := p.find(Action{Ref: m.Ref, Key: in.Key})
	if object == nil {
		p.converging = true
		// What was deleted is made again at once, unless that would ship a change
		// ahead of a step that reruns for it. A new name is an update, and keeps the order.
		if p.past(in.Key).AppliedFields != "" && p.lasting[in.ID] == nil {
			gate = s.needs.change
		}
		var blocked bool
		if m.Verdict, blocked = p.obstacle(s, in, gate); !blocked {
			m.Verdict, due = p.unlessRefused(in.Key, m.Verdict), !p.waitsUntil(p.backoff(in.Key).Until)
		}
		m.Nature, m.Uncreated = health.LongLived, true
		return m, false, due
	}

	p.Represented[object.UID] = true
	m.Verdict, m.Object = object.Verdict, object
	kept := !s.NeverUpdated && !object.Deleting
	if kept && (p.Declared.Suspended || gate.closed() || s.unapproved) && declared(object).Applied != in.Digest {
		// Drift waits too, since a repair would apply the new template.
		p.converging = true
		m.Verdict, m.Object = p.heldBack(gate), nil
		return m, false, false
	}
	updating := kept && p.mayStart() && p.update(in, object)
	if updating {
		m.Object = nil
		m.State, m.Reason, m.Message = health.Pending, "Updating", "being brought up to date"
	}
	if p.backoff(in.Key).Reason != "" {
		m.Verdict, m.Object = p.unlessRefused(in.Key, m.Verdict), nil
	}
	// A repair that is refused or contested leaves the object as ready as it is, and stops no work behind it.
	met = !object.Deleting && !updating && (ready(object.State) || m.Ref.Kind == declare.ClaimKind)
	if !met {
		p.slots[s.Name]++
	}
	return m, met, false
}

func ready(state health.State) bool { return state == health.Ready || state == health.Succeeded }

// override asks the parent about a long-lived instance whose verdict is the
// planner's own. It is missing, outdated or refused, so nothing makes it ready.
func (p *planner) override(m *Member) {
	if m.Object != nil || p.Judge == nil {
		return
	}
	override, again, err := p.Judge(*m)
	if override != nil && !ready(override.State) {
		m.Override = override
	}
	p.JudgeErr, p.Rejudge = cmp.Or(p.JudgeErr, err), again
}

// holdLongLived leaves a child that cannot be rendered as it is.
func (p *planner) holdLongLived(s *stage, in *declare.Instance) (m Member) {
	p.converging = true
	gate, object := s.gate(in), p.lasting[in.ID]
	if object == nil {
		m.Verdict, _ = p.obstacle(s, in, gate)
		m.Ref, m.Nature, m.Uncreated = Ref{in.Kind.GroupKind(), in.Name(0)}, health.LongLived, true
		return m
	}
	m.Ref, p.Represented[object.UID] = RefOf(object), true
	switch {
	case gate.failed != "":
		m.Verdict = p.heldBack(gate)
	case s.unrendered.State == health.Failed:
		m.Verdict, m.Nature = s.unrendered, health.LongLived
	default:
		m.Verdict, m.Object = object.Verdict, object
	}
	if backoff := p.Backoffs[in.Key]; backoff.Reason == problem.ReasonContested {
		m.State, m.Reason, m.Message, m.Object = health.Degraded, backoff.Reason, backoff.Message, nil
	}
	return m
}

// heldBack is the verdict on an outdated child whose update must wait.
func (p *planner) heldBack(gate gate) health.Verdict {
	v := awaitingApproval
	switch {
	case gate.failed != "":
		v = verdict(health.Aborted, "DependencyFailed", "will not be updated, because %s failed", gate.failed)
	case p.Declared.Suspended:
		v = verdict(health.Suspended, "Suspended", "its update is held while the parent is suspended")
	case gate.awaited != "":
		v = verdict(health.Pending, reasonWaiting, "its update is waiting for %s", gate.awaited)
	}
	v.Nature = health.LongLived
	return v
}

func (p *planner) recordFields(in *declare.Instance, ref Ref) {
	fields := p.finding(in.Key, ref).Fields
	if fields == "" {
		return
	}
	run := p.record(in)
	if run.AppliedFields == "" {
		p.announce(reasonCreated, in.Key, "created %s", ref)
	}
	run.AppliedFields = fields
}

// update applies a child that is outdated or has drifted, and reports the former.
func (p *planner) update(in *declare.Instance, object *index.Child) (outdated bool) {
	d, applied := declared(object), p.past(in.Key).AppliedFields
	outdated = d.Applied != in.Digest
	drifted := d.Instance != in.ID || d.Fields != applied || applied == ""
	if (outdated || drifted) && !p.waitsUntil(p.backoff(in.Key).Until) {
		p.apply(in, object)
	}
	return outdated
}

func (p *planner) apply(in *declare.Instance, object *index.Child) bool {
	p.converging = true
	action := Action{
		Verb: Apply, Ref: Ref{in.Kind.GroupKind(), in.Name(0)}, Key: in.Key, Instance: in, Object: object,
		Repair: p.past(in.Key).AppliedFields != "" && (object == nil || declared(object).Applied == in.Digest),
	}
	// A child that the status turns on and off contests itself.
	if object == nil && !action.Repair && p.stages[in.Child].Unsteady {
		action.Repair = true
		action.Rival = "its when or forEach keeps creating and deleting it, so it is held as it is for a time: base that on something that it does not change"
	}
	return p.act(action)
}
