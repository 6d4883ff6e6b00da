package decide

import (
	"cmp"
	"context"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// template gives the default status, or that of a ParentKind's statusTemplate.
type template struct{}

func (template) decide(_ context.Context, in Input, d *Decision) {
	parent, phase := in.Parent, d.Report.Phase
	clock := &expr.Clock{Now: in.World.Now}
	status, err := parent.Status(*d.Report, clock, in.Dropped)
	d.Status, d.StartsTimer, err = status, parent.StartsTimer(status), cmp.Or(in.ReadErr, err)
	d.wakeAt(clock.Wake)
	d.wakeAt(d.Report.Wake)
	// A template may leave out the message that tells of an invalid setting.
	if parent.Kind.Source != nil {
		err = cmp.Or(parent.SpecFault(), err)
	}
	if err != nil {
		d.Problem = problem.New(problem.ReasonExpression, "%v", err)
	}
	if expr.IsTimeout(err) {
		d.wakeAt(in.World.Now.Add(slowestFeedback)) // the machine may only have been busy
	}
	if phase != cmp.Or(in.Previous.Phase, in.Memory.Phase) {
		d.Announcement = &plan.Event{Warning: WarnsOf(phase), Reason: string(phase), Message: d.Report.Message}
	}
}

// WarnsOf reports whether the Event that announces a phase is a warning.
func WarnsOf(phase v1alpha1.State) bool {
	return phase == v1alpha1.StateDegraded || phase == v1alpha1.StateFailed || phase == v1alpha1.StateUnknown
}

// Function is a library user's code. It returns a parent's whole status, and
// when to be called again, or 0.
type Function func(context.Context, *family.View) (map[string]any, time.Duration, error)

func (f Function) decide(ctx context.Context, in Input, d *Decision) {
	if !d.seesAll(in.View) {
		return
	}
	status, again, err := f(ctx, in.View)
	if err != nil {
		d.Err = problem.Wrap(problem.ReasonFunctionFailed, err)
		return
	}
	if d.Status = status; again > 0 {
		d.wakeAt(time.Now().Add(again))
	}
}
