// Package fieldset names parts of an object, and cuts an object down to them.
//
// It is no part of Brood's library, and may change in any release.
package fieldset

import (
	"encoding/json"
	"maps"

	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// Set says which parts of a value to keep. The zero Set keeps a scalar, and of a
// list or map only that it is one. A nil Set keeps nothing. A Set that has been
// shared is never changed.
type Set struct {
	// Whole keeps everything.
	Whole bool `json:"whole,omitempty"`
	// Fields keeps the named entries of a map.
	Fields map[string]*Set `json:"fields,omitempty"`
	// Each keeps every element of a list, and every entry of a map.
	Each *Set `json:"each,omitempty"`
}

// Union returns the set that keeps what either does. It may share parts with them.
func Union(a, b *Set) *Set {
	switch {
	case a == nil, b != nil && b.Whole:
		return b
	case b == nil, a.Whole:
		return a
	}
	both := &Set{Each: Union(a.Each, b.Each), Fields: make(map[string]*Set, len(a.Fields))}
	maps.Copy(both.Fields, a.Fields)
	for name, below := range b.Fields {
		both.Fields[name] = Union(both.Fields[name], below)
	}
	return both
}

// String returns the form that [Parse] reads, which is empty for a nil Set.
func (s *Set) String() string {
	if s == nil {
		return ""
	}
	text, _ := json.Marshal(s) //nolint:errchkjson // It holds only maps and booleans.
	return string(text)
}

// Parse returns nil for text that is no Set.
func Parse(text string) *Set {
	s := &Set{}
	if json.Unmarshal([]byte(text), s) != nil {
		return nil
	}
	return s
}

// Cut returns the parts of a value that the set keeps, as JSON-like values that
// may be shared with it. A typed object is read in place, by its JSON names, so
// the cost is that of the parts and not of the object.
func (s *Set) Cut(v value.Value) any {
	switch {
	case s.Whole:
	case v.IsMap():
		return s.cutMap(v.AsMap())
	case v.IsList():
		return s.cutList(v.AsList())
	}
	return v.Unstructured()
}

func (s *Set) cutMap(entries value.Map) map[string]any {
	kept := make(map[string]any, len(s.Fields))
	if s.Each != nil {
		entries.Iterate(func(name string, entry value.Value) bool {
			kept[name] = Union(s.Each, s.Fields[name]).Cut(entry)
			return true
		})
		return kept
	}
	for name, below := range s.Fields {
		if entry, ok := entries.Get(name); ok && below != nil {
			kept[name] = below.Cut(entry)
		}
	}
	return kept
}

func (s *Set) cutList(elements value.List) []any {
	kept := []any{}
	for i := 0; s.Each != nil && i < elements.Length(); i++ {
		kept = append(kept, s.Each.Cut(elements.At(i)))
	}
	return kept
}
