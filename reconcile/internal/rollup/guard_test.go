package rollup

import (
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

func TestAGuardIsDegradedOnlyForWhatNothingExplains(t *testing.T) {
	const now = 1000
	guard := func(kind, reason string, since int64) *index.Child {
		return row(kind+"/guard Degraded", func(c *index.Child) { c.Reason, c.Since = reason, since })
	}
	budget := guard(budgets.String(), "InsufficientPods", 1)
	declaredBudget := new(*budget)
	declaredBudget.Declared = &index.Declared{}
	scaler := func(reason string, since int64) *index.Child { return guard(autoscalers.String(), reason, since) }
	work := func(state string, since int64) *index.Child {
		return row("Deployment/w "+state, func(c *index.Child) { c.Nature, c.Since = health.LongLived, since })
	}
	for name, c := range map[string]struct {
		rows    []*index.Child
		want    health.State
		expires int64
	}{
		"a budget beside a start":           {[]*index.Child{budget, work("Pending", 1)}, health.Pending, 0},
		"a budget beside the true fault":    {[]*index.Child{budget, work("Degraded", 1)}, health.Pending, 0},
		"a budget that has yet to hear":     {[]*index.Child{budget, work("Ready", now-1)}, health.Pending, now + 9},
		"a budget that is not met":          {[]*index.Child{budget, work("Ready", now-10)}, health.Degraded, 0},
		"a budget after the work":           {[]*index.Child{budget, work("Succeeded", 1)}, health.Ready, 0},
		"a budget alone":                    {[]*index.Child{budget}, health.Degraded, 0},
		"a budget before its workload":      {[]*index.Child{declaredBudget}, health.Pending, 0},
		"a budget that cannot be computed":  {[]*index.Child{guard(budgets.String(), "SyncFailed", now), work("Pending", 1)}, health.Degraded, 0},
		"an autoscaler that awaits metrics": {[]*index.Child{scaler("FailedGetResourceMetric", now-30)}, health.Pending, now + 270},
		"an autoscaler that gets none":      {[]*index.Child{scaler("FailedGetPodsMetric", now-300), work("Pending", now)}, health.Degraded, 0},
		"an autoscaler before its target":   {[]*index.Child{scaler("FailedGetScale", now), work("Pending", 1)}, health.Pending, 0},
		"an autoscaler with no target":      {[]*index.Child{scaler("FailedGetScale", now), work("Ready", 1)}, health.Degraded, 0},
		"an autoscaler that cannot scale":   {[]*index.Child{scaler("FailedUpdateScale", now), work("Pending", 1)}, health.Degraded, 0},
	} {
		s := scope(nil)
		s.Now, s.Watched[budgets], s.Watched[autoscalers] = time.Unix(now, 0), true, true
		f := Select(c.rows, s)
		if got := f.Members[0].State; got != c.want || max(f.Expires.Unix(), 0) != c.expires {
			t.Errorf("%s: got %s until %d, want %s until %d", name, got, f.Expires.Unix(), c.want, c.expires)
		}
	}
}
