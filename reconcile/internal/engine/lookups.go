package engine

import (
	"context"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rebuild"
	"brood.dev/brood/reconcile/internal/rollup"
)

const (
	// lookupsPerTurn keeps a family of many strangers from holding a worker.
	lookupsPerTurn = 32
	// arrivalTime is how long a labelled controller's own event is waited for.
	// It never comes if the controller loses its label first.
	arrivalTime = 10 * time.Second
)

// settle looks at a family, after reading those controllers of its children that
// the index does not hold. It returns nil if more must be read in another turn.
//
// What it reads enters the index as an event, like every other fact, and stays
// for as long as some child names that controller.
func (t *turn) settle(ctx context.Context, world rebuild.World, parent *parentkind.Parent) (*rebuild.View, error) {
	view := world.Look(parent)
	if view.Blind != nil {
		return view, nil
	}
	known := world.Lookups(parent.UID)
	lookups := make(map[types.UID]index.Lookup, len(view.Strangers))
	var err error
	reads, complete := 0, true
	for uid, stranger := range view.Strangers {
		lookup, ok := known[uid]
		awaited := ok && lookup.Standing == index.Inside && parent.Kind.Watched[stranger.GroupKind()]
		if (!ok || awaited && t.Since.IsZero()) && err == nil && reads < lookupsPerTurn {
			reads++
			lookup, err = t.lookUp(ctx, parent, stranger)
			ok = err == nil
		}
		if complete = complete && ok; ok {
			lookups[uid] = lookup
		}
		if lookup.Standing == index.Inside && parent.Kind.Watched[stranger.GroupKind()] {
			t.wakeIn(arrivalTime)
		}
	}
	if maps.Equal(lookups, known) {
		return view, err
	}
	t.apply(index.Put(&index.Controllers{Parent: parent.UID, Lookups: lookups}))
	if reads == 0 {
		return view, nil
	}
	if view = t.world().Look(parent); !complete || view.Unsettled() {
		t.queue.Now(t.Key)
		return nil, err
	}
	return view, nil
}

func (t *turn) lookUp(ctx context.Context, parent *parentkind.Parent, stranger rollup.Stranger) (index.Lookup, error) {
	// A controller that Brood has no way to see cannot count in its child's stead.
	resource, served := t.catalog.Load().Preferred(stranger.GroupKind())
	if !served || len(rest.IsValidPathSegmentName(stranger.Name)) > 0 || resource.Namespaced && stranger.Namespace == "" {
		return index.Lookup{Standing: index.Outside}, nil
	}
	controller, err := t.writer.Metadata(ctx, resource, types.NamespacedName{Namespace: stranger.Namespace, Name: stranger.Name})
	switch {
	case apierrors.IsNotFound(err), err == nil && controller.UID != stranger.UID:
		return index.Lookup{Standing: index.Gone}, nil
	case apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err):
		return index.Lookup{Standing: index.Outside}, nil
	case err != nil:
		return index.Lookup{}, fmt.Errorf("reading the controller %s/%s: %w", stranger.Kind, stranger.Name, err)
	}

	family := index.FamilyOf(controller.Namespace, controller.Labels, parent.Kind.Label)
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
