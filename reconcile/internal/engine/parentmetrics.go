package engine

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/metrics"
	"brood.dev/brood/reconcile/internal/plan"
)

// sample is what a parent's own series show. It is taken from the last report,
// written or not, so that a status that cannot be written silences no alert.
type sample struct {
	phase v1alpha1.State
	plan.Timing
}

func sampleOf(view *family.View, d *decide.Decision) sample {
	s := sample{phase: d.Report.Phase}
	if d.Plan != nil {
		s.Timing = d.Plan.Timing(view.Declared.Input.Declared)
	}
	return s
}

// samples has an entry for each parent that has had a report.
func (s *parentStates) samples(kind schema.GroupKind) (parents []metrics.Parent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, state := range s.byName {
		if last := state.last.sample; last.phase != "" {
			parents = append(parents, metrics.Parent{
				Kind: kind, Name: name, Phase: last.phase, LastEnd: last.LastEnd, LastDuration: last.LastDuration, Due: last.Due,
			})
		}
	}
	return parents
}
