package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/cmd/internal/manifest"
)

// defaulted returns an object as the server would store it, if its CRD is among the documents.
func defaulted(object *unstructured.Unstructured, all []manifest.Document) *unstructured.Unstructured {
	object, kind := object.DeepCopy(), object.GroupVersionKind()
	for _, d := range all {
		group, _, _ := unstructured.NestedString(d.Object.Object, "spec", "group")
		name, _, _ := unstructured.NestedString(d.Object.Object, "spec", "names", "kind")
		if d.Object.GetKind() != "CustomResourceDefinition" || group != kind.Group || name != kind.Kind {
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
