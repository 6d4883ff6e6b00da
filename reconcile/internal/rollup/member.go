package rollup

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// Member is a child as it counts.
type Member struct {
	Kind            schema.GroupKind
	Namespace, Name string
	State           health.State
	Reason, Message string
	Nature          health.Nature
	// Row is nil for a declared child that does not exist at present.
	Row *index.Child
	// Via is the descendant whose Reason and Message these are, if any.
	Via *index.Child
	// Since is when the state began, before any override, in Unix seconds; 0 if nothing tells.
	Since int64
	// Step is the name under which it was declared, if it was.
	Step string
	// Uncreated names the step, with its item, while its object has yet to exist.
	Uncreated string
	// Latest is the object of a declared child whose state is not that of its row.
	Latest *index.Child
	// Override is set if the parent has had its own say.
	Override *Override
}

// memberOf returns a row as it counts by itself.
func memberOf(row *index.Child) Member {
	return Member{
		Kind: row.Resource.GroupKind(), Namespace: row.Namespace, Name: row.Name,
		State: row.State, Reason: row.Reason, Message: row.Message, Nature: row.Nature, Row: row,
	}
}

// Status returns the member as an entry of a status.
func (m Member) Status() v1alpha1.ChildStatus {
	message := m.Message
	if m.Via != nil {
		message = health.ClipChain(join(m.Via.Resource.Kind+"/"+m.Via.Name, message))
	}
	return v1alpha1.ChildStatus{
		APIGroup: m.Kind.Group, Kind: m.Kind.Kind, Namespace: m.Namespace, Name: m.Name,
		State: v1alpha1.State(m.State), Reason: m.Reason, Message: message,
	}
}

// String gives the member, and the way down to the cause of its state.
func (m Member) String() string {
	via := ""
	if m.Via != nil {
		via = m.Via.Resource.Kind + "/" + m.Via.Name
	}
	return join(cmp.Or(m.Uncreated, m.Kind.Kind+"/"+m.Name), via, m.Reason, m.Message)
}

func join(parts ...string) string {
	said := make([]string, 0, len(parts))
	for _, part := range parts {
		if part != "" {
			said = append(said, part)
		}
	}
	return strings.Join(said, ": ")
}

// unfinished reports whether the member is work that has yet to end.
func (m Member) unfinished() bool {
	return m.Nature == health.RunOnce && m.State != health.Succeeded && m.State != health.Failed && m.State != health.Aborted
}

func (m Member) compare(other Member) int {
	return cmp.Or(
		cmp.Compare(m.Kind.Kind, other.Kind.Kind), cmp.Compare(m.Kind.Group, other.Kind.Group),
		cmp.Compare(m.Namespace, other.Namespace), cmp.Compare(m.Name, other.Name))
}
