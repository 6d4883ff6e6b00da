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

// ReleaseParent removes the hook's finalizer. It is no error if that or the parent is gone already.
func (c *Client) ReleaseParent(ctx context.Context, parent Target) error {
	return c.whileHeld(ctx, parent, v1alpha1.FinalizerHook, func(live metav1.Object) error {
		_, err := c.SetHookFinalizer(ctx, parent.Resource, live, "")
		return err
	})
}

// ReleaseTry removes a try's finalizer, and in the same write gives a Job its
// ttlSecondsAfterFinished, unless ttl is nil. The controller is the one that the
// caller saw, if any: a try that another has adopted since is left as it is.
// It is no error if the finalizer or the try is gone already.
func (c *Client) ReleaseTry(ctx context.Context, try Target, controller types.UID, ttl *int64) error {
	write := func(patch ...operation) error {
		if ttl != nil {
			patch = append(patch, operation{Op: "add", Path: "/spec/ttlSecondsAfterFinished", Value: *ttl})
		}
		_, err := send(ctx, c.metadataPatches, try, types.JSONPatchType, patch)
		return err
	}
	// A try nearly always has one owner and one finalizer, and guessing so saves a read.
	if controller != "" {
		err := write(
			operation{Op: "test", Path: "/metadata/uid", Value: try.UID},
			operation{Op: "test", Path: "/metadata/ownerReferences/0/uid", Value: controller},
			operation{Op: "test", Path: "/metadata/ownerReferences/0/controller", Value: true},
			operation{Op: "test", Path: "/metadata/finalizers", Value: []string{v1alpha1.FinalizerResult}},
			operation{Op: "add", Path: "/metadata/finalizers", Value: []string{}},
		)
		if !apierrors.IsInvalid(err) {
			return ignoreNotFound(err)
		}
	}
	return c.whileHeld(ctx, try, v1alpha1.FinalizerResult, func(live metav1.Object) error {
		if now := metav1.GetControllerOf(live); now != nil && now.UID != controller {
			return nil
		}
		return write(finalizerPatch(live, without(live.GetFinalizers(), v1alpha1.FinalizerResult))...)
	})
}

// whileHeld calls release with the live object, if that has the finalizer, and again after a conflict.
func (c *Client) whileHeld(ctx context.Context, target Target, finalizer string, release func(live metav1.Object) error) error {
	return ignoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := c.Metadata(ctx, target.Resource, target.NamespacedName)
		if err != nil || live.UID != target.UID || !slices.Contains(live.Finalizers, finalizer) {
			return err
		}
		return release(live)
	}))
}

// finalizerPatch applies only at the resource version of the object that is given.
func finalizerPatch(obj metav1.Object, finalizers []string) []operation {
	return []operation{
		{Op: "replace", Path: "/metadata/resourceVersion", Value: obj.GetResourceVersion()},
		{Op: "add", Path: "/metadata/finalizers", Value: finalizers},
	}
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
