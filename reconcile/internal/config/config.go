// Package config decides, from what the server offers and what administrators
// have asked for, which kinds are parents and what is watched. It is pure but
// for a cache of compiled expressions.
package config

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// Brood's own kinds, other than Parent.
var (
	ParentKinds  = v1alpha1.GroupVersion.WithKind("ParentKind")
	HealthRules  = v1alpha1.GroupVersion.WithKind("HealthRule")
	runHistories = v1alpha1.GroupVersion.WithKind("RunHistory")
)

// Options are fixed for the life of a process.
type Options struct {
	// Namespaces limits what is watched; none means all.
	Namespaces []string
	// ChildKinds stands in for "every kind".
	ChildKinds []string
	// SelectorKinds stands in for the kinds that the role "view" can list.
	SelectorKinds []string
	// NoExplain keeps the sources of causes closed.
	NoExplain bool
	// Plugin says that the process runs with a user's rights, and shows that user what it sees.
	Plugin bool
	// ParentKinds and HealthRules come before those of the cluster.
	ParentKinds []v1alpha1.ParentKind
	HealthRules []v1alpha1.HealthRule
	// Standalone leaves out the built-in Parent and all that the cluster
	// configures, for a program that serves only kinds of its own.
	Standalone bool
	// ReadsRules says that the right to read the cluster's HealthRules is expected.
	ReadsRules bool
	// KeepJSON keeps the children of every kind of parent whole.
	KeepJSON bool
	// Quota, if set, bounds the Parents that are held for each namespace.
	Quota *index.Quota
}

// Setup is what a process should be doing. It is never changed.
type Setup struct {
	Catalog *watch.Catalog
	// Confined is true if only some namespaces may be watched.
	Confined bool
	// Kinds are the kinds of parent that work.
	Kinds []*parentkind.Kind
	// Claimed holds every kind that some ParentKind names, working or not.
	Claimed map[schema.GroupKind]string
	// Entries has one for each ParentKind and HealthRule.
	Entries []Entry
	// Watches are in the order in which to list them.
	Watches []watch.Spec[index.Row]
	// UnknownKinds are the errors of Options.ChildKinds and Options.SelectorKinds.
	UnknownKinds []error

	projections map[watch.Source]*index.Projection
	rules       map[schema.GroupKind]rule
}

// Projection returns what makes the rows of one kind and label, or nil.
func (s *Setup) Projection(kind schema.GroupKind, label string) *index.Projection {
	return s.projections[watch.Source{Kind: kind, Label: label}]
}

// Entry is what became of one ParentKind or HealthRule.
type Entry struct {
	Kind schema.GroupVersionKind
	Name string
	// UID is empty for one that came from Options.
	UID        types.UID
	Generation int64
	// Parent is the kind that a ParentKind is for.
	Parent schema.GroupKind
	// Problem is nil if it is active.
	Problem *problem.Problem
}

// Resolver makes Setups. It is for one goroutine.
type Resolver struct {
	options  Options
	programs cache[*parentkind.Program]
	rules    cache[health.Rule]
}

// NewResolver returns a Resolver for the given options.
func NewResolver(options Options) *Resolver {
	options.Namespaces = slices.Compact(slices.Sorted(slices.Values(options.Namespaces)))
	return &Resolver{options: options}
}

// IsConfig reports whether a source is that of the ParentKinds or the HealthRules.
func IsConfig(source watch.Source) bool {
	return source.Label == "" && (source.Kind == ParentKinds.GroupKind() || source.Kind == HealthRules.GroupKind())
}

// Resolve returns the setup for the ParentKinds and HealthRules in a snapshot.
func (r *Resolver) Resolve(snapshot index.Snapshot, catalog *watch.Catalog) *Setup {
	s := &Setup{Catalog: catalog, Confined: len(r.options.Namespaces) > 0, Claimed: map[schema.GroupKind]string{}}
	s.rules = r.resolveRules(s, inOrder(r.options.HealthRules, snapshot, HealthRules))
	watches := newWatchPlan(catalog, r.options, s.rules)
	if !r.options.Standalone {
		watches.keep(ParentKinds, HealthRules, runHistories)
	}
	r.resolveKinds(s, watches, inOrder(r.options.ParentKinds, snapshot, ParentKinds))
	for _, kind := range s.Kinds {
		r.bindOnDemand(s, kind, snapshot)
		kind.WithoutRules = slices.ContainsFunc(slices.Collect(snapshot.Gaps("")), kind.MissesRules)
	}
	s.Watches, s.projections = watches.specs(), watches.projections
	r.programs.sweep()
	r.rules.sweep()
	return s
}

func entryOf(kind schema.GroupVersionKind, obj metav1.Object, fault *problem.Problem) Entry {
	return Entry{Kind: kind, Name: obj.GetName(), UID: obj.GetUID(), Generation: obj.GetGeneration(), Problem: fault}
}
