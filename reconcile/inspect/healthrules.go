package inspect

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/healthrule"
	"brood.dev/brood/watch"
)

// HealthRules compiles rules for use with no cluster. The function that it
// returns gives the first of them that names a kind, or nil.
func HealthRules(rules []v1alpha1.HealthRule) (func(schema.GroupVersionKind) health.Rule, error) {
	compiled := make([]health.Rule, len(rules))
	for i := range rules {
		var err error
		if compiled[i], err = healthrule.Compile(&rules[i]); err != nil {
			return nil, fmt.Errorf("HealthRule %s: %w", rules[i].Name, err)
		}
	}
	return func(kind schema.GroupVersionKind) health.Rule {
		catalog := watch.CatalogOf(watch.GuessResource(kind))
		for i := range rules {
			if _, err := catalog.Resolve(rules[i].Spec.Kind); err == nil {
				return compiled[i]
			}
		}
		return nil
	}, nil
}
