package inspect

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/healthrule"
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
		for i := range rules {
			if spells(rules[i].Spec.Kind, kind) {
				return compiled[i]
			}
		}
		return nil
	}, nil
}

// spells tells what can be told without discovery: the kind in any letter case,
// or its regular plural, but no short name.
func spells(spelling string, kind schema.GroupVersionKind) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(strings.TrimSpace(spelling)), ".")
	plural, singular := meta.UnsafeGuessKindToResource(kind)
	return (name == plural.Resource || name == singular.Resource) &&
		(qualifier == "" || qualifier == kind.Group || qualifier == kind.Version+"."+kind.Group)
}
