package decide

import (
	"slices"

	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
)

// askForFields tells the watches, through the children's annotation, which of
// their fields expressions read. The watch brings the next sync.
func (d *Decision) askForFields(view *family.View) {
	if view.Blind != nil || view.Parent.Deleting {
		return
	}
	d.Actions = slices.Clip(d.Actions) // they are the plan's
	for _, child := range view.Unasked {
		action := plan.Action{Verb: plan.Annotate, Ref: plan.RefOf(child.Row), Object: child.Row, Fields: child.Fields}
		if until := view.BackoffOf(action).Until; until.After(view.World.Now) {
			d.wakeAt(until)
		} else {
			d.Actions = append(d.Actions, action)
		}
	}
}
