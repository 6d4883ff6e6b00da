package parentkind

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/problem"
)

const maxCustomConditions = 16

// reasonPattern is that of metav1.Condition, which most schemas enforce.
var reasonPattern = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`)

type customCondition struct {
	field, conditionType string
	when                 *expr.Expression
	reason, message      *expr.Template
}

func (p *Program) compileConditions(spec *v1alpha1.ParentKindSpec) error {
	if len(spec.CustomConditions) > maxCustomConditions {
		return fmt.Errorf("spec.customConditions: has %d entries; the limit is %d", len(spec.CustomConditions), maxCustomConditions)
	}
	taken := slices.Clone(spec.Conditions)
	for i, given := range spec.CustomConditions {
		c := customCondition{field: fmt.Sprintf("spec.customConditions[%d]", i), conditionType: given.Type}
		switch {
		case len(validation.IsQualifiedName(given.Type)) > 0:
			return fmt.Errorf("%s.type: %.64q is no type of a condition: write one word, such as RoutingReady", c.field, given.Type)
		case slices.Contains(taken, given.Type):
			return fmt.Errorf("%s.type: %s is in spec.conditions or spec.customConditions already: keep one of the two", c.field, given.Type)
		case given.When == "":
			return fmt.Errorf("%s.when is missing: give an expression that is true or false", c.field)
		case !strings.Contains(given.Reason, "${="):
			if err := c.checkReason(given.Reason); err != nil {
				return err
			}
		}
		var errs [3]error
		c.when, errs[0] = conditionScope.Compile(c.field+".when", given.When)
		c.reason, errs[1] = conditionScope.Template(c.field+".reason", given.Reason)
		c.message, errs[2] = conditionScope.Template(c.field+".message", given.Message)
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		if err := p.reads(c.field, nil, c.when, c.reason, c.message); err != nil {
			return err
		}
		taken, p.custom = append(taken, given.Type), append(p.custom, c)
	}
	return nil
}

func (c *customCondition) checkReason(reason string) error {
	if reason != "" && !reasonPattern.MatchString(reason) {
		return fmt.Errorf("%s.reason: %.64q is no reason: write one word, such as NoAddress", c.field, reason)
	}
	return nil
}

// customConditions returns the kind's own conditions, and the first failure.
func (p *Parent) customConditions(report Report, vars expr.Vars) (all []metav1.Condition, firstErr error) {
	for i := range p.Kind.custom {
		c := &p.Kind.custom[i]
		condition, err := c.decide(p.Budget, vars)
		switch {
		case err == nil:
		case report.Uncounted: // it wants children that nobody can see
			condition = metav1.Condition{Status: metav1.ConditionUnknown, Reason: string(report.Phase), Message: report.Message}
		default:
			condition = metav1.Condition{Status: metav1.ConditionUnknown, Reason: problem.ReasonExpression, Message: health.Clip(err.Error())}
			firstErr = cmp.Or(firstErr, err)
		}
		condition.Type = c.conditionType
		all = append(all, condition)
	}
	return all, firstErr
}

func (c *customCondition) decide(budget *expr.Budget, vars expr.Vars) (metav1.Condition, error) {
	holds, err := c.when.Bool(budget, vars)
	if err != nil && !expr.IsMissing(err) {
		return metav1.Condition{}, err
	}
	condition := metav1.Condition{Status: metav1.ConditionFalse, Reason: "NotSatisfied"}
	if holds {
		condition = metav1.Condition{Status: metav1.ConditionTrue, Reason: "Satisfied"}
	}
	reason, reasonErr := renderText(c.reason, budget, vars)
	message, messageErr := renderText(c.message, budget, vars)
	condition.Reason, condition.Message = cmp.Or(reason, condition.Reason), message
	return condition, cmp.Or(reasonErr, messageErr, c.checkReason(reason))
}
