package kube

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/watch"
)

// noVersion is a resource version that no object has: the first belongs to the
// empty store. An apply ignores the version when it creates, and else checks it.
const noVersion = "1"

// Target names one object. A write to it fails if another has taken its name.
type Target struct {
	Resource watch.Resource
	types.NamespacedName
	UID types.UID
}

// TargetOf names an object of a resource.
func TargetOf(resource watch.Resource, obj metav1.Object) Target {
	return Target{Resource: resource, NamespacedName: types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}, UID: obj.GetUID()}
}

func (c *Client) client(resource watch.Resource, namespace string) dynamic.ResourceInterface {
	return c.children.Resource(resource.GroupVersionResource()).Namespace(namespace)
}

// Validation makes a field that an object's kind lacks an error, except in a
// RunHistory of the first format. Helm does not upgrade CRDs, and work goes on
// rightly without the details that later releases have added to that format.
func Validation(obj *unstructured.Unstructured) string {
	if obj.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("RunHistory") && obj.Object["formatVersion"] == int64(v1alpha1.HistoryFormatVersion) {
		return metav1.FieldValidationIgnore
	}
	return metav1.FieldValidationStrict
}

// Create makes an object.
func (c *Client) Create(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.client(resource, obj.GetNamespace()).
		Create(ctx, obj, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: Validation(obj)})
}

// Update replaces an object that is still at its resource version.
func (c *Client) Update(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.client(resource, obj.GetNamespace()).
		Update(ctx, obj, metav1.UpdateOptions{FieldManager: fieldManager, FieldValidation: Validation(obj)})
}

// Apply sends a server-side apply to the object that has uid. With no uid it
// only creates, and fails with a conflict if the name is taken. It changes obj.
func (c *Client) Apply(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured, uid types.UID, force bool) (*unstructured.Unstructured, error) {
	if obj.SetUID(uid); uid == "" {
		obj.SetResourceVersion(noVersion)
	}
	return c.client(resource, obj.GetNamespace()).Apply(ctx, obj.GetName(), obj, metav1.ApplyOptions{FieldManager: fieldManager, Force: force})
}

// Delete deletes an object, and its dependents in the background. One that is
// gone already is no error.
func (c *Client) Delete(ctx context.Context, target Target) error {
	err := c.client(target.Resource, target.Namespace).Delete(ctx, target.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &target.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// Label sets labels on an object, and returns its metadata.
func (c *Client) Label(ctx context.Context, target Target, labels map[string]string) (metav1.Object, error) {
	return send(ctx, c.metadataPatches, target, types.MergePatchType, map[string]any{"metadata": map[string]any{"uid": target.UID, "labels": labels}})
}

func send(ctx context.Context, client dynamic.Interface, target Target, patchType types.PatchType, patch any) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return client.Resource(target.Resource.GroupVersionResource()).Namespace(target.Namespace).
		Patch(ctx, target.Name, patchType, body, metav1.PatchOptions{FieldManager: fieldManager})
}

// Exists reports whether a live list finds any object.
func (c *Client) Exists(ctx context.Context, resource watch.Resource, namespace, labels, fields string) (bool, error) {
	list, err := c.metadata.Resource(resource.GroupVersionResource()).Namespace(namespace).
		List(ctx, metav1.ListOptions{LabelSelector: labels, FieldSelector: fields})
	return err == nil && len(list.Items) > 0, err
}

// Each visits the metadata of every object that has a label, a page at a time.
func (c *Client) Each(ctx context.Context, resource watch.Resource, namespace, label string, visit func(*metav1.PartialObjectMetadata)) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.metadata.Resource(resource.GroupVersionResource()).Namespace(namespace).List(ctx, options)
	})
	return pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: label}, func(item runtime.Object) error {
		visit(item.(*metav1.PartialObjectMetadata))
		return nil
	})
}
