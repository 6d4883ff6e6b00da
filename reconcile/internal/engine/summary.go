package engine

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
)

// summary is what the syncs say of a kind as a whole.
type summary struct {
	// visited is true once every parent has had a sync, and partial while some
	// parent's family cannot be seen whole.
	visited, partial bool
	kinds            []string
	phases           map[v1alpha1.State]int
	// dropped are the status fields that the kind's schema drops.
	dropped parentkind.Dropped
	denied  error
	// troubled counts the parents that have a problem. problem is that of the first, by name.
	troubled int
	first    types.NamespacedName
	problem  problem.Problem
	// refused is true if the schema has refused some parent's status.
	refused bool
}

func (s *parentStates) summary() summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := summary{
		visited: s.unvisited != nil && len(s.unvisited) == 0, dropped: s.dropped, denied: s.denied,
		phases: map[v1alpha1.State]int{}, refused: len(s.dropped) > 0,
	}
	kinds := map[string]bool{}
	for name, state := range s.byName {
		last := state.last
		sum.phases[last.phase]++
		sum.partial = sum.partial || last.partial
		sum.refused = sum.refused || last.problem.Reason == problem.ReasonStatusRefused
		for _, kind := range last.kinds {
			kinds[kind] = true
		}
		if last.problem != (problem.Problem{}) {
			if sum.troubled++; sum.troubled == 1 || name.String() < sum.first.String() {
				sum.first, sum.problem = name, last.problem
			}
		}
	}
	sum.kinds = slices.Sorted(maps.Keys(kinds))
	return sum
}

func (s *parentStates) droppedFields() parentkind.Dropped {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dropped
}

func (s *parentStates) learnDropped(sent, stored map[string]any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if learnt := s.dropped.Learn(sent, stored); !maps.Equal(learnt, s.dropped) {
		s.dropped = learnt
		s.changed()
	}
}

// forgetSchema also makes every parent unvisited, so that the ParentKind is not
// called Ready before the new schema has been tried.
func (s *parentStates) forgetSchema() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dropped = nil; s.unvisited != nil {
		for name := range s.byName {
			s.unvisited[name] = true
		}
	}
	s.changed()
}

func (s *parentStates) setDenied(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.denied = err
	s.changed()
}
