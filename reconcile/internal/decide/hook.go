package decide

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// Caller calls the hooks of one ParentKind.
type Caller interface {
	Call(context.Context, hook.Request) (*hook.Reply, *hook.Error)
}

// hookAuthor takes the status and the children from a hook's reply.
type hookAuthor struct {
	Caller
}

// hookMemory is the part of a [Memory] that concerns a hook.
type hookMemory struct {
	// resync is when the hook has asked to be called again.
	resync time.Time
	// busy is the hook's last failure, if that named a time before which not to call.
	busy      *hook.Error
	relations relations
	// Children is kept through replies that are not followed.
	Children hook.Memory
}

// hookFamily is what a hook is shown, and what its reply is held against.
type hookFamily struct {
	hook.Input
	children, related hook.Objects
}

func (h hookAuthor) decide(ctx context.Context, in Input, d *Decision) {
	parent, spec := in.Parent, in.Parent.Kind.Hook()
	finalizing := spec.Finalize != nil && (parent.Deleting || parent.Leaving)
	// After finalizing, the sync hook might set up again what was just wound down.
	if !d.seesAll(in.View) || finalizing && !parent.HeldByHook() && !hook.RulesOf(parent.Kind).KeepsFinalizing {
		return
	}
	// Hooks keep their state in the status, and expect a call when it changes.
	d.ReadsStatus = !spec.IgnoreStatusChanges
	d.reportFights(in.View)
	f, complete := h.family(ctx, in, d)
	if !complete {
		return
	}
	reply := h.call(ctx, hook.NewRequest(parent, f.children, f.related, finalizing), in, d)
	if reply == nil {
		return
	}
	finalized := finalizing && reply.Finalized && parent.HeldByHook()
	outcome, err := f.follow(reply, finalizing, finalized)
	if err != nil {
		d.hookFailed(in, fmt.Errorf("the hook gave a bad reply: %w", err))
		return
	}
	if d.Status = reply.StatusOf(parent); outcome.Memory != nil {
		in.Memory.Children = outcome.Memory
	}
	if outcome.Rollout != nil && parent.Kind.Rolls() && reply.Status != nil {
		parent.AddCondition(d.Status, outcome.Rollout.Condition(), in.World.Now)
	}
	if allSent := d.addUnlessBackingOff(in.View, outcome.Actions); allSent && finalized {
		d.Finalizer = new(false)
	}
}

// family is false if the hook cannot be called yet.
func (h hookAuthor) family(ctx context.Context, in Input, d *Decision) (hookFamily, bool) {
	f := hookFamily{
		Input:    hook.Input{Parent: in.Parent, Rows: in.Rows, Served: in.World.Catalog.Version, Memory: in.Memory.Children},
		children: hook.Objects{Kinds: in.Parent.Kind.HookKinds},
	}
	if hook.RulesOf(in.Parent.Kind).Claims {
		complete := d.claim(in, &f) && h.relate(ctx, in, d, &f)
		return f, complete
	}
	for _, m := range in.Members {
		f.children.Rows = append(f.children.Rows, m.Row)
	}
	d.warnOfLeftovers(in.View)
	return f, true
}

// call keeps to what the hook has said about when to call it, which outlasts the
// syncs that other changes bring in between. It returns nil after a failure.
func (h hookAuthor) call(ctx context.Context, request hook.Request, in Input, d *Decision) *hook.Reply {
	m := in.Memory
	var reply *hook.Reply
	if m.busy == nil || !time.Now().Before(m.busy.NotBefore) {
		if !time.Now().Before(m.resync) {
			m.resync = time.Time{}
		}
		reply, m.busy = h.Call(ctx, request)
	}
	if m.busy != nil {
		d.hookFailed(in, m.busy)
		d.NotBefore = m.busy.NotBefore
		return nil
	}
	if reply.Resync > 0 {
		m.resync = family.Earliest(m.resync, time.Now().Add(reply.Resync))
	}
	if period := hook.ResyncPeriod(in.Parent.Kind.Hook()); period > 0 {
		d.wakeAt(time.Now().Add(period))
	}
	d.wakeAt(m.resync)
	return reply
}

