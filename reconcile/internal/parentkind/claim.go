package parentkind

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/reconcile/internal/rollup"
)

// LabelControllerUID holds the parent's UID where the selector is generated.
const LabelControllerUID = "controller-uid"

// ClaimSelector returns the selector by which a parent claims children under
// Metacontroller's rules.
func (p *Parent) ClaimSelector() (labels.Selector, error) {
	if p.Kind.Hook().GenerateSelector {
		return labels.SelectorFromValidatedSet(labels.Set{LabelControllerUID: string(p.UID)}), nil
	}
	given, _, err := unstructured.NestedMap(p.Content, "spec", "selector")
	var parsed metav1.LabelSelector
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(given, &parsed) != nil || len(parsed.MatchLabels)+len(parsed.MatchExpressions) == 0 {
		return nil, errors.New("spec.selector needs matchLabels or matchExpressions: give it some, or set hook.generateSelector in the ParentKind")
	}
	return ParseSelector(selectorField, &parsed)
}

// Reaches reports whether the parent admits a namespace, and Brood watches it.
// The empty one is that of cluster-scoped objects.
func (p *Parent) Reaches(namespace string) bool {
	admitted := rollup.Scope{Parent: p.Object, ChildNamespaces: p.ChildNamespaces}.Admits(namespace)
	return namespace == "" || admitted && (len(p.Kind.Namespaces) == 0 || slices.Contains(p.Kind.Namespaces, namespace))
}

// Adopting returns an object's owners with the parent as their controller.
func (p *Parent) Adopting(owners []metav1.OwnerReference) []metav1.OwnerReference {
	reference := *metav1.NewControllerRef(&metav1.ObjectMeta{Name: p.Name, UID: p.UID}, p.Kind.Resource.GroupVersionKind())
	at := slices.IndexFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == p.UID })
	switch {
	case at < 0:
		return append(slices.Clip(owners), reference)
	case owners[at].Controller != nil && *owners[at].Controller:
		return owners
	}
	return slices.Replace(slices.Clone(owners), at, at+1, reference)
}
