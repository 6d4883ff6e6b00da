package watch

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a kind at one version, as discovery describes it.
type Resource struct {
	Group, Version, Kind string
	// Plural is the name in URLs and RBAC rules.
	Plural     string
	Namespaced bool
	// HasStatus says whether there is a status subresource.
	HasStatus bool
}

// GroupKind returns the kind, whose String is the form Kind.group.
func (r Resource) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: r.Group, Kind: r.Kind}
}

// GroupVersionKind returns the kind at this version.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupKind().WithVersion(r.Version)
}

// GroupVersionResource returns what clients address the kind by.
func (r Resource) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural}
}

// GroupResource returns what RBAC knows the kind by.
func (r Resource) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: r.Group, Resource: r.Plural}
}

// APIVersion returns the apiVersion of the kind's manifests.
func (r Resource) APIVersion() string {
	return schema.GroupVersion{Group: r.Group, Version: r.Version}.String()
}
