package engine

import (
	"context"
	"slices"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

// supervisor reconciles the watches and the controllers themselves, against
// discovery, the ParentKinds and HealthRules, and what views want. Start-up is its first pass.
type supervisor struct {
	*Engine
	resolver    *config.Resolver
	watches     *watch.Set[index.Row]
	controllers []*controller
	// last is nil before the first pass.
	last *config.Setup
	// configuredBy is when last no longer waits for the lists of the configuration.
	configuredBy  time.Time
	synced, swept bool
	// kindsUnread is that of [current], for last.
	kindsUnread bool
}

func newSupervisor(e *Engine) *supervisor {
	return &supervisor{Engine: e, resolver: config.NewResolver(e.options.Options), watches: watch.NewSet(e.reader, e.ingest)}
}

func (s *supervisor) run(ctx context.Context) {
	defer s.watches.Stop()
	for ctx.Err() == nil {
		var patienceEnds <-chan time.Time
		if wait := s.converge(ctx); wait > 0 {
			patienceEnds = time.After(wait)
		}
		select {
		case <-ctx.Done():
		case <-s.stale:
		case <-patienceEnds:
		}
	}
	for _, c := range s.controllers {
		c.stop()
	}
}

// converge makes one pass. It returns how long it may be before the next, or 0.
func (s *supervisor) converge(ctx context.Context) (wait time.Duration) {
	previous := s.last
	// Starting the watches of the configuration changes it, so the first pass goes round twice.
	for s.reconfigured.Swap(false) || s.last == nil {
		s.resolve(ctx)
	}
	// Children are watched from the start, to save time, but their rows count
	// only under a setup that has seen the HealthRules.
	if wait = time.Until(s.configuredBy); s.synced || wait <= 0 {
		wait = s.open(ctx)
	} else {
		s.publish()
	}
	s.noticeUnclaimed(previous)
	if idle := s.updateWatches(ctx, s.last); wait <= 0 || 0 < idle && idle < wait {
		return idle
	}
	return wait
}

// updateWatches returns how long it may be until a watch is no longer wanted, or 0.
func (s *supervisor) updateWatches(ctx context.Context, setup *config.Setup) time.Duration {
	onDemand, wait := s.demand.Specs(setup, time.Now())
	s.watches.Update(ctx, slices.Concat(setup.Watches, onDemand))
	s.metrics.Watches.Set(float64(len(setup.Watches) + len(onDemand)))
	return wait
}

// resolve makes the watches and controllers those that the configuration asks for.
//
// The order keeps every sync from taking a kind that it cannot see for one with
// no children: a controller stops before its watches do, and a kind is a gap in the
// index before it is known to a controller or ceases to be in doubt.
func (s *supervisor) resolve(ctx context.Context) {
	world := family.World{Snapshot: s.index.Snapshot(), Now: time.Now()}
	next := s.resolver.Resolve(world.Snapshot, s.catalog.Load())

	s.controllers = slices.DeleteFunc(s.controllers, func(c *controller) bool {
		retired := !slices.ContainsFunc(next.Kinds, c.serves)
		if retired {
			c.retire()
		}
		return retired
	})
	s.updateWatches(ctx, next)
	s.bind(next)
	s.recordDoubts(next.Catalog)
	s.logUnknownKinds(next)
	s.last, s.configuredBy = next, world.Now.Add(world.Unconfigured(config.IsConfig))
	s.kindsUnread = slices.ContainsFunc(slices.Collect(world.Gaps("")), func(gap *index.Gap) bool {
		return gap.Kind == config.ParentKinds.GroupKind() && !s.expected(gap.Source, gap.State)
	})
}

// bind gives each kind a controller, or its present controller the kind's new binding.
func (s *supervisor) bind(next *config.Setup) {
	changed := s.last == nil || len(s.last.Kinds) != len(next.Kinds)
	for _, kind := range next.Kinds {
		at := slices.IndexFunc(s.controllers, func(c *controller) bool { return c.serves(kind) })
		if at < 0 {
			s.controllers, changed = append(s.controllers, newController(s.services(), s.options, kind, s.reporter.review)), true
			continue
		}
		c := s.controllers[at]
		changed = c.rebind(kind) || changed
		// The first definition that is known may be later than the one that was written to.
		before := s.last.Catalog.Definition(kind.Resource)
		if before != next.Catalog.Definition(kind.Resource) && (before != "" || c.parents.summary().refused) {
			c.retryStatuses()
		}
	}
	if changed && s.journal != nil {
		s.journal.SetKinds(next.Kinds)
	}
}

// open starts the controllers whose part of the index is filled.
func (s *supervisor) open(ctx context.Context) (wait time.Duration) {
	world := family.World{Snapshot: s.index.Snapshot(), Now: time.Now()}
	var opened []*controller
	for _, c := range s.controllers {
		if c.started {
			continue
		}
		if left := world.Unfilled(c.kind.Load()); left == 0 {
			c.started, opened = true, append(opened, c)
		} else if wait == 0 || left < wait {
			wait = left
		}
	}
	// Published first, so that no event falls between a controller's first look at
	// the index and the first that it is told of.
	s.publish()
	for _, c := range opened {
		c.start(ctx, s.leading)
	}
	// A process that can read no parents must not replace one that can.
	blind := len(s.last.Kinds) > 0 && !slices.ContainsFunc(s.last.Kinds, world.SeesParents)
	if wait == 0 && !blind && !s.synced {
		s.synced = true
		close(s.Engine.synced)
	}
	return wait
}

func (s *supervisor) publish() {
	open := slices.DeleteFunc(slices.Clone(s.controllers), func(c *controller) bool { return !c.started })
	s.current.Store(&current{Setup: s.last, controllers: open, kindsUnread: s.kindsUnread})
	s.reporter.review()
}

func (s *supervisor) recordDoubts(catalog *watch.Catalog) {
	if s.last != nil && s.last.Catalog == catalog {
		return
	}
	for _, event := range family.DoubtEvents(s.index.Snapshot(), catalog, time.Now()) {
		s.ingest(event)
	}
}

func (s *supervisor) logUnknownKinds(next *config.Setup) {
	for _, err := range next.UnknownKinds {
		if s.last == nil || !slices.ContainsFunc(s.last.UnknownKinds, func(old error) bool { return old.Error() == err.Error() }) {
			s.log.Error(err, "One of the child kinds is not watched until it appears")
		}
	}
}
