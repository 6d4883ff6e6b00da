// Package decide turns a view into a decision: the history to store, the actions
// to take and the status to write. It never calls the API server, and is pure but
// for the call to a user's hook or function.
package decide

import (
	"context"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// Decision is all that one sync is to do, in the order in which it must.
type Decision struct {
	// History, if set, is stored first. Events are recorded once it is.
	History *v1alpha1.RunHistory
	Events  []plan.Event
	Actions []plan.Action
	// Status, if set, is written. Announcement is recorded if that changes the parent.
	Status       map[string]any
	Announcement *plan.Event
	// Finalizer, if set, is whether the parent is to have the hook's finalizer
	// once all the above is done.
	Finalizer *bool

	// KeepsResult says that History holds the result that Status reports. Whoever
	// sees a final status may delete the children, so Status must wait for History.
	KeepsResult bool
	// ReadsStatus says that any change of the parent outdates the decision, even
	// that of its status. Otherwise only a change to what it declares does.
	ReadsStatus bool

	// StartsTimer says that Status holds a new time, from which an olderThan may count.
	StartsTimer bool

	// Plan and Report are what it was made from, or nil.
	Plan   *plan.Plan
	Report *parentkind.Report
	// Warnings are recorded as Events once, for as long as they stand.
	Warnings []plan.Event
	// Problem also shows on the parent's ParentKind.
	Problem *problem.Problem
	// Err asks for a retry, which comes no sooner than NotBefore.
	Err       error
	NotBefore time.Time
	// Again asks for another sync at once, and Wake for one then at the latest.
	Again bool
	Wake  time.Time

	// adopting leaves the status as it is.
	adopting bool
}

// Input is what a decision is made from.
type Input struct {
	*family.View
	// Early asks for no status, only for the next steps of a workflow.
	Early bool
	// Changed says that a change brought this sync, and not only a timer.
	Changed bool
	// Memory is the parent's own, and lasts from one sync to the next.
	Memory *Memory
	// Dropped has the fields of a status that the server does not keep.
	Dropped parentkind.Dropped
}

// Memory is what deciders remember of one parent. Losing it changes no status.
type Memory struct {
	// Phase is that of the last status written, which a template may not show.
	Phase v1alpha1.State
	// feedback is how long the last sync waited for its own status to be read.
	feedback time.Duration
	hookMemory
}

// An author adds the status to a decision whose Report is set. It is a template,
// a hook or a Go function.
type author interface {
	decide(context.Context, Input, *Decision)
}

// Options say whose code takes part in decisions.
type Options struct {
	// Function, if set, gives every status, and children are then left alone:
	// they are those of a Brood that serves the same kind.
	Function Function
	// Hook is used if the kind has one.
	Hook Caller
	// StatusOnly leaves finalizers out, for a caller that carries nothing out.
	StatusOnly bool
}

// Decider decides for the parents of one kind. It is safe for concurrent use.
type Decider struct {
	author author
	// manages is true if it sees to children, and finalizes if to the hook's finalizer too.
	manages, finalizes bool
}

// New returns the Decider for a kind.
func New(kind *parentkind.Kind, options Options) Decider {
	x := Decider{author: template{}, manages: options.Function == nil}
	x.finalizes = x.manages && kind.Source != nil && !options.StatusOnly
	if options.Function != nil {
		x.author = options.Function
	} else if kind.Hook() != nil {
		x.author = hookAuthor{options.Hook}
	}
	return x
}

// Decide returns what is to be done about a view.
func (x Decider) Decide(ctx context.Context, in Input) *Decision {
	if finalizer := x.finalizer(in.Parent); finalizer != nil {
		return &Decision{Finalizer: finalizer}
	}
	d := &Decision{Plan: Plan(in.View), Wake: in.Due()}
	if x.manages && d.Plan != nil {
		d.followPlan(in.View)
		d.askForFields(in.View)
		d.releaseAbandoned(in.View)
	}
	d.checkOverrides(in.View)
	if in.Early {
		return d
	}
	report, writable := Report(in.View, d.Plan)
	if !writable {
		return d
	}
	d.Report = &report
	if d.adopting || x.manages && !d.keepResult(in.View) {
		return d
	}
	observed, err := in.Parent.Observed()
	if err != nil {
		d.Problem = problem.New(problem.ReasonStatusRefused, "%v", err)
		return d
	}
	if d.Plan != nil && d.Plan.JudgeErr != nil {
		d.Problem = problem.New(problem.ReasonExpression, "%v", d.Plan.JudgeErr)
	}
	x.author.decide(ctx, in, d)
	d.followStatus(in, observed)
	return d
}

// Abandon is for a parent that is gone, and then nil, or is not Brood's to keep. It returns
// the tries to release among the rows that name it, and what [Decision.Finalizer] would be.
func (x Decider) Abandon(parent *parentkind.Parent, rows []*index.Child) (tries []*index.Child, finalizer *bool) {
	if x.manages {
		tries = held(rows)
	}
	if parent != nil {
		finalizer = x.finalizer(parent)
	}
	return tries, finalizer
}

// finalizer returns whether a parent is to have the hook's finalizer and its
// label, or nil if they are as they should be.
func (x Decider) finalizer(parent *parentkind.Parent) *bool {
	if !x.finalizes {
		return nil
	}
	spec, held := parent.Kind.Hook(), parent.HeldByHook()
	// No finalizer can be added to an object that is being deleted.
	wanted := parent.Selected && spec != nil && spec.Finalize != nil && (held || !parent.Deleting)
	has, holder := parent.HasFinalizer(v1alpha1.FinalizerHook), parent.Labels[v1alpha1.LabelHeldByHook]
	switch {
	case parent.HeldByPeer(), wanted && parent.Deleting && !has:
		return nil // in the second case, Metacontroller's stands in for Brood's
	case parent.HeldByMetacontroller():
	case wanted && has && holder == parent.Kind.Holder(), !wanted && !has && holder == "":
		return nil
	}
	return &wanted
}

// seesAll keeps users' code from a family that may be incomplete.
func (d *Decision) seesAll(view *family.View) bool {
	if view.Blind != nil {
		d.Problem = problem.New(problem.ReasonUnreadable, "%v", view.Blind.Err())
	}
	return view.Blind == nil
}

// add adds an action unless it is backing off, and reports whether it has.
func (d *Decision) add(view *family.View, action plan.Action) bool {
	if until := view.BackoffOf(action).Until; until.After(view.World.Now) {
		d.wakeAt(until)
		return false
	}
	d.Actions = append(d.Actions, action)
	return true
}

func (d *Decision) wakeAt(when time.Time) { d.Wake = family.Earliest(d.Wake, when) }
