package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/strict"
)

// Document is one object from a file. It has an apiVersion and a kind, but need
// not have a name.
type Document struct {
	Object *unstructured.Unstructured
	// Position is where the object starts, as file:line.
	Position string

	source source
}

// Definitions is the kind CustomResourceDefinition.
var Definitions = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// IsDefinition reports whether the object is a CRD.
func (d Document) IsDefinition() bool { return d.Object.GroupVersionKind().GroupKind() == Definitions }

// Into decodes the object into typed, a pointer to its Go type. Fields that are
// unknown, repeated or of the wrong type are errors, each with its position.
func (d Document) Into(typed any) error {
	unknown, err := strict.Decode("", d.Object.Object, typed)
	if err != nil {
		return d.Fault(err)
	}
	var errs []error
	for _, err := range unknown {
		errs = append(errs, d.Fault(err))
	}
	for _, key := range d.source.repeatedKeys() {
		errs = append(errs, d.errorAt(key, fmt.Errorf("%q is given twice", key.node.Value)))
	}
	return errors.Join(errs...)
}

// Fault adds the object and the line to an error about one of its fields. Brood's
// errors start with the field's path; for any other, the line is the object's.
func (d Document) Fault(err error) error {
	path, _, _ := strings.Cut(err.Error(), " ")
	if field, ok := errors.AsType[*strict.FieldError](err); ok {
		path = field.Path
	}
	key, _ := d.source.find(strings.TrimSuffix(path, ":"))
	return d.errorAt(key, err)
}

// Text returns the scalar that a path leads to or through, as it was written.
func (d Document) Text(path string) string {
	if _, value := d.source.find(path); value.node != nil {
		return value.node.Value
	}
	return ""
}

func (d Document) errorAt(at source, err error) error {
	where := d.Position
	if at.node != nil {
		where = at.position()
	}
	return fmt.Errorf("%s: %s: %w", where, strings.TrimSpace(d.Object.GetKind()+" "+d.Object.GetName()), err)
}

// source is a place in a file. A step that leads nowhere stays where it is, so
// a position is always the nearest one known.
type source struct {
	file string
	base int          // the file's line on which the parser started
	node *yamlv3.Node // may be nil
}

func position(file string, line int) string { return file + ":" + strconv.Itoa(line) }

func (s source) position() string {
	if s.node == nil {
		return position(s.file, s.base)
	}
	return position(s.file, s.base+s.node.Line-1)
}

func (s source) at(node *yamlv3.Node) source { return source{s.file, s.base, node} }

// content returns the items of a sequence, or a mapping's keys and values in turn.
func (s source) content(kind yamlv3.Kind) []*yamlv3.Node {
	if s.node == nil || s.node.Kind != kind {
		return nil
	}
	return s.node.Content
}

func (s source) item(i int) source {
	if items := s.content(yamlv3.SequenceNode); i >= 0 && i < len(items) {
		return s.at(items[i])
	}
	return s
}

func (s source) entry(name string) source {
	pairs := s.content(yamlv3.MappingNode)
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i].Value == name {
			return s.at(pairs[i+1])
		}
	}
	return s
}

// find follows a path such as spec.rules[1].when or spec.children[load].job.
func (s source) find(path string) (key, value source) {
	key, value = s, s
	for path != "" {
		nextKey, next, rest := value.step(path)
		if rest == path {
			break
		}
		key, value, path = nextKey, next, strings.TrimPrefix(rest, ".")
	}
	return key, value
}

// step follows the start of a path, and returns the rest. Keys may hold dots, so
// the longest that fits is taken. An item's name goes before its index.
func (s source) step(path string) (key, value source, rest string) {
	key, value, rest = s, s, path
	follow := func(step string, k, v *yamlv3.Node) {
		if after, ok := strings.CutPrefix(path, step); ok && len(after) < len(rest) && (after == "" || after[0] == '.' || after[0] == '[') {
			key, value, rest = s.at(k), s.at(v), after
		}
	}
	pairs, items := s.content(yamlv3.MappingNode), s.content(yamlv3.SequenceNode)
	for i := 0; i+1 < len(pairs); i += 2 {
		follow(pairs[i].Value, pairs[i], pairs[i+1])
	}
	for _, item := range items {
		if name := s.at(item).entry("name"); name.node != item {
			follow("["+name.node.Value+"]", item, item)
		}
	}
	for i, item := range items {
		follow("["+strconv.Itoa(i)+"]", item, item)
	}
	return key, value, rest
}

// repeatedKey returns the first key that this mapping has twice.
func (s source) repeatedKey() (source, bool) {
	pairs, seen := s.content(yamlv3.MappingNode), map[string]bool{}
	for i := 0; i < len(pairs); i += 2 {
		if seen[pairs[i].Value] {
			return s.at(pairs[i]), true
		}
		seen[pairs[i].Value] = true
	}
	return source{}, false
}

// repeatedKeys returns the repeatedKey of every mapping from here down.
func (s source) repeatedKeys() (keys []source) {
	if s.node == nil {
		return nil
	}
	if key, ok := s.repeatedKey(); ok {
		keys = append(keys, key)
	}
	for _, node := range s.node.Content {
		keys = append(keys, s.at(node).repeatedKeys()...)
	}
	return keys
}
