package index

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-memdb"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/watch"
)

// Labels are an object's labels as key=value pairs, each followed by a comma.
// That takes a fraction of the memory of a map. It is a labels.Labels.
type Labels string

// LabelsOf returns a map of labels as Labels.
func LabelsOf(labels map[string]string) Labels {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key, "=", labels[key], ",")
	}
	return Labels(strings.Join(pairs, ""))
}

// Pairs returns each label as key=value.
func (l Labels) Pairs() iter.Seq[string] {
	return strings.FieldsFuncSeq(string(l), func(r rune) bool { return r == ',' })
}

// Lookup returns a label's value, and whether there is such a label.
func (l Labels) Lookup(key string) (value string, exists bool) {
	for pair := range l.Pairs() {
		if name, value, _ := strings.Cut(pair, "="); name == key {
			return value, true
		}
	}
	return "", false
}

// Has reports whether there is such a label.
func (l Labels) Has(key string) bool {
	_, exists := l.Lookup(key)
	return exists
}

// Get returns a label's value.
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// selected makes the row of an object that a selector may match. It says
// nothing of who declared the object, since selection only observes.
func (p *Projection) selected(obj watch.Object, source watch.Source) Row {
	child := p.Child(obj)
	child.Parent = ParentRef{Label: source.Use, Value: source.Version, Namespace: obj.GetNamespace()}
	if source.Namespace == watch.AllNamespaces {
		child.Parent.Namespace = watch.AllNamespaces
	}
	child.Labels, child.Declared = LabelsOf(obj.GetLabels()), nil
	return child
}

// Labelled reports whether the row was brought by a parent's label. Only such a
// row may lead Brood to change its object.
func (c *Child) Labelled() bool {
	return !c.selectable() && c.Parent.Label != ForCauses
}

func (c *Child) selectable() bool {
	return IsSelection(c.Parent.Label)
}

// OwnerTerm returns the term of the rows that have an owner.
func OwnerTerm(owner types.UID) string { return "owner " + string(owner) }

// Terms returns what a row of a selection is found by: its labels, as key=value, and its owners.
func (c *Child) Terms() []string {
	if c == nil || !c.selectable() {
		return nil
	}
	terms := slices.Collect(c.Labels.Pairs())
	for _, owner := range c.Owners {
		terms = append(terms, OwnerTerm(owner.UID))
	}
	return terms
}

// Selectable returns the rows of a source for selection: all, or the one with a namespace and name.
func (s Snapshot) Selectable(source watch.Source, namespaceAndName ...string) iter.Seq[*Child] {
	prefix := []string{source.Use, source.Version, source.Namespace, source.Kind.Group, source.Kind.Kind}
	return rows[*Child](s.txn, childTable, byKey, append(prefix, namespaceAndName...)...)
}

// WithTerm returns the rows that have a term, of all the sources with a use and
// a namespace, and how many they are.
func (s Snapshot) WithTerm(use, namespace, term string) (iter.Seq[*Child], int) {
	var keys []string
	if found := first[*posting](s.txn, postingTable, byKey, use, namespace, term); found != nil {
		keys = found.keys
	}
	return func(yield func(*Child) bool) {
		for _, rowKey := range keys {
			found, err := s.txn.First(childTable, byKey, []byte(rowKey))
			must(err)
			if row, ok := found.(*Child); ok && !yield(row) {
				return
			}
		}
	}, len(keys)
}

// posting lists the keys of the rows that have one term. An index of memdb's
// would take 500 bytes for each label of each row, where this takes 16, and
// would be rewritten when only the row's health changes.
type posting struct {
	term postingTerm
	keys []string // sorted
}

type postingTerm struct{ use, namespace, term string }

func (p *posting) key() []byte { return key(p.term.use, p.term.namespace, p.term.term) }

// applyPostings rewrites each posting once, however many rows the event has.
func applyPostings(txn *memdb.Txn, changes []watch.Change[Row]) {
	edits := map[postingTerm]map[string]bool{}
	edit := func(row *Child, present bool) {
		if row == nil || !row.selectable() {
			return
		}
		rowKey := string(row.key())
		for _, term := range row.Terms() {
			at := postingTerm{row.Parent.Label, row.Parent.Namespace, strings.Clone(term)}
			if edits[at] == nil {
				edits[at] = map[string]bool{}
			}
			edits[at][rowKey] = present
		}
	}
	for _, change := range changes {
		old, _ := change.Old.(*Child)
		row, _ := change.New.(*Child)
		if old == nil || row == nil || !sameTerms(old, row) {
			edit(old, false)
			edit(row, true)
		}
	}
	for at, present := range edits {
		next := &posting{term: at}
		if old := first[*posting](txn, postingTable, byKey, at.use, at.namespace, at.term); old != nil {
			next.keys = old.keys
		}
		if next.keys = edited(next.keys, present); len(next.keys) == 0 {
			remove(txn, postingTable, next)
		} else {
			must(txn.Insert(postingTable, next))
		}
	}
}

func sameTerms(a, b *Child) bool {
	return a.Labels == b.Labels && slices.Equal(a.Owners, b.Owners)
}

// edited returns a copy of sorted keys, with some added and some removed.
func edited(keys []string, present map[string]bool) []string {
	next := make([]string, 0, len(keys)+len(present))
	for _, rowKey := range slices.Sorted(maps.Keys(present)) {
		at, found := slices.BinarySearch(keys, rowKey)
		if next, keys = append(next, keys[:at]...), keys[at:]; found {
			keys = keys[1:]
		}
		if present[rowKey] {
			next = append(next, rowKey)
		}
	}
	return append(next, keys...)
}
