// Package lookup completes a view with what no watch brings: controllers that are
// nobody's children, and fields of ConfigMaps. What it reads becomes a row. The
// controller, the kubectl plugin and its offline commands all take their views here.
package lookup

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

// readsAtOnce keeps a family that needs many reads from holding a worker.
const readsAtOnce = 32

// Reader is the part of [kube.Client] that a lookup uses.
type Reader interface {
	Metadata(context.Context, watch.Resource, types.NamespacedName) (*metav1.PartialObjectMetadata, error)
	Get(context.Context, watch.Resource, types.NamespacedName) (*unstructured.Unstructured, error)
}

// Viewer takes the views of one parent.
type Viewer struct {
	Reader Reader
	// Take returns a view of the index as it is now, and Record commits an event to that index.
	Take   func() *family.View
	Record func(index.Event)
}

// Try returns the view after one batch of reads, or nil if more are needed. If a
// read fails, the view is blind and the error asks for a retry.
func (v Viewer) Try(ctx context.Context) (*family.View, error) {
	view := v.Take()
	if view.Blind != nil && view.Blind.Passing {
		return view, nil // until the watch is live, an owner may only seem to be unindexed
	}
	controllers, err := readOwners(ctx, v.Reader, view)
	if controllers != nil {
		v.Record(index.Put(controllers))
		view = v.Take()
	}
	if view.Unsettled() && (view.Blind == nil || !view.Blind.Passing && err == nil) {
		return nil, err
	}
	fetched, more, fetchErr := readFields(ctx, v.Reader, view)
	if fetched != nil {
		v.Record(index.Put(fetched))
		view = v.Take()
	}
	if more {
		return nil, err
	}
	return view, cmp.Or(err, fetchErr)
}

// View tries until there is a view or an error, for a caller that nobody waits behind.
func (v Viewer) View(ctx context.Context) (*family.View, error) {
	for {
		if view, err := v.Try(ctx); view != nil || err != nil {
			return view, err
		}
	}
}
