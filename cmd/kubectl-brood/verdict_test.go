package main

import (
	"testing"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

func TestOnlyAnUnbrokenSpellOfOneChildIsOverdue(t *testing.T) {
	// Each letter is the child that is Degraded in one second.
	for spells, want := range map[string]int{"aaaa": 2, "aa-aa-": -1, "aabbaa": -1, "-abbb": 4} {
		r, got := referee{failAfter: new(2 * time.Second)}, -1
		for second, name := range spells {
			child := &inspect.Node{Ref: inspect.Ref{Kind: "Pod", Name: string(name)}, State: v1alpha1.StateDegraded}
			if name == '-' {
				child.State = v1alpha1.StatePending
			}
			parent := &inspect.Node{State: child.State, Family: &inspect.ParentInfo{}, Children: []*inspect.Node{child}}
			if _, err := r.verdict(&inspect.Sight{Node: parent, Now: time.Unix(int64(second), 0)}); err != nil {
				got = second
				break
			}
		}
		if got != want {
			t.Errorf("%s: the wait ended in second %d, want %d", spells, got, want)
		}
	}
}
