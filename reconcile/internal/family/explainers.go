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
	case !scheme.Scheme.IsGroupRegistered(child.Group) && child.Group != v1alpha1.GroupVersion.Group:
		return append(kinds, CauseKinds...)
	}
	return kinds
}
