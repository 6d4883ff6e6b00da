package declare

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// HookChild stands in the child label of what a hook has asked for. Such an
// object has no instance label, which keeps it apart from declared children.
const HookChild = "hook"

// FromHook checks an object that a hook wants, and returns it as it is sent to
// the server. Unlike a template, it may set the parent label to this parent, and
// its Pod templates are left as they are, since its selectors depend on them.
func FromHook(parent *unstructured.Unstructured, label string, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	x, object := &Expansion{parent: parent, label: label}, &unstructured.Unstructured{Object: UsersPart(desired.Object)}
	value, labels := LabelValue(parent.GetName(), parent.GetUID()), mapAt(object.Object, "metadata", "labels")
	if given, ok := labels[label]; ok {
		if given != value && given != string(parent.GetUID()) {
			return nil, fmt.Errorf("the label %s names another parent; remove it", label)
		}
		value = fmt.Sprint(given)
		delete(labels, label)
	}
	if err := x.checkObject(object); err != nil {
		return nil, err
	}
	foreign := func(owner metav1.OwnerReference) bool { return owner.UID != parent.GetUID() }
	if desired.GetUID() == "" && slices.ContainsFunc(desired.GetOwnerReferences(), foreign) {
		return nil, errors.New("metadata.ownerReferences names another object than the parent; remove it")
	}
	object.SetNamespace(parent.GetNamespace())
	addLabels(object.Object, map[string]string{label: value, v1alpha1.LabelChild: HookChild})
	addLabels(object.Object, map[string]string{v1alpha1.LabelApplied: digest(idLength, asText(object.Object))})
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(parent, parent.GroupVersionKind())})
	return object, nil
}

// UsersPart returns an object without what the server and Brood add to one, as
// hooks often answer with objects that they were sent. Below the labels, it
// shares its values with the original.
func UsersPart(object map[string]any) map[string]any {
	part, metadata := maps.Clone(object), map[string]any{}
	delete(part, "status")
	for _, field := range []string{"name", "namespace", "labels", "annotations", "finalizers"} {
		if value := mapAt(object, "metadata")[field]; value != nil {
			metadata[field] = value
		}
	}
	if labels := maps.Clone(mapAt(metadata, "labels")); labels != nil {
		delete(labels, v1alpha1.LabelChild)
		delete(labels, v1alpha1.LabelApplied)
		metadata["labels"] = labels
	}
	part["metadata"] = metadata
	return part
}

// HookMark returns the label of each child that Brood has made or taken over for a
// hook. By it a take-over is recorded once, however often Brood starts.
func HookMark() map[string]string { return map[string]string{v1alpha1.LabelChild: HookChild} }
