package setup

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/healthrule"
)

type rule struct {
	name, revision string
	judge          health.Rule
}

// resolveRules gives each kind its oldest HealthRule that compiles.
func (r *Resolver) resolveRules(s *Setup, sources []*v1alpha1.HealthRule) map[schema.GroupKind]rule {
	rules := map[schema.GroupKind]rule{}
	for i, source := range sources {
		revision := revision(source, i)
		judge, invalid := r.rules.get(revision, func() (health.Rule, error) { return healthrule.Compile(source) })
		kind, unknown := s.Catalog.Resolve(source.Spec.Kind)
		var fault *Fault
		switch winner, taken := rules[kind]; {
		case invalid != nil:
			fault = faultf(ReasonInvalid, "%v", invalid)
		case unknown != nil:
			fault = faultf(ReasonUnknownKind, "spec.kind: %v", unknown)
		case taken:
			fault = faultf(ReasonConflict, "the older HealthRule %s already judges %s: merge the two", winner.name, kind)
		default:
			rules[kind] = rule{name: source.Name, revision: revision, judge: judge}
		}
		s.Entries = append(s.Entries, entryOf(HealthRules, source, fault))
	}
	return rules
}