func (d *Decision) hookFailed(in Input, err error) {
	d.Err = problem.Wrap(problem.ReasonHookFailed, err)
	if reason := hook.RulesOf(in.Parent.Kind).FailureReason; reason != "" {
		d.Warnings = append(d.Warnings, plan.Event{Warning: true, Reason: reason, Message: problem.Of(d.Err).Clipped().Message})
	}
}

// follow leaves the children of a parent that is being deleted to the garbage
// collector. The exception is a finalize hook that winds them down, unless the
// collector was told to delete or orphan them first.
func (f hookFamily) follow(reply *hook.Reply, finalizing, finalized bool) (hook.Outcome, error) {
	parent, last := f.Parent, finalized && f.Parent.Deleting
	collected := parent.HasFinalizer(metav1.FinalizerDeleteDependents) || parent.HasFinalizer(metav1.FinalizerOrphanDependents)
	if hook.RulesOf(parent.Kind).Ignores(reply, last) || parent.Deleting && (!finalizing || !parent.HeldByHook() || collected) {
		return hook.Outcome{}, nil
	}
	outcome, err := hook.Plan(f.Input, reply.Children)
	if last {
		outcome.Actions = slices.DeleteFunc(outcome.Actions, func(a plan.Action) bool { return a.Verb != plan.Delete })
	}
	return outcome, err
}

// addUnlessBackingOff adds the actions that are due, reports the first that was
// refused, and returns whether all were due.
func (d *Decision) addUnlessBackingOff(view *family.View, actions []plan.Action) bool {
	allDue := true
	for _, a := range actions {
		last := view.BackoffOf(a)
		if last.Reason != "" && last.Reason != problem.ReasonContested && (d.Problem == nil || d.Problem.Reason == problem.ReasonContested) {
			d.Problem = problem.New(problem.ReasonChildRefused, "cannot %s %s: %s", hook.Describe(a), a.Ref, last.Message)
		}
		allDue = d.add(view, a) && allDue
	}
	return allDue
}

// reportFights tells of a contested child between its repairs too, until a minute has needed none.
func (d *Decision) reportFights(view *family.View) {
	var first *index.Backoff
	for subject, row := range view.Backoffs {
		if _, ok := hook.Subject(subject); ok && row.Reason == problem.ReasonContested && (first == nil || subject.Item < first.Subject.Item) {
			first = row
		}
	}
	if first != nil {
		child, _ := hook.Subject(first.Subject)
		d.Problem = problem.New(problem.ReasonContested, "%s: %s", child, first.Message)
		d.wakeAt(first.Expiry())
	}
}

// warnOfLeftovers tells of what another controller has left with a parent, which
// would otherwise look well while nothing happens.
func (d *Decision) warnOfLeftovers(view *family.View) {
	const fix = "set spec.hook.compatibility: " + string(v1alpha1.CompatibilityMetacontroller) + " in the ParentKind"
	var message string
	if rows := hook.Unmanaged(view.Parent, family.Labelled(view.Rows)); len(rows) > 0 {
		others := ""
		if len(rows) > 1 {
			others = fmt.Sprintf(" and %d more", len(rows)-1)
		}
		message = fmt.Sprintf("Brood did not create %s%s, which this parent controls, and will not update or delete any such child: %s to take them over, or delete them",
			plan.RefOf(rows[0]), others, fix)
	} else if finalizer := view.Parent.Kind.MetacontrollerFinalizer(); view.Parent.HasFinalizer(finalizer) {
		message = fmt.Sprintf("Brood will not remove the finalizer %s: %s to take it over", finalizer, fix)
	}
	if message != "" {
		d.Warnings = append(d.Warnings, plan.Event{Warning: true, Reason: problem.ReasonUnmanaged, Message: message})
	}
}
