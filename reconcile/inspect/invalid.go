package inspect

import (
	"fmt"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/family"
)

// Invalid says why a parent, or one that it counts, stays Unknown until it is
// edited. It is nil for an Unknown that may pass.
func (n *Node) Invalid() error {
	if n.State != v1alpha1.StateUnknown || n.Ignored != "" || n.Family == nil {
		return nil
	}
	// A controller that has accepted this spec may be newer than the plugin.
	accepted := n.Family.Written != "" && n.Family.Written != v1alpha1.StateUnknown
	if err := n.Family.specErr; err != nil && !accepted {
		return fmt.Errorf("%s cannot go on until it is edited: %w", n.Ref, err)
	}
	for _, child := range n.Children {
		if err := child.Invalid(); err != nil {
			return err
		}
	}
	return nil
}

// specError returns a view's fault, less what time or a status may yet fix, such
// as a field that another controller is about to write.
func specError(view *family.View) (lasting error) {
	switch parent, declared := view.Parent, view.Declared; {
	case parent.SpecFault() != nil:
		if parent.Kind.Source == nil {
			lasting = parent.SpecFault()
		}
	case declared != nil && declared.Err != nil && !declared.Unreadable && !expr.IsTimeout(declared.Err):
		if workflow, err := declare.Compile(parent.Declaration); err != nil || !workflow.ReadsStatus() {
			lasting = declared.Err
		}
	}
	return lasting
}
