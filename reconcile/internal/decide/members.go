package decide

import (
	"time"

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
	for _, instance := range planned.Members {
		members = append(members, memberOf(instance, v.Parent.Namespace, represented[instance.Ref]))
	}
	return members, planned.Rejudge
}

// judge returns a view's [plan.Input.Judge].
func judge(v *family.View) func(plan.Member) (*rollup.Override, time.Time, error) {
	if len(v.Parent.Overrides) == 0 {
		return nil
	}
	overrider, own := v.Overrider(), map[plan.Ref]*rollup.Member{}
	for i, m := range v.Members {
		if m.Namespace == v.Parent.Namespace && m.Row.ControlledBy(v.Parent.UID) {
			own[plan.RefOf(m.Row)] = &v.Members[i]
		}
	}
	return func(instance plan.Member) (*rollup.Override, time.Time, error) {
		seen := own[instance.Ref]
		if instance.Uncreated {
			seen = nil
		}
		m, err := overrider.Override(memberOf(instance, v.Parent.Namespace, seen))
		// A verdict is withheld to keep dependants waiting. The planner's own does that too, and says more.
		if m.Override != nil && m.Override.By == "" {
			m.Override = nil
		}
		return m.Override, overrider.Clock.Wake, err
	}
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
	if instance.Override != nil {
		return m.Overridden(*instance.Override)
	}
	return m
}
