// Package family works out a parent's status from a snapshot of the index and
// the time, and from nothing else. The controller, the replay of a journal and
// the kubectl plugin all come here, so they cannot disagree.
package family

import (
	"slices"
	"strings"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
)

// World is all that a rebuild reads.
type World struct {
	index.Snapshot
	// Kinds are all the kinds of parent, through any of which a cycle may run.
	Kinds []*parentkind.Kind
	Now   time.Time
	// Expansions may be nil.
	Expansions *Expansions
}

// View is one parent and its family.
type View struct {
	Parent *parentkind.Parent
	rollup.Family
	// Rows are all the objects that have the parent's label.
	Rows []*index.Child
	// Blind is set while a kind that the parent needs cannot be read.
	Blind *Blindness
	// Declared is nil if the parent has nothing to do with declared children.
	Declared *Declared

	world       World
	previous    v1alpha1.ParentStatus
	hasPrevious bool
}

// Look finds a parent's family.
func (w World) Look(parent *parentkind.Parent) *View {
	v := &View{Parent: parent, world: w, Rows: w.labelled(parent)}
	v.previous, v.hasPrevious = parent.Previous()
	v.Family = rollup.Select(v.Rows, w.scope(parent))
	v.Declared = v.declared()
	v.Blind = v.blindness()
	return v
}

func (w World) scope(parent *parentkind.Parent) rollup.Scope {
	return rollup.Scope{
		Parent: parent.Object, ChildNamespaces: parent.ChildNamespaces,
		Watched: parent.Kind.Watched, Lookups: w.Lookups(parent.UID), Now: w.Now,
	}
}

func (w World) labelled(parent *parentkind.Parent) []*index.Child {
	var rows []*index.Child
	for _, value := range []string{parent.Name, string(parent.UID)} {
		if parent.Kind.Resource.Namespaced {
			rows = slices.AppendSeq(rows, w.Children(index.ParentRef{Label: parent.Kind.Label, Value: value, Namespace: parent.Namespace}))
		} else {
			rows = slices.AppendSeq(rows, w.Labelled(parent.Kind.Label, value))
		}
	}
	return rows
}

// Report sums the family up. It is false while the status must stay as it is.
func (v *View) Report() (parentkind.Report, bool) {
	members := v.Counted()
	report := parentkind.Report{Summary: rollup.Summarize(members, v.expectation()), Members: members}
	kept, keeping := v.kept()
	if v.Blind != nil {
		return v.blindReport(report), !keeping && !v.world.Now.Before(v.Blind.unknownAt())
	}
	if cycle := v.world.cycle(v.Parent); cycle != nil {
		return unknown(report, "parents form a cycle, "+strings.Join(cycle, " in ")+": remove one's label"), true
	}
	if v.Parent.Invalid != nil {
		return unknown(report, v.Parent.Invalid.Error()), true
	}
	if v.Declared != nil {
		if v.Declared.Fault != nil {
			return unknown(report, v.Declared.Fault.Error()), true
		}
		report.Message = v.Declared.annotate(report.Summary)
	}
	if keeping && rollup.CleanedUp(kept, report.Summary, members) {
		report.Summary = kept
	}
	return report, true
}

// Due returns when time alone will change the report, or zero.
func (v *View) Due() time.Time {
	if v.Blind == nil {
		return v.Expires
	}
	if at := v.Blind.unknownAt(); at.After(v.world.Now) {
		return at
	}
	return time.Time{}
}

// PreviousPhase is the phase that the parent's status shows, if it shows one.
func (v *View) PreviousPhase() v1alpha1.State {
	return v.previous.Phase
}

func (v *View) expectation() rollup.Expectation {
	value := declare.LabelValue(v.Parent.Name, v.Parent.UID)
	expected := rollup.Expectation{MinChildren: 1, Selector: v.Parent.Kind.Label + "=" + value, Hooked: v.Parent.Kind.Hook() != nil}
	if v.Parent.MinChildren != nil {
		expected.MinChildren = *v.Parent.MinChildren
	} else if len(v.Parent.Declaration.Children) > 0 {
		expected.MinChildren = 0
	}
	return expected
}

func unknown(report parentkind.Report, message string) parentkind.Report {
	report.Phase, report.Message = v1alpha1.StateUnknown, health.Clip(message)
	return report
}
