package hook

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
)

// Created reports whether Brood created an object for a parent's hook. A
// controller reference alone does not show that: the controller that Brood
// replaces set the same one.
func Created(row *index.Child, parent types.UID) bool {
	return row.ControlledBy(parent) && row.Declared != nil && row.Declared.Authored && row.Declared.Instance == ""
}

func (in Input) created(row *index.Child) bool {
	return row.Namespace == in.Parent.Namespace && Created(row, in.Parent.UID)
}

func (in Input) whyUnlabelled(holder metav1.Object) string {
	if family.Includes(in.Parent, holder) {
		return ""
	}
	return "an object that Brood did not create for this parent has the name: delete it, or give it the parent's label; " +
		"if Metacontroller made it, set spec.hook.compatibility"
}

func (in Input) compareApplied(c *child) error {
	if c.row != nil && isEcho(c) {
		return nil
	}
	object, err := declare.FromHook(&unstructured.Unstructured{Object: in.Parent.Content}, in.Parent.Kind.Label, c.desired)
	if err != nil {
		return err
	}
	resource, err := in.resourceOf(object)
	if err != nil {
		return err
	} else if !resource.Namespaced {
		return fmt.Errorf("%s is cluster-scoped, and children are made in the parent's namespace only", resource.GroupKind())
	}
	c.write = c.action(plan.Apply, object)
	switch {
	case c.row == nil:
		c.write.WhyTaken = in.whyUnlabelled
	case c.row.Declared.Applied != object.GetLabels()[v1alpha1.LabelApplied]:
		c.state = outdated
	case c.policy.UpdatePolicy != v1alpha1.UpdateApply || c.fields == c.row.Declared.Fields:
		c.write = nil
	case c.fields == "" && (c.kind == secrets || contains(c.observed.Object, object.Object)):
		// A new process knows of no apply. So that it need not apply every child, it accepts one that looks right.
		c.write, c.fields = nil, c.row.Declared.Fields
	default:
		// Whoever changes a field takes it from Brood. But the row may also be older than the last apply.
		c.write.Optional, c.write.Repair = true, true
	}
	return nil
}

// isEcho reports whether the hook has sent a child back as it got it, which is
// how hooks say to keep one. A Secret sent back has no data, and must not be
// applied so, whatever else has changed.
func isEcho(c *child) bool {
	if c.desired.GetUID() != c.row.UID {
		return false
	}
	if c.kind == secrets {
		return lacksData(c.desired)
	}
	return reflect.DeepEqual(declare.UsersPart(c.desired.Object), declare.UsersPart(c.observed.Object))
}

func lacksData(secret *unstructured.Unstructured) bool {
	return secret.Object["data"] == nil && secret.Object["stringData"] == nil
}

// contains reports whether an observed value has all that is desired, beside what
// the server and others have added.
func contains(observed, desired any) bool {
	switch desired := desired.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := observed.(map[string]any)
		for name, value := range desired {
			if !contains(fields[name], value) && !containsQuantities(name, fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := observed.([]any)
		return !slices.ContainsFunc(desired, func(want any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return contains(item, want) })
		})
	}
	return observed == desired || observed == nil && reflect.ValueOf(desired).IsZero()
}

// containsQuantities is contains for a map of quantities, which the server respells.
func containsQuantities(field string, observed, desired any) bool {
	amounts, ok := desired.(map[string]any)
	if !ok || field != "requests" && field != "limits" && field != "hard" {
		return false
	}
	stored := make(map[string]any, len(amounts))
	for name, amount := range amounts {
		stored[name] = amount
		if text := fmt.Sprint(amount); plainQuantity.MatchString(text) {
			if quantity, err := apiresource.ParseQuantity(text); err == nil {
				stored[name] = quantity.String()
			}
		}
	}
	return contains(observed, stored)
}

// plainQuantity has no exponent, which could make parsing take any time.
var plainQuantity = regexp.MustCompile(`^[0-9.]{1,20}[a-zA-Z]{0,2}$`)
