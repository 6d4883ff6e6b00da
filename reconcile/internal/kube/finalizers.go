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

// SetHookFinalizer gives a parent the hook's finalizer, and with it the label by
// which a list can find it and its holder. With no holder it takes both away. The
// same write removes any finalizers that are replaced. It returns the parent as
// stored, and fails with a conflict if the parent has changed.
func (c *Client) SetHookFinalizer(ctx context.Context, resource watch.Resource, parent metav1.Object, holder string, replaced ...string) (*unstructured.Unstructured, error) {
	finalizers := without(parent.GetFinalizers(), append(replaced, v1alpha1.FinalizerHook)...)
	labels := map[string]string{}
	maps.Copy(labels, parent.GetLabels())
	if delete(labels, v1alpha1.LabelHeldByHook); holder != "" {
		finalizers, labels[v1alpha1.LabelHeldByHook] = append(finalizers, v1alpha1.FinalizerHook), holder
	}
	patch := append(finalizerPatch(parent, finalizers), operation{Op: "add", Path: "/metadata/labels", Value: labels})
	return send(ctx, c.children, TargetOf(resource, parent), types.JSONPatchType, patch)
}

// RemoveFinalizer leaves the object's other finalizers as they are. It is no
// error if the finalizer or the object is gone already.
func (c *Client) RemoveFinalizer(ctx context.Context, target Target, finalizer string) error {
	// A try nearly always has no other finalizer, and guessing so saves a read.
	var err error
	if finalizer == v1alpha1.FinalizerResult {
		guess := &metav1.ObjectMeta{UID: target.UID, Finalizers: []string{finalizer}}
		if _, err = send(ctx, c.metadataPatches, target, types.JSONPatchType, finalizerPatch(guess, []string{})); !apierrors.IsInvalid(err) {
			return ignoreNotFound(err)
		}
	}
	return ignoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := c.Metadata(ctx, target.Resource, target.NamespacedName)
		switch {
		case err != nil || live.UID != target.UID || !slices.Contains(live.Finalizers, finalizer):
		case finalizer == v1alpha1.FinalizerHook:
			_, err = c.SetHookFinalizer(ctx, target.Resource, live, "")
		default:
			_, err = send(ctx, c.metadataPatches, target, types.JSONPatchType, finalizerPatch(live, without(live.Finalizers, finalizer)))
		}
		return err
	}))
}

// finalizerPatch applies only to the object that is given: at its resource
// version if it has one, and else with its UID and finalizers.
func finalizerPatch(obj metav1.Object, finalizers []string) []operation {
	patch := []operation{{Op: "replace", Path: "/metadata/resourceVersion", Value: obj.GetResourceVersion()}}
	if obj.GetResourceVersion() == "" {
		patch = []operation{{Op: "test", Path: "/metadata/uid", Value: obj.GetUID()}, {Op: "test", Path: "/metadata/finalizers", Value: obj.GetFinalizers()}}
	}
	return append(patch, operation{Op: "add", Path: "/metadata/finalizers", Value: finalizers})
}

// without never returns nil, which a patch would send as null.
func without(finalizers []string, removed ...string) []string {
	return slices.DeleteFunc(append([]string{}, finalizers...), func(name string) bool { return slices.Contains(removed, name) })
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
