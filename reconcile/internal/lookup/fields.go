package lookup

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/family"
)

// readFields reads those declared ConfigMaps that expressions name fields of, and
// that have changed. Their watch brings only metadata, so that nobody else pays
// for the data. It returns the row to put in the index, or nil if the one there
// is right, and whether more must be read.
func readFields(ctx context.Context, reader Reader, view *family.View) (_ *index.Fetched, more bool, err error) {
	known, fields, reads := view.World.Fetched(view.Parent.UID), map[types.UID]index.Kept{}, 0
	for _, row := range view.Rows {
		if row.Kept == nil || row.Kept.Unread == "" || !view.Parent.Created(row) {
			continue
		}
		kept := known[row.UID]
		switch {
		case kept.Unread == row.Kept.Unread, err != nil:
		case reads == readsAtOnce:
			more = true
		default:
			reads++
			kept, err = fetch(ctx, reader, row)
		}
		fields[row.UID] = kept
	}
	if maps.Equal(fields, known) {
		return nil, more, err
	}
	return &index.Fetched{Parent: view.Parent.UID, Fields: fields}, more, err
}

// fetch returns no fields for an object that is gone, which its watch will tell.
func fetch(ctx context.Context, reader Reader, row *index.Child) (kept index.Kept, _ error) {
	live, err := reader.Get(ctx, *row.Resource, types.NamespacedName{Namespace: row.Namespace, Name: row.Name})
	if err != nil && !apierrors.IsNotFound(err) {
		return kept, fmt.Errorf("reading %s/%s: %w", row.Resource.Kind, row.Name, err)
	}
	if err == nil && live.GetUID() == row.UID {
		kept = *cmp.Or((&index.Projection{Resource: *row.Resource}).Child(live).Kept, &kept)
	}
	kept.Unread = row.Kept.Unread
	return kept, nil
}
