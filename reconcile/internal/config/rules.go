package config

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/healthrule"
	"brood.dev/brood/reconcile/internal/problem"
)

type rule struct {
	name, revision string
	// own is the HealthRule alone, and judge has the shipped rule behind it.
	own, judge health.Rule
}

// HealthRule returns the user's rule that is active for a kind, or nil.
func (s *Setup) HealthRule(kind schema.GroupKind) health.Rule { return s.rules[kind].own }

// resolveRules gives each kind its oldest HealthRule. One that is invalid keeps
// its kind, as Unknown: a typing mistake must not turn what it fails Ready.
// Behind each stands the rule that Brood ships for the kind.
func (r *Resolver) resolveRules(s *Setup, sources []*v1alpha1.HealthRule) map[schema.GroupKind]rule {
	rules := map[schema.GroupKind]rule{}
	for i, source := range sources {
		revision := revision(source, i)
		judge, invalid := r.rules.get(revision, func() (health.Rule, error) { return healthrule.Compile(source) })
		kind, unknown := s.Catalog.Resolve(source.Spec.Kind)
		var fault *problem.Problem
		winner, taken := rules[kind]
		if invalid != nil {
			judge = healthrule.Broken(source.Name, invalid)
		}
		if unknown == nil && !taken {
			rules[kind] = rule{name: source.Name, revision: revision, own: judge, judge: judge}
		}
		switch {
		case invalid != nil:
			fault = problem.New(problem.ReasonInvalid, "%v", invalid)
		case unknown != nil:
			fault = problem.New(problem.ReasonUnknownKind, "spec.kind: %v", unknown)
		case taken:
			fault = problem.New(problem.ReasonConflict, "the older HealthRule %s already judges %s: merge the two", winner.name, kind)
		}
		s.Entries = append(s.Entries, entryOf(HealthRules, source, fault))
	}
	for _, resource := range s.Catalog.Resources() {
		kind := resource.GroupKind()
		if shipped := healthrule.Shipped(kind); shipped != nil {
			both := rules[kind]
			both.judge = healthrule.Or(both.own, shipped)
			rules[kind] = both
		}
	}
	return rules
}
