package kube

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/watch"
)

// SetHookFinalizer gives a parent the hook's finalizer, or takes it away, and
// returns the parent as stored. It fails with a conflict if the parent has changed.
func (c *Client) SetHookFinalizer(ctx context.Context, resource watch.Resource, parent metav1.Object, present bool) (*unstructured.Unstructured, error) {
	return send(ctx, c.children, TargetOf(resource, parent), types.JSONPatchType, finalizerPatch(parent, v1alpha1.FinalizerHook, present))
}

// RemoveFinalizer leaves the object's other finalizers as they are. It is no
// error if the finalizer or the object is gone already.
func (c *Client) RemoveFinalizer(ctx context.Context, target Target, finalizer string) error {
	// A try nearly always has no other finalizer, and guessing so saves a read.
	var err error
	if finalizer == v1alpha1.FinalizerResult {
		guess := &metav1.ObjectMeta{UID: target.UID, Finalizers: []string{finalizer}}
		if _, err = send(ctx, c.metadataPatches, target, types.JSONPatchType, finalizerPatch(guess, finalizer, false)); !apierrors.IsInvalid(err) {
			return ignoreNotFound(err)
		}
	}
	return ignoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := c.Metadata(ctx, target.Resource, target.NamespacedName)
		if err == nil && live.UID == target.UID && slices.Contains(live.Finalizers, finalizer) {
			_, err = send(ctx, c.metadataPatches, target, types.JSONPatchType, finalizerPatch(live, finalizer, false))
		}
		return err
	}))
}

// finalizerPatch applies only to the object that is given: at its resource
// version if it has one, and else with its UID and finalizers.
func finalizerPatch(obj metav1.Object, finalizer string, present bool) []operation {
	patch := []operation{{Op: "replace", Path: "/metadata/resourceVersion", Value: obj.GetResourceVersion()}}
	if obj.GetResourceVersion() == "" {
		patch = []operation{{Op: "test", Path: "/metadata/uid", Value: obj.GetUID()}, {Op: "test", Path: "/metadata/finalizers", Value: obj.GetFinalizers()}}
	}
	finalizers := slices.DeleteFunc(append([]string{}, obj.GetFinalizers()...), func(name string) bool { return name == finalizer })
	labels := map[string]string{}
	maps.Copy(labels, obj.GetLabels())
	if delete(labels, v1alpha1.LabelHeldByHook); present {
		finalizers, labels[v1alpha1.LabelHeldByHook] = append(finalizers, finalizer), "true"
	}
	// The hook's finalizer comes and goes with a label, by which a list can find it.
	if finalizer == v1alpha1.FinalizerHook {
		patch = append(patch, operation{Op: "add", Path: "/metadata/labels", Value: labels})
	}
	return append(patch, operation{Op: "add", Path: "/metadata/finalizers", Value: finalizers})
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
