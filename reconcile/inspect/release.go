package inspect

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/watch"
)

// Finalizers returns the function by which one of Brood's finalizers is removed
// from an object, as the controller removes it.
func Finalizers(cluster *rest.Config) (func(ctx context.Context, resource watch.Resource, obj metav1.Object, finalizer string) error, error) {
	client, err := kube.New(cluster, lookupQPS)
	return func(ctx context.Context, resource watch.Resource, obj metav1.Object, finalizer string) error {
		if finalizer == v1alpha1.FinalizerResult {
			return apply.ReleaseTry(ctx, client, resource, obj)
		}
		return client.ReleaseParent(ctx, kube.TargetOf(resource, obj))
	}, err
}
