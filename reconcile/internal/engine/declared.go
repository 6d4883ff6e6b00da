package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// runDeclared moves a parent's declared children on. A library's program leaves
// them alone: they are those of a Brood that serves the same kind.
func (t *turn) runDeclared(ctx context.Context, world family.World, view *family.View) error {
	switch {
	case view.Declared == nil, t.options.Standalone:
		t.executor.Forget(t.Key)
		return nil
	case view.Parent.Deleting:
		return t.abandon(ctx, world)
	case view.Blind != nil:
		return nil
	}
	result, err := t.executor.Turn(ctx, view, t.catalog.Load())
	if apierrors.IsForbidden(err) {
		t.note(config.ReasonForbidden, err)
	}
	for _, event := range result.Events {
		t.events.Record(view.Parent.Kind.Resource, t.object, event.Warning, event.Reason, event.Message)
	}
	t.wakeAt(result.Wake)
	if result.Again {
		t.queue.Hurry(t.Key)
	}
	others := slices.DeleteFunc(slices.Clone(view.Rows), func(row *index.Child) bool {
		controller, controlled := row.Controller()
		return !controlled || controller.UID == view.Parent.UID
	})
	return cmp.Or(err, t.release(ctx, world, others))
}

// keepResult reports whether the status may be written. The history comes first,
// since whoever sees a final status may clean the children up at once.
func (t *turn) keepResult(ctx context.Context, view *family.View, report parentkind.Report) (bool, error) {
	result, due := view.ResultToKeep(report)
	if !due || t.options.Standalone {
		return true, nil
	}
	kept, err := t.executor.Keep(ctx, view, t.catalog.Load(), result)
	switch {
	case apierrors.IsForbidden(err):
		t.note(config.ReasonForbidden, fmt.Errorf("spec.keepResult: %w", err))
	case err != nil && view.Declared.Fault != nil:
		t.note(config.ReasonStatusRefused, fmt.Errorf("spec.keepResult: %w", err))
	case err == nil && !kept:
		t.queue.Changed(t.Key)
	}
	return kept, err
}

// abandon lets go of the tries of a parent that is gone, going or left alone.
// The key of one that is gone may be its UID.
func (t *turn) abandon(ctx context.Context, world family.World) error {
	t.executor.Forget(t.Key)
	family := index.ParentRef{Label: t.kind.Load().Label, Value: t.Key.Name, Namespace: t.Key.Namespace}
	rows := slices.Collect(world.Children(family))
	if t.object != nil {
		family.Value = string(t.object.UID)
		rows = slices.AppendSeq(rows, world.Children(family))
	}
	return t.release(ctx, world, rows)
}

func (t *turn) release(ctx context.Context, world family.World, rows []*index.Child) error {
	if t.options.Standalone || !slices.ContainsFunc(rows, isHeld) {
		return nil
	}
	releaser := apply.Releaser{
		Writer: t.writer, Snapshot: world.Snapshot, Kinds: world.Kinds,
		Unserved: func(schema.GroupKind) (bool, error) { return false, nil }, // left to the sweep
	}
	more, err := releaser.Release(ctx, rows)
	if more {
		t.queue.Changed(t.Key)
	}
	return err
}

func isHeld(row *index.Child) bool { return row != nil && row.Declared != nil && row.Declared.Held }

// noticeDeclared queues what a change means for declared children alone.
func (r *runner) noticeDeclared(snapshot index.Snapshot, change watch.Change[index.Row]) {
	kind := r.kind.Load()
	switch row := cmp.Or(change.New, change.Old).(type) {
	case *index.Child:
		if row.Declared == nil || row.Parent.Label != kind.Label || row.Parent.Value == "" {
			return
		}
		old, _ := change.Old.(*index.Child)
		parent := family.World{Snapshot: snapshot}.ParentOf(kind, row.Parent)
		if parent != nil && unblocks(old, row) {
			r.queue.Hurry(parent.NamespacedName)
		} else if parent == nil && change.New != nil && isHeld(row) {
			r.queue.Changed(types.NamespacedName{Namespace: row.Parent.Namespace, Name: row.Parent.Value})
		}
	case *index.Object:
		if row.Kind == family.HistoryKind.GroupKind() {
			r.touch(snapshot, index.ParentRef{Label: kind.Label, Value: row.Labels[v1alpha1.LabelHistoryOf], Namespace: row.Namespace})
		}
		if old, _ := change.Old.(*index.Object); old != nil && old.Kind == kind.Resource.GroupKind() && (change.New == nil || old.UID != row.UID) {
			r.noticeOrphans(snapshot, index.ParentRef{Label: kind.Label, Value: string(old.UID), Namespace: old.Namespace})
		}
	}
}

// noticeOrphans finds the tries that name a parent by UID, which a turn under its name would not.
func (r *runner) noticeOrphans(snapshot index.Snapshot, family index.ParentRef) {
	for row := range snapshot.Children(family) {
		if isHeld(row) {
			r.queue.Changed(types.NamespacedName{Namespace: family.Namespace, Name: family.Value})
			return
		}
	}
}

// unblocks reports whether a change may let another step start, which should
// not wait for the debounce.
func unblocks(old, row *index.Child) bool {
	met := row.State == health.Succeeded || row.State == health.Failed || row.State == health.Ready
	// An update can leave the state as it was, and still be what a step waits for.
	updated := old != nil && old.Declared != nil && old.Declared.Applied != row.Declared.Applied
	return row.Declared.Authored && (updated || met && (old == nil || old.State != row.State))
}
