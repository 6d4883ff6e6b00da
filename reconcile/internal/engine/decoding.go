package engine

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
)

const (
	// A namespace's syncs may hold this much of decoded parents at once, or one
	// parent of any size. All namespaces together may hold twice as much.
	namespaceDecoding = 32 << 20
	// A parent under this size waits for nothing. The number of workers bounds these.
	smallParent = 1 << 20
)

// decoding bounds the memory that decoded parents take, for all kinds together.
type decoding struct {
	namespaces *family.Gate
	all        *semaphore.Weighted
}

func newDecoding() decoding {
	return decoding{namespaces: family.NewGate(namespaceDecoding), all: semaphore.NewWeighted(2 * namespaceDecoding)}
}

// reserve waits until there is room to decode a parent, and returns the function that gives it back.
func (d decoding) reserve(ctx context.Context, parent *index.Object) (release func(), err error) {
	size := min(parent.DecodedSize(), namespaceDecoding)
	if size < smallParent {
		return func() {}, nil
	}
	leave, err := d.namespaces.Enter(ctx, parent.Namespace, size)
	if err != nil {
		return nil, err
	}
	if err := d.all.Acquire(ctx, size); err != nil {
		leave()
		return nil, err
	}
	return func() {
		d.all.Release(size)
		leave()
	}, nil
}

// read decodes a parent. If the index holds only a stub of one that is within its
// namespace's limit, it is read from the server for this one sync.
func (c *controller) read(ctx context.Context, obj *index.Object) (*parentkind.Parent, error) {
	kind := c.kind.Load()
	parent, err := c.world().Read(kind, obj)
	if err == nil {
		return parent, nil
	} else if !errors.Is(err, family.ErrNotHeld) {
		return nil, problem.Wrap(problem.ReasonExpression, err)
	}
	live, err := c.kube.Get(ctx, kind.Resource, obj.NamespacedName)
	if err == nil && live.GetUID() != obj.UID {
		err = apierrors.NewNotFound(kind.Resource.GroupResource(), obj.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the parent: %w", err)
	}
	return kind.Read(index.NewObject(live))
}
