package decide

import (
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/reconcile/internal/rollup"
)

// Members returns the children that the status counts, and those that an override
// ignores: each declared instance once, whether or not it has an object, and every
// other member. It also returns when an override is next to be asked, or zero.
func Members(v *family.View, planned *plan.Plan) ([]rollup.Member, time.Time) {
	if planned == nil {
		return v.Members, time.Time{}
	}
	members := make([]rollup.Member, 0, len(planned.Members))
	represented := map[plan.Ref]*rollup.Member{}
	for i, m := range v.Members {
		if planned.Represented[m.Row.UID] {
			represented[plan.RefOf(m.Row)] = &v.Members[i]
		} else {
			members = append(members, m)
		}
	}
	clock, entries := &expr.Clock{Now: v.World.Now}, v.Parent.Entries(v.Family, v.World.Now)
	for _, instance := range planned.Members {
		m := memberOf(instance, v.Parent.Namespace, represented[instance.Ref])
		// The view has overridden those whose rows speak for them.
		if m.Row == nil && instance.LongLived {
			// No override makes an object ready that is missing or outdated.
			if judged, _ := entries.Override(m, clock); judged.State != health.Ready && judged.State != health.Succeeded {
				m = judged
			}
		}
		members = append(members, m)
	}
	return members, clock.Wake
}

// memberOf returns an instance as it counts. seen is the view's member of its name, or nil.
func memberOf(instance plan.Member, namespace string, seen *rollup.Member) rollup.Member {
	m := rollup.Member{
		Kind: instance.Ref.Kind, Namespace: namespace, Name: instance.Ref.Name, Step: instance.Key.Child, Row: instance.Object,
		State: instance.State, Reason: instance.Reason, Message: instance.Message, Nature: instance.Nature,
	}
	// The object that has taken a name does exist.
	if instance.Uncreated && instance.Reason != problem.ReasonNameTaken {
		m.Uncreated = instance.Key.String()
	}
	switch {
	case seen == nil:
	case m.Row == nil:
		if m.Latest = seen.Row; m.State == seen.Row.State {
			m.Since = seen.Row.Since
		}
	case seen.State != seen.Row.State || seen.Reason != seen.Row.Reason || seen.Via != nil:
		// It counts otherwise than its row says: by a descendant or an Event, on probation or by an override.
		if m.Reason, m.Message, m.Via = seen.Reason, seen.Message, seen.Via; seen.State != seen.Row.State {
			m.State = seen.State
		}
		fallthrough
	default:
		m.Since, m.Override = seen.Since, seen.Override
	}
	return m
}
