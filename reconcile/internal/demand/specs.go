package demand

import (
	"cmp"
	"slices"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

// A source outlasts its last user, so that one who soon comes back costs no list.
// Causes are wanted at every rollout and take little memory. A selection holds
// every object of its namespace.
const (
	causesLinger    = 10 * time.Minute
	selectionLinger = 5 * time.Second
)

// Specs returns the watches that are wanted, and how long it may be until one of
// them no longer is, or 0.
//
// A process that may watch the whole cluster has one watch for each kind and use,
// however many namespaces want it. One that is confined has one in each of those.
func (r *Registry) Specs(setup *config.Setup, now time.Time) (specs []watch.Spec[index.Row], wait time.Duration) {
	sources, wait := r.wanted(now)
	at := map[watch.Source]int{}
	for _, source := range sources {
		partitioned := source.Namespace != "" && source.Namespace != watch.AllNamespaces
		watched := source
		if partitioned && !setup.Confined {
			watched.Namespace = ""
		}
		if i, shared := at[watched]; shared {
			specs[i].Namespaces = append(specs[i].Namespaces, source.Namespace)
			continue
		}
		spec := r.spec(setup, watched)
		if partitioned {
			spec.Namespaces, at[watched] = []string{source.Namespace}, len(specs)
		}
		specs = append(specs, spec)
	}
	return specs, wait
}

func (r *Registry) spec(setup *config.Setup, source watch.Source) watch.Spec[index.Row] {
	kind := source.Kind.WithVersion(source.Version)
	resource, served := setup.Catalog.Version(kind)
	if !served {
		resource = watch.GuessResource(kind) // so that the source fails, and is not awaited for ever
	}
	switch {
	case source == family.ViewRole:
		return config.ViewRoleSpec(resource)
	case source.Kind == index.EventKind && source.Use == index.ForCauses:
		return index.WarningSpec(resource, source.Namespace, r.explained)
	}
	spec := setup.Unlabelled(resource, source.Use).OnDemandSpec(source)
	if source.Use != index.ForCauses {
		spec.Limit = r.limit
	}
	return spec
}

// wanted sorts Pods first, whose list is the longest, and each kind by namespace.
func (r *Registry) wanted(now time.Time) (sources []watch.Source, wait time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for source, u := range r.sources {
		if u.users == 0 {
			left := u.idle.Add(lingerOf(source)).Sub(now)
			if left <= 0 {
				delete(r.sources, source)
				continue
			}
			wait = min(cmp.Or(wait, left), left)
		}
		sources = append(sources, source)
	}
	rank := func(source watch.Source) string {
		if source.Kind.Kind == "Pod" {
			return ""
		}
		return source.Kind.Kind
	}
	slices.SortFunc(sources, func(a, b watch.Source) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Namespace, b.Namespace))
	})
	return sources, wait
}

func lingerOf(source watch.Source) time.Duration {
	if source.Use == index.ForCauses {
		return causesLinger
	}
	return selectionLinger
}
