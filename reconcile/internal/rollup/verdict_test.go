package rollup

import (
	"testing"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

func TestACauseHoldsALongLivedChildAndNeverDecidesATry(t *testing.T) {
	for try, want := range map[int32]health.State{0: health.Degraded, 1: health.Ready} {
		row := &index.Child{Verdict: health.Verdict{State: health.Ready}, Declared: &index.Declared{Try: try}}
		m := Member{Row: row}
		m.State = health.Degraded
		if got := m.Overridden(Override{Message: "words alone"}).Verdict().State; got != want {
			t.Errorf("try %d: got %s, want %s", try, got, want)
		}
	}
}

func TestNoOverrideMakesASuccessOfWhatADeletionStopped(t *testing.T) {
	for verdict, want := range map[health.Verdict]health.State{
		{State: health.Pending, Reason: "Terminating"}: health.Pending,
		{State: health.Failed, Reason: "Error"}:        health.Succeeded,
	} {
		m := Member{Row: &index.Child{Deleting: true, Verdict: verdict}}
		if got := m.Overridden(Override{State: health.Succeeded}).State; got != want {
			t.Errorf("%s: got %s, want %s", verdict.Reason, got, want)
		}
	}
}
