package family

import (
	"cmp"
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

// InNamespace returns the rows of one namespace. Only in its own does a parent manage objects.
func InNamespace(rows []*index.Child, namespace string) []*index.Child {
	return slices.DeleteFunc(slices.Clone(rows), func(row *index.Child) bool { return row.Namespace != namespace })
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
		return source.Kind == HistoryKind.GroupKind() || source.Kind == healthRules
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
