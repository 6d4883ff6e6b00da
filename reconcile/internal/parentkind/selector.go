package parentkind

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"

	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/watch"
)

const selectorField = "spec.selector"

// Selects reports whether the ParentKind finds children that lack its label.
func (p *Program) Selects() bool {
	return p.Source != nil && (p.Source.Spec.Selector != nil || p.Source.Spec.Owned)
}

// Covers reports whether the parents' selections look at a kind.
func (b *Binding) Covers(kind schema.GroupKind) bool {
	return slices.ContainsFunc(b.Selectable, func(covered watch.Resource) bool { return covered.GroupKind() == kind })
}

// Selection completes "nothing ..." for a parent that selects, and is otherwise empty.
func (p *Parent) Selection() string {
	var tests []string
	if p.Selector != nil {
		tests = append(tests, "matches "+cmp.Or(p.Selector.String(), "its selector"))
	}
	if p.Owned {
		tests = append(tests, "has it as an owner")
	}
	return strings.Join(tests, " and ")
}

func (p *Program) compileSelector() error {
	spec := &p.Source.Spec
	if p.Selects() && len(spec.ChildKinds) == 0 {
		return errors.New("spec.selector and spec.owned need spec.childKinds: list the kinds to look among")
	}
	if spec.Selector == nil {
		return nil
	}
	var source any
	err := utiljson.Unmarshal(spec.Selector.Raw, &source)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", selectorField, err)
	case bytes.Contains(spec.Selector.Raw, []byte("${=")):
		p.selectorTemplate, err = parentScope.Template(selectorField, source)
	default:
		p.selector, err = selectorOf(source)
	}
	return err
}

// readSelector works out which objects without the label are a parent's children.
// Only a Parent has a selector of its own.
func (p *Parent) readSelector(own *v1alpha1.LabelSelector) {
	var err error
	switch kind := p.Kind; {
	case own != nil:
		p.Selector, err = selectorOf(toJSON(own))
	case kind.selectorTemplate != nil:
		if p.Selector, err = p.renderSelector(); err != nil {
			err = fmt.Errorf("ParentKind %s: %w", kind.Name(), err)
		}
	default:
		p.Selector = kind.selector
	}
	if p.Selector != nil && p.Kind.Unselectable != "" {
		err = errors.New(selectorField + ": " + p.Kind.Unselectable)
	}
	if p.Owned = p.Kind.Source != nil && p.Kind.Source.Spec.Owned; err != nil {
		p.Selector, p.Owned, p.BadSelector = nil, false, err
	}
}

// renderSelector refuses an empty result, since a field that was left out must not select everything.
func (p *Parent) renderSelector() (labels.Selector, error) {
	value, err := p.Kind.selectorTemplate.Render(p.Budget, expr.Vars{"parent": p.Content})
	if err != nil {
		return nil, err
	}
	selector, err := selectorOf(value)
	if value == nil || err == nil && selector.Empty() {
		return nil, errors.New(selectorField + " is empty for this parent, and would select everything: set the field that it reads")
	}
	return selector, err
}

// selectorOf reads a LabelSelector, or a plain map of labels as a Service has.
func selectorOf(value any) (labels.Selector, error) {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf(`%s: %.40q is no selector: give matchLabels or matchExpressions, or an expression such as "${= parent.spec.selector }"`, selectorField, fmt.Sprint(value))
	}
	var parsed metav1.LabelSelector
	var into any = &parsed.MatchLabels
	if slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(key string) bool { return key == "matchLabels" || key == "matchExpressions" }) {
		into = &parsed
	}
	unknown, err := strict.Decode(selectorField, value, into)
	if err != nil {
		return nil, err
	} else if len(unknown) > 0 {
		return nil, unknown[0]
	}
	return ParseSelector(selectorField, &parsed)
}

// ParseSelector converts the selector that is in a field. Of several faults it
// always gives the same, since they are found in the order of a map and may end up in a status.
func ParseSelector(field string, selector *metav1.LabelSelector) (labels.Selector, error) {
	if faults := metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, fieldpath.NewPath(field)); len(faults) > 0 {
		return nil, slices.MinFunc(faults, func(a, b *fieldpath.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	}
	return metav1.LabelSelectorAsSelector(selector)
}
