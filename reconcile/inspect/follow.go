package inspect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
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

// Query names an object to follow.
type Query struct {
	// Kind is in any of kubectl's spellings. Empty stands for every kind of parent.
	Kind, Namespace, Name string
	// Memberships asks whose child the object is. Without it, it must be a parent.
	Memberships bool
	// Events lets each sight cost a list of the parent's Events, to find its Trouble.
	Events bool
	// ParentKinds and HealthRules come before those of the cluster.
	ParentKinds []v1alpha1.ParentKind
	HealthRules []v1alpha1.HealthRule
}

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
	defer s.ownedWatches.Stop()
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()

	for first := true; ; first = false {
		sight, err := s.settledSight(ctx)
		if err != nil || !visit(sight) {
			return err
		}
		if first {
			background.Go(func() { watch.NewDiscovery(s.reader, s.adopt).Run(ctx, s.currentCatalog()) })
		}
		select {
		case <-ctx.Done():
		case <-time.After(gatherTime):
			s.awaitChange(ctx, tick-gatherTime)
		}
	}
}

// session is the controller's watches and index, narrowed to what one object
// turns out to need. But for adopt and the watches' sinks, it is for one goroutine.
type session struct {
	query  Query
	reader *watch.Client
	live   *kube.Client

	index   *index.Index
	watches *watch.Set[index.Row]
	// owned holds Pods and their controllers, whatever their labels.
	owned        *index.Index
	ownedWatches *watch.Set[index.Row]
	changed      chan struct{}
	expansions   *family.Expansions

	mu      sync.Mutex
	catalog *watch.Catalog

	// wanted only grows. The resolver is for its namespaces.
	wanted   wants
	resolver *config.Resolver
	// seen is true once the object has been found.
	seen bool
}

// wants is what must be watched. The namespace "*" is all of them.
type wants struct {
	namespaces, labels, ownedIn []string
	grown                       bool
}

func (w *wants) add(list *[]string, values ...string) {
	for _, value := range values {
		if value != "" && !slices.Contains(*list, value) {
			*list, w.grown = append(*list, value), true
		}
	}
}

func connect(ctx context.Context, config *rest.Config, query Query) (*session, error) {
	s := &session{query: query, index: index.New(), owned: index.New(), changed: make(chan struct{}, 1), expansions: family.NewExpansions()}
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
	if _, installed := catalog.Version(parentkind.Builtin); !installed {
		return nil, fmt.Errorf("the CRD parents.brood.dev is not installed at %s: install Brood, or choose another cluster with --context", config.Host)
	}
	s.watches, s.ownedWatches = watch.NewSet(s.reader, s.sink(s.index)), watch.NewSet(s.reader, s.sink(s.owned))
	s.adopt(catalog)
	s.wanted.add(&s.wanted.namespaces, query.Namespace)
	return s, nil
}

func (s *session) sink(into *index.Index) func(index.Event) {
	return func(event index.Event) {
		if stateChanged := into.Apply(event); stateChanged || len(event.Changes) > 0 {
			select {
			case s.changed <- struct{}{}:
			default:
			}
		}
	}
}

func (s *session) adopt(catalog *watch.Catalog) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalog = catalog
	for _, event := range family.DoubtEvents(s.index.Snapshot(), catalog, time.Now()) {
		s.sink(s.index)(event)
	}
}

func (s *session) currentCatalog() *watch.Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog
}

func (s *session) awaitChange(ctx context.Context, longest time.Duration) {
	select {
	case <-ctx.Done():
	case <-s.changed:
	case <-time.After(longest):
	}
}

// settledSight looks until a look asks for nothing more to be watched. Each can
// reveal a nested parent, with another label and other namespaces.
func (s *session) settledSight(ctx context.Context) (*Sight, error) {
	for ctx.Err() == nil {
		snapshot, grown := s.index.Snapshot(), s.wanted.grown
		set := s.converge(ctx, snapshot)
		if grown {
			continue
		}
		// The set-up is right only if the snapshot that it came from was filled.
		if s.unfilled(snapshot, set) || s.unfilled(s.index.Snapshot(), set) {
			s.awaitChange(ctx, tick)
			continue
		}
		sight, err := (&look{session: s, setup: set, now: time.Now()}).sight(ctx)
		if !s.wanted.grown && ctx.Err() == nil {
			s.seen = true
			return sight, err
		}
	}
	return nil, ctx.Err()
}

func (s *session) converge(ctx context.Context, snapshot index.Snapshot) *config.Setup {
	if s.wanted.grown {
		options := config.Options{ParentKinds: s.query.ParentKinds, HealthRules: s.query.HealthRules}
		if !slices.Contains(s.wanted.namespaces, "*") {
			options.Namespaces = s.wanted.namespaces
		}
		s.resolver, s.wanted.grown = config.NewResolver(options), false
	}
	set := s.resolver.Resolve(snapshot, s.currentCatalog())
	s.watches.Update(ctx, slices.DeleteFunc(slices.Clone(set.Watches), func(spec watch.Spec[index.Row]) bool {
		return spec.Label != "" && !slices.Contains(s.wanted.labels, spec.Label)
	}))
	s.ownedWatches.Update(ctx, ownedSpecs(set.Catalog, s.wanted.ownedIn))
	return set
}

func (s *session) unfilled(snapshot index.Snapshot, set *config.Setup) bool {
	now := time.Now()
	return slices.ContainsFunc(set.Kinds, func(kind *parentkind.Kind) bool {
		return family.World{Snapshot: snapshot, Now: now}.Unfilled(kind) > 0
	}) || family.World{Snapshot: s.owned.Snapshot(), Now: now}.Unconfigured(func(watch.Source) bool { return true }) > 0
}
