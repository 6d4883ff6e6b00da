package decide

import (
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
)

// askForFields tells the watches, through the children's annotation, which of
// their fields expressions read. The watch brings the next sync.
func (d *Decision) askForFields(view *family.View) {
	if view.Blind != nil || view.Parent.Deleting {
		return
	}
	for _, child := range view.Unasked {
		d.add(view, plan.Action{Verb: plan.Annotate, Ref: plan.RefOf(child.Row), Object: child.Row, Fields: child.Fields})
	}
}
