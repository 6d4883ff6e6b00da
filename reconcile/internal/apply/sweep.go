package apply

import (
	"cmp"
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/watch"
)

// Sweeper finds, by lists, the finalizers that no watch brings to a sync, as when
// a ParentKind was deleted while Brood was down.
type Sweeper struct {
	Client *kube.Client
	World  family.World
	// Unserved says that no ParentKind at all names a kind, not even an invalid
	// one. Where that cannot be told, it gives an error.
	Unserved func(schema.GroupKind) (bool, error)
}

// Sweep releases the abandoned tries of one kind, and those of its objects that
// were held for a finalize hook which is gone.
func (s Sweeper) Sweep(ctx context.Context, resource watch.Resource, namespace string) (err error) {
	if resource.Namespaced {
		tries := &releaser{server: s.Client, world: s.World, unserved: s.Unserved}
		err = s.each(ctx, resource, namespace, v1alpha1.LabelChild, v1alpha1.FinalizerResult, func(obj metav1.Object) error {
			return tries.release(ctx, rowOf(resource, obj))
		})
	}
	if unserved, unknown := s.Unserved(resource.GroupKind()); !unserved {
		return errors.Join(err, unknown)
	}
	return errors.Join(err, s.each(ctx, resource, namespace, v1alpha1.LabelHeldByHook, v1alpha1.FinalizerHook, func(obj metav1.Object) error {
		// Asked again, as the ParentKind may have come back.
		if unserved, err := s.Unserved(resource.GroupKind()); !unserved {
			return err
		}
		_, err := s.Client.SetHookFinalizer(ctx, resource, obj, "")
		return err
	}))
}

// each visits the objects that have a label and a finalizer, and goes on after a failure.
func (s Sweeper) each(ctx context.Context, resource watch.Resource, namespace, label, finalizer string, visit func(metav1.Object) error) error {
	var failure error
	err := s.Client.Each(ctx, resource, namespace, label, func(obj *metav1.PartialObjectMetadata) {
		if slices.Contains(obj.Finalizers, finalizer) {
			failure = cmp.Or(failure, visit(obj))
		}
	})
	// What cannot be listed was never created either.
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
		err = nil
	}
	return errors.Join(err, failure)
}
