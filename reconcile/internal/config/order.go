package config

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/problem"
)

// inOrder returns the objects from files, and then the cluster's from the oldest on.
func inOrder[T any, P interface {
	*T
	metav1.Object
}](fromFiles []T, snapshot index.Snapshot, kind schema.GroupVersionKind) []P {
	var all []P
	for _, obj := range fromFiles {
		P(&obj).SetUID("") // a file may have been saved from a cluster
		all = append(all, &obj)
	}
	for row := range snapshot.Objects(kind.GroupKind()) {
		// The CRD's schema admits only what decodes.
		if obj := P(new(T)); row.Decode(obj) == nil {
			all = append(all, obj)
		}
	}
	slices.SortFunc(all[len(fromFiles):], func(a, b P) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
			cmp.Compare(newcomer(a), newcomer(b)), cmp.Compare(a.GetName(), b.GetName()))
	})
	return all
}

// newcomer breaks a tie between objects made in the same second, which is as
// fine as creation times go: it is 0 for one that has won before, and else 1.
func newcomer(obj metav1.Object) int {
	var conditions []metav1.Condition
	switch obj := obj.(type) {
	case *v1alpha1.ParentKind:
		conditions = obj.Status.Conditions
	case *v1alpha1.HealthRule:
		conditions = obj.Status.Conditions
	}
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason != problem.ReasonConflict {
		return 0
	}
	return 1
}
