package decide

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
)

// checkOverrides warns of a Parent's override that names an unknown kind. Its
// status goes on, since the kind may be installed later. A ParentKind's overrides
// are checked with the ParentKind.
func (d *Decision) checkOverrides(view *family.View) {
	parent := view.Parent
	if parent.Kind.Source != nil || len(parent.Overrides) == 0 {
		return
	}
	var declared []schema.GroupKind
	if view.Declared != nil && view.Declared.Input.Declared != nil {
		for _, kind := range view.Declared.Input.Declared.Kinds {
			declared = append(declared, kind.GroupKind())
		}
	}
	if fault := parent.Kind.CheckOverrides(parent.Overrides, declared, view.World.Catalog); fault != nil {
		d.Warnings = append(d.Warnings, plan.Event{Warning: true, Reason: fault.Reason, Message: fault.Message})
	}
}
