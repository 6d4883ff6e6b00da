package inspect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/demand"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

const (
	// tick is the longest time between two sights, since they depend on the clock.
	tick = time.Second
	// gatherTime lets a burst of changes make one sight.
	gatherTime = 100 * time.Millisecond
	lookupQPS  = 200
)

// Query names an object to follow, or some objects.
type Query struct {
	// Kind is in any of kubectl's spellings. Empty stands for every kind of parent.
	Kind, Namespace, Name string
	// Selector or Objects stand in the place of Kind. Name then says where the objects are listed.
	Selector labels.Selector
	Objects  []Ref
	// AnyObject lets the object be one that is no parent.
	AnyObject bool
	// Memberships asks whose child the object is.
	Memberships bool
	// Events lets each sight cost a list of the parent's Events, to find its Trouble.
	Events bool
	// ParentKinds and HealthRules come before those of the cluster.
	ParentKinds []v1alpha1.ParentKind
	HealthRules []v1alpha1.HealthRule
	// SelectorKinds is the controller's setting of that name.
	SelectorKinds []string
}

func (q Query) several() bool { return q.Selector != nil || q.Objects != nil }

// Follow shows visit the object once everything has been listed, and again after
// each change and each second, until visit returns false or ctx ends. It sends
// only reads.
func Follow(ctx context.Context, config *rest.Config, query Query, visit func(*Sight) (more bool)) error {
	// Faults of watches travel as gaps, and so reach the sight.
	ctx, cancel := context.WithCancel(klog.NewContext(ctx, klog.Logger{}))
	defer cancel()
	s, err := connect(ctx, config, query)
	if err != nil {
		return err
	}
	defer s.watches.Stop()
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()

	for first := true; ; first = false {
		sight, err := s.settledSight(ctx)
		if err != nil || !visit(sight) {
			return err
		}
		if first {
			background.Go(func() { watch.NewDiscovery(s.reader, s.adopt).Run(ctx, s.catalog.Load()) })
		}
		select {
		case <-ctx.Done():
		case <-time.After(gatherTime):
			s.awaitChange(ctx, tick-gatherTime)
		}
	}
}

// session is the controller's watches and index, narrowed to what one object
// turns out to need. But for adopt and ingest, it is for one goroutine.
type session struct {
	query  Query
	reader *watch.Client
	live   *kube.Client

	index      *index.Index
	watches    *watch.Set[index.Row]
	demand     *demand.Registry
	changed    chan struct{}
	expansions *family.Expansions
	catalog    atomic.Pointer[watch.Catalog]

	// The resolver is for the namespaces that are wanted.
	wanted   wants
	resolver *config.Resolver
	// seen is true once the object has been found.
	seen bool
}

func connect(ctx context.Context, config *rest.Config, query Query) (*session, error) {
	s := &session{query: query, index: index.New(), demand: demand.NewRegistry(func() {}), changed: make(chan struct{}, 1), expansions: family.NewExpansions()}
	var err error
	if s.reader, err = watch.NewClient(config); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	if s.live, err = kube.New(config, lookupQPS); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	// Watches outlive --request-timeout, but the first answer need not.
	if config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.Timeout)
		defer cancel()
	}
	catalog, err := s.reader.Discover(ctx)
	if transport, ok := errors.AsType[*url.Error](err); ok {
		err = transport.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the API server at %s: %w", config.Host, err)
	}
	if _, installed := catalog.Version(parentkind.Builtin); !installed && query.Kind == "" && !query.several() {
		return nil, fmt.Errorf("the CRD parents.brood.dev is not installed at %s: name any other object as KIND/NAME, install Brood, or choose another cluster with --context", config.Host)
	}
	s.watches, s.wanted.filters = watch.NewSet(s.reader, s.ingest), map[watch.Source]filter{}
	s.adopt(catalog)
	s.wanted.add(&s.wanted.namespaces, query.Namespace)
	return s, nil
}

func (s *session) ingest(event index.Event) {
	if stateChanged := s.index.Apply(event); stateChanged || len(event.Changes) > 0 {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

func (s *session) adopt(catalog *watch.Catalog) {
	s.catalog.Store(catalog)
	for _, event := range family.DoubtEvents(s.index.Snapshot(), catalog, time.Now()) {
		s.ingest(event)
	}
}

func (s *session) awaitChange(ctx context.Context, longest time.Duration) {
	select {
	case <-ctx.Done():
	case <-s.changed:
	case <-time.After(longest):
	}
}

// settledSight looks until a look asks for nothing more to be watched. Each can
// reveal a nested parent, with another label and other namespaces, or a child that needs explaining.
func (s *session) settledSight(ctx context.Context) (*Sight, error) {
	for ctx.Err() == nil {
		snapshot, grown := s.index.Snapshot(), s.wanted.grown
		set := s.updateWatches(ctx, snapshot)
		if grown {
			continue
		}
		// The set-up is right only if the snapshot that it came from was filled.
		if s.filling(snapshot, set) || s.filling(s.index.Snapshot(), set) {
			s.awaitChange(ctx, tick)
			continue
		}
		s.wanted.onDemand.Subjects = nil
		sight, err := (&look{session: s, setup: set, now: time.Now()}).sight(ctx)
		if !s.wanted.grown && ctx.Err() == nil {
			s.seen = true
			return sight, err
		}
	}
	return nil, ctx.Err()
}
