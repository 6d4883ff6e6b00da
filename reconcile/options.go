package reconcile

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/engine"
)

// Defaults of [Options].
const (
	DefaultDebounce       = 200 * time.Millisecond
	DefaultMaxWait        = time.Second
	DefaultWorkers        = 8
	DefaultQPS            = 500
	DefaultJournalMaxSize = 128 << 20
)

// Options say how to run. The zero value works.
type Options struct {
	// Namespaces limits the parents and children that are watched. The default is all.
	Namespaces []string
	// ChildKinds limits the kinds that are watched for children, as Kind.group
	// or in any of kubectl's spellings. The default is every kind.
	ChildKinds []string
	// SelectorKinds are the kinds that a Parent's selector covers, or just "none".
	// The default is those that the ClusterRole "view" can list.
	SelectorKinds []string
	// DisableExplain keeps Brood from watching the unlabelled Pods and the Events
	// that tell why a child is Pending or Degraded.
	DisableExplain bool
	// HealthRules come before those in the cluster. An [Operator] has only these.
	HealthRules []v1alpha1.HealthRule

	// A change to a quiet parent is written at once. Changes that follow are
	// gathered until Debounce passes without one, or for MaxWait.
	Debounce, MaxWait time.Duration
	// Workers is how many parents of one kind are rebuilt at a time. So that a slow
	// namespace delays no other, [Run] adds as many again for namespaces that have
	// none, and an [Operator] keeps a quarter of its workers for those.
	Workers int
	// QPS limits the requests a second for statuses, and apart from them those
	// for children and for Events.
	QPS float32

	// Lease, if it has a name, is held while writing. Until then the process
	// only keeps its index warm, and if it loses the Lease it returns an error.
	Lease types.NamespacedName
	// OnSynced is called once the index is filled, on a standby too.
	OnSynced func()
	// Registerer, if set, has the metrics until Run returns.
	Registerer prometheus.Registerer
	// ParentMetrics adds up to four series for each parent, labelled with its name.
	ParentMetrics bool

	// Journal names a file to which events are appended, for `brood replay`. At
	// JournalMaxSize bytes it is renamed with the suffix .1 and begun again.
	Journal        string
	JournalMaxSize int64
}

func (o Options) validate() error {
	for _, namespace := range o.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("%q cannot be the name of a namespace: use lower-case letters, digits and hyphens", namespace)
		}
	}
	switch {
	case o.Debounce < 0 || o.MaxWait < 0 || o.Workers < 0 || o.QPS < 0 || o.JournalMaxSize < 0:
		return errors.New("a duration, count or size is negative: give a positive one")
	case o.Lease.Name != "" && o.Lease.Namespace == "":
		return fmt.Errorf("the Lease %s has no namespace: give one", o.Lease.Name)
	}
	return nil
}

func (o Options) engine() engine.Options {
	return engine.Options{
		Options: config.Options{
			Namespaces: o.Namespaces, ChildKinds: o.ChildKinds, SelectorKinds: o.SelectorKinds, NoExplain: o.DisableExplain, HealthRules: o.HealthRules,
		},
		Debounce:       cmp.Or(o.Debounce, DefaultDebounce),
		MaxWait:        cmp.Or(o.MaxWait, DefaultMaxWait),
		Workers:        cmp.Or(o.Workers, DefaultWorkers),
		QPS:            cmp.Or(o.QPS, DefaultQPS),
		Registerer:     o.Registerer,
		ParentMetrics:  o.ParentMetrics,
		Journal:        o.Journal,
		JournalMaxSize: cmp.Or(o.JournalMaxSize, DefaultJournalMaxSize),
	}
}
