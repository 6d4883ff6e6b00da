package index

import (
	"iter"
	"slices"

	"github.com/hashicorp/go-memdb"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Snapshot is the index at one moment. It costs almost nothing to take, and
// later events do not change it.
type Snapshot struct {
	txn *memdb.Txn
}

// Snapshot returns the index as it is now.
func (ix *Index) Snapshot() Snapshot {
	return Snapshot{txn: ix.db.Txn(false)}
}

// Children returns the rows of one family, by kind, namespace and name.
func (s Snapshot) Children(parent ParentRef) iter.Seq[*Child] {
	return members(s.txn, childTable, parent.Label, parent.Value, parent.Namespace)
}

// Labelled returns the rows that have a label's value, in whatever namespace.
func (s Snapshot) Labelled(label, value string) iter.Seq[*Child] {
	return members(s.txn, childTable, label, value)
}

// WithLabel returns the rows that have a label, whatever its value.
func (s Snapshot) WithLabel(label string) iter.Seq[*Child] { return members(s.txn, childTable, label) }

// Object returns the object with this name, or nil.
func (s Snapshot) Object(kind schema.GroupKind, name types.NamespacedName) *Object {
	return first[*Object](s.txn, objectTable, byKey, kind.Group, kind.Kind, name.Namespace, name.Name)
}

// Objects returns the objects of one kind, by namespace and name.
func (s Snapshot) Objects(kind schema.GroupKind) iter.Seq[*Object] {
	return rows[*Object](s.txn, objectTable, byKey, kind.Group, kind.Kind)
}

// Parent returns the object that a label's value names, by name or UID, or nil.
func (s Snapshot) Parent(kind schema.GroupKind, namespace, value string) *Object {
	if parent := first[*Object](s.txn, objectTable, byUID, value, kind.Group, kind.Kind, namespace); parent != nil {
		return parent
	}
	return s.Object(kind, types.NamespacedName{Namespace: namespace, Name: value})
}

// Lookups returns what was read of the controllers of a parent's children.
func (s Snapshot) Lookups(parent types.UID) map[types.UID]Lookup {
	if row := first[*Controllers](s.txn, controllersTable, byKey, string(parent)); row != nil {
		return row.Lookups
	}
	return nil
}

// Backoffs returns a parent's backoffs, those that have expired included.
func (s Snapshot) Backoffs(parent types.UID) iter.Seq[*Backoff] {
	return rows[*Backoff](s.txn, backoffTable, byKey, string(parent))
}

// Learnt returns the rows that were learnt for a parent by requests, not by a watch.
func (s Snapshot) Learnt(parent types.UID) (learnt []Row) {
	for _, table := range []string{controllersTable, backoffTable, fetchedTable} {
		learnt = slices.AppendSeq(learnt, rows[Row](s.txn, table, byKey, string(parent)))
	}
	return learnt
}

// Gaps returns the sources with this label that are not live, by kind.
func (s Snapshot) Gaps(label string) iter.Seq[*Gap] {
	return rows[*Gap](s.txn, gapTable, byKey, label)
}

// AllGaps returns every source that is not live.
func (s Snapshot) AllGaps() iter.Seq[*Gap] {
	return rows[*Gap](s.txn, gapTable, byKey)
}

// Events returns events that build an index equal to this one.
func (s Snapshot) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for gap := range s.AllGaps() {
			if !yield(Event{Source: gap.Source, Time: gap.Since, State: gap.State, Cause: gap.Cause}) {
				return
			}
		}
		for opened := range s.AllOpened() {
			for _, event := range opened.events() {
				if !yield(event) {
					return
				}
			}
		}
		for child := range members(s.txn, childTable) {
			if !yield(Put(child)) {
				return
			}
		}
		for _, table := range []string{objectTable, warningTable, controllersTable, backoffTable, fetchedTable} {
			for row := range rows[Row](s.txn, table, byKey) {
				if !yield(Put(row)) {
					return
				}
			}
		}
	}
}

func rows[R any](txn *memdb.Txn, table, index string, prefix ...string) iter.Seq[R] {
	return func(yield func(R) bool) {
		found, err := txn.Get(table, index, key(prefix...))
		must(err)
		for {
			if row, ok := found.Next().(R); !ok || !yield(row) {
				return
			}
		}
	}
}

func first[R any](txn *memdb.Txn, table, index string, prefix ...string) (none R) {
	for row := range rows[R](txn, table, index, prefix...) {
		return row
	}
	return none
}
