package decide

import (
	"context"
	"slices"

	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// claim finds a parent's children by Metacontroller's rules. It is false while an
// orphan awaits adoption, since a hook that is not shown one would replace it.
func (d *Decision) claim(in Input, f *hookFamily) bool {
	var err error
	if f.Selector, err = in.Parent.ClaimSelector(); err != nil {
		d.Problem = problem.New(problem.ReasonInvalid, "%v", err)
		return false
	}
	children, actions := hook.Claim(in.Parent, f.Selector, in.Rows)
	f.Rows, f.children.Rows = children, children
	earlier := len(d.Actions)
	d.addUnlessBackingOff(in.View, actions)
	return len(d.Actions) == earlier && !slices.ContainsFunc(actions, func(a plan.Action) bool {
		_, controlled := a.Object.Controller()
		return !controlled
	})
}

func (h hookAuthor) relate(ctx context.Context, in Input, d *Decision, f *hookFamily) bool {
	return true
}
