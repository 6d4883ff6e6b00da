// Package v1alpha1 holds the types of the brood.dev API group. The CRDs in
// deploy/crds are generated from them, so a field's comment is also its
// `kubectl explain` text.
//
// +kubebuilder:object:generate=true
// +groupName=brood.dev
package v1alpha1
