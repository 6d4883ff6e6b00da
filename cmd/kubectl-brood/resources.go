package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/watch"
)

// resourceFinder tells a kind's plural, scope and status subresource. It asks a
// cluster only about kinds that are neither built in nor defined by a given CRD,
// and guesses, saying so, where there is no cluster to ask.
type resourceFinder struct {
	known, guessed []watch.Resource
	// catalog returns nil if there is no cluster to ask.
	catalog func() *watch.Catalog
	note    func(string)
}

// find prefers the given version, which may be empty: versions can differ in their subresources.
func (f *resourceFinder) find(spelling, version string) (watch.Resource, error) {
	if r, found := lookUp(watch.CatalogOf(slices.Concat(f.known, f.guessed)...), spelling, version); found {
		return r, nil
	}
	if r, found := lookUp(f.catalog(), spelling, version); found {
		return r, nil
	}
	written := inspect.GuessKind(spelling)
	// Every custom resource's group has a dot.
	if !strings.Contains(written.Group, ".") {
		return watch.Resource{}, fmt.Errorf("the kind %q is not known: write it as Kind.group", spelling)
	}
	guess := watch.GuessResource(schema.GroupVersionKind{Group: strings.ToLower(written.Group), Version: written.Version, Kind: written.Kind})
	if written.Kind == strings.ToLower(written.Kind) && strings.HasSuffix(written.Kind, "s") {
		guess.Plural = written.Kind
	}
	f.guessed = append(f.guessed, guess)
	f.note(fmt.Sprintf("the CRD of %s was not found, so it is taken to be %s, namespaced and with a status subresource: to be sure, give the CRD with -f",
		written.GroupKind(), guess.GroupResource()))
	return guess, nil
}

// named finds a resource by its plural. It never guesses, since no plural gives away its kind's capitals.
func (f *resourceFinder) named(name schema.GroupVersionResource) (watch.Resource, error) {
	if at := slices.IndexFunc(f.known, func(r watch.Resource) bool { return r.GroupVersionResource() == name }); at >= 0 {
		return f.known[at], nil
	}
	if r, found := lookUp(f.catalog(), name.GroupResource().String(), name.Version); found && r.GroupVersionResource() == name {
		return r, nil
	}
	return watch.Resource{}, fmt.Errorf("the resource %s of %s is not known: give its CRD with -f, or use a cluster that has it", name.Resource, name.GroupVersion())
}

func lookUp(catalog *watch.Catalog, spelling, version string) (watch.Resource, bool) {
	if catalog == nil {
		return watch.Resource{}, false
	}
	kind, _ := catalog.Resolve(spelling)
	if r, served := catalog.Version(kind.WithVersion(version)); served {
		return r, true
	}
	return catalog.Preferred(kind)
}

// resourcesOf returns the built-in kinds and those that the documents define, beside the faults of their CRDs.
func resourcesOf(documents []manifest.Document) (resources []watch.Resource, faults error) {
	resources = builtInResources()
	for _, d := range documents {
		if !d.IsDefinition() {
			continue
		}
		defined, err := definedBy(d.Object)
		if resources = append(resources, defined...); err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", d.Position, err))
		}
	}
	return resources, faults
}

// kindsAmong is resourcesOf with a guess for each kind of the documents that has no complete CRD.
func kindsAmong(documents []manifest.Document) []watch.Resource {
	resources, _ := resourcesOf(documents)
	for _, d := range documents {
		kind := d.Object.GroupVersionKind()
		if !slices.ContainsFunc(resources, func(r watch.Resource) bool { return r.GroupVersionKind() == kind }) {
			resources = append(resources, watch.GuessResource(kind))
		}
	}
	return resources
}

// builtInResources returns Kubernetes' stable kinds, and Parent.
func builtInResources() []watch.Resource {
	resources := []watch.Resource{watch.GuessResource(v1alpha1.GroupVersion.WithKind("Parent"))}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		stable := kind.Version == "v1" || kind.Version == "v2"
		if !stable || !scheme.Scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) {
			continue
		}
		r := watch.GuessResource(kind)
		_, r.HasStatus = goType.FieldByName("Status")
		r.Namespaced = !slices.Contains(clusterScoped, kind.Kind)
		resources = append(resources, r)
	}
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
