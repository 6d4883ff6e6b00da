package rollup

import (
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
)

// A guard is a disruption budget or an autoscaler. It watches over a workload,
// and so complains of what is normal while that starts or after it has ended.
var (
	budgets     = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	autoscalers = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
)

const (
	// metricsDelay is how long new Pods may take to show in the metrics API.
	metricsDelay = 5 * time.Minute
	// budgetDelay is how long a budget may take to hear of its Pods, or to be
	// followed by the workload that is applied with it.
	budgetDelay = 10 * time.Second
)

// workloads is how the members that do work stand.
type workloads struct {
	ready, ended, other int
	// changed is the latest change of state in the family, in Unix seconds.
	changed int64
}

// excuseGuards keeps a guard from being Degraded for what its workload explains.
func (f *Family) excuseGuards(now time.Time) {
	var work *workloads
	for i := range f.Members {
		m := &f.Members[i]
		if m.State != health.Degraded || m.Kind != autoscalers && (m.Kind != budgets || m.Reason != policyv1.InsufficientPodsReason) {
			continue
		}
		if work == nil {
			work = f.workloads()
		}
		state, until := work.excuse(m)
		if until.IsZero() || now.Before(until) {
			m.State = state
		}
		if m.State == health.Ready {
			m.Reason, m.Message = "WorkEnded", "the work that it guards has ended"
		}
		if now.Before(until) && (f.Expires.IsZero() || until.Before(f.Expires)) {
			f.Expires = until
		}
	}
}

// excuse returns the state that a Degraded guard counts as, and until when if
// that is only for a time.
func (w *workloads) excuse(guard *Member) (_ health.State, until time.Time) {
	switch {
	case guard.Kind == autoscalers && strings.HasPrefix(guard.Reason, "FailedGet") && strings.HasSuffix(guard.Reason, "Metric"):
		return health.Pending, time.Unix(guard.Row.Since, 0).Add(metricsDelay)
	case guard.Kind == autoscalers && guard.Reason != "FailedGetScale":
		return health.Degraded, time.Time{}
	case w.other > 0, w.ready+w.ended == 0 && guard.Row.Declared != nil:
		// A declared workload has no row while it waits for its dependencies.
		return health.Pending, time.Time{}
	case guard.Kind == autoscalers:
		return health.Degraded, time.Time{}
	case w.ready == 0 && w.ended > 0:
		return health.Ready, time.Time{}
	}
	return health.Pending, time.Unix(max(w.changed, guard.Row.Created), 0).Add(budgetDelay)
}

func (f *Family) workloads() *workloads {
	var w workloads
	for _, m := range f.Members {
		switch {
		case m.Nature == health.Passive:
		case m.State == health.Ready:
			w.ready++
		case m.State == health.Succeeded, m.State == health.Failed:
			w.ended++
		default:
			w.other++
		}
	}
	for _, row := range f.Rows {
		w.changed = max(w.changed, row.Since)
	}
	return &w
}
