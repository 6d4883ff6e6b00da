package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/watch"
)

// resourceFinder tells a kind's plural, scope and status subresource. It asks a
// cluster only about kinds that are neither built in nor defined by a given CRD,
// and guesses, saying so, where there is no cluster to ask.
type resourceFinder struct {
	known []watch.Resource
	// catalog returns nil if there is no cluster to ask.
	catalog func() *watch.Catalog
	note    func(string)
}

// find prefers the given version, which may be empty: versions can differ in their subresources.
func (f *resourceFinder) find(spelling, version string) (watch.Resource, error) {
	written := schema.ParseGroupKind(strings.TrimSpace(spelling))
	name, qualifier := strings.ToLower(written.Kind), strings.ToLower(written.Group)
	matches := slices.DeleteFunc(slices.Clone(f.known), func(r watch.Resource) bool {
		return name != r.Plural && name != strings.ToLower(r.Kind) || !slices.Contains([]string{"", r.Group, r.Version + "." + r.Group}, qualifier)
	})
	if len(matches) > 0 {
		return matches[max(0, slices.IndexFunc(matches, func(r watch.Resource) bool { return r.Version == version }))], nil
	}
	if catalog := f.catalog(); catalog != nil {
		kind, _ := catalog.Resolve(spelling)
		if r, served := catalog.Version(kind.WithVersion(version)); served {
			return r, nil
		}
		if r, served := catalog.Preferred(kind); served {
			return r, nil
		}
	}
	// Every custom resource's group has a dot.
	if !strings.Contains(qualifier, ".") {
		return watch.Resource{}, fmt.Errorf("the kind %q is not known: write it as Kind.group", spelling)
	}
	guess := watch.Resource{Group: qualifier, Kind: written.Kind, Plural: name, Namespaced: true, HasStatus: true}
	if written.Kind != name || !strings.HasSuffix(name, "s") {
		guess.Plural = pluralOf(written.WithVersion(""))
	}
	f.known = append(f.known, guess)
	f.note(fmt.Sprintf("the CRD of %s was not found, so it is taken to be %s, namespaced and with a status subresource: to be sure, give the CRD with -f",
		written, guess.GroupResource()))
	return guess, nil
}

func pluralOf(kind schema.GroupVersionKind) string {
	// The library would make "gatewaies".
	if name := strings.ToLower(kind.Kind); slices.ContainsFunc([]string{"ay", "ey", "oy"}, func(end string) bool { return strings.HasSuffix(name, end) }) {
		return name + "s"
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.Resource
}

// builtInResources returns Kubernetes' stable kinds, the core group's first, and Parent.
func builtInResources() []watch.Resource {
	resources := []watch.Resource{{
		Group: v1alpha1.GroupVersion.Group, Version: v1alpha1.GroupVersion.Version, Kind: "Parent", Plural: "parents", Namespaced: true, HasStatus: true,
	}}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		stable := kind.Version == "v1" || kind.Version == "v2"
		if !stable || !scheme.Scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) {
			continue
		}
		_, hasStatus := goType.FieldByName("Status")
		resources = append(resources, watch.Resource{
			Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Plural: pluralOf(kind),
			Namespaced: !slices.Contains(clusterScoped, kind.Kind), HasStatus: hasStatus,
		})
	}
	slices.SortFunc(resources, func(a, b watch.Resource) int { return cmp.Compare(a.Group, b.Group) })
	return resources
}

// clusterScoped are the stable built-in kinds that have no namespace. Their Go types do not tell.
var clusterScoped = strings.Fields(`
	CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle ComponentStatus CSIDriver CSINode
	DeviceClass DeviceTaintRule FlowSchema IngressClass IPAddress MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
	MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass PriorityLevelConfiguration ResourceSlice
	RuntimeClass ServiceCIDR StorageClass StorageVersionMigration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
	ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`)

// definedBy returns the versions of a CustomResourceDefinition.
func definedBy(crd *unstructured.Unstructured) ([]watch.Resource, error) {
	var definition struct {
		Spec struct {
			Group, Scope string
			Names        struct{ Kind, Plural string }
			Versions     []struct {
				Name         string
				Subresources struct{ Status *struct{} }
			}
		}
	}
	data, err := crd.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, &definition)
	}
	spec := definition.Spec
	if err != nil || spec.Group == "" || spec.Names.Kind == "" || spec.Names.Plural == "" || len(spec.Versions) == 0 {
		return nil, fmt.Errorf("the CRD %s needs spec.group, spec.names and spec.versions", crd.GetName())
	}
	var resources []watch.Resource
	for _, version := range spec.Versions {
		resources = append(resources, watch.Resource{
			Group: spec.Group, Version: version.Name, Kind: spec.Names.Kind, Plural: spec.Names.Plural,
			Namespaced: spec.Scope != "Cluster", HasStatus: version.Subresources.Status != nil,
		})
	}
	return resources, nil
}
