// Package crds lists the fields of Brood's CRDs.
package crds

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/internal/checkout"
)

// Kind is one CRD.
type Kind struct {
	Name, Scope, Description string
	// Resource is like parents.v1alpha1.brood.dev.
	Resource string
	// Aliases are its short names and categories.
	Columns, Aliases []string
	// Fields has each field before those within it.
	Fields []Field
}

// Field is a field at any depth.
type Field struct {
	// Path is like spec.children[].name.
	Path, Type, Description string
	Required                bool
	Values                  []string
}

type schema struct {
	Type, Description    string
	Properties           map[string]schema
	Items                *schema
	AdditionalProperties *schema
	Required, Enum       []string
	IntOrString          bool `json:"x-kubernetes-int-or-string"`
}

type definition struct {
	Spec struct {
		Names struct {
			Kind, Plural           string
			ShortNames, Categories []string
		}
		Group, Scope string
		Versions     []struct {
			Name                     string
			AdditionalPrinterColumns []struct{ Name string }
			Schema                   struct{ OpenAPIV3Schema schema }
		}
	}
}

// Read returns the CRDs in deploy/crds, by kind.
func Read() (map[string]Kind, error) {
	root, err := checkout.Root()
	if err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(root, "deploy", "crds", "*.yaml"))
	if err != nil {
		return nil, err
	}
	kinds := map[string]Kind{}
	for _, path := range paths {
		var crd definition
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := yaml.Unmarshal(text, &crd); err != nil {
			return nil, err
		}
		version := crd.Spec.Versions[0]
		top := version.Schema.OpenAPIV3Schema
		maps.DeleteFunc(top.Properties, func(name string, _ schema) bool { return name == "apiVersion" || name == "kind" || name == "metadata" })
		kind := Kind{Name: crd.Spec.Names.Kind, Scope: crd.Spec.Scope, Description: oneLine(top.Description), Fields: top.fields("")}
		kind.Resource = crd.Spec.Names.Plural + "." + version.Name + "." + crd.Spec.Group
		kind.Aliases = slices.Concat(crd.Spec.Names.ShortNames, crd.Spec.Names.Categories)
		for _, column := range version.AdditionalPrinterColumns {
			kind.Columns = append(kind.Columns, column.Name)
		}
		kinds[kind.Name] = kind
	}
	return kinds, nil
}

func (s schema) fields(prefix string) []Field {
	var fields []Field
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property, path := s.Properties[name], prefix+name
		field := Field{Path: path, Type: property.typeName(), Description: oneLine(property.Description), Required: slices.Contains(s.Required, name)}
		if property.Items != nil {
			property, path = *property.Items, path+"[]"
		} else if property.AdditionalProperties != nil {
			property, path = *property.AdditionalProperties, path+".*"
		}
		field.Values = property.Enum
		fields = append(append(fields, field), property.fields(path+".")...)
	}
	return fields
}

func (s schema) typeName() string {
	switch {
	case s.Items != nil:
		return "[]" + s.Items.typeName()
	case s.AdditionalProperties != nil:
		return "map of " + s.AdditionalProperties.typeName()
	case s.IntOrString:
		return "integer or string"
	case s.Type == "":
		return "any"
	}
	return s.Type
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
