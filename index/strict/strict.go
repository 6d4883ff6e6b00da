// Package strict decodes what a user wrote into a Go type, and says in the
// user's terms what does not fit: the field's whole path, its value and what it
// takes. The JSON decoder alone gives Go's names, no list index, and for a time
// or a quantity no path at all.
package strict

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"
)

// FieldError is a field that is unknown, or whose value does not fit.
type FieldError struct {
	// Path is like spec.containers[0].command.
	Path    string
	message string
}

func (e *FieldError) Error() string { return e.message }

// Check is [Decode] with the first unknown field as an error too.
func Check(path string, value, into any) error {
	unknown, err := Decode(path, value, into)
	if len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

// Decode decodes a JSON-like value, which stands at path, into what a pointer
// points to. The error is about the first value that does not fit.
func Decode(path string, value, into any) (unknown []*FieldError, err error) {
	faults, err := unmarshal(value, into)
	if err != nil {
		return nil, locate(path, value, func(part any) error {
			_, err := unmarshal(part, reflect.New(reflect.TypeOf(into).Elem()).Interface())
			return err
		})
	}
	for _, fault := range faults {
		if field, ok := errors.AsType[kjson.FieldError](fault); ok {
			unknown = append(unknown, &FieldError{below(path, field.FieldPath()), about(path, fault.Error())})
		}
	}
	return unknown, nil
}

func unmarshal(value, into any) (unknown []error, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
}

// locate narrows a value that does not decode down to the part at fault. try
// decodes a document that has nothing but its argument, in the value's place.
func locate(path string, value any, try func(any) error) *FieldError {
	switch value := value.(type) {
	case []any:
		if len(value) > 0 && try([]any{}) == nil {
			i := bisect(len(value), func(from, to int) error { return try(value[from:to]) })
			return locate(fmt.Sprintf("%s[%d]", path, i), value[i], func(item any) error { return try([]any{item}) })
		}
	case map[string]any:
		if len(value) > 0 && try(map[string]any{}) == nil {
			keys := slices.Sorted(maps.Keys(value))
			key := keys[bisect(len(keys), func(from, to int) error { return try(pick(value, keys[from:to])) })]
			return locate(below(path, key), value[key], func(field any) error { return try(map[string]any{key: field}) })
		}
	}
	return &FieldError{path, about(path, fmt.Sprintf("found %s, want %s", describe(value), wanted(value, try)))}
}

// bisect returns the first of n parts that fails, at about the cost of trying all once.
func bisect(n int, try func(from, to int) error) int {
	from, to := 0, n
	for to-from > 1 {
		if middle := (from + to) / 2; try(from, middle) != nil {
			to = middle
		} else {
			from = middle
		}
	}
	return from
}

func pick(from map[string]any, keys []string) map[string]any {
	picked := make(map[string]any, len(keys))
	for _, key := range keys {
		picked[key] = from[key]
	}
	return picked
}

func describe(value any) string {
	switch value := value.(type) {
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case string:
		return fmt.Sprintf("%.40q", value)
	}
	return fmt.Sprint(value)
}

// wanted tells what a field takes. Those that parse a string show it by how they refuse one.
func wanted(value any, try func(any) error) string {
	asText := try("?")
	if _, ok := errors.AsType[*time.ParseError](asText); ok {
		return "a time such as 2025-01-31T09:00:00Z"
	}
	if _, ok := errors.AsType[base64.CorruptInputError](asText); ok {
		return "base64 text"
	}
	if errors.Is(asText, resource.ErrFormatWrong) {
		return "a quantity such as 500m or 2Gi"
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](try(value))
	if !ok {
		return fmt.Sprintf("another value (%v)", try(value))
	}
	switch zero := reflect.Zero(mismatch.Type); {
	case zero.Kind() == reflect.String:
		return "a string (put it in quotes)"
	case zero.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case zero.Kind() == reflect.Slice && mismatch.Type.Elem().Kind() == reflect.String:
		return "a list of strings, such as [a, b]"
	case zero.Kind() == reflect.Slice:
		return "a list"
	case zero.CanInt() && asText == nil:
		return "a whole number or a string"
	case zero.CanInt() && mismatch.Value == "string":
		return "a whole number, without quotes"
	case zero.CanInt():
		return fmt.Sprintf("a whole number of at most %d bits", mismatch.Type.Bits())
	case zero.CanFloat(), zero.CanUint():
		return "a number"
	}
	return "a mapping"
}

func below(path, field string) string {
	if path == "" || strings.HasPrefix(field, "[") {
		return path + field
	}
	return path + "." + field
}

func about(path, problem string) string {
	if path == "" {
		return problem
	}
	return path + ": " + problem
}
