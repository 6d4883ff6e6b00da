package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// Progress is how far the actions of a hook's reply have got.
type Progress int

// The degrees of progress.
const (
	// Stale means that nothing was sent, as the hook was shown a parent that has
	// changed since. Its watch brings another turn.
	Stale Progress = iota
	// Partial means that some were left for another turn.
	Partial
	// Complete means that each was tried.
	Complete
)

// Obey carries out what a hook has asked of a parent's children. It goes on
// after a failure, and returns that of the first child in the list.
//
// A hook may read anything of its parent, the status included, so here the live
// parent must be the very version that the hook saw.
func (x *Executor) Obey(ctx context.Context, parent *parentkind.Parent, actions []hook.Action) (Progress, error) {
	if len(actions) == 0 {
		return Complete, nil
	}
	live, err := x.writer.Metadata(ctx, parent.Kind.Resource, parent.NamespacedName)
	switch {
	case apierrors.IsNotFound(err), err == nil && live.ResourceVersion != parent.ResourceVersion:
		return Stale, nil
	case err != nil:
		return Stale, fmt.Errorf("reading the parent: %w", err)
	}

	positions, failures := make([]int, len(actions)), make([]error, len(actions))
	for i := range positions {
		positions[i] = i
	}
	var tried atomic.Int64
	_ = inParallel(ctx, positions, func(ctx context.Context, i int) error { // failures has the errors
		tried.Add(1)
		a := actions[i]
		if err := x.obey(ctx, parent, a); err != nil {
			failures[i] = fmt.Errorf("cannot %s %s/%s: %w", a.Verb, a.Resource.Kind, a.Name, err)
		}
		return nil
	})
	progress := Complete
	// Repairs come last, and may never end.
	if next := int(tried.Load()); next < len(actions) && actions[next].Verb != hook.Repair {
		progress = Partial
	}
	return progress, cmp.Or(failures...)
}

var errHookNameTaken = errors.New("an object that Brood did not create for this parent has the name: delete it, or give it the parent's label")

func (x *Executor) obey(ctx context.Context, parent *parentkind.Parent, a hook.Action) error {
	target := kube.Target{Resource: a.Resource, NamespacedName: types.NamespacedName{Namespace: parent.Namespace, Name: a.Name}, UID: a.UID}
	// The garbage collector orphans the children before it says so on the parent,
	// but their watch may be the slower one.
	if parent.Deleting && a.Verb != hook.Create {
		if owned, err := x.stillOwned(ctx, parent, target); !owned {
			return err
		}
	}
	if a.Verb == hook.Delete {
		return x.writer.Delete(ctx, target)
	}
	_, err := x.writer.Apply(ctx, a.Resource, a.Object, a.UID, a.UID != "")
	if a.Verb != hook.Create || !apierrors.IsConflict(err) {
		return err
	}

	// It may be a child that the watch has yet to show, or Brood's own that has lost its label.
	live, err := x.writer.Metadata(ctx, a.Resource, target.NamespacedName)
	if err != nil {
		return err
	}
	label, labels := parent.Kind.Label, a.Object.GetLabels()
	switch {
	case live.Labels[label] == parent.Name, live.Labels[label] == string(parent.UID):
		return nil
	case !hook.Created(rowOf(a.Resource, live), parent.UID):
		return errHookNameTaken
	}
	target.UID = live.UID
	_, err = x.writer.Label(ctx, target, map[string]string{label: labels[label], v1alpha1.LabelChild: labels[v1alpha1.LabelChild]})
	return err
}

func (x *Executor) stillOwned(ctx context.Context, parent *parentkind.Parent, child kube.Target) (bool, error) {
	live, err := x.writer.Metadata(ctx, child.Resource, child.NamespacedName)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil && hook.Created(rowOf(child.Resource, live), parent.UID), err
}

// SweepParents releases the objects of a kind that a finalize hook held, once no
// ParentKind names the kind. Nothing watches them then, so they are found by the
// label that comes and goes with the finalizer.
func (r *Releaser) SweepParents(ctx context.Context, resource watch.Resource, namespace string) error {
	if unserved, err := r.Unserved(resource.GroupKind()); !unserved {
		return err
	}
	return r.each(ctx, resource, namespace, v1alpha1.LabelHeldByHook, func(obj *metav1.PartialObjectMetadata) error {
		if !slices.Contains(obj.Finalizers, v1alpha1.FinalizerHook) {
			return nil // its label is a copy
		}
		if unserved, err := r.Unserved(resource.GroupKind()); !unserved {
			return err
		}
		_, err := r.Writer.HoldForHook(ctx, resource, obj, false)
		return err
	})
}
