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
