package inspect

import (
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/rollup"
)

// Override is the one of a parent's overrides that has decided how a child counts.
type Override struct {
	// By is its place in the Parent or ParentKind, as spec.overrides[0].
	By string `json:"by"`
	// Was is the state that the child has without it.
	Was v1alpha1.State `json:"was"`
}

// markOverrides tells the nodes of a parent's children what its overrides have decided.
func markOverrides(children []*Node, members []rollup.Member) {
	decided := map[Ref]*rollup.Override{}
	for _, m := range members {
		if m.Override != nil && m.Override.By != "" {
			decided[Ref{m.Kind.Group, m.Kind.Kind, m.Namespace, m.Name}] = m.Override
		}
	}
	for _, node := range children {
		if o := decided[node.Ref]; o != nil && node.Ignored == "" {
			if node.Override = (&Override{By: o.By, Was: v1alpha1.State(o.Was)}); o.Ignore {
				node.Ignored = o.By + " ignores it"
			}
		}
	}
}
