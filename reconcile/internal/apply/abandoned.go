package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// Releaser lets go, with no record, of the tries whose results nobody awaits.
// It serves one turn or one sweep of a kind, for which it keeps what it has read.
type Releaser struct {
	Writer   *kube.Client
	Snapshot index.Snapshot
	// Kinds are the kinds of parent that work.
	Kinds []*parentkind.Kind
	// Unserved says that no ParentKind at all names a kind, not even an invalid
	// one. Where that cannot be told, it gives an error.
	Unserved func(schema.GroupKind) (bool, error)

	verdicts sync.Map // the controller's UID → func() (bool, error)
}

// Release releases those of the rows that are held and abandoned. It reports
// whether some are left for another turn.
func (r *Releaser) Release(ctx context.Context, rows []*index.Child) (more bool, err error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *index.Child) bool { return row.Declared == nil || !row.Declared.Held })
	var mu sync.Mutex
	left := len(rows)
	err = inParallel(ctx, rows, func(ctx context.Context, row *index.Child) error {
		mu.Lock()
		left--
		mu.Unlock()
		return r.release(ctx, row)
	})
	return left > 0, err
}

// Sweep releases the abandoned tries of one kind, whatever their parent label. It
// finds those that no watch does, as when a ParentKind went while Brood was down.
func (r *Releaser) Sweep(ctx context.Context, resource watch.Resource, namespace string) error {
	return r.each(ctx, resource, namespace, v1alpha1.LabelChild, func(obj *metav1.PartialObjectMetadata) error {
		if !slices.Contains(obj.Finalizers, v1alpha1.FinalizerResult) {
			return nil
		}
		return r.release(ctx, rowOf(resource, obj))
	})
}

// each visits the objects that have a label, and goes on after a failure.
func (r *Releaser) each(ctx context.Context, resource watch.Resource, namespace, label string, visit func(*metav1.PartialObjectMetadata) error) error {
	var failure error
	err := r.Writer.Each(ctx, resource, namespace, label, func(obj *metav1.PartialObjectMetadata) {
		failure = firstOf(failure, visit(obj))
	})
	// What cannot be listed was never created either.
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
		err = nil
	}
	return errors.Join(err, failure)
}

func (r *Releaser) release(ctx context.Context, row *index.Child) error {
	if controller, controlled := row.Controller(); controlled {
		verdict, _ := r.verdicts.LoadOrStore(controller.UID, sync.OnceValues(func() (bool, error) {
			return r.abandonedBy(ctx, controller, row.Namespace)
		}))
		if abandoned, err := verdict.(func() (bool, error))(); !abandoned || err != nil {
			return err
		}
	}
	if err := r.Writer.RemoveFinalizer(ctx, targetOf(row), v1alpha1.FinalizerResult); err != nil {
		return fmt.Errorf("cannot release %s/%s: %w", row.Resource.Kind, row.Name, err)
	}
	return nil
}

// abandonedBy believes the index that a parent is there, since it will tell if
// that changes. That one is gone takes a live read.
func (r *Releaser) abandonedBy(ctx context.Context, controller index.Owner, namespace string) (bool, error) {
	at := slices.IndexFunc(r.Kinds, func(kind *parentkind.Kind) bool { return kind.Resource.GroupKind() == controller.GroupKind() })
	if at < 0 {
		return r.Unserved(controller.GroupKind())
	}
	kind, name := r.Kinds[at], types.NamespacedName{Namespace: namespace, Name: controller.Name}
	if !kind.Resource.Namespaced || len(rest.IsValidPathSegmentName(name.Name)) > 0 {
		return true, nil
	}
	if awaits(kind, r.Snapshot.Object(controller.GroupKind(), name), controller.UID) {
		return false, nil
	}
	live, err := r.Writer.Get(ctx, kind.Resource, name)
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
