package engine

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/lookup"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
)

const (
	// lookupsPerTurn keeps a family of many unindexed from holding a worker.
	lookupsPerTurn = 32
	// arrivalTime is how long a labelled controller's own event is waited for.
	// It never comes if the controller loses its label first.
	arrivalTime = 10 * time.Second
)

// settle looks at a family, after reading those controllers of its children that
// the index does not hold. It returns nil if more must be read in another turn.
// If a read fails, the view is blind and the error asks for a retry.
//
// What it reads enters the index as an event, like every other fact, and stays
// for as long as some child names that controller.
func (t *turn) settle(ctx context.Context, world family.World, parent *parentkind.Parent) (*family.View, error) {
	view := world.Look(parent)
	if view.Blind != nil && !view.Blind.Lookup {
		return view, nil
	}
	known := world.Lookups(parent.UID)
	lookups := make(map[types.UID]index.Lookup, len(view.UnindexedOwners))
	awaited := func(found index.Lookup, stranger rollup.UnindexedOwner) bool {
		return found.Standing == index.Inside && parent.Kind.Watched[stranger.GroupKind()]
	}
	var err error
	reads, complete := 0, true
	for uid, stranger := range view.UnindexedOwners {
		found, ok := known[uid]
		due := !ok || found.Standing == index.Unread || awaited(found, stranger) && t.Since.IsZero()
		if due && err == nil && reads < lookupsPerTurn {
			reads++
			found, err = t.readController(ctx, parent, stranger, found)
			ok = true
		}
		if ok {
			lookups[uid] = found
		}
		complete = complete && ok && found.Standing != index.Unread
		if awaited(found, stranger) {
			t.wakeIn(arrivalTime)
		}
	}
	if !maps.Equal(lookups, known) {
		t.apply(index.Put(&index.Controllers{Parent: parent.UID, Lookups: lookups}))
	}
	if reads == 0 {
		return view, nil
	}
	switch view = t.world().Look(parent); {
	case err != nil && view.Blind != nil:
		return view, err
	case !complete || view.Unsettled():
		t.queue.Now(t.Key)
		return nil, err
	}
	return view, nil
}

// readController keeps the first of a run of failures, from which the grace is counted.
func (t *turn) readController(ctx context.Context, parent *parentkind.Parent, stranger rollup.UnindexedOwner, last index.Lookup) (index.Lookup, error) {
	found, err := lookup.Controller(ctx, t.writer, t.catalog.Load(), parent, stranger)
	switch {
	case err == nil:
		return found, nil
	case last.Standing == index.Unread:
		return last, err
	}
	return index.Lookup{Standing: index.Unread, Cause: health.Clip(err.Error()), Since: time.Now().Unix()}, err
}
