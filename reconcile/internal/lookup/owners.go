package lookup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/rollup"
)

const (
	// arrivalTime is how long to wait for a labelled controller's own event,
	// which never comes if the controller loses its label first.
	arrivalTime = 10 * time.Second
	// A forbidden read is tried again, ever less often, since the right may be granted.
	firstRecheck, longestRecheck = 2 * time.Second, time.Minute
)

// readOwners reads those of a view's unindexed owners that are due, and stops at
// the first failure. It returns the row to put in the index, or nil if the one there
// is right. An answer or a failure stays in it while some child names that controller.
func readOwners(ctx context.Context, reader Reader, view *family.View) (_ *index.Controllers, err error) {
	known, now, reads := view.World.Lookups(view.Parent.UID), view.World.Now, 0
	lookups := make(map[types.UID]index.Lookup, len(view.UnindexedOwners))
	for uid, owner := range view.UnindexedOwners {
		found, ok := known[uid]
		due := !ok || found.Standing == index.Unread || found.Expires > 0 && found.Expires <= now.Unix()
		if due && err == nil && reads < readsAtOnce {
			found, err = read(ctx, reader, view, owner, found)
			ok, reads = true, reads+1
		}
		if ok {
			lookups[uid] = found
		}
	}
	if maps.Equal(lookups, known) {
		return nil, err
	}
	return &index.Controllers{Parent: view.Parent.UID, Lookups: lookups}, err
}

func read(ctx context.Context, reader Reader, view *family.View, owner rollup.UnindexedOwner, last index.Lookup) (index.Lookup, error) {
	// A controller that Brood has no way to see cannot count in its child's stead.
	resource, served := view.World.Catalog.Preferred(owner.GroupKind())
	if !served || len(rest.IsValidPathSegmentName(owner.Name)) > 0 || resource.Namespaced && owner.Namespace == "" {
		return index.Lookup{Standing: index.Outside}, nil
	}
	now := view.World.Now
	live, err := reader.Metadata(ctx, resource, types.NamespacedName{Namespace: owner.Namespace, Name: owner.Name})
	switch {
	case apierrors.IsNotFound(err), err == nil && live.UID != owner.UID:
		gone := index.Lookup{Standing: index.Gone}
		if resource.Namespaced {
			gone.Namespace = owner.Namespace
		}
		return gone, nil
	case apierrors.IsForbidden(err):
		since := cmp.Or(last.Since, now.Unix())
		delay := min(max(now.Sub(time.Unix(since, 0))/2, firstRecheck), longestRecheck)
		return index.Lookup{Standing: index.Outside, Since: since, Expires: now.Add(delay).Unix()}, nil
	case apierrors.IsMethodNotSupported(err), err == nil && family.StandingOf(view.Parent, owner.GroupKind(), live) == index.Outside:
		return index.Lookup{Standing: index.Outside}, nil
	case err != nil:
		err = fmt.Errorf("reading the controller %s/%s: %w", owner.Kind, owner.Name, err)
		if last.Standing == index.Unread {
			return last, err // the grace is counted from the first failure
		}
		return index.Lookup{Standing: index.Unread, Cause: health.Clip(err.Error()), Since: now.Unix()}, err
	}
	found := index.Lookup{Standing: family.StandingOf(view.Parent, owner.GroupKind(), live)}
	if owners := index.OwnersOf(live); len(owners) > 0 && owners[0].Controller {
		found.Controller = owners[0]
	}
	if found.Standing == index.Inside && view.Parent.Kind.Watched[owner.GroupKind()] {
		found.Expires = now.Add(arrivalTime).Unix()
	}
	return found, nil
}
