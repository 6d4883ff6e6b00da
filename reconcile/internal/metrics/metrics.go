// Package metrics defines what Brood tells Prometheus. Only the series of
// parents.go, which are optional, take labels from users' objects. The number of the rest is fixed.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

var phases = []v1alpha1.State{
	v1alpha1.StatePending, v1alpha1.StateRunning, v1alpha1.StateReady, v1alpha1.StateSucceeded,
	v1alpha1.StateDegraded, v1alpha1.StateFailed, v1alpha1.StateSuspended, v1alpha1.StateUnknown,
}

// Metrics are the series that the engine moves as it works.
type Metrics struct {
	Added, Changed, Deleted prometheus.Counter
	Sent, Skipped, Failed   prometheus.Counter
	EventToWrite            prometheus.Histogram
	Children, Objects       prometheus.Gauge
	Watches, Leader         prometheus.Gauge
	// Conflict is a write that lost a race, which is routine.
	Conflict prometheus.Counter

	collectors []prometheus.Collector
}

// Reading holds the figures that are read off the engine at each scrape.
type Reading struct {
	QueueDepth      int
	UnreadableKinds int
	Faults          int
	Parents         map[v1alpha1.State]int
	// EachParent is empty unless parents are to have series of their own.
	EachParent []Parent
}

// New returns the metrics. They are one collector, so all or none are registered.
func New(read func() Reading) *Metrics {
	events := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "brood_watch_events_total", Help: "Changes folded into the index, those that lists revealed included.",
	}, []string{"type"})
	writes := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "brood_status_writes_total", Help: "Rebuilt statuses: sent, skipped as unchanged, in conflict with a newer parent, or failed.",
	}, []string{"result"})
	rows := prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "brood_index_rows", Help: "Rows in the index: children, and objects kept whole, such as parents.",
	}, []string{"table"})
	m := &Metrics{
		Added: events.WithLabelValues("added"), Changed: events.WithLabelValues("changed"), Deleted: events.WithLabelValues("deleted"),
		Sent: writes.WithLabelValues("sent"), Skipped: writes.WithLabelValues("skipped"), Failed: writes.WithLabelValues("failed"),
		Conflict: writes.WithLabelValues("conflict"),
		Children: rows.WithLabelValues("children"), Objects: rows.WithLabelValues("objects"),
		EventToWrite: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "brood_event_to_write_seconds", Help: "Time from the first event behind a status to the end of its write.",
			Buckets: []float64{.005, .01, .025, .05, .1, .25, .5, 1, 1.5, 2.5, 5, 10, 30, 60},
		}),
		Watches: prometheus.NewGauge(prometheus.GaugeOpts{Name: "brood_watches", Help: "Watches that this process keeps."}),
		Leader:  prometheus.NewGauge(prometheus.GaugeOpts{Name: "brood_leader", Help: "1 while this process writes, 0 on a standby."}),
	}
	m.collectors = []prometheus.Collector{events, writes, rows, m.EventToWrite, m.Watches, m.Leader, reader(read)}
	return m
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(descriptions chan<- *prometheus.Desc) {
	for _, c := range m.collectors {
		c.Describe(descriptions)
	}
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(series chan<- prometheus.Metric) {
	for _, c := range m.collectors {
		c.Collect(series)
	}
}

var (
	queueDepth = prometheus.NewDesc("brood_queue_depth", "Parents that are gathering changes, queued, being synced or awaiting a retry, and one more while the statuses of ParentKinds and HealthRules are.", nil, nil)
	unreadable = prometheus.NewDesc("brood_unreadable_kinds", "Kinds that cannot be listed or watched.", nil, nil)
	faults     = prometheus.NewDesc("brood_config_faults", "ParentKinds and HealthRules that are not Ready.", nil, nil)
	parents    = prometheus.NewDesc("brood_parents", "Parents that this process has rebuilt, by phase.", []string{"phase"}, nil)
)

type reader func() Reading

func (reader) Describe(descriptions chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{queueDepth, unreadable, faults, parents, parentPhase, parentLastEnd, parentDuration, parentDue} {
		descriptions <- d
	}
}

func (read reader) Collect(series chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, value int, labels ...string) {
		series <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, float64(value), labels...)
	}
	reading := read()
	gauge(queueDepth, reading.QueueDepth)
	gauge(unreadable, reading.UnreadableKinds)
	gauge(faults, reading.Faults)
	for _, phase := range phases {
		gauge(parents, reading.Parents[phase], string(phase))
	}
	for _, parent := range reading.EachParent {
		parent.collect(series)
	}
}
