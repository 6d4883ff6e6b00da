package rollup

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

// Override is what a parent has decided of one child. What it leaves empty stays as it was.
type Override struct {
	// By names the override, as spec.overrides[0]. It is empty where Brood itself
	// withholds a verdict, because it lacks the fields that would decide it.
	By              string
	State           health.State
	Reason, Message string
	Ignore          bool
	// Was is the state that it replaced.
	Was health.State
}

// Overridden returns the member as an override leaves it. As under a HealthRule,
// what is being deleted is neither Ready nor Running, and has Succeeded only if it ended before.
func (m Member) Overridden(o Override) Member {
	if m.Row != nil && m.Row.Deleting && (o.State == health.Ready || o.State == health.Running || o.State == health.Succeeded && m.Row.Reason == "Terminating") {
		o.State, o.Reason, o.Message = health.Pending, "Terminating", "being deleted"
	}
	o.Was = m.State
	m.Override, m.State, m.Reason = &o, cmp.Or(o.State, m.State), cmp.Or(o.Reason, m.Reason)
	if o.Message != "" {
		m.Message, m.Via = o.Message, nil
	}
	return m
}

// Ignored reports whether an override leaves the member uncounted.
func (m Member) Ignored() bool { return m.Override != nil && m.Override.Ignore }

// Verdict returns that of the member's row as it counts, for the planner.
func (m Member) Verdict() health.Verdict {
	v := m.Row.Verdict
	if m.Override != nil && m.Override.State != "" {
		v.State, v.Guessed, v.Probation = m.State, false, health.Probation{}
	} else if !m.Row.IsTry() {
		v.State = m.State // a cause never decides the result of a try, which is stored for ever
	}
	v.Reason, v.Message = m.Reason, m.Status().Message
	return v
}

// Descendants returns what lies below each row at any depth, by kind and name.
// Leftovers are not among them, though what lies below one is.
func (f Family) Descendants(now time.Time) map[types.UID][]Member {
	above := make(map[types.UID]*index.Child, len(f.Others))
	for _, other := range f.Others {
		above[other.Row.UID] = other.Above
	}
	below := map[types.UID][]Member{}
	for _, other := range f.Others {
		if other.Role != Descendant {
			continue
		}
		m := memberAt(other.Row, now)
		for top, depth := other.Above, 0; top != nil && top.UID != m.Row.UID && depth < maxDepth; top, depth = above[top.UID], depth+1 {
			below[top.UID] = append(below[top.UID], m)
		}
	}
	for _, members := range below {
		slices.SortFunc(members, Member.compare)
	}
	return below
}

// memberAt returns a row as it counts by itself at a moment.
func memberAt(row *index.Child, now time.Time) Member {
	m, verdict := memberOf(row), row.At(now)
	m.State, m.Reason, m.Message, m.Since = verdict.State, verdict.Reason, verdict.Message, verdict.Since
	if row.Declared != nil && row.Declared.Instance != "" {
		m.Step = row.Declared.Child
	}
	return m
}
