package inspect

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

// Decider names the sort of rule that gave a verdict. It is empty for a built-in
// rule or the conventions.
type Decider string

// The sorts of rule, in the order in which they are tried.
const (
	ByHealthRule  Decider = "HealthRule"
	ByShippedRule Decider = "ShippedRule"
)

// Health judges an object as the controller would, given the user's rule for
// its kind, which may be nil.
func Health(obj *unstructured.Unstructured, own health.Rule) (health.Verdict, Decider) {
	var decider Decider
	noted := func(rule health.Rule, name Decider) health.Rule {
		if rule == nil {
			return nil
		}
		return func(obj *unstructured.Unstructured) (health.Verdict, bool) {
			verdict, matched := rule(obj)
			if matched {
				decider = name
			}
			return verdict, matched
		}
	}
	kind := obj.GroupVersionKind().GroupKind()
	rule := healthrule.Or(noted(own, ByHealthRule), noted(healthrule.Shipped(kind), ByShippedRule))
	// With no cluster to ask, a custom resource is taken to have a status
	// subresource, as most do. Built-in kinds do not depend on it.
	verdict := health.Judge{Kind: kind, HasStatus: true, Rule: rule}.Verdict(obj)
	return verdict, decider
}
