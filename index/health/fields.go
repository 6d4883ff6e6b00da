package health

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// fields is a JSON object of unknown shape. A field of an unexpected type reads
// as absent, and so does every field of a nil object.
type fields map[string]any

func asFields(value any) fields {
	m, _ := value.(map[string]any)
	return m
}

func (f fields) child(key string) fields { return asFields(f[key]) }

// keys are sorted, so that a verdict never depends on the order of a map.
func (f fields) keys() []string { return slices.Sorted(maps.Keys(f)) }

func (f fields) hasAny(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return f[key] != nil })
}

func (f fields) text(key string) string {
	s, _ := f[key].(string)
	return s
}

func (f fields) number(key string) (int64, bool) {
	switch n := f[key].(type) {
	case int64:
		return n, true
	case int:
		return int64(n), true
	case float64:
		return int64(n), n == math.Trunc(n) && math.Abs(n) < 1<<53
	}
	return 0, false
}

func (f fields) firstNumber(keys []string) (int64, bool) {
	for _, key := range keys {
		if n, ok := f.number(key); ok {
			return n, true
		}
	}
	return 0, false
}

// generation reads observedGeneration, which some operators keep as a string of
// digits, and others fill with a hash.
func (f fields) generation() (int64, bool) {
	if n, err := strconv.ParseInt(f.text("observedGeneration"), 10, 64); err == nil {
		return n, true
	}
	return f.number("observedGeneration")
}

// truth is a flag, or a condition's status.
type truth uint8

const (
	isUnknown truth = iota
	isTrue
	isFalse
)

func (t truth) String() string { return [...]string{"Unknown", "True", "False"}[t] }

func (f fields) truth(key string) truth {
	text := f.text(key)
	if b, ok := f[key].(bool); ok {
		text = strconv.FormatBool(b)
	}
	switch {
	case strings.EqualFold(text, "true"):
		return isTrue
	case strings.EqualFold(text, "false"):
		return isFalse
	}
	return isUnknown
}
