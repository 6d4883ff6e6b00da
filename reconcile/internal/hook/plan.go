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
	"brood.dev/brood/watch"
)

// Verb is what is to be done to a child. Actions are sent in this order.
type Verb int

// The verbs.
const (
	Create Verb = iota
	// Update applies what the hook has changed.
	Update
	Delete
	// Repair applies a child that looks as if someone else has changed it. The
	// server may only have respelt a value, so one is not sure to change anything.
	Repair
)

func (v Verb) String() string { return [...]string{"create", "update", "delete", "update"}[v] }

// Action is one request about one child.
type Action struct {
	Verb     Verb
	Resource watch.Resource
	Name     string
	// UID is that of the object that exists, and Object is what to send.
	UID    types.UID
	Object *unstructured.Unstructured
}

// Family is a parent and all that has its label.
type Family struct {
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
func Plan(f Family, desired []map[string]any) ([]Action, error) {
	left := make(map[childID]*index.Child, len(f.Rows))
	for _, row := range f.Rows {
		left[childID{row.Resource.GroupKind(), row.Namespace, row.Name}] = row
	}
	var actions []Action
	listed := make(map[childID]int, len(desired))
	for i, content := range desired {
		if content == nil {
			continue
		}
		object := &unstructured.Unstructured{Object: content}
		id := childID{object.GroupVersionKind().GroupKind(), cmp.Or(object.GetNamespace(), f.Parent.Namespace), object.GetName()}
		if first, repeated := listed[id]; repeated {
			return nil, fmt.Errorf("children[%d] and children[%d] are both %s/%.64s: list it once", first, i, id.kind.Kind, id.name)
		}
		action, err := f.step(object, left[id])
		if err != nil {
			return nil, fmt.Errorf("children[%d]: %w", i, err)
		}
		if action != nil {
			actions = append(actions, *action)
		}
		listed[id] = i
		delete(left, id)
	}
	for _, row := range f.Rows {
		if left[childID{row.Resource.GroupKind(), row.Namespace, row.Name}] != nil && f.owns(row) {
			actions = append(actions, deletion(row))
		}
	}
	slices.SortStableFunc(actions, func(a, b Action) int { return cmp.Compare(a.Verb, b.Verb) })
	return actions, nil
}

func (f Family) owns(row *index.Child) bool {
	return !row.Deleting && row.Namespace == f.Parent.Namespace && Created(row, f.Parent.UID)
}

func deletion(row *index.Child) Action {
	return Action{Verb: Delete, Resource: *row.Resource, Name: row.Name, UID: row.UID}
}

// step returns what one desired child calls for, if anything. row is nil if it does not exist.
func (f Family) step(desired *unstructured.Unstructured, row *index.Child) (*Action, error) {
	var observed map[string]any
	if row != nil && (!f.owns(row) || utiljson.Unmarshal(row.JSON, &observed) != nil || isEcho(desired, row, observed)) {
		return nil, nil //nolint:nilerr,nilnil // It is left alone.
	}
	object, err := declare.FromHook(&unstructured.Unstructured{Object: f.Parent.Content}, f.Parent.Kind.Label, desired)
	if err != nil {
		return nil, err
	}
	action := &Action{Verb: Create, Name: object.GetName(), Object: object}
	if action.Resource, err = f.resource(object.GroupVersionKind()); row == nil || err != nil {
		return action, err
	}

	action.UID = row.UID
	outdated := row.Declared.Applied != object.GetLabels()[v1alpha1.LabelApplied]
	switch policy := f.Parent.Kind.HookPolicies[row.Resource.GroupKind()]; {
	case policy == v1alpha1.UpdateRecreate && outdated:
		*action = deletion(row)
	case policy == v1alpha1.UpdateApply && outdated:
		action.Verb = Update
	case policy == v1alpha1.UpdateApply && !isSecret(row) && !holds(observed, object.Object):
		action.Verb = Repair
	default:
		action = nil
	}
	return action, nil
}

func (f Family) resource(gvk schema.GroupVersionKind) (watch.Resource, error) {
	resource, served := f.Served(gvk)
	switch {
	case !served:
		return resource, fmt.Errorf("the server has no kind %.64s in %.64s", gvk.Kind, gvk.GroupVersion())
	case !f.Parent.Kind.Watched[gvk.GroupKind()]:
		return resource, fmt.Errorf("%s is not among the ParentKind's childKinds: add it", gvk.GroupKind())
	case !resource.Namespaced:
		return resource, fmt.Errorf("%s is cluster-scoped, and children are made in the parent's namespace only", gvk.GroupKind())
	}
	return resource, nil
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

// holds reports whether an observed value has all that is desired, beside what
// the server and others have added.
func holds(observed, desired any) bool {
	switch desired := desired.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := observed.(map[string]any)
		for name, value := range desired {
			if !holds(fields[name], value) && !holdsQuantities(name, fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := observed.([]any)
		return !slices.ContainsFunc(desired, func(want any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return holds(item, want) })
		})
	}
	return observed == desired || observed == nil && reflect.ValueOf(desired).IsZero()
}

// holdsQuantities is holds for a map of quantities, which the server respells.
func holdsQuantities(field string, observed, desired any) bool {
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
	return holds(observed, stored)
}

// plainQuantity has no exponent, which could make parsing take any time.
var plainQuantity = regexp.MustCompile(`^[0-9.]{1,20}[a-zA-Z]{0,2}$`)
