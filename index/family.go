package index

import (
	"cmp"
	"iter"
	"strings"

	"github.com/hashicorp/go-memdb"
	"k8s.io/utils/third_party/forked/golang/btree"

	"brood.dev/brood/watch"
)

// treeDegree keeps a node, of which a change copies one on each level, under 512 bytes.
const treeDegree = 32

// noSpareNodes spares each tree a list of its own.
var noSpareNodes = btree.NewFreeList[*Child](0)

// family is a row of the two tables that hold children: those that name one
// parent, or those that have one term. A row of memdb's costs 450 bytes, which
// is more than a child, and a place in this tree costs about 12.
type family struct {
	ParentRef
	members *btree.BTree[*Child]
}

// key puts the value before the namespace, so that a cluster-scoped parent
// finds its children in all of them.
func (f *family) key() []byte { return key(f.Label, f.Value, f.Namespace) }

// before orders the members of a family. Value differs only among those that
// have a term, where it is the version of their kind.
func before(a, b *Child) bool {
	return cmp.Or(
		strings.Compare(a.Parent.Value, b.Parent.Value),
		strings.Compare(a.Resource.Group, b.Resource.Group), strings.Compare(a.Resource.Kind, b.Resource.Kind),
		strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name),
	) < 0
}

// familyEdits changes the families of one table, and writes each once however
// many of its members an event has.
type familyEdits struct {
	txn    *memdb.Txn
	table  string
	edited map[ParentRef]*family
}

func editFamilies(txn *memdb.Txn, table string) familyEdits {
	return familyEdits{txn: txn, table: table, edited: map[ParentRef]*family{}}
}

// of returns members that may be changed. Snapshots keep the old ones, which share their nodes.
func (e familyEdits) of(ref ParentRef) *btree.BTree[*Child] {
	f := e.edited[ref]
	if f == nil {
		if old := first[*family](e.txn, e.table, byKey, ref.Label, ref.Value, ref.Namespace); old != nil {
			f = &family{old.ParentRef, old.members.Clone()}
		} else {
			f = &family{ref, btree.NewWithFreeList(treeDegree, before, noSpareNodes)}
		}
		e.edited[ref] = f
	}
	return f.members
}

func (e familyEdits) write() {
	for _, f := range e.edited {
		if f.members.Len() == 0 {
			remove(e.txn, e.table, f)
		} else {
			must(e.txn.Insert(e.table, f))
		}
	}
}

// applyChildren files each child under its parent, and under each of its terms.
func applyChildren(txn *memdb.Txn, changes []watch.Change[Row]) {
	byParent, byTerm := editFamilies(txn, childTable), editFamilies(txn, termTable)
	file := func(row Row, edit func(*btree.BTree[*Child], *Child) (*Child, bool)) {
		if child, ok := row.(*Child); ok {
			edit(byParent.of(child.Parent), child)
			for _, term := range child.Terms() {
				edit(byTerm.of(ParentRef{Label: child.Parent.Label, Value: term, Namespace: child.Parent.Namespace}), child)
			}
		}
	}
	for _, change := range changes {
		file(change.Old, (*btree.BTree[*Child]).Delete)
		file(change.New, (*btree.BTree[*Child]).ReplaceOrInsert)
	}
	byParent.write()
	byTerm.write()
}

// members returns the children of the families whose keys start alike.
func members(txn *memdb.Txn, table string, prefix ...string) iter.Seq[*Child] {
	return func(yield func(*Child) bool) {
		for f := range rows[*family](txn, table, byKey, prefix...) {
			more := true
			f.members.Ascend(func(child *Child) bool {
				more = yield(child)
				return more
			})
			if !more {
				return
			}
		}
	}
}
