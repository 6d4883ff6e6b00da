package kube

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/watch"
)

// Put makes an object as desired: by a create if observed is nil, and else by a
// patch of what differs, which fails with a conflict if the object has changed.
// The server drops the fields that it does not know. Put returns the stored metadata.
func (c *Client) Put(ctx context.Context, resource watch.Resource, observed, desired *unstructured.Unstructured) (metav1.Object, error) {
	if observed == nil {
		return c.client(resource, desired.GetNamespace()).Create(ctx, desired, metav1.CreateOptions{FieldManager: fieldManager})
	}
	patch := &unstructured.Unstructured{Object: difference(observed.Object, desired.Object)}
	patch.SetResourceVersion(observed.GetResourceVersion())
	return send(ctx, c.metadataPatches, TargetOf(resource, observed), types.MergePatchType, patch.Object)
}

// difference returns the merge patch that leads from one object to another.
func difference(from, to map[string]any) map[string]any {
	patch := map[string]any{}
	for name := range from {
		if _, kept := to[name]; !kept {
			patch[name] = nil
		}
	}
	for name, value := range to {
		before, wasMap := from[name].(map[string]any)
		switch after, isMap := value.(map[string]any); {
		case reflect.DeepEqual(from[name], value):
		case wasMap && isMap:
			patch[name] = difference(before, after)
		default:
			patch[name] = value
		}
	}
	return patch
}
