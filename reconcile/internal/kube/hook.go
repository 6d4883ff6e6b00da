package kube

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/watch"
)

// HoldForHook sets or removes the hook's finalizer and its label together, and
// returns the parent as stored. It fails with a conflict unless the parent is
// still at the given version, which keeps the finalizers of others.
func (c *Client) HoldForHook(ctx context.Context, resource watch.Resource, parent metav1.Object, hold bool) (*unstructured.Unstructured, error) {
	finalizers := slices.DeleteFunc(slices.Clone(parent.GetFinalizers()), func(name string) bool { return name == v1alpha1.FinalizerHook })
	var label *string
	if hold {
		finalizers, label = append(finalizers, v1alpha1.FinalizerHook), new("true")
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{
		"resourceVersion": parent.GetResourceVersion(), "finalizers": finalizers, "labels": map[string]*string{v1alpha1.LabelHeldByHook: label},
	}})
	if err != nil {
		return nil, err
	}
	return c.client(resource, parent.GetNamespace()).Patch(ctx, parent.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
}
