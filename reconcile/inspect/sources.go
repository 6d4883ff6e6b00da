package inspect

import (
	"context"
	"slices"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/demand"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// wants is the part of the controller's watches that looks have turned out to
// need. It only grows, so looking again and again comes to an end.
type wants struct {
	// namespaces and labels narrow the standing watches. The namespace "*" is all of them.
	namespaces, labels []string
	// onDemand is what views have asked for, and filters how little of a source will do for them all.
	onDemand family.Wants
	filters  map[watch.Source]filter
	grown    bool
}

// filter is a label selector and a field selector. The zero value lets all pass.
type filter struct{ labels, fields string }

func (w *wants) add(list *[]string, values ...string) {
	for _, value := range values {
		if value != "" && !slices.Contains(*list, value) {
			*list, w.grown = append(*list, value), true
		}
	}
}

// open adds a view's wants, with the filters that would do for it.
func (w *wants) open(wanted family.Wants, filters map[watch.Source]filter) {
	w.onDemand.Subjects = append(w.onDemand.Subjects, wanted.Subjects...)
	for _, source := range wanted.Sources {
		switch present, open := w.filters[source]; {
		case !open:
			w.onDemand.Sources = append(w.onDemand.Sources, source)
			w.filters[source], w.grown = filters[source], true
		case present != filters[source] && present != filter{}:
			w.filters[source], w.grown = filter{}, true
		}
	}
}

// updateWatches runs those of the controller's watches that are wanted.
func (s *session) updateWatches(ctx context.Context, snapshot index.Snapshot) *config.Setup {
	if s.wanted.grown {
		options := config.Options{ParentKinds: s.query.ParentKinds, HealthRules: s.query.HealthRules, SelectorKinds: s.query.SelectorKinds, Plugin: true}
		if !slices.Contains(s.wanted.namespaces, watch.AllNamespaces) {
			options.Namespaces = s.wanted.namespaces
		}
		s.resolver, s.wanted.grown = config.NewResolver(options), false
	}
	setup := s.resolver.Resolve(snapshot, s.catalog.Load())
	s.demand.Want(demand.Key{}, s.wanted.onDemand, s.demand.Mark())
	onDemand, _ := s.demand.Specs(setup, time.Now())
	specs := slices.DeleteFunc(slices.Concat(setup.Watches, onDemand), func(spec watch.Spec[index.Row]) bool {
		return spec.Label != "" && !slices.Contains(s.wanted.labels, spec.Label)
	})
	for i := range specs {
		if f := s.wanted.filters[specs[i].Source()]; f != (filter{}) {
			specs[i].Selector, specs[i].Fields = f.labels, f.fields
		}
	}
	s.watches.Update(ctx, specs)
	return setup
}

// filling reports whether some first list has yet to end.
func (s *session) filling(snapshot index.Snapshot, setup *config.Setup) bool {
	world := family.World{Snapshot: snapshot, Now: time.Now()}
	// A source has no row if its kind has left the server, and then nothing is to come.
	open := slices.DeleteFunc(slices.Clone(s.wanted.onDemand.Sources), func(source watch.Source) bool { return world.Opened(source) == nil })
	return world.Unconfigured(config.IsConfig) > 0 || world.Filling(family.Wants{Sources: open}) ||
		slices.ContainsFunc(setup.Kinds, func(kind *parentkind.Kind) bool { return world.Unfilled(kind) > 0 })
}
