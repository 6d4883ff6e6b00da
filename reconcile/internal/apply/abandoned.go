package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// ReleaseAbandoned is for a parent that has no view, as it is gone. It removes the
// finalizer from those of the rows whose results no parent awaits.
func (x Executor) ReleaseAbandoned(ctx context.Context, world family.World, rows []*index.Child) (Progress, error) {
	r := x.releaser(world)
	errs := inParallel(rows, func(row *index.Child) error {
		if err := r.release(ctx, row); err != nil {
			return fmt.Errorf("cannot release %s/%s: %w", row.Resource.Kind, row.Name, err)
		}
		return nil
	})
	if err := cmp.Or(errs...); err != nil || len(errs) < len(rows) {
		return Incomplete, err
	}
	return Done, nil
}

// releaser leaves the tries of a kind that is no longer served to the sweep.
func (x Executor) releaser(world family.World) *releaser {
	return &releaser{server: x.Server, world: world, unserved: func(schema.GroupKind) (bool, error) { return false, nil }}
}

// releaser serves one sync or one sweep, for which it reads each controller once.
type releaser struct {
	server   Server
	world    family.World
	unserved func(schema.GroupKind) (bool, error)
	answers  sync.Map // the controller's UID → func() (bool, error)
}

func (r *releaser) release(ctx context.Context, row *index.Child) error {
	if controller, controlled := row.Controller(); controlled {
		if abandoned, err := r.abandonedBy(ctx, controller, row.Namespace); !abandoned || err != nil {
			return err
		}
	}
	return release(ctx, r.server, row)
}

// abandonedBy reports whether a try's controller has stopped waiting for it.
func (r *releaser) abandonedBy(ctx context.Context, controller index.Owner, namespace string) (bool, error) {
	at := slices.IndexFunc(r.world.Kinds, func(kind *parentkind.Kind) bool { return kind.Resource.GroupKind() == controller.GroupKind() })
	if at < 0 {
		// Asked for each try, as the ParentKind may have come back.
		return r.unserved(controller.GroupKind())
	}
	answer, _ := r.answers.LoadOrStore(controller.UID, sync.OnceValues(func() (bool, error) {
		return r.gone(ctx, r.world.Kinds[at], controller, namespace)
	}))
	return answer.(func() (bool, error))()
}

// gone reports whether a parent is no longer Brood's to keep. The index is enough
// to show that it is there; that it is gone takes a live read.
func (r *releaser) gone(ctx context.Context, kind *parentkind.Kind, controller index.Owner, namespace string) (bool, error) {
	name := types.NamespacedName{Namespace: namespace, Name: controller.Name}
	if !kind.Resource.Namespaced || len(rest.IsValidPathSegmentName(name.Name)) > 0 {
		return true, nil
	}
	if awaits(kind, r.world.Object(controller.GroupKind(), name), controller.UID) {
		return false, nil
	}
	live, err := r.server.Get(ctx, kind.Resource, name)
	if err != nil {
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return false, fmt.Errorf("reading %s/%s, which controls a try: %w", controller.Kind, controller.Name, err)
	}
	return !awaits(kind, index.NewObject(live), controller.UID), nil
}

func awaits(kind *parentkind.Kind, obj *index.Object, uid types.UID) bool {
	if obj == nil || obj.UID != uid || obj.Deleting {
		return false
	}
	parent, err := kind.Read(obj)
	return err != nil || parent.Selected
}
