package family

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

// This file is the one place that knows how a row is tied to a parent. It
// answers in both directions: the rows of a parent, and the parents of a row.
//
// A labelled row names its parent, and its watch is always open. A selected row
// names none: the parent's view says in its [Wants] which watches it needs and
// where in them it looked, and [SubjectsOf] says the same of a row.

// rowsOf returns the rows that name a parent, and those that it selects.
func (w World) rowsOf(parent *parentkind.Parent, wants *Wants) []*index.Child {
	if parent.Kind.Compatible() {
		return w.claimable(parent, wants)
	}
	rows := w.Candidates(parent.Kind, parent.NamespacedName, parent.UID)
	if parent.Selector != nil && parent.Kind.ByViewRole {
		wants.open(ViewRole)
	}
	for _, s := range selectionsOf(parent) {
		labelled := uidsOf(slices.DeleteFunc(slices.Clone(rows), func(row *index.Child) bool { return !parent.Kind.Watched[row.Resource.GroupKind()] }))
		for _, row := range w.selectedBy(parent, s, wants) {
			if !labelled[row.UID] {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// selectedBy returns the rows that match, and their descendants. A parent often
// matches its own selector, and that must not bring in all that it controls.
func (w World) selectedBy(parent *parentkind.Parent, s Selection, wants *Wants) []*index.Child {
	rows := w.Select(s, wants)
	at := slices.IndexFunc(rows, func(row *index.Child) bool { return row.UID == parent.UID })
	if at < 0 {
		return w.WithDescendants(s, rows, wants)
	}
	itself := rows[at]
	return append(w.WithDescendants(s, slices.Delete(rows, at, at+1), wants), itself)
}

// selectionsOf returns what a parent selects. One with a namespace reaches no
// further: an object elsewhere must consent by its label.
func selectionsOf(parent *parentkind.Parent) (selections []Selection) {
	if parent.Selector == nil && !parent.Owned {
		return nil
	}
	kind := parent.Kind
	s := Selection{Kinds: kind.Selectable, Selector: parent.Selector, Whole: kind.SelectsWhole}
	if parent.Owned {
		s.Owner = parent.UID
	}
	for _, s.Namespace = range placesOf(parent) {
		selections = append(selections, s)
	}
	return selections
}

// placesOf returns the namespaces in which a parent selects. The empty one is that of cluster-scoped objects.
func placesOf(parent *parentkind.Parent) []string {
	if parent.Kind.Resource.Namespaced {
		return []string{parent.Namespace}
	}
	return append([]string{""}, reachOf(parent)...)
}

// Selecting returns the parents of one kind whose selector or owned may reach into a namespace.
func (w World) Selecting(kind *parentkind.Kind, namespace string) iter.Seq[*parentkind.Parent] {
	if !kind.Resource.Namespaced {
		namespace = ""
	}
	return func(yield func(*parentkind.Parent) bool) {
		for obj := range w.ObjectsIn(kind.Resource.GroupKind(), namespace) {
			// Most select nothing, and that shows without decoding them.
			if !kind.Selects() && (kind.Source != nil || !bytes.Contains(obj.JSON, []byte(`"selector"`))) {
				continue
			}
			if parent := asParent(kind, obj); parent != nil && parent.Selection() != "" && !yield(parent) {
				return
			}
		}
	}
}

// StandingOf says where a controller that was read live stands to a parent's family.
func StandingOf(parent *parentkind.Parent, kind schema.GroupKind, obj metav1.Object) index.Standing {
	if Includes(parent, obj) {
		return index.Inside
	}
	row := &index.Child{Namespace: obj.GetNamespace(), Name: obj.GetName(), Labels: index.LabelsOf(obj.GetLabels()), Owners: index.OwnersOf(obj)}
	switch {
	case !slices.ContainsFunc(selectionsOf(parent), func(s Selection) bool { return s.matches(row) }):
		return index.Outside
	case parent.Kind.Covers(kind):
		return index.Inside
	}
	return index.Between
}

// Candidates returns the rows that name a parent, whether or not it admits them.
// The parent need not exist, and uid may be empty.
func (w World) Candidates(kind *parentkind.Kind, name types.NamespacedName, uid types.UID) (rows []*index.Child) {
	for _, value := range []string{name.Name, string(uid)} {
		switch {
		case value == "":
		case kind.Resource.Namespaced:
			rows = slices.AppendSeq(rows, w.Children(index.ParentRef{Label: kind.Label, Value: value, Namespace: name.Namespace}))
		default:
			rows = slices.AppendSeq(rows, w.Labelled(kind.Label, value))
		}
	}
	return rows
}

// Labelled returns the rows that a parent may manage. Selection only observes.
func Labelled(rows []*index.Child) []*index.Child {
	return slices.DeleteFunc(slices.Clone(rows), func(row *index.Child) bool { return !row.Labelled() })
}

// InNamespace returns the labelled rows of one namespace. Only in its own does a workflow manage objects.
func InNamespace(rows []*index.Child, namespace string) []*index.Child {
	return slices.DeleteFunc(Labelled(rows), func(row *index.Child) bool { return row.Namespace != namespace })
}

// Includes reports whether an object that was read live would be among a parent's candidates.
func Includes(parent *parentkind.Parent, obj metav1.Object) bool {
	ref := index.ParentRefOf(obj.GetNamespace(), obj.GetLabels(), parent.Kind.Label)
	return (ref.Value == parent.Name || ref.Value == string(parent.UID)) && (!parent.Kind.Resource.Namespaced || ref.Namespace == parent.Namespace)
}

// ParentOf returns the parent of the given kind that a label names, or nil.
func (w World) ParentOf(kind *parentkind.Kind, ref index.ParentRef) *index.Object {
	if ref.Label != kind.Label || ref.Value == "" {
		return nil
	}
	if !kind.Resource.Namespaced {
		ref.Namespace = ""
	}
	return w.Parent(kind.Resource.GroupKind(), ref.Namespace, ref.Value)
}

// Touched returns the parents of one kind whose view a row may be part of.
func (w World) Touched(kind *parentkind.Kind, row index.Row) []types.NamespacedName {
	var parent *index.Object
	switch row := row.(type) {
	case *index.Child:
		if parent = w.ParentOf(kind, row.Parent); parent != nil && !mayAdmit(kind, parent, row) {
			return nil
		}
	case *index.Object:
		if row.Kind == HistoryKind.GroupKind() {
			parent = w.ParentOf(kind, index.ParentRef{Label: kind.Label, Value: row.Labels[v1alpha1.LabelHistoryOf], Namespace: row.Namespace})
			if parent == nil && !bytes.Contains(row.JSON, []byte(`"ownerReferences":`)) {
				parent = w.Object(kind.Resource.GroupKind(), types.NamespacedName{Namespace: row.Namespace, Name: orphanOf(kind, row)})
			}
		}
	}
	if parent == nil {
		return nil
	}
	return []types.NamespacedName{parent.NamespacedName}
}

// mayAdmit tells without decoding the parent. A Parent's childNamespaces are in
// its own spec, so it may admit any namespace.
func mayAdmit(kind *parentkind.Kind, parent *index.Object, row *index.Child) bool {
	return kind.Source == nil ||
		kind.Watched[row.Resource.GroupKind()] && rollup.Scope{Parent: parent, ChildNamespaces: kind.Source.Spec.ChildNamespaces}.Admits(row.Namespace)
}

// Concerns reports whether a change in the state of a source may change the
// view of a parent, given the kinds that the parent depends on.
func Concerns(source watch.Source, kind *parentkind.Kind, dependsOn []schema.GroupKind) bool {
	switch {
	case source == doubt(source.Kind.Group):
		return slices.ContainsFunc(dependsOn, func(k schema.GroupKind) bool {
			return !kind.Watched[k] && (source.Kind.Group == k.Group || source.Kind.Group == watch.AllGroups)
		})
	case source.Label == "":
		return source.Kind == HistoryKind.GroupKind() || source.Kind == parentkind.HealthRules
	}
	return source.Label == kind.Label && slices.Contains(dependsOn, source.Kind)
}

// DependsOn returns the kinds whose coming, going or failing may change the view.
func (v *View) DependsOn() []schema.GroupKind {
	kinds := v.Needed()
	for _, owner := range v.UnindexedOwners {
		kinds = append(kinds, owner.GroupKind())
	}
	slices.SortFunc(kinds, func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Clone(slices.Compact(kinds))
}
