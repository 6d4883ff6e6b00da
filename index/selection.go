package index

import (
	"iter"
	"maps"
	"slices"
	"strings"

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

// Selectable returns the rows of a source for selection: the one with a name, or
// all if the name is empty.
func (s Snapshot) Selectable(source watch.Source, name types.NamespacedName) iter.Seq[*Child] {
	ref := ParentRef{Label: source.Use, Value: source.Version, Namespace: source.Namespace}
	from := &Child{Parent: ref, Resource: &watch.Resource{Group: source.Kind.Group, Kind: source.Kind.Kind}, Namespace: name.Namespace, Name: name.Name}
	return func(yield func(*Child) bool) {
		if f := first[*family](s.txn, childTable, byKey, ref.Label, ref.Value, ref.Namespace); f != nil {
			f.members.AscendGreaterOrEqual(from, func(row *Child) bool {
				named := name.Name == "" || row.Namespace == name.Namespace && row.Name == name.Name
				return row.Resource.GroupKind() == source.Kind && named && yield(row)
			})
		}
	}
}

// WithTerm returns the rows that have a term, of all the sources with a use and
// a namespace, and how many they are.
func (s Snapshot) WithTerm(use, namespace, term string) (found iter.Seq[*Child], size int) {
	if f := first[*family](s.txn, termTable, byKey, use, term, namespace); f != nil {
		size = f.members.Len()
	}
	return members(s.txn, termTable, use, term, namespace), size
}
