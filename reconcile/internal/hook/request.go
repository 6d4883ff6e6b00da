// Package hook speaks the wire format of Metacontroller's CompositeController,
// and works out what a reply asks of a parent's children.
//
// Invariants:
//   - A reply is checked whole before any of it is used.
//   - No action concerns an object that has another controller than the parent.
//   - Only [Client] does any I/O. Of the API server it reads nothing but credentials.
package hook

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// The hooks, by the names of their fields.
const (
	syncHook      = "sync"
	finalizeHook  = "finalize"
	customizeHook = "customize"
)

var secrets = schema.GroupKind{Kind: "Secret"}

// Request is the body of a call.
type Request struct {
	// Controller is the ParentKind, or the CompositeController that it stands for.
	Controller any            `json:"controller"`
	Parent     map[string]any `json:"parent"`
	// Children and Related map Kind.apiVersion to names to objects.
	Children   objectMap `json:"children,omitzero"`
	Related    objectMap `json:"related,omitzero"`
	Finalizing *bool     `json:"finalizing,omitempty"`

	hook string
}

type objectMap map[string]map[string]json.RawMessage

// Objects are some rows, and the kinds that were searched for them.
type Objects struct {
	Kinds []watch.Resource
	Rows  []*index.Child
}

// NewRequest returns the request for the sync hook, or for the finalize hook.
func NewRequest(parent *parentkind.Parent, children, related Objects, finalizing bool) Request {
	request, endpoint := NewCustomizeRequest(parent), &parent.Kind.Hook().Sync
	if request.hook, request.Finalizing = syncHook, &finalizing; finalizing {
		request.hook, endpoint = finalizeHook, parent.Kind.Hook().Finalize
	}
	qualified := endpoint.Version == "v2"
	// In v1, a namespaced parent is shown its own namespace and nothing else.
	if !qualified && parent.Namespace != "" {
		related.Rows = slices.DeleteFunc(slices.Clone(related.Rows), func(row *index.Child) bool { return row.Namespace != parent.Namespace })
	}
	request.Children, request.Related = children.byKind(parent, qualified), related.byKind(parent, qualified)
	return request
}

// NewCustomizeRequest returns the request for the customize hook.
func NewCustomizeRequest(parent *parentkind.Parent) Request {
	return Request{hook: customizeHook, Controller: RulesOf(parent.Kind).controller(parent.Kind), Parent: shown(parent)}
}

// byKind has each kind that was searched, with or without objects.
func (o Objects) byKind(parent *parentkind.Parent, qualified bool) objectMap {
	kinds := make(objectMap, len(o.Kinds))
	add := func(resource watch.Resource) map[string]json.RawMessage {
		key := resource.Kind + "." + resource.APIVersion()
		if kinds[key] == nil {
			kinds[key] = map[string]json.RawMessage{}
		}
		return kinds[key]
	}
	for _, resource := range o.Kinds {
		add(resource)
	}
	for _, row := range o.Rows {
		name := row.Name
		if row.Namespace != "" && (qualified || row.Namespace != parent.Namespace) {
			name = row.Namespace + "/" + name
		}
		add(*row.Resource)[name] = shownRow(parent.Kind, row)
	}
	return kinds
}

// shownRow keeps from a hook the data of a Secret that it may not see, and from
// Metacontroller's hooks the label that they would never have met.
func shownRow(kind *parentkind.Kind, row *index.Child) json.RawMessage {
	hidden, unmarked := hidesData(kind, row), RulesOf(kind).hidesMark && marked(row)
	if !hidden && !unmarked {
		return row.JSON
	}
	object := decode(row)
	if unmarked {
		unstructured.RemoveNestedField(object.Object, "metadata", "labels", v1alpha1.LabelChild)
	}
	if hidden {
		// Annotations may repeat the data, as kubectl apply's does.
		annotations := object.GetAnnotations()
		maps.DeleteFunc(annotations, func(key, _ string) bool { return !strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") })
		if object.SetAnnotations(nil); len(annotations) > 0 {
			object.SetAnnotations(annotations)
		}
		maps.DeleteFunc(object.Object, func(field string, _ any) bool { return field != "apiVersion" && field != "kind" && field != "metadata" })
	}
	return encode(object.Object)
}

func hidesData(kind *parentkind.Kind, row *index.Child) bool {
	return row.Resource.GroupKind() == secrets && !kind.Hook().SecretData
}

func decode(row *index.Child) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	_ = utiljson.Unmarshal(row.JSON, &object.Object) // the index has encoded it
	return object
}

// encode is for values that were decoded from JSON.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // See above.
	return encoded
}

// shown hides the labels that a child may not have, since hooks often copy a
// parent's labels into its children and their selectors.
func shown(parent *parentkind.Parent) map[string]any {
	content := &unstructured.Unstructured{Object: parent.Content}
	labels := content.GetLabels()
	all := len(labels)
	maps.DeleteFunc(labels, func(key, value string) bool {
		if key == parent.Kind.Label {
			return value != parent.Name && value != string(parent.UID)
		}
		return declare.Reserved(key)
	})
	if len(labels) < all {
		content = content.DeepCopy()
		content.SetLabels(labels)
	}
	return content.Object
}

func parentKind(kind *parentkind.Kind) any {
	source := *kind.Source
	source.Status = v1alpha1.ParentKindStatus{} // it is as old as the spec
	return &source
}

// compositeController returns what a hook may want to read of the
// CompositeController that a ParentKind stands for.
func compositeController(kind *parentkind.Kind) any {
	rule := func(r watch.Resource) map[string]any {
		return map[string]any{"apiVersion": r.APIVersion(), "resource": r.Plural}
	}
	children := make([]any, len(kind.HookKinds))
	for i, resource := range kind.HookKinds {
		child, policy := rule(resource), kind.HookPolicies[resource.GroupKind()]
		method := map[v1alpha1.UpdatePolicy]string{v1alpha1.UpdateApply: "InPlace", v1alpha1.UpdateRecreate: "Recreate"}[policy.UpdatePolicy]
		if policy.Rolling {
			method = "Rolling" + method
		}
		if children[i] = child; method != "" {
			child["updateStrategy"] = map[string]any{"method": method, "statusChecks": map[string]any{"conditions": policy.StatusChecks}}
		}
	}
	hooks := map[string]any{}
	for name, endpoint := range parentkind.Endpoints(kind.Hook()) {
		hooks[name] = map[string]any{"version": cmp.Or(endpoint.Version, "v1"), "webhook": map[string]any{"url": endpoint.URL}}
	}
	spec := map[string]any{"parentResource": rule(kind.Resource), "childResources": children, "hooks": hooks, "generateSelector": kind.Hook().GenerateSelector}
	if period := ResyncPeriod(kind.Hook()); period > 0 {
		spec["resyncPeriodSeconds"] = int64(period.Seconds())
	}
	return map[string]any{"apiVersion": "metacontroller.k8s.io/v1alpha1", "kind": "CompositeController", "metadata": &kind.Source.ObjectMeta, "spec": spec}
}
