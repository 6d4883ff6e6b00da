package inspect

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/watch"
)

// Finalizers returns the function by which one of Brood's finalizers is removed
// from an object, as the controller removes it.
func Finalizers(cluster *rest.Config) (func(ctx context.Context, resource watch.Resource, obj metav1.Object, finalizer string) error, error) {
	client, err := kube.New(cluster, lookupQPS)
	return func(ctx context.Context, resource watch.Resource, obj metav1.Object, finalizer string) error {
		return client.RemoveFinalizer(ctx, kube.TargetOf(resource, obj), finalizer)
	}, err
}
