package kube

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/watch"
)

// ReadByGet reports whether one object of a resource is read by get, which
// Brood's roles therefore grant on it.
//
// Any other is read by a list that selects its name, because get on "*" would
// cover pods/exec and nodes/proxy too. Such a list waits up to 100 ms for the
// server's cache to catch up, which is too long for what is read before every
// create, or for every workload.
func ReadByGet(resource watch.Resource) bool {
	return slices.Contains([]string{"parents.brood.dev", "runhistories.brood.dev", "replicasets.apps", "jobs.batch"}, resource.GroupResource().String())
}

// Get reads a whole object live.
func (c *Client) Get(ctx context.Context, resource watch.Resource, name types.NamespacedName) (*unstructured.Unstructured, error) {
	return readOne(ctx, c.client(resource, name.Namespace), resource, name)
}

// Metadata reads an object's metadata live.
func (c *Client) Metadata(ctx context.Context, resource watch.Resource, name types.NamespacedName) (*metav1.PartialObjectMetadata, error) {
	if !resource.Namespaced {
		name.Namespace = ""
	}
	return readOne(ctx, c.metadata.Resource(resource.GroupVersionResource()).Namespace(name.Namespace), resource, name)
}

// reader is a dynamic or a metadata client.
type reader[Item metav1.Object, List runtime.Object] interface {
	Get(context.Context, string, metav1.GetOptions, ...string) (Item, error)
	List(context.Context, metav1.ListOptions) (List, error)
}

// readOne makes do with either verb, since users' roles may grant only one.
func readOne[Item metav1.Object, List runtime.Object](ctx context.Context, client reader[Item, List], resource watch.Resource, name types.NamespacedName) (Item, error) {
	first := func() (Item, error) { return listOne(ctx, client, resource, name) }
	second := func() (Item, error) { return client.Get(ctx, name.Name, metav1.GetOptions{}) }
	if ReadByGet(resource) {
		first, second = second, first
	}
	item, err := first()
	if apierrors.IsForbidden(err) {
		if item, err := second(); !apierrors.IsForbidden(err) {
			return item, err
		}
	}
	return item, err
}

func listOne[Item metav1.Object, List runtime.Object](ctx context.Context, client reader[Item, List], resource watch.Resource, name types.NamespacedName) (none Item, _ error) {
	list, err := client.List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name.Name).String()})
	if err != nil {
		return none, err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return none, err
	}
	for _, listed := range items {
		// An aggregated server may ignore the selector.
		if item, ok := listed.(Item); ok && item.GetName() == name.Name && item.GetNamespace() == name.Namespace {
			return item, nil
		}
	}
	return none, apierrors.NewNotFound(resource.GroupResource(), name.Name)
}
