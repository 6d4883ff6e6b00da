package watch

import (
	"encoding/json"
	"maps"

	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// rawPageSize is small because such objects are kept whole, and may be large.
const rawPageSize = 50

// RawObject is an object of which only the metadata is decoded. Decoded into
// maps, a document of many small ones takes fifty times its size.
type RawObject struct {
	metav1.PartialObjectMetadata
	// Fields holds the other top-level fields.
	Fields map[string]json.RawMessage
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *RawObject) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &r.Fields); err != nil {
		return err
	}
	for name, into := range map[string]any{"apiVersion": &r.APIVersion, "kind": &r.Kind, "metadata": &r.ObjectMeta} {
		if field := r.Fields[name]; field != nil {
			if err := json.Unmarshal(field, into); err != nil {
				return err
			}
		}
		delete(r.Fields, name)
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (r *RawObject) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"apiVersion": r.APIVersion, "kind": r.Kind, "metadata": &r.ObjectMeta}
	for name, field := range r.Fields {
		fields[name] = field
	}
	return json.Marshal(fields)
}

// DeepCopyObject implements runtime.Object.
func (r *RawObject) DeepCopyObject() runtime.Object {
	return &RawObject{PartialObjectMetadata: *r.DeepCopy(), Fields: maps.Clone(r.Fields)}
}

// rawCodec decodes objects into RawObjects, and leaves the rest of the protocol to JSON's own.
type rawCodec struct {
	runtime.Serializer
}

func (c rawCodec) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if into == nil {
		obj := &RawObject{}
		if err := obj.UnmarshalJSON(data); err != nil || obj.Kind != "Status" || obj.APIVersion != "v1" {
			return obj, new(obj.GroupVersionKind()), err
		}
		into = &metav1.Status{}
	}
	return c.Serializer.Decode(data, defaults, into)
}

func rawContent() rest.ContentConfig {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeJSON)
	info.Serializer = rawCodec{info.Serializer}
	return rest.ContentConfig{ContentType: runtime.ContentTypeJSON, NegotiatedSerializer: runtime.NewSimpleNegotiatedSerializer(info)}
}

// decodeRawList gives the items their kind, which those of built-in kinds lack.
func decodeRawList(data []byte, resource Resource) (runtime.Object, error) {
	var page struct {
		Metadata metav1.ListMeta
		Items    []*RawObject
	}
	err := json.Unmarshal(data, &page)
	list := &metainternalversion.List{ListMeta: page.Metadata}
	for _, obj := range page.Items {
		obj.SetGroupVersionKind(resource.GroupVersionKind())
		list.Items = append(list.Items, obj)
	}
	return list, err
}
