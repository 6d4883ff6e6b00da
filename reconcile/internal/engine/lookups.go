package engine

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/lookup"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rebuild"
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
		found, ok := known[uid]
		awaited := ok && found.Standing == index.Inside && parent.Kind.Watched[stranger.GroupKind()]
		if (!ok || awaited && t.Since.IsZero()) && err == nil && reads < lookupsPerTurn {
			reads++
			found, err = lookup.Controller(ctx, t.writer, t.catalog.Load(), parent, stranger)
			ok = err == nil
		}
		if complete = complete && ok; ok {
			lookups[uid] = found
		}
		if found.Standing == index.Inside && parent.Kind.Watched[stranger.GroupKind()] {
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
