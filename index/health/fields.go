package health

import (
	"math"
	"strconv"
	"strings"
)

// fields is a JSON object of unknown shape. A field of an unexpected type reads
// as absent, and so does every field of a nil object.
type fields map[string]any

func (f fields) child(key string) fields {
	m, _ := f[key].(map[string]any)
	return m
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

// truth is a flag, or a condition's status.
type truth uint8

const (
	isUnknown truth = iota
	isTrue
	isFalse
)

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
