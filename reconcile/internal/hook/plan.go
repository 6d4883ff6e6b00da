package hook

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

// Input is a parent, and the rows that it admits.
type Input struct {
	Parent *parentkind.Parent
	Rows   []*index.Child
	// Served finds a kind at one version.
	Served func(schema.GroupVersionKind) (watch.Resource, bool)
}

type childID struct {
	kind            schema.GroupKind
	namespace, name string
}

// Created reports whether Brood created an object for a parent's hook. A
// controller reference alone does not show that: the controller that Brood
// replaces set the same one.
func Created(row *index.Child, parent types.UID) bool {
	controller, controlled := row.Controller()
	return controlled && controller.UID == parent && row.Declared != nil && row.Declared.Authored && row.Declared.Instance == ""
}

// Plan returns the actions that lead from a family to the desired children. If
// any of those is refused, there are none.
func Plan(in Input, desired []map[string]any) ([]plan.Action, error) {
	left := make(map[childID]*index.Child, len(in.Rows))
	for _, row := range in.Rows {
		left[childID{row.Resource.GroupKind(), row.Namespace, row.Name}] = row
	}
	var actions []plan.Action
	listed := make(map[childID]int, len(desired))
	for i, content := range desired {
		if content == nil {
			continue
		}
		object := &unstructured.Unstructured{Object: content}
		id := childID{object.GroupVersionKind().GroupKind(), cmp.Or(object.GetNamespace(), in.Parent.Namespace), object.GetName()}
		if first, repeated := listed[id]; repeated {
			return nil, fmt.Errorf("children[%d] and children[%d] are both %s/%.64s: list it once", first, i, id.kind.Kind, id.name)
		}
		action, err := in.step(object, left[id])
		if err != nil {
			return nil, fmt.Errorf("children[%d]: %w", i, err)
		}
		if action != nil {
			actions = append(actions, *action)
		}
		listed[id] = i
		delete(left, id)
	}
	for _, row := range in.Rows {
		if left[childID{row.Resource.GroupKind(), row.Namespace, row.Name}] != nil && in.owns(row) {
			actions = append(actions, *newAction(plan.Delete, plan.RefOf(row), row))
		}
	}
	slices.SortStableFunc(actions, func(a, b plan.Action) int { return cmp.Compare(urgency(a), urgency(b)) })
	return actions, nil
}

// urgency orders actions: creates, updates, deletes, and last what may change nothing.
func urgency(a plan.Action) int {
	switch {
	case a.Object == nil:
		return 0
	case a.Verb == plan.Delete:
		return 2
	case a.Optional:
		return 3
	}
	return 1
}

// Describe returns the verb by which users know an action of a hook's.
func Describe(a plan.Action) string {
	return [...]string{"create", "update", "delete", "update"}[urgency(a)]
}

func newAction(verb plan.Verb, ref plan.Ref, row *index.Child) *plan.Action {
	return &plan.Action{Verb: verb, Ref: ref, Key: declare.Key{Child: "hook", Item: ref.Kind.String() + "/" + ref.Name}, Object: row}
}

func (in Input) owns(row *index.Child) bool {
	return !row.Deleting && row.Namespace == in.Parent.Namespace && Created(row, in.Parent.UID)
}

// step returns what one desired child calls for, if anything. row is nil if it does not exist.
func (in Input) step(desired *unstructured.Unstructured, row *index.Child) (*plan.Action, error) {
	var observed map[string]any
	if row != nil && (!in.owns(row) || utiljson.Unmarshal(row.JSON, &observed) != nil || isEcho(desired, row, observed)) {
		return nil, nil //nolint:nilerr,nilnil // It is left alone.
	}
	object, err := declare.FromHook(&unstructured.Unstructured{Object: in.Parent.Content}, in.Parent.Kind.Label, desired)
	if err != nil {
		return nil, err
	}
	action := newAction(plan.Apply, plan.Ref{Kind: object.GroupVersionKind().GroupKind(), Name: object.GetName()}, row)
	action.Desired = object
	if err := in.checkKind(object.GroupVersionKind()); row == nil || err != nil {
		return action, err
	}
	outdated := row.Declared.Applied != object.GetLabels()[v1alpha1.LabelApplied]
	switch policy := in.Parent.Kind.HookPolicies[row.Resource.GroupKind()]; {
	case policy == v1alpha1.UpdateRecreate && outdated:
		action = newAction(plan.Delete, action.Ref, row)
	case policy == v1alpha1.UpdateApply && outdated:
	case policy == v1alpha1.UpdateApply && !isSecret(row) && !contains(observed, object.Object):
		// It looks as if someone has changed it, but the server may only have respelt a value.
		action.Optional = true
	default:
		action = nil
	}
	return action, nil
}

func (in Input) checkKind(gvk schema.GroupVersionKind) error {
	switch resource, served := in.Served(gvk); {
	case !served:
		return fmt.Errorf("the server has no kind %.64s in %.64s", gvk.Kind, gvk.GroupVersion())
	case !in.Parent.Kind.Watched[gvk.GroupKind()]:
		return fmt.Errorf("%s is not among the ParentKind's childKinds: add it", gvk.GroupKind())
	case !resource.Namespaced:
		return fmt.Errorf("%s is cluster-scoped, and children are made in the parent's namespace only", gvk.GroupKind())
	}
	return nil
}

// isEcho reports whether the hook has sent a child back as it got it, which is
// how hooks say to keep one. A Secret sent back has no data, and must not be
// applied so, whatever else has changed.
func isEcho(desired *unstructured.Unstructured, row *index.Child, observed map[string]any) bool {
	if desired.GetUID() != row.UID {
		return false
	}
	if isSecret(row) {
		return desired.Object["data"] == nil && desired.Object["stringData"] == nil
	}
	return reflect.DeepEqual(declare.UsersPart(desired.Object), declare.UsersPart(observed))
}

func isSecret(row *index.Child) bool {
	return row.Resource.GroupKind() == schema.GroupKind{Kind: "Secret"}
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
