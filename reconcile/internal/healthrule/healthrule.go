// Package healthrule compiles a HealthRule into a rule for package health.
package healthrule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

const defaultReason = "HealthRule"

var scope = expr.NewScope("object")

// States are those that a rule or an override may give.
var States = []health.State{
	health.Pending, health.Running, health.Ready, health.Succeeded,
	health.Degraded, health.Failed, health.Suspended, health.Unknown,
}

type rule struct {
	when            *expr.Expression
	state           health.State
	reason, message *expr.Template
}

// Compile returns the rules as one. It checks all that the CRD does, since a
// HealthRule from a file has met no API server.
func Compile(source *v1alpha1.HealthRule) (health.Rule, error) {
	if len(source.Spec.Rules) == 0 {
		return nil, errors.New("spec.rules is empty: give at least one rule")
	}
	rules := make([]rule, len(source.Spec.Rules))
	for i, spec := range source.Spec.Rules {
		var err error
		if rules[i], err = compile(fmt.Sprintf("spec.rules[%d]", i), spec); err != nil {
			return nil, err
		}
	}
	name := source.Name
	return func(obj *unstructured.Unstructured) (health.Verdict, bool) {
		budget, vars := expr.NewBudget(), expr.Vars{"object": obj.Object}
		for _, r := range rules {
			matched, err := r.matches(budget, vars)
			if err != nil {
				return Broken(name, err)(obj)
			}
			if matched {
				return health.Verdict{
					State:   r.state,
					Reason:  cmp.Or(text(r.reason, budget, vars), defaultReason),
					Message: text(r.message, budget, vars),
				}, true
			}
		}
		return health.Verdict{}, false
	}, nil
}

// Broken returns the rule of a HealthRule that cannot judge: all is Unknown.
func Broken(name string, cause error) health.Rule {
	verdict := health.Verdict{State: health.Unknown, Reason: "HealthRuleFailed", Message: fmt.Sprintf("HealthRule %s: %v", name, cause)}
	return func(*unstructured.Unstructured) (health.Verdict, bool) { return verdict, true }
}

func compile(field string, spec v1alpha1.Rule) (r rule, err error) {
	if r.state = health.State(spec.State); !slices.Contains(States, r.state) {
		return r, fmt.Errorf("%s.state: %q is no state: use one of %v", field, spec.State, States)
	}
	if spec.When != "" {
		if r.when, err = scope.Compile(field+".when", spec.When); err != nil {
			return r, err
		}
	}
	if r.reason, err = scope.Template(field+".reason", spec.Reason); err != nil {
		return r, err
	}
	r.message, err = scope.Template(field+".message", spec.Message)
	return r, err
}

func (r rule) matches(budget *expr.Budget, vars expr.Vars) (bool, error) {
	if r.when == nil {
		return true, nil
	}
	matched, err := r.when.Bool(budget, vars)
	if expr.IsMissing(err) {
		return false, nil
	}
	return matched, err
}

// text renders a reason or a message. The state is settled by then, so an error takes its place.
func text(template *expr.Template, budget *expr.Budget, vars expr.Vars) string {
	words, err := template.Text(budget, vars)
	if err != nil {
		return err.Error()
	}
	return words
}
