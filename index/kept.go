package index

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/watch"
)

// MaxKeptBytes bounds the JSON of the fields that are kept of one child.
const MaxKeptBytes = 16 << 10

// fieldsAnnotation repeats a name of the API. It holds the fields that a parent
// reads of a child that it declared. As they come with the object, no watch
// depends on any one parent, and none is restarted for one.
const fieldsAnnotation = "brood.dev/fields"

// Kept is what expressions can read of a child's object.
type Kept struct {
	// JSON has the fields that expressions name. It is empty if they are TooLarge, or yet to be [Fetched].
	JSON string `json:",omitempty"`
	// TooLarge is true if they pass MaxKeptBytes.
	TooLarge bool `json:",omitempty"`
	// Asked is the [FieldsDigest] of the object's annotation.
	Asked string `json:",omitempty"`
	// Unread is the object's resource version if the annotation names more than
	// the watch brings, which is only the metadata of a ConfigMap.
	Unread string `json:",omitempty"`
}

// Object returns a fresh copy of the kept fields, if there are any.
func (c *Child) Object() (object map[string]any, ok bool) {
	ok = c.Kept != nil && utiljson.Unmarshal([]byte(c.Kept.JSON), &object) == nil
	return object, ok
}

// FieldsDigest stands for the text of a [fieldset.Set].
func FieldsDigest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// askedOf returns the annotation of an object that Brood wrote. Controllers
// copy annotations to what they make, and those copies mean nothing.
func askedOf(obj metav1.Object, declared *Declared) string {
	if declared == nil || !declared.Authored {
		return ""
	}
	return obj.GetAnnotations()[fieldsAnnotation]
}

// keep cuts an object down to the fields that expressions name. It may change the object.
func (p *Projection) keep(obj watch.Object, declared *Declared) *Kept {
	asked := askedOf(obj, declared)
	if asked == "" && p.Keep == nil {
		return nil
	}
	kept, fields := &Kept{Asked: FieldsDigest(asked)}, p.Keep
	if asked != "" {
		fields = fieldset.Union(fields, fieldset.Parse(asked))
	}
	partial, isPartial := obj.(*metav1.PartialObjectMetadata)
	switch {
	case fields == nil:
		return kept
	case p.Resource.GroupKind() == secrets:
		// Annotations may repeat the data. The object is whole if it comes from a file.
		obj = metadataOnly(obj)
	case isPartial:
		kept.Unread = partial.ResourceVersion
		return kept
	}
	obj.SetManagedFields(nil)
	obj.GetObjectKind().SetGroupVersionKind(p.Resource.GroupVersionKind())
	if encoded := cut(obj, fields); len(encoded) > MaxKeptBytes {
		kept.TooLarge = true
	} else {
		kept.JSON = string(encoded)
	}
	return kept
}

func metadataOnly(obj watch.Object) watch.Object {
	if whole, ok := obj.(*unstructured.Unstructured); ok {
		obj = &unstructured.Unstructured{Object: map[string]any{"metadata": whole.Object["metadata"]}}
	}
	bare := obj.DeepCopyObject().(watch.Object)
	bare.SetAnnotations(nil)
	return bare
}

// cut returns nil only for what was not decoded from the wire, and so may not encode.
func cut(obj watch.Object, fields *fieldset.Set) []byte {
	var content value.Value
	var err error
	if whole, ok := obj.(*unstructured.Unstructured); ok {
		content = value.NewValueInterface(whole.Object)
	} else if content, err = value.NewValueReflect(obj); err != nil {
		return nil
	}
	encoded, err := json.Marshal(fields.Cut(content))
	if err != nil {
		return nil
	}
	return encoded
}
