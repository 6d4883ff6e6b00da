package hook

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
)

func marked(row *index.Child) bool { return row.Labels.Get(v1alpha1.LabelChild) == declare.HookChild }

// Claim sorts out the objects that a parent controls or that its selector matches.
// It returns its children, and the actions that adopt orphans and release
// what no longer matches. An orphan is no child until its adoption shows.
func Claim(parent *parentkind.Parent, selector labels.Selector, rows []*index.Child) (children []*index.Child, actions []plan.Action) {
	for _, row := range rows {
		_, controlled := row.Controller()
		ours := row.ControlledBy(parent.UID)
		if controlled && !ours || row.UID == parent.UID {
			continue
		}
		matches := selector.Matches(row.Labels)
		if ours && matches {
			children = append(children, row)
		}
		switch c := (&child{id: idOf(row), row: row}); {
		case parent.Deleting || row.Deleting:
		case matches && (!ours || !marked(row)):
			actions = append(actions, *c.action(plan.Adopt, nil))
		case ours && !matches:
			actions = append(actions, *c.action(plan.Orphan, nil))
		}
	}
	return children, actions
}

// Unmanaged returns the children that a parent controls, and that Brood would
// manage only under Metacontroller's rules.
func Unmanaged(parent *parentkind.Parent, rows []*index.Child) []*index.Child {
	return slices.DeleteFunc(slices.Clone(rows), func(row *index.Child) bool {
		return row.Deleting || !row.ControlledBy(parent.UID) || Created(row, parent.UID)
	})
}
