package plan

import (
	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

// judgeLongLived is judgeRunOnce for a long-lived child. It also updates one
// that exists, which needs no slot.
func (p *planner) judgeLongLived(step *declare.Step, in *declare.Instance, gate outcome) (m Member, met, due bool) {
	m.Ref = Ref{in.Kind.GroupKind(), in.Name(0)}
	p.recordFields(in, m.Ref)
	p.converging = p.converging || p.backoff(in.Key).Reason != ""
	object := p.find(Action{Ref: m.Ref, Key: in.Key})
	if object == nil {
		p.converging = true
		// What was deleted is made again at once. A new name is an update, and keeps the order.
		if p.past(in.Key).AppliedFields != "" && !p.lasting[in.ID] {
			gate = outcome{}
		}
		var blocked bool
		if m.Verdict, blocked = p.obstacle(gate); !blocked {
			m.Verdict, due = p.unlessRefused(in.Key, m.Verdict), !p.waitsUntil(p.backoff(in.Key).Until)
		}
		m.Nature = health.LongLived
		return m, false, due
	}

	p.Represented[object.UID] = true
	m.Verdict, m.Object = object.Verdict, object
	met = !object.Deleting && (succeeded(object) || m.Ref.Kind == declare.ClaimKind)
	kept := p.mayStart() && !step.NeverUpdated && !object.Deleting
	if kept && gate != (outcome{}) && declared(object).Applied != in.Digest {
		// Drift waits too, since a repair would apply the new template.
		p.converging = true
		m.Verdict, m.Object = heldBack(gate), nil
		return m, false, false
	}
	if kept && p.update(in, object) {
		m.Object, met = nil, false
		m.State, m.Reason, m.Message = health.Pending, "Updating", "being brought up to date"
	}
	if p.backoff(in.Key).Reason != "" {
		m.Verdict, m.Object = p.unlessRefused(in.Key, m.Verdict), nil
	}
	if !met {
		p.slots[step.Name]++
	}
	return m, met, false
}

// heldBack is the verdict on an outdated child whose dependencies are not met.
func heldBack(gate outcome) health.Verdict {
	v := verdict(health.Pending, "WaitingForDependency", "its update is waiting for %s", gate.awaited)
	if gate.failed != "" {
		v = verdict(health.Aborted, "DependencyFailed", "will not be updated, because %s failed", gate.failed)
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
	return p.act(Action{
		Verb: Apply, Ref: Ref{in.Kind.GroupKind(), in.Name(0)}, Key: in.Key, Instance: in, Object: object,
		Repair: p.past(in.Key).AppliedFields != "" && (object == nil || declared(object).Applied == in.Digest),
	})
}
