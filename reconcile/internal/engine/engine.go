// Package engine runs the controller. It joins the watches to the index, the
// index to a queue for each kind of parent, and the queues to the sync in sync.go.
//
// Invariants:
//   - An event is committed to the index before any parent is queued for it, and
//     does nothing else.
//   - One goroutine, in Run, starts and stops watches and controllers.
//   - No parent has a sync before the index is filled for its kind, or before
//     the process leads.
//   - What a controller remembers only saves requests. Losing it changes no result.
package engine

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/demand"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/journal"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/metrics"
	"brood.dev/brood/watch"
)

// Options have no defaults here.
type Options struct {
	config.Options
	Debounce, MaxWait time.Duration
	// Workers is for each kind of parent, so that a slow kind delays no other.
	Workers int
	QPS     float32
	// Function, if set, decides every status.
	Function decide.Function
	// AwaitServer makes a start wait for a server that cannot be reached.
	AwaitServer bool

	Journal        string
	JournalMaxSize int64
	Registerer     prometheus.Registerer
	ParentMetrics  bool
}

// Engine runs once.
type Engine struct {
	options    Options
	server     string
	reader     *watch.Client
	kube       *kube.Client
	index      *index.Index
	metrics    *metrics.Metrics
	expansions *family.Expansions
	demand     *demand.Registry
	decoding   decoding

	// Set by Run before anything that uses them starts.
	log     klog.Logger
	events  *kube.Recorder
	journal *journal.Writer

	reporter *reporter

	catalog atomic.Pointer[watch.Catalog]
	current atomic.Pointer[current]
	// stale wakes Run to compare what is running with what should be.
	stale chan struct{}
	// reconfigured says that discovery, a ParentKind or a HealthRule has changed too.
	reconfigured atomic.Bool
	// forbiddenUses holds the uses of on-demand sources for which a missing right has been logged.
	forbiddenUses sync.Map
	// unswept asks for a sweep of abandoned tries.
	unswept         chan struct{}
	synced, leading chan struct{}
}

// current is what is running. It is replaced whole.
type current struct {
	*config.Setup
	// controllers has one for each kind whose index is filled.
	controllers []*controller
	// kindsUnread is true if the setup may lack some ParentKinds.
	kindsUnread bool
}

// New returns an engine that has sent no request yet.
func New(cluster *rest.Config, options Options) (*Engine, error) {
	options.ReadsRules = len(options.Namespaces)+len(options.ParentKinds)+len(options.HealthRules) == 0
	options.Quota = &index.Quota{}
	e := &Engine{
		options: options, server: cluster.Host, index: index.New(), expansions: family.NewExpansions(), decoding: newDecoding(),
		unswept: make(chan struct{}, 1),
		stale:   make(chan struct{}, 1), synced: make(chan struct{}), leading: make(chan struct{}),
	}
	e.current.Store(&current{Setup: &config.Setup{}})
	e.demand = demand.NewRegistry(e.reconsider)
	e.reporter, e.metrics = newReporter(e), metrics.New(e.reading)
	var err error
	if e.reader, err = watch.NewClient(cluster); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	if e.kube, err = kube.New(cluster, options.QPS); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	return e, nil
}

// Synced is closed once the index is filled for the first time.
func (e *Engine) Synced() <-chan struct{} {
	return e.synced
}

// Lead lets the engine write. It is called at most once.
func (e *Engine) Lead() {
	e.metrics.Leader.Set(1)
	close(e.leading)
}

// Run works until ctx ends, and returns when every worker and watch has. Only
// a failure to start is an error.
func (e *Engine) Run(ctx context.Context) error {
	e.log = klog.FromContext(ctx)
	if registerer := e.options.Registerer; registerer != nil {
		if err := registerer.Register(e.metrics); err != nil {
			return fmt.Errorf("registering metrics: %w: to share a registry, give each user its own labels by prometheus.WrapRegistererWith", err)
		}
		defer registerer.Unregister(e.metrics)
	}
	catalog, err := e.preflight(ctx)
	if err != nil || ctx.Err() != nil {
		return err
	}
	if e.options.Journal != "" {
		failed := func(err error) { e.log.Error(err, "The journal has stopped", "file", e.options.Journal) }
		if e.journal, err = journal.Open(e.options.Journal, e.options.JournalMaxSize, e.index, failed); err != nil {
			return err
		}
		defer e.journal.Close()
	}
	e.events = e.kube.NewRecorder(ctx)
	defer e.events.Stop()

	var background sync.WaitGroup
	defer background.Wait()
	e.catalog.Store(catalog)
	discovery := watch.NewDiscovery(e.reader, func(catalog *watch.Catalog) {
		e.catalog.Store(catalog)
		e.reconfigure()
	})
	background.Go(func() { discovery.Run(ctx, catalog) })
	background.Go(func() { e.reporter.run(ctx) })
	background.Go(func() { e.sweep(ctx) })
	newSupervisor(e).run(ctx)
	return nil
}

// services is valid once Run has begun.
func (e *Engine) services() services {
	return services{
		kube: e.kube, events: e.events, metrics: e.metrics, log: e.log, decoding: e.decoding, world: e.world, demand: e.demand,
		executor: apply.Executor{Server: e.kube, Record: func(event index.Event) { e.commit(event) }},
	}
}

// world takes a snapshot. The kinds are read first: the supervisor has put the
// gaps of a kind in the index by the time that anyone can learn of the kind.
func (e *Engine) world() family.World {
	return family.World{Kinds: e.current.Load().Kinds, Catalog: e.catalog.Load(), Snapshot: e.index.Snapshot(), Now: time.Now(), Expansions: e.expansions}
}

func (e *Engine) reconfigure() {
	e.reconfigured.Store(true)
	e.reconsider()
}

func (e *Engine) reconsider() {
	select {
	case e.stale <- struct{}{}:
	default:
	}
}

func (e *Engine) leads() bool {
	select {
	case <-e.leading:
		return true
	default:
		return false
	}
}

// awaitLead is false if ctx ends first.
func (e *Engine) awaitLead(ctx context.Context) bool {
	select {
	case <-e.leading:
		return true
	case <-ctx.Done():
		return false
	}
}

func (e *Engine) reading() metrics.Reading {
	reading := metrics.Reading{Parents: map[v1alpha1.State]int{}, Faults: e.reporter.faults()}
	now := e.current.Load()
	for _, c := range now.controllers {
		reading.QueueDepth += c.queue.Len()
		for phase, n := range c.parents.summary().phases {
			reading.Parents[phase] += n
		}
		if e.options.ParentMetrics {
			reading.EachParent = append(reading.EachParent, c.parents.samples(c.kind.Load().Resource.GroupKind())...)
		}
	}
	// Read last, since a sync that ends may leave the reporter one.
	reading.QueueDepth += e.reporter.queue.Len()
	unreadable := map[schema.GroupKind]bool{}
	for gap := range e.index.Snapshot().AllGaps() {
		if gap.State != watch.Listing && gap.Kind.Kind != "" && !e.expected(gap.Source, gap.State) {
			unreadable[gap.Kind] = true
		}
	}
	for opened := range e.index.Snapshot().AllOpened() {
		if index.IsSelection(opened.Use) && (opened.State == watch.Failing || opened.State == watch.Forbidden) {
			unreadable[opened.Kind] = true
		}
	}
	reading.UnreadableKinds = len(unreadable)
	return reading
}
