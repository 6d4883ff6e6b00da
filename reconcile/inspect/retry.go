package inspect

import (
	"fmt"
	"slices"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
)

// Retry returns the history that asks for one more try of a parent's failed steps,
// and those steps. The name is that of a child, a group or an instance, or empty
// for all. The history is to be stored at the resource version that it has.
func (s *Sight) Retry(name string) (*v1alpha1.RunHistory, []*Step, error) {
	switch at := slices.IndexFunc(s.Unreadable, func(u Unreadable) bool { return u.Kind == family.HistoryKind.GroupKind().String() }); {
	case s.declared == nil:
		return nil, nil, fmt.Errorf("%s declares no children, and Brood retries only what it has started", s.Ref)
	case s.declared.Err != nil:
		return nil, nil, fmt.Errorf("%s can start nothing: %w", s.Ref, s.declared.Err)
	case at >= 0 && s.declared.History == nil:
		return nil, nil, fmt.Errorf("cannot read the history of %s: %s", s.Ref, s.Unreadable[at].Cause)
	}
	named := map[declare.Key]*Step{}
	var first *Node
	for _, child := range s.Children {
		if step := child.Step; step != nil && slices.Contains([]string{"", step.Child, step.Group, step.String()}, name) {
			if named[step.key()] = step; first == nil {
				first = child
			}
		}
	}
	var retried []*Step
	history := s.declared.History.DeepCopy()
	if history != nil {
		for _, key := range plan.RequestRetry(&history.Ledger, func(key declare.Key) bool { return named[key] != nil }) {
			retried = append(retried, named[key])
		}
	}
	switch {
	case len(retried) > 0:
		return history, retried, nil
	case name == "":
		return nil, nil, fmt.Errorf("%s has no failed step to retry: it is %s", s.Ref, s.State)
	case first == nil:
		return nil, nil, fmt.Errorf("%s has no declared child, group or item %q: see kubectl brood tree", s.Ref, name)
	case first.State == v1alpha1.StateAborted:
		return nil, nil, fmt.Errorf("%s has not run, and %s: retry that", name, first.Message)
	}
	return nil, nil, fmt.Errorf("%s has no failed try to retry: %s is %s", name, first.Step, first.State)
}
