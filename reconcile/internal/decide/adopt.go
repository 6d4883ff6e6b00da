package decide

import (
	"slices"

	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// adopt takes over the history that an earlier parent has left, and then its
// objects. It reports whether there is any such. Until there is none, the plan
// and the status would take work that is done for work that is due.
func (d *Decision) adopt(view *family.View) bool {
	switch orphan := view.Declared.Orphan; {
	case orphan != nil:
		d.History, d.Again = family.Adopted(orphan, view.Parent), true
		d.Events = []plan.Event{{Reason: problem.ReasonAdopted, Message: "took over RunHistory/" + orphan.Name}}
	case len(d.Plan.Adoptions) > 0:
		// The watch of the objects, or a refusal, brings the next sync.
		d.Actions = slices.Clip(d.Plan.Adoptions)
	default:
		return false
	}
	d.adopting = true
	return true
}
