package parentkind

import (
	"maps"
	"slices"
)

// maxDropped bounds what is remembered of a status with ever new keys.
const maxDropped = 64

// Dropped holds the paths of the status fields that a kind's schema drops. The
// server accepts a write with such a field, so without this every rebuild would
// find the status different and write again. A value is never changed.
//
// A path maps to false if only an empty value was seen dropped, as built-in
// kinds do with fields that they otherwise keep.
type Dropped map[string]bool

// Learn returns what is known once the server has stored a status that was sent.
func (d Dropped) Learn(sent, stored map[string]any) Dropped {
	learnt := make(Dropped, len(d))
	maps.Copy(learnt, d)
	learnt.compare("status", sent, stored)
	return learnt
}

func (d Dropped) compare(path string, sent, stored any) {
	switch {
	case sent == nil:
		return
	case stored == nil:
		if _, known := d[path]; known || len(d) < maxDropped {
			d[path] = d[path] || !empty(sent)
		}
		return
	}
	delete(d, path)
	switch sent := sent.(type) {
	case map[string]any:
		stored, _ := stored.(map[string]any)
		for name, value := range sent {
			d.compare(path+"."+name, value, stored[name])
		}
	case []any:
		stored, _ := stored.([]any)
		for i := range min(len(sent), len(stored)) {
			d.compare(path+"[]", sent[i], stored[i])
		}
	}
}

// Fields returns the dropped paths that the user can fix, in order. Parts of a
// condition that only add detail are not among them.
func (d Dropped) Fields() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d)), func(path string) bool {
		return path == "status.conditions[].observedGeneration" || path == "status.conditions[].lastTransitionTime"
	})
}

// Same reports whether writing the desired status would leave the observed one.
func (d Dropped) Same(desired, observed map[string]any) bool {
	return d.same("status", desired, observed)
}

func (d Dropped) same(path string, desired, observed any) bool {
	if always, known := d[path]; known && observed == nil && (always || empty(desired)) {
		return true
	}
	switch desired := desired.(type) {
	case map[string]any:
		fields, ok := observed.(map[string]any)
		for name, value := range fields {
			ok = ok && (value == nil || desired[name] != nil)
		}
		for name, value := range desired {
			ok = ok && d.same(d.below(path, "."+name), value, fields[name])
		}
		return ok
	case []any:
		items, ok := observed.([]any)
		return ok && slices.EqualFunc(desired, items, func(a, b any) bool { return d.same(d.below(path, "[]"), a, b) })
	case float64:
		whole, ok := observed.(int64) // 3.0 comes back as 3
		return observed == desired || ok && float64(whole) == desired
	}
	return desired == observed
}

// below builds no paths in the usual case, in which nothing is dropped.
func (d Dropped) below(path, step string) string {
	if len(d) == 0 {
		return ""
	}
	return path + step
}

func empty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0) || value == 0.0
}
