package decide

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// Caller calls the hooks of one ParentKind.
type Caller interface {
	Call(context.Context, hook.Request) (*hook.Reply, *hook.Error)
}

// hookAuthor takes the status and the children from a hook's reply.
type hookAuthor struct {
	Caller
}

func (h hookAuthor) decide(ctx context.Context, in Input, d *Decision) {
	parent := in.Parent
	finalizing := parent.Deleting && parent.HasFinalizer(v1alpha1.FinalizerHook)
	// After finalizing, the sync hook might set up again what was just wound down.
	if !d.seesAll(in.View) || parent.Deleting && !finalizing && parent.Kind.Hook().Finalize != nil {
		return
	}
	reply, failure := h.call(ctx, hook.NewRequest(parent, listedKinds(in.View), in.Members, finalizing), in.Memory)
	if failure != nil {
		d.Err, d.NotBefore = problem.Wrap(problem.ReasonHookFailed, failure), failure.NotBefore
		return
	}
	d.wakeAt(in.Memory.resync)
	actions, err := hookActions(in.View, reply, finalizing)
	if err != nil {
		d.Err = problem.Wrap(problem.ReasonHookFailed, fmt.Errorf("the hook gave a bad reply: %w", err))
		return
	}
	// Hooks keep their state in the status, and expect a call when it changes.
	d.Status, d.ReadsStatus = reply.StatusOf(parent), true
	if allSent := d.addUnlessBackingOff(in.View, actions); allSent && finalizing && reply.Finalized {
		d.Finalizer = new(false)
	}
}

func listedKinds(view *family.View) (listed []watch.Resource) {
	for child := range view.Parent.Kind.Watched {
		if resource, served := view.World.Catalog.Preferred(child); served {
			listed = append(listed, resource)
		}
	}
	return listed
}

// call keeps to what the hook has said about when to call it, which outlasts the
// syncs that other changes bring in between.
func (h hookAuthor) call(ctx context.Context, request hook.Request, m *Memory) (*hook.Reply, *hook.Error) {
	if m.busy != nil && time.Now().Before(m.busy.NotBefore) {
		return nil, m.busy
	}
	if !time.Now().Before(m.resync) {
		m.resync = time.Time{}
	}
	var reply *hook.Reply
	if reply, m.busy = h.Call(ctx, request); m.busy == nil && reply.Resync > 0 {
		m.resync = family.Earliest(m.resync, time.Now().Add(reply.Resync))
	}
	return reply, m.busy
}

// hookActions leaves the children of a parent that is being deleted to the garbage
// collector. The exception is a finalize hook that winds them down, unless the
// collector was told to delete or orphan them first.
func hookActions(view *family.View, reply *hook.Reply, finalizing bool) ([]plan.Action, error) {
	parent := view.Parent
	collected := parent.HasFinalizer(metav1.FinalizerDeleteDependents) || parent.HasFinalizer(metav1.FinalizerOrphanDependents)
	if !reply.HasChildren || parent.Deleting && (!finalizing || collected) {
		return nil, nil
	}
	actions, err := hook.Plan(hook.Input{Parent: parent, Rows: view.Rows, Served: view.World.Catalog.Version}, reply.Children)
	if finalizing && reply.Finalized {
		actions = slices.DeleteFunc(actions, func(a plan.Action) bool { return a.Verb != plan.Delete })
	}
	return actions, err
}

// addUnlessBackingOff adds the actions that are due, reports the first that was
// refused, and returns whether all were due.
func (d *Decision) addUnlessBackingOff(view *family.View, actions []plan.Action) bool {
	d.Actions = slices.Clip(d.Actions) // they may be the plan's
	allDue := true
	for _, a := range actions {
		last := view.BackoffOf(a)
		if last.Reason != "" && d.Problem == nil {
			d.Problem = problem.New(problem.ReasonChildRefused, "cannot %s %s: %s", hook.Describe(a), a.Ref, last.Message)
		}
		if last.Until.After(view.World.Now) {
			d.wakeAt(last.Until)
			allDue = false
		} else {
			d.Actions = append(d.Actions, a)
		}
	}
	return allDue
}
