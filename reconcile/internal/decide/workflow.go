package decide

import (
	"cmp"
	"slices"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// Plan returns the plan for a view's declared children, or nil if it has none.
func Plan(view *family.View) *plan.Plan {
	if view.Declared == nil {
		return nil
	}
	in := view.Declared.Input
	in.Judge = judge(view)
	planned := plan.Make(in)
	// Approvals are stored in the history, which those who approve may not create.
	if view.Declared.History == nil && slices.ContainsFunc(planned.Steps, func(step *declare.Step) bool { return step.Approval }) {
		planned.Changed = true
	}
	return &planned
}

// followPlan takes the history and the actions from the plan.
func (d *Decision) followPlan(view *family.View) {
	declared := view.Declared
	if view.Parent.Deleting {
		d.Warnings = warnings(view, nil)
		return
	}
	if view.Blind != nil || view.AwaitsCrashes() || declared.Unreadable || d.adopt(view) {
		return
	}
	d.wakeAt(d.Plan.Wake)
	d.wakeAt(declared.Expires)
	d.Warnings = warnings(view, d.Plan.Strays)
	if d.Plan.Changed {
		if !d.editHistory(view, func(history *v1alpha1.RunHistory) {
			history.Ledger, history.FormatVersion = d.Plan.Ledger, plan.FormatOf(&d.Plan.Ledger)
		}) {
			return
		}
		d.Events = d.Plan.Events
	}
	d.Actions, d.Again = slices.Clip(d.Plan.Actions), len(d.Plan.Actions) > 0
}

// releaseAbandoned lets go of the tries that the plan does not see to: all those of a
// parent that is being deleted, and else those that have another controller.
func (d *Decision) releaseAbandoned(view *family.View) {
	for _, try := range held(family.InNamespace(view.Rows, view.Parent.Namespace)) {
		controller, controlled := try.Controller()
		if view.Parent.Deleting || view.Blind == nil && controlled && controller.UID != view.Parent.UID {
			d.add(view, plan.Action{Verb: plan.Release, Ref: plan.RefOf(try), Object: try, Abandoned: true})
		}
	}
}

// editHistory changes the history that is to be stored. It is false if the last
// store was too recent, and then asks to be woken.
func (d *Decision) editHistory(view *family.View, edit func(*v1alpha1.RunHistory)) bool {
	if next := view.Declared.NextStore; next.After(view.World.Now) {
		d.wakeAt(next)
		return false
	}
	switch {
	case d.History != nil:
	case view.Declared.History != nil:
		d.History = new(*view.Declared.History)
		d.History.Parent = cmp.Or(d.History.Parent, family.NewHistory(view.Parent).Parent)
	default:
		d.History = family.NewHistory(view.Parent)
	}
	edit(d.History)
	return true
}

// warnings has one for each reason, so that the refusal of a whole fan-out floods nothing.
func warnings(view *family.View, strays []*index.Child) (events []plan.Event) {
	first := map[string]string{}
	for _, refused := range view.Declared.Input.CleanupBackoffs {
		if message, ok := first[refused.Reason]; refused.Reason != "" && (!ok || refused.Message < message) {
			first[refused.Reason] = refused.Message
		}
	}
	if len(strays) > 0 {
		first[problem.ReasonStray] = plan.StrayNote(strays)
	}
	for reason, message := range first {
		events = append(events, plan.Event{Warning: true, Reason: reason, Message: message})
	}
	return events
}

// held keeps, in place, the rows that have Brood's finalizer.
func held(rows []*index.Child) []*index.Child {
	return slices.DeleteFunc(rows, func(row *index.Child) bool { return !row.Held() })
}
