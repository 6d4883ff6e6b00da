package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// Parent is one parent as of its last sync. A zero time gives no series.
type Parent struct {
	Kind  schema.GroupKind
	Name  types.NamespacedName
	Phase v1alpha1.State

	LastEnd, Due time.Time
	LastDuration time.Duration
}

var (
	parentPhase    = describeParent("brood_parent_phase", "1 for each parent, with its phase.", "phase")
	parentLastEnd  = describeParent("brood_parent_last_run_timestamp_seconds", "When the last round, or run of a repeating child, ended.")
	parentDuration = describeParent("brood_parent_last_run_duration_seconds", "How long that round or run took.")
	parentDue      = describeParent("brood_parent_due_timestamp_seconds", "The earliest time at which scheduled or repeating work was or will be due, and has not succeeded since.")
)

func describeParent(name, help string, more ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"group", "kind", "namespace", "name"}, more...), nil)
}

// collect makes the series anew at each scrape, so none outlives its parent or its phase.
func (p Parent) collect(series chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, value float64, more ...string) {
		labels := append([]string{p.Kind.Group, p.Kind.Kind, p.Name.Namespace, p.Name.Name}, more...)
		series <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	gauge(parentPhase, 1, string(p.Phase))
	if !p.LastEnd.IsZero() {
		gauge(parentLastEnd, float64(p.LastEnd.Unix()))
		gauge(parentDuration, p.LastDuration.Seconds())
	}
	if !p.Due.IsZero() {
		gauge(parentDue, float64(p.Due.Unix()))
	}
}
