package rollup

import (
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
		}
	}
	was, is := final.Counts, current.Counts
	return underWay <= was.Pending+was.Running && is.Succeeded <= was.Succeeded && is.Failed <= was.Failed &&
		(is.Total < was.Total || is.Total == was.Total && current.Phase == v1alpha1.StatePending)
}
