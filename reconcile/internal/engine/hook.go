package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// hookPace is what a hook has said about when to call it for one parent. It
// outlasts the turns that other changes bring in between.
type hookPace struct {
	resync time.Time
	// busy is the last failure, if that named a time before which not to call.
	busy *hook.Error
}

// runHook sees to the children before the status, and to the status before it
// lets the parent go.
func (t *turn) runHook(ctx context.Context, view *family.View) error {
	parent := view.Parent
	finalizing := parent.Deleting && parent.HasFinalizer(v1alpha1.FinalizerHook)
	if parent.Deleting && !finalizing && parent.Kind.Hook().Finalize != nil {
		return nil // a sync now might set up again what was just wound down
	}
	reply, err := t.callHook(ctx, hook.NewRequest(parent, t.listedKinds(parent.Kind), view.Members, finalizing))
	if err != nil {
		return t.fail(reasonHookFailed, err)
	}
	actions, err := t.planHook(view, reply, finalizing)
	if err != nil {
		return t.fail(reasonHookFailed, fmt.Errorf("the hook gave a bad reply: %w", err))
	}

	progress, childErr := t.executor.Obey(ctx, parent, actions)
	if progress == apply.Stale {
		return childErr
	}
	if childErr != nil {
		t.note(reasonChildRefused, childErr)
	}
	written, err := t.writeStatus(ctx, parent, reply.StatusOf(parent))
	// Hooks keep their state in the status, and expect to be called when it changes.
	// With no status subresource the write raises the generation, so a status that
	// quotes it would never settle.
	if written && parent.Kind.Resource.HasStatus || progress == apply.Partial {
		t.queue.Changed(t.Key)
	}
	if finalizing && reply.Finalized && progress == apply.Complete && childErr == nil {
		return t.setHold(ctx, t.own.newest(t.Key, t.object), false)
	}
	return cmp.Or(err, childErr)
}

func (t *turn) listedKinds(kind *parentkind.Kind) (listed []watch.Resource) {
	for child := range kind.Watched {
		if resource, served := t.catalog.Load().Preferred(child); served {
			listed = append(listed, resource)
		}
	}
	return listed
}

func (t *turn) callHook(ctx context.Context, request hook.Request) (*hook.Reply, error) {
	known, _ := t.hookPaces.LoadAndDelete(t.Key)
	pace, _ := known.(hookPace)
	defer func() {
		if pace != (hookPace{}) {
			t.hookPaces.Store(t.Key, pace)
		}
	}()
	if pace.busy != nil && time.Now().Before(pace.busy.NotBefore) {
		t.notBefore = pace.busy.NotBefore
		return nil, pace.busy
	}
	if pace.busy = nil; !time.Now().Before(pace.resync) {
		pace.resync = time.Time{}
	}

	reply, failure := t.hooks.Call(ctx, request)
	if failure != nil {
		if !failure.NotBefore.IsZero() {
			pace.busy, t.notBefore = failure, failure.NotBefore
		}
		return nil, failure
	}
	if asked := time.Now().Add(reply.Resync); reply.Resync > 0 && (pace.resync.IsZero() || asked.Before(pace.resync)) {
		pace.resync = asked
	}
	t.wakeAt(pace.resync)
	return reply, nil
}

// planHook leaves the children of a parent that is going to the garbage
// collector, unless a finalize hook is winding them down and the collector has
// not been told to delete or orphan them first.
func (t *turn) planHook(view *family.View, reply *hook.Reply, finalizing bool) ([]hook.Action, error) {
	parent := view.Parent
	collected := parent.HasFinalizer(metav1.FinalizerDeleteDependents) || parent.HasFinalizer(metav1.FinalizerOrphanDependents)
	if !reply.HasChildren || parent.Deleting && (!finalizing || collected) {
		return nil, nil
	}
	actions, err := hook.Plan(hook.Family{Parent: parent, Rows: view.Rows, Served: t.catalog.Load().Version}, reply.Children)
	if finalizing && reply.Finalized {
		actions = slices.DeleteFunc(actions, func(a hook.Action) bool { return a.Verb != hook.Delete })
	}
	return actions, err
}

// adjustHold gives a parent the hook's finalizer if its kind has a finalize
// hook, and else takes it away. If it reports a change, the turn is over.
func (t *turn) adjustHold(ctx context.Context, parent *parentkind.Parent) (bool, error) {
	spec := parent.Kind.Hook()
	wanted := parent.Selected && spec != nil && spec.Finalize != nil
	held, labelled := parent.HasFinalizer(v1alpha1.FinalizerHook), parent.Labels[v1alpha1.LabelHeldByHook] != ""
	if parent.Deleting {
		wanted = wanted && held // no finalizer can be added now
	}
	if t.options.Standalone || parent.Kind.Source == nil || held == wanted && labelled == wanted {
		return false, nil
	}
	t.standing.held = true
	t.queue.Now(t.Key)
	return true, t.setHold(ctx, parent.Object, wanted)
}

func (t *turn) setHold(ctx context.Context, parent *index.Object, hold bool) error {
	var metadata metav1.PartialObjectMetadata
	if err := parent.Decode(&metadata); err != nil {
		return err
	}
	resource := t.kind.Load().Resource
	after, err := t.changeParent(parent, func() (*index.Object, error) {
		stored, err := t.writer.HoldForHook(ctx, resource, &metadata, hold)
		if err != nil {
			return nil, err
		}
		return index.NewObject(stored), nil
	})
	switch {
	case apierrors.IsForbidden(err):
		return t.fail(config.ReasonForbidden, fmt.Errorf("a finalize hook needs patch on %s: %w", resource.GroupResource(), err))
	case err != nil:
		return fmt.Errorf("changing the finalizer %s: %w", v1alpha1.FinalizerHook, err)
	case hold && after.ResourceVersion == parent.ResourceVersion:
		return t.fail(reasonHookFailed, fmt.Errorf("the server drops the finalizer %s or the label %s: let admission allow them", v1alpha1.FinalizerHook, v1alpha1.LabelHeldByHook))
	}
	return nil
}
