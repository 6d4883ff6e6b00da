package index

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

const (
	parentNamespaceLabel = "brood.dev/parent-namespace"
	ownAnnotationPrefix  = "brood.dev/"
)

var (
	secrets    = schema.GroupKind{Kind: "Secret"}
	configMaps = schema.GroupKind{Kind: "ConfigMap"}

	// echoes copy the labels of the object that they record or serve.
	echoes = map[schema.GroupKind]bool{
		{Kind: "Event"}:                                    true,
		{Kind: "Event", Group: "events.k8s.io"}:            true,
		{Kind: "Endpoints"}:                                true,
		{Kind: "EndpointSlice", Group: "discovery.k8s.io"}: true,
		{Kind: "ControllerRevision", Group: "apps"}:        true,
	}
)

// CanBeChild is false for the kinds that are never counted, and so never watched.
func CanBeChild(kind schema.GroupKind) bool {
	return !echoes[kind]
}

// Projection makes [Child] rows of the objects of one kind that have one label.
type Projection struct {
	Resource watch.Resource
	Label    string
	// Rule comes before the built-in health rules, and RuleRevision stands for it.
	Rule         health.Rule
	RuleRevision string
	// KeepJSON keeps whole objects. Of a Secret it keeps the metadata.
	KeepJSON bool
	// Keep has the fields that a ParentKind's expressions read, or is nil.
	Keep *fieldset.Set
}

// Spec returns the watch that feeds the projection, in the cheapest form that
// shows all that it reads.
func (p *Projection) Spec(namespace string) watch.Spec[Row] {
	spec := watch.Spec[Row]{
		Resource: p.Resource, Label: p.Label, Namespace: namespace,
		Project:  func(obj watch.Object) Row { return p.Child(obj) },
		Revision: fmt.Sprint(p.RuleRevision, p.KeepJSON, p.Keep),
	}
	switch kind := p.Resource.GroupKind(); {
	case kind == secrets, kind == configMaps && p.Rule == nil && !p.KeepJSON && p.Keep == nil:
		spec.Form = watch.Metadata
	case p.Rule == nil && !p.KeepJSON && (kind == configMaps || health.Typed(p.Resource.GroupVersionKind())):
		spec.Form = watch.Typed
	}
	return spec
}

// Child judges an object and shrinks it to its row. It may change the object.
func (p *Projection) Child(obj watch.Object) *Child {
	if partial, ok := obj.(*metav1.PartialObjectMetadata); ok {
		// Annotations may repeat the data, as kubectl apply's does.
		maps.DeleteFunc(partial.Annotations, func(key, _ string) bool { return !strings.HasPrefix(key, ownAnnotationPrefix) })
		partial.SetGroupVersionKind(p.Resource.GroupVersionKind())
	}
	judge := health.Judge{Kind: p.Resource.GroupKind(), HasStatus: p.Resource.HasStatus, Rule: p.Rule}
	child := &Child{
		Parent:    ParentRefOf(obj.GetNamespace(), obj.GetLabels(), p.Label),
		Resource:  &p.Resource,
		Namespace: obj.GetNamespace(),
		Name:      obj.GetName(),
		UID:       obj.GetUID(),
		Created:   obj.GetCreationTimestamp().Unix(),
		Deleting:  obj.GetDeletionTimestamp() != nil,
		Owners:    OwnersOf(obj),
		Verdict:   judge.Verdict(obj),
		Declared:  projectDeclared(obj),
	}
	child.Clues = cluesOf(judge.Kind, obj, child.State)
	child.Kept = p.keep(obj, child.Declared)
	if p.KeepJSON {
		child.JSON = encode(obj)
	}
	return child
}

// ParentRefOf returns the parent that an object's labels name.
func ParentRefOf(namespace string, labels map[string]string, label string) ParentRef {
	if elsewhere := labels[parentNamespaceLabel]; elsewhere != "" {
		namespace = elsewhere
	}
	return ParentRef{Label: label, Value: labels[label], Namespace: namespace}
}

// OwnersOf returns an object's owners, the controller first.
func OwnersOf(obj metav1.Object) []Owner {
	references := obj.GetOwnerReferences()
	if len(references) == 0 {
		return nil
	}
	owners := make([]Owner, len(references))
	for i, ref := range references {
		owners[i] = Owner{
			Group: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group, Kind: ref.Kind,
			Name: ref.Name, UID: ref.UID, Controller: ref.Controller != nil && *ref.Controller,
		}
		if owners[i].Controller {
			owners[0], owners[i] = owners[i], owners[0]
		}
	}
	return owners
}

// encode leaves out managedFields, which is often half of an object.
func encode(obj watch.Object) []byte {
	obj.SetManagedFields(nil)
	encoded, err := json.Marshal(obj)
	if err != nil {
		return []byte("{}") // what was decoded from the wire always encodes
	}
	return encoded
}
