// Package lookup settles the controllers that the index does not hold, for the
// controller and the kubectl plugin alike. It only reads.
package lookup

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

// Controller reads a controller live, and says where it stands to a parent's family.
func Controller(ctx context.Context, reader *kube.Client, catalog *watch.Catalog, parent *parentkind.Parent, stranger rollup.UnindexedOwner) (index.Lookup, error) {
	// A controller that Brood has no way to see cannot count in its child's stead.
	resource, served := catalog.Preferred(stranger.GroupKind())
	if !served || len(rest.IsValidPathSegmentName(stranger.Name)) > 0 || resource.Namespaced && stranger.Namespace == "" {
		return index.Lookup{Standing: index.Outside}, nil
	}
	controller, err := reader.Metadata(ctx, resource, types.NamespacedName{Namespace: stranger.Namespace, Name: stranger.Name})
	switch {
	case apierrors.IsNotFound(err), err == nil && controller.UID != stranger.UID:
		return index.Lookup{Standing: index.Gone}, nil
	case apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err):
		return index.Lookup{Standing: index.Outside}, nil
	case err != nil:
		return index.Lookup{}, fmt.Errorf("reading the controller %s/%s: %w", stranger.Kind, stranger.Name, err)
	}

	family := index.ParentRefOf(controller.Namespace, controller.Labels, parent.Kind.Label)
	named := family.Value == parent.Name || family.Value == string(parent.UID)
	if !named || parent.Kind.Resource.Namespaced && family.Namespace != parent.Namespace {
		return index.Lookup{Standing: index.Outside}, nil
	}
	lookup := index.Lookup{Standing: index.Inside}
	if owners := index.OwnersOf(controller); len(owners) > 0 && owners[0].Controller {
		lookup.Controller = owners[0]
	}
	return lookup, nil
}
