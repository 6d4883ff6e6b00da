package index

import (
	"bytes"
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"brood.dev/brood/watch"
)

// Object is an object kept whole: a parent, or one of Brood's own. It is held
// as JSON, which takes a tenth of the memory of maps and cannot be changed by
// those who decode it.
type Object struct {
	Kind schema.GroupKind
	types.NamespacedName
	UID             types.UID
	ResourceVersion string
	Generation      int64
	Deleting        bool              `json:",omitempty"`
	Labels          map[string]string `json:",omitempty"`
	// Created is in Unix seconds. Size is that of the whole object's JSON, less its status.
	Created int64 `json:",omitempty"`
	Size    int   `json:",omitempty"`
	// Stub says that JSON lacks the spec, as the namespace was at its [Quota].
	Stub bool `json:",omitempty"`
	JSON json.RawMessage
}

// ObjectSpec returns the watch that keeps every object of a kind.
func ObjectSpec(resource watch.Resource, namespace string) watch.Spec[Row] {
	return watch.Spec[Row]{
		Resource: resource, Namespace: namespace, Form: watch.Raw,
		Project: func(obj watch.Object) Row { return NewObject(obj) },
	}
}

// NewObject returns the row of an object that knows its kind. It may change the object.
func NewObject(obj watch.Object) *Object {
	raw, _ := obj.(*watch.RawObject)
	row := &Object{
		Created:         obj.GetCreationTimestamp().Unix(),
		Kind:            obj.GetObjectKind().GroupVersionKind().GroupKind(),
		NamespacedName:  types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()},
		UID:             obj.GetUID(),
		ResourceVersion: obj.GetResourceVersion(),
		Generation:      obj.GetGeneration(),
		Deleting:        obj.GetDeletionTimestamp() != nil,
		Labels:          obj.GetLabels(),
		JSON:            encode(obj),
	}
	if row.Size = len(row.JSON); raw != nil {
		row.Size -= len(raw.Fields["status"])
	}
	return row
}

// DecodedSize estimates the memory that the object takes as maps, without decoding it.
func (o *Object) DecodedSize() int64 {
	const perMap, perValue = 350, 50
	return int64(max(len(o.JSON), o.Size) + perMap*bytes.Count(o.JSON, []byte("{")) + perValue*bytes.Count(o.JSON, []byte(",")))
}

// Decode fills a struct, or a map whose whole numbers are then int64.
func (o *Object) Decode(into any) error {
	return utiljson.Unmarshal(o.JSON, into)
}

// NewerThan reports whether the object has changed since a resource version of
// its own. Versions that cannot be ordered count as newer when they differ.
func (o *Object) NewerThan(version string) bool {
	order, err := resourceversion.CompareResourceVersion(o.ResourceVersion, version)
	return order > 0 || err != nil && o.ResourceVersion != version
}

// Equal reports whether other is the same record.
func (o *Object) Equal(other Row) bool {
	same, ok := other.(*Object)
	return ok && bytes.Equal(o.JSON, same.JSON)
}

func (o *Object) table() string { return objectTable }

func (o *Object) key() []byte {
	return key(o.Kind.Group, o.Kind.Kind, o.Namespace, o.Name)
}

func (o *Object) uidKey() []byte {
	return key(string(o.UID), o.Kind.Group, o.Kind.Kind, o.Namespace, o.Name)
}
