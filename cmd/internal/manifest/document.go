package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"
)

// Document is one object from a file. It has an apiVersion and a kind, but need
// not have a name.
type Document struct {
	Object *unstructured.Unstructured
	// Position is where the object starts, as file:line.
	Position string

	source source
}

// Into decodes the object into typed, a pointer to its Go type. Fields that are
// unknown, repeated or of the wrong type are errors, each with its position.
func (d Document) Into(typed any) error {
	data, err := json.Marshal(d.Object.Object)
	if err != nil {
		return d.errorAt(d.source, err)
	}
	strict, err := kjson.UnmarshalStrict(data, typed)
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		return d.errorAt(d.source.find(mismatch.Field), fmt.Errorf("%s: found %s, want %s", mismatch.Field, mismatch.Value, jsonType(mismatch.Type)))
	} else if err != nil {
		return d.errorAt(d.source, err)
	}
	var errs []error
	for _, err := range strict {
		at := d.source
		if field := kjson.FieldError(nil); errors.As(err, &field) {
			at = at.find(field.FieldPath())
		}
		errs = append(errs, d.errorAt(at, err))
	}
	for _, key := range d.source.repeatedKeys() {
		errs = append(errs, d.errorAt(key, fmt.Errorf("%q is given twice", key.node.Value)))
	}
	return errors.Join(errs...)
}

func (d Document) errorAt(at source, err error) error {
	where := d.Position
	if at.node != nil {
		where = at.position()
	}
	return fmt.Errorf("%s: %s: %w", where, strings.TrimSpace(d.Object.GetKind()+" "+d.Object.GetName()), err)
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a mapping"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string (put it in quotes)"
	}
	return t.Kind().String()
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

func (s source) entry(name string) (key, value source) {
	pairs := s.content(yamlv3.MappingNode)
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i].Value == name {
			return s.at(pairs[i]), s.at(pairs[i+1])
		}
	}
	return s, s
}

// find follows a path such as spec.rules[1].when.
func (s source) find(path string) source {
	found := s
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if i, err := strconv.Atoi(strings.TrimSuffix(step, "]")); err == nil {
			s = s.item(i)
			found = s
		} else {
			found, s = s.entry(step)
		}
	}
	return found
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
