package render

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/watch"
)

// input is a document, and its object with what a server would fill in, but for a UID.
type input struct {
	manifest.Document
	filled *unstructured.Unstructured
}

func (c Cluster) fillIn(documents []manifest.Document) []input {
	inputs, catalog, generated := make([]input, len(documents)), watch.CatalogOf(c.Known...), map[string]bool{}
	for i, d := range documents {
		object, kind := c.defaulted(d.Object), d.Object.GroupVersionKind().GroupKind()
		if resource, _ := catalog.Preferred(kind); !resource.Namespaced {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" {
			object.SetNamespace(c.Namespace)
		}
		if prefix := object.GetGenerateName(); object.GetName() == "" && prefix != "" {
			key, suffix := nameOf(kind, object.GetNamespace(), prefix), "xxxxx"
			if generated[key] {
				suffix = fmt.Sprintf("%05d", i)
			}
			generated[key] = true
			object.SetName(prefix + suffix)
		}
		inputs[i] = input{d, object}
	}
	return inputs
}

// defaulted returns a copy of an object with its defaults, if its CRD is among the documents.
func (c Cluster) defaulted(object *unstructured.Unstructured) *unstructured.Unstructured {
	object, kind := object.DeepCopy(), object.GroupVersionKind()
	for _, d := range c.definitions {
		group, _, _ := unstructured.NestedString(d.Object.Object, "spec", "group")
		name, _, _ := unstructured.NestedString(d.Object.Object, "spec", "names", "kind")
		if group != kind.Group || name != kind.Kind {
			continue
		}
		versions, _, _ := unstructured.NestedSlice(d.Object.Object, "spec", "versions")
		for _, entry := range versions {
			if version, _ := entry.(map[string]any); version["name"] == kind.Version {
				schema, _, _ := unstructured.NestedMap(version, "schema", "openAPIV3Schema")
				fillDefaults(object.Object, schema)
			}
		}
	}
	return object
}

func fillDefaults(value any, schema map[string]any) {
	switch value := value.(type) {
	case []any:
		items, _ := schema["items"].(map[string]any)
		for _, item := range value {
			fillDefaults(item, items)
		}
	case map[string]any:
		properties, _ := schema["properties"].(map[string]any)
		for name, entry := range properties {
			if property, _ := entry.(map[string]any); value[name] == nil && property["default"] != nil {
				value[name] = runtime.DeepCopyJSONValue(property["default"])
			}
		}
		for name, field := range value {
			property, named := properties[name].(map[string]any)
			if !named {
				property, _ = schema["additionalProperties"].(map[string]any)
			}
			fillDefaults(field, property)
		}
	}
}
