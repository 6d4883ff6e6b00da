package main

import (
	"fmt"
	"slices"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// referee says when a wait is over, and how.
type referee struct {
	// failAfter is nil if Degraded ends no wait.
	failAfter *time.Duration
	// degraded has the time at which each object was first seen so. What came before
	// the wait does not count, since a fix may just have been applied.
	degraded map[inspect.Ref]time.Time
}

// verdict takes no phase for final while the status lags, so that a result from
// before an edit or a retry ends no wait, and the next command finds the status.
func (r *referee) verdict(sight *inspect.Sight) (done bool, failure error) {
	if err := sight.Invalid(); err != nil {
		return true, err
	}
	overdue := r.overdue(sight)
	if at := slices.IndexFunc(sight.Children, (*inspect.Node).Forbidden); at >= 0 {
		return true, fmt.Errorf("%s: %s", sight.Children[at].Ref, sight.Children[at].Message)
	}
	settled := true
	for _, parent := range sight.Parents() {
		switch info, round := parent.Family, parent.Family.Round; {
		case info.Lagging, info.RoundRequested, round != nil && round.Result == "":
			settled = false
		case round != nil && round.Result == v1alpha1.StateFailed:
			return true, fmt.Errorf("%s has failed in round %d", parent.Ref, round.Number)
		}
	}
	switch {
	case !settled:
	case sight.State == v1alpha1.StateFailed:
		return true, fmt.Errorf("%s has failed", sight.Ref)
	case sight.Healthy():
		return true, nil
	}
	return overdue != nil, overdue
}

// overdue names a child, or else the parent, that has been Degraded for too long without a break.
func (r *referee) overdue(sight *inspect.Sight) (err error) {
	if r.failAfter == nil {
		return nil
	}
	isDegraded := func(n *inspect.Node) bool { return n.State == v1alpha1.StateDegraded && n.Ignored == "" }
	suspects := sight.Children
	if sight.Family == nil || !slices.ContainsFunc(suspects, isDegraded) {
		suspects = []*inspect.Node{sight.Node}
	}
	since := map[inspect.Ref]time.Time{}
	for _, n := range suspects {
		if !isDegraded(n) {
			continue
		}
		// Each try of a step has another name.
		key, name := n.Ref, n.String()
		if n.Step != nil {
			key, name = inspect.Ref{Name: n.Step.String()}, n.Step.String()
		}
		if since[key] = r.degraded[key]; since[key].IsZero() {
			since[key] = sight.Now
		}
		if err == nil && sight.Now.Sub(since[key]) >= *r.failAfter {
			err = fmt.Errorf("%s has been Degraded for %s", name, r.failAfter)
		}
	}
	r.degraded = since
	return err
}
