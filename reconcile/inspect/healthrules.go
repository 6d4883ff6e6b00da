package inspect

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/healthrule"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// HealthRules binds rules to the known kinds as the controller would. The function
// that it returns gives the rule of a kind, or nil.
func HealthRules(rules []v1alpha1.HealthRule, known []watch.Resource) (func(schema.GroupKind) health.Rule, error) {
	setup := resolve(config.Options{HealthRules: rules, Standalone: true}, watch.CatalogOf(known...))
	for _, entry := range setup.Entries {
		if entry.Problem != nil && entry.Problem.Reason == problem.ReasonInvalid {
			return nil, fmt.Errorf("HealthRule %s: %w", entry.Name, errors.New(entry.Problem.Message))
		}
	}
	return setup.HealthRule, nil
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
func Health(obj *unstructured.Unstructured, resource watch.Resource, own health.Rule) (health.Verdict, Decider) {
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
	projection := index.Projection{Resource: resource, Rule: healthrule.Or(noted(own, ByHealthRule), noted(healthrule.Shipped(resource.GroupKind()), ByShippedRule))}
	verdict := projection.Child(asBrought(projection.Spec(""), obj)).Verdict
	return verdict, decider
}
