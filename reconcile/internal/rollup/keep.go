package rollup

import (
	"slices"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// Final reports whether a phase is one that keepResult keeps.
func Final(phase v1alpha1.State) bool {
	return phase == v1alpha1.StateSucceeded || phase == v1alpha1.StateFailed
}

// CleanedUp reports whether clean-up alone explains the step from a final
// summary to the current one: no work has appeared, nor a result that is new.
func CleanedUp(final, current v1alpha1.Summary, members []Member) bool {
	var underWay int32
	for _, m := range members {
		switch {
		case m.Row != nil && m.Row.Deleting:
		case m.unfinished():
			return false
		case m.State == health.Pending, m.State == health.Running:
			underWay++
		case final.Phase == v1alpha1.StateSucceeded && m.Nature == health.LongLived && m.State != health.Ready && m.State != health.Succeeded:
			return false
		}
	}
	was, is := final.Counts, current.Counts
	// A failed Job cannot recover, so it is gone. Only other work that ends can make up for it.
	if is.Failed < was.Failed && onlyJobsFailed(final) {
		return is.Succeeded <= was.Succeeded
	}
	return underWay <= was.Pending+was.Running && is.Succeeded <= was.Succeeded && is.Failed <= was.Failed &&
		(is.Total < was.Total || is.Total == was.Total && current.Phase == v1alpha1.StatePending)
}

func onlyJobsFailed(s v1alpha1.Summary) bool {
	return !slices.ContainsFunc(s.Problems, func(p v1alpha1.ChildStatus) bool {
		return p.State == v1alpha1.StateFailed && (p.APIGroup != "batch" || p.Kind != "Job")
	})
}
