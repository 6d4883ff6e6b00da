package config

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// maxWatches bounds what one process asks of the server.
const maxWatches = 5000

// watchPlan gathers watches. Parent kinds with the same label share theirs.
type watchPlan struct {
	catalog     *watch.Catalog
	options     Options
	rules       map[schema.GroupKind]rule
	objects     []watch.Resource
	projections map[watch.Source]*index.Projection // with no namespace
	count       int
}

func newWatchPlan(catalog *watch.Catalog, options Options, rules map[schema.GroupKind]rule) *watchPlan {
	return &watchPlan{catalog: catalog, options: options, rules: rules, projections: map[watch.Source]*index.Projection{}}
}

// keep watches those of the given kinds that are installed, as whole objects.
func (p *watchPlan) keep(kinds ...schema.GroupVersionKind) {
	for _, kind := range kinds {
		if resource, ok := p.catalog.Version(kind); ok {
			p.objects = append(p.objects, resource)
			p.count += len(p.namespaces(resource))
		}
	}
}

func (p *watchPlan) namespaces(resource watch.Resource) []string {
	if !resource.Namespaced || len(p.options.Namespaces) == 0 {
		return []string{""}
	}
	return p.options.Namespaces
}

// labelledKinds returns the kinds that are watched by a parent kind's label.
// Under Metacontroller's rules there are none, as children are all selected.
func labelledKinds(kind *parentkind.Kind) parentkind.KindSet {
	if kind.Compatible() {
		return nil
	}
	return kind.Watched
}

// cost is the number of watches that a parent kind would add.
func (p *watchPlan) cost(kind *parentkind.Kind) int {
	cost := len(p.namespaces(kind.Resource))
	for child := range labelledKinds(kind) {
		if p.projections[watch.Source{Kind: child, Label: kind.Label}] == nil {
			resource, _ := p.catalog.Preferred(child)
			cost += len(p.namespaces(resource))
		}
	}
	return cost
}

func (p *watchPlan) check(kind *parentkind.Kind) *problem.Problem {
	if cost := p.cost(kind); p.count+cost > maxWatches {
		return problem.New(problem.ReasonTooManyWatches, "its %d watches, beside the %d in use, would pass the limit of %d: list the kinds that it needs in spec.childKinds",
			cost, p.count, maxWatches)
	}
	return nil
}

func (p *watchPlan) add(kind *parentkind.Kind) {
	p.count += p.cost(kind)
	p.objects = append(p.objects, kind.Resource)
	for child := range labelledKinds(kind) {
		source := watch.Source{Kind: child, Label: kind.Label}
		projection := p.projections[source]
		if projection == nil {
			resource, _ := p.catalog.Preferred(child)
			rule := p.rules[child]
			projection = &index.Projection{Resource: resource, Label: kind.Label, Rule: rule.judge, RuleRevision: rule.revision}
			p.projections[source] = projection
		}
		projection.Keep = fieldset.Union(projection.Keep, kind.FieldsOf(child))
		projection.KeepJSON = projection.KeepJSON || p.options.KeepJSON || kind.Hook() != nil
	}
}

func (p *watchPlan) specs() []watch.Spec[index.Row] {
	specs := make([]watch.Spec[index.Row], 0, p.count)
	for _, resource := range p.objects {
		for _, namespace := range p.namespaces(resource) {
			spec := index.ObjectSpec(resource, namespace)
			if p.options.Quota != nil && resource.GroupVersionKind() == parentkind.Builtin {
				spec = p.options.Quota.Spec(resource, namespace)
			}
			specs = append(specs, spec)
		}
	}
	for _, projection := range slices.SortedFunc(maps.Values(p.projections), longestFirst) {
		for _, namespace := range p.namespaces(projection.Resource) {
			specs = append(specs, projection.Spec(namespace))
		}
	}
	return specs
}

// longestFirst starts with Pods, whose list is the one that start-up waits for.
func longestFirst(a, b *index.Projection) int {
	rank := func(p *index.Projection) int {
		if p.Resource.GroupKind() == (schema.GroupKind{Kind: "Pod"}) {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Resource.Group, b.Resource.Group),
		cmp.Compare(a.Resource.Kind, b.Resource.Kind), cmp.Compare(a.Label, b.Label))
}
