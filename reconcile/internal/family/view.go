// Package family says who is a parent's child, and why. It reads one snapshot of
// the index and the time, and nothing else. The controller, the replay of a
// journal and the kubectl plugin all start from its [View], so they agree.
package family

import (
	"strconv"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

// World is all that a view is made from.
type World struct {
	index.Snapshot
	// Kinds are all the kinds of parent, through any of which a cycle may run.
	Kinds []*parentkind.Kind
	// Catalog is for making requests. No status depends on it, since a journal lacks it.
	Catalog *watch.Catalog
	Now     time.Time
	// Expansions may be nil.
	Expansions *Expansions
}

// View is one parent and its family. It is never changed.
type View struct {
	World  World
	Parent *parentkind.Parent
	rollup.Family
	Reading
	// Previous is what the parent's status shows, if HasPrevious.
	Previous    v1alpha1.ParentStatus
	HasPrevious bool
	// Backoffs are those of the parent's requests that have failed lately.
	Backoffs map[index.Subject]*index.Backoff
	// Blind is set while something that the parent needs cannot be read.
	Blind *Blindness
	// Wants is what must be watched for the view to be complete, and to stay true.
	Wants Wants
	// Related is set by [View.Relate].
	Related Related
	// Declared is nil if the parent has nothing to do with declared children.
	Declared *Declared
}

// View finds a parent's family. It drops from expected, which may be nil, what
// the snapshot has caught up with.
func (w World) View(parent *parentkind.Parent, expected *Expectations) *View {
	var wants Wants
	return w.ViewOf(parent, w.rowsOf(parent, &wants), wants, expected)
}

// ViewOf is View for a caller that has found the rows itself, with the wants of that.
func (w World) ViewOf(parent *parentkind.Parent, rows []*index.Child, wants Wants, expected *Expectations) *View {
	v := &View{World: w, Parent: parent, Wants: wants}
	v.Previous, v.HasPrevious = parent.Previous()
	scope := w.scope(parent)
	if parent.Kind.Explains {
		scope.Evidence = newEvidence(v)
	}
	v.Family = rollup.Select(w.withFetched(parent.UID, rows), scope)
	v.deferEvents()
	for row := range w.Backoffs(parent.UID) {
		if row.Expiry().After(w.Now) {
			if v.Backoffs == nil {
				v.Backoffs = map[index.Subject]*index.Backoff{}
			}
			v.Backoffs[row.Subject] = row
		}
	}
	if expected == nil {
		expected = &Expectations{}
	}
	if v.Declared = v.declared(expected); v.Declared == nil {
		*expected = Expectations{}
	}
	v.override()
	v.Blind = v.blindness()
	return v
}

func (w World) scope(parent *parentkind.Parent) rollup.Scope {
	return rollup.Scope{
		Parent: parent.Object, ChildNamespaces: parent.ChildNamespaces,
		Watched: parent.Kind.Watched, Lookups: w.Lookups(parent.UID), Now: w.Now,
	}
}

// Due returns when time alone will change the view, or zero.
func (v *View) Due() time.Time {
	if v.Blind != nil {
		if at := v.Blind.UnknownAt(); at.After(v.World.Now) {
			return at
		}
		return time.Time{}
	}
	due := Earliest(v.Expires, v.AwaitsCauses())
	for uid := range v.UnindexedOwners {
		if expires := v.World.Lookups(v.Parent.UID)[uid].Expires; expires > 0 {
			due = Earliest(due, time.Unix(expires, 0))
		}
	}
	return due
}

// Earliest returns the earlier of two times, of which zero is never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// BackoffOf returns a copy of an action's backoff, or an empty one. An edit of
// what is wanted starts it afresh.
func (v *View) BackoffOf(a plan.Action) index.Backoff {
	fresh := index.Backoff{Parent: v.Parent.UID, Subject: index.Subject{Child: a.Key.Child, Item: a.Key.Item}}
	switch {
	case a.Key.Child == "":
		fresh.Subject.Object = a.Object.UID
	case a.Instance != nil:
		fresh.Digest = a.Instance.Digest
	default:
		// A hook may answer differently each time, so its parent's spec stands for what it wants.
		fresh.Digest = strconv.FormatInt(v.Parent.Generation, 10)
	}
	if last := v.Backoffs[fresh.Subject]; last != nil && last.Digest == fresh.Digest {
		return *last
	}
	return fresh
}
