package parentkind

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/rollup"
)

var entryFields = slices.Concat(fieldsOf(&v1alpha1.ChildStatus{}), []string{"since", "step", "descendants", "object"})

// Entries shows the members of one family to expressions, for one sync.
type Entries struct {
	parent      *Parent
	descendants func() map[types.UID][]rollup.Member

	// An expression often reads several fields of one object in a row. To hold on
	// to more than the last would take many times the memory of the rows.
	lastRow    *index.Child
	lastObject map[string]any
}

// Entries returns the means to show the members of a parent's family.
func (p *Parent) Entries(family rollup.Family, now time.Time) *Entries {
	return &Entries{parent: p, descendants: sync.OnceValue(func() map[types.UID][]rollup.Member { return family.Descendants(now) })}
}

// Descendants returns a member's descendants of the kinds that are watched for the parent.
func (e *Entries) Descendants(m rollup.Member) []rollup.Member {
	row := cmp.Or(m.Row, m.Latest)
	if row == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.descendants()[row.UID]), func(below rollup.Member) bool { return !e.parent.Kind.Watched[below.Kind] })
}

func (e *Entries) list(members []rollup.Member) []any {
	list := make([]any, len(members))
	for i := range members {
		list[i] = expr.EntryValue(entry{e, &members[i]})
	}
	return list
}

func (e *Entries) object(row *index.Child) (map[string]any, bool) {
	// A row may hold fields that were kept for another parent.
	if row == nil || !e.parent.Kind.listsKinds() && !e.parent.Created(row) {
		return nil, false
	}
	if row != e.lastRow {
		e.lastRow = row
		e.lastObject, _ = row.Object()
	}
	return e.lastObject, e.lastObject != nil
}

// entry is an element of `children`, or `child`.
type entry struct {
	of     *Entries
	member *rollup.Member
}

func (e entry) Listed() map[string]any { return toJSON(new(e.member.Status())) }

func (e entry) Field(name string) (any, bool) {
	m := e.member
	switch name {
	case "apiGroup":
		return m.Kind.Group, true
	case "kind":
		return m.Kind.Kind, true
	case "namespace":
		return m.Namespace, true
	case "name":
		return m.Name, true
	case "state":
		return string(m.State), true
	case "reason":
		return m.Reason, true
	case "message":
		return m.Status().Message, true
	case "since":
		if m.Since == 0 {
			return nil, true
		}
		return time.Unix(m.Since, 0).UTC(), true
	case "step":
		return m.Step, true
	case "descendants":
		return e.of.list(e.of.Descendants(*m)), true
	case "object":
		return e.of.object(cmp.Or(m.Row, m.Latest))
	}
	return nil, false
}

// Created reports whether Brood created a row's object for one of the parent's declared children.
func (p *Parent) Created(row *index.Child) bool {
	controller, _ := row.Controller()
	return controller.UID == p.UID && row.Namespace == p.Namespace && row.Declared != nil && row.Declared.Authored && row.Declared.Instance != ""
}
