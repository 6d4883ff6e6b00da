package engine

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// sync brings one parent and its children up to date. Workflows, hooks and Go
// functions all take this path, and differ only in what they decide.
func (c *controller) sync(ctx context.Context, item workItem, state *parentState, parent *parentkind.Parent, out *outcome) error {
	// View: the parent and its family, from one snapshot.
	view, viewErr := c.viewer(parent, state).Try(ctx)
	if view == nil {
		out.again = true
		return viewErr
	}

	// Decide: the history, the actions and the status.
	decision := c.decider.Decide(ctx, decide.Input{
		View: view, Early: item.Early, Changed: !item.Since.IsZero(), Memory: &state.memory, Dropped: c.parents.droppedFields(),
	})
	out.record(view, decision)
	c.recordEvents(parent.Object, state.newWarnings(decision)...)

	// Store the history, and only then act, so that no crash can repeat a try.
	progress, storeErr := c.executor.StoreHistory(ctx, view, decision, &state.expected)
	if progress == apply.Done {
		c.recordEvents(parent.Object, decision.Events...)
	}
	progress, news := c.executor.Apply(ctx, view, decision, progress, &state.expected)
	state.memory.Children.NoteApplies(state.expected.Findings)
	c.recordEvents(parent.Object, news...)
	out.again = storeErr == nil && progress != apply.Stale && (decision.Again || progress != apply.Done)

	// Write the status. Trouble with the children is no reason to let it go stale.
	var writeErr error
	if progress <= apply.Incomplete {
		writeErr = c.writeStatus(ctx, item, state, parent, decision, out)
	}
	if writeErr != nil {
		state.memory.NoteFailedWrite()
	}
	// The finalizer may be all that brings another attempt at the status.
	if progress == apply.Done && decision.Finalizer != nil && (writeErr == nil || parent.Deleting) {
		writeErr = cmp.Or(c.setFinalizer(ctx, state, c.parents.newest(state, parent.Object), *decision.Finalizer), writeErr)
	}
	return cmp.Or(decision.Err, writeErr, storeErr, viewErr)
}

// abandon lets go of what a parent holds once it is gone, or is not Brood's to
// keep. The parent is nil if it cannot be read, and its state too if it is gone.
func (c *controller) abandon(ctx context.Context, item workItem, state *parentState, parent *parentkind.Parent, out *outcome) error {
	c.demand.Want(c.keyOf(item.Key), family.Wants{}, 0)
	var uid types.UID
	if state != nil {
		uid, state.expected = state.uid, family.Expectations{}
	}
	world := c.world()
	tries, finalizer := c.decider.Abandon(parent, family.InNamespace(world.Candidates(c.kind.Load(), item.Key, uid), item.Key.Namespace))
	progress, err := c.executor.ReleaseAbandoned(ctx, world, tries)
	out.again = err == nil && progress != apply.Done
	if finalizer != nil {
		return cmp.Or(c.setFinalizer(ctx, state, parent.Object, *finalizer), err)
	}
	return err
}
