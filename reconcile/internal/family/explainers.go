package family

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// KindsThatExplain returns every kind that may be watched to explain a child of the given one.
func KindsThatExplain(child schema.GroupKind) []schema.GroupKind {
	kinds := []schema.GroupKind{index.EventKind}
	switch {
	case child == pods, explainers[child] != nil:
		return slices.Concat(kinds, explainers[child], []schema.GroupKind{claims})
	case isCustom(child):
		return append(kinds, CauseKinds...)
	}
	return kinds
}

// isCustom is true of the kinds of which it is not known what they control.
func isCustom(kind schema.GroupKind) bool {
	return !scheme.Scheme.IsGroupRegistered(kind.Group) && kind.Group != v1alpha1.GroupVersion.Group
}
