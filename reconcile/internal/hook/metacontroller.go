package hook

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
)

// lastApplied holds on each child what the hook last wanted of it. Keeping to
// Metacontroller's annotation lets children change hands both ways unharmed.
const lastApplied = "metacontroller.k8s.io/last-applied-configuration"

func (in Input) controls(row *index.Child) bool { return row.ControlledBy(in.Parent.UID) }

// whyUnclaimed never advises deleting the object, which may hold a user's data.
func (in Input) whyUnclaimed(holder metav1.Object) string {
	switch controller := metav1.GetControllerOf(holder); {
	case controller == nil:
		return fmt.Sprintf("an object with no controller has the name: to have it adopted, give it labels that match %s", in.Selector)
	case controller.UID != in.Parent.UID:
		return fmt.Sprintf("it belongs to %s/%s: have the hook choose another name", controller.Kind, controller.Name)
	}
	return ""
}

func (in Input) compareMerged(c *child) error {
	// What was sent back without the data that the hook never saw must not erase them.
	if c.row != nil && hidesData(in.Parent.Kind, c.row) && c.desired.GetUID() == c.row.UID && lacksData(c.desired) {
		return nil
	}
	wanted, err := in.wanted(c)
	if err != nil {
		return err
	}
	if c.row == nil {
		c.write = c.action(plan.Put, in.stamp(wanted, wanted))
		c.write.WhyTaken = in.whyUnclaimed
		return nil
	}
	var last map[string]any
	recorded := utiljson.Unmarshal([]byte(c.observed.GetAnnotations()[lastApplied]), &last) == nil && last != nil
	if recorded {
		last = settable(last)
	}
	changedMind := !bytes.Equal(encode(last), encode(wanted))
	stored := asStored(c, wanted)
	merged := in.stamp(mergeFields(c.observed.Object, asStored(c, last), stored), wanted)

	// With the same record on both, only what the child is made of can differ.
	asItIs := in.stamp(c.observed.Object, wanted)
	switch {
	case reflect.DeepEqual(merged, asItIs):
	case recorded && changedMind:
		c.state = outdated
	case !contains(c.observed.Object, stored):
		c.state = drifted
	case c.policy.UpdatePolicy == v1alpha1.UpdateApply:
		// The server may only have respelt a value, or added to a list.
		c.write = c.action(plan.Put, merged)
		c.write.Optional, c.write.Repair = true, true
		return nil
	default:
		merged = asItIs // that is too little to delete a child for
	}
	// A child that is as wanted gets a new record in place, even under Recreate.
	if c.state != current || changedMind {
		c.write = c.action(plan.Put, merged)
		c.write.Repair = c.state == drifted
	}
	return nil
}

// wanted checks a desired child, and returns it as it is recorded.
func (in Input) wanted(c *child) (map[string]any, error) {
	if err := cmp.Or(declare.CheckChild(c.desired, in.Parent.Namespace), in.checkPlace(c)); err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: settable(c.desired.Object)}
	object.SetNamespace(c.namespace)
	// Through JSON, 1.0 becomes the 1 that the server stores.
	_ = utiljson.Unmarshal(encode(object.Object), &object.Object)
	var metadata struct{ Metadata metav1.ObjectMeta }
	if err := json.Unmarshal(encode(map[string]any{"metadata": object.Object["metadata"]}), &metadata); err != nil {
		return nil, errors.New("metadata is malformed: give labels, annotations and finalizers as strings")
	}
	set := labels.Set(metadata.Metadata.Labels)
	if in.Parent.Kind.Hook().GenerateSelector && !set.Has(parentkind.LabelControllerUID) {
		set = labels.Merge(set, labels.Set{parentkind.LabelControllerUID: string(in.Parent.UID)})
		object.SetLabels(set)
	}
	if !in.Selector.Matches(set) {
		return nil, fmt.Errorf("%s/%.64s would be orphaned at once, as its labels do not match the parent's selector %s", c.kind.Kind, c.name, in.Selector)
	}
	return object.Object, nil
}

// checkPlace refuses a child that the parent would never see again.
func (in Input) checkPlace(c *child) error {
	resource, err := in.resourceOf(c.desired)
	switch parent := in.Parent; {
	case err != nil:
		return err
	case !slices.Contains(parent.Kind.HookKinds, resource):
		return fmt.Errorf("%s is not watched at %s: set that in spec.hook.childVersions", c.kind, resource.Version)
	case parent.Namespace != "" && !resource.Namespaced:
		return fmt.Errorf("%s is cluster-scoped, and so cannot be the child of a namespaced parent", c.kind)
	case resource.Namespaced && c.namespace == "":
		return errors.New("metadata.namespace is missing, and a cluster-scoped parent has none to give")
	case !parent.Reaches(c.namespace):
		return outOfReach(c.namespace)
	}
	return nil
}

// settable returns a copy of an object without what only the server, or Brood, sets.
func settable(object map[string]any) map[string]any {
	object = runtime.DeepCopyJSON(object)
	delete(object, "status")
	for _, field := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink",
	} {
		unstructured.RemoveNestedField(object, "metadata", field)
	}
	metadata, _ := object["metadata"].(map[string]any)
	for field, key := range map[string]string{"annotations": lastApplied, "labels": v1alpha1.LabelChild} {
		entries, ok := metadata[field].(map[string]any)
		if delete(entries, key); ok && len(entries) == 0 {
			delete(metadata, field)
		}
	}
	return object
}

// asStored returns what a hook wants in the form in which to merge it into a child.
func asStored(c *child, object map[string]any) map[string]any {
	if object == nil {
		return nil
	}
	object = maps.Clone(object)
	// Leaving these out takes away the hook's own entries, and not everyone's.
	metadata := map[string]any{"labels": nil, "annotations": nil}
	given, _ := object["metadata"].(map[string]any)
	maps.Copy(metadata, given)
	object["metadata"] = metadata
	if texts, ok := object["stringData"].(map[string]any); ok && c.kind == secrets {
		given, _ := object["data"].(map[string]any)
		data := make(map[string]any, len(given)+len(texts))
		maps.Copy(data, given)
		for key, text := range texts {
			data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, text))
		}
		object["data"] = data
		delete(object, "stringData")
	}
	return object
}

// stamp returns a copy of an object as the parent's child, with a record of what is wanted.
func (in Input) stamp(object, wanted map[string]any) *unstructured.Unstructured {
	stamped := (&unstructured.Unstructured{Object: object}).DeepCopy()
	stamped.SetAnnotations(labels.Merge(stamped.GetAnnotations(), labels.Set{lastApplied: string(encode(wanted))}))
	stamped.SetLabels(labels.Merge(stamped.GetLabels(), declare.HookMark()))
	stamped.SetOwnerReferences(in.Parent.Adopting(stamped.GetOwnerReferences()))
	return stamped
}
