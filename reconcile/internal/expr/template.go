package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Template is a JSON-like tree whose strings, keys included, may hold expressions.
//
// A string that is one expression takes the type of its value. If that value is
// an empty optional, the field or element is left out.
type Template struct {
	field       string
	root        node
	expressions []*Expression
}

type node interface {
	render(r *run) (value any, present bool, err error)
}

// Template compiles every expression in value, which stands at field.
func (s *Scope) Template(field string, value any) (*Template, error) {
	t := &Template{field: field}
	var err error
	if t.root, err = t.compile(s, field, value); err != nil {
		return nil, err
	}
	return t, nil
}

// Field returns where the template stands.
func (t *Template) Field() string { return t.field }

// Uses reports whether any of the template's expressions mentions name.
func (t *Template) Uses(name string) bool {
	return slices.ContainsFunc(t.expressions, func(e *Expression) bool { return e.Uses(name) })
}

// Render returns a fresh JSON-like value.
func (t *Template) Render(b *Budget, v Vars) (any, error) {
	value, _, err := t.root.render(&run{budget: b, vars: v})
	if err == errValueBytes || err == errRebuildBytes { //nolint:errorlint // One that is wrapped names its field already.
		return nil, fmt.Errorf("%s: %w", t.field, err)
	}
	return value, err
}

// Text renders words for a person. A missing field leaves them empty, as words
// that cannot be found are no reason to change a state.
func (t *Template) Text(b *Budget, v Vars) (string, error) {
	value, err := t.Render(b, v)
	switch {
	case IsMissing(err), err == nil && value == nil:
		return "", nil
	case err != nil:
		return "", err
	}
	return text(value), nil
}

func (t *Template) compile(s *Scope, field string, value any) (node, error) {
	switch value := value.(type) {
	case string:
		return t.compileString(s, field, value)
	case []any:
		list := make(listNode, len(value))
		for i, element := range value {
			var err error
			if list[i], err = t.compile(s, below(field, fmt.Sprintf("[%d]", i)), element); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		return t.compileMap(s, field, value)
	}
	return literalNode{value}, nil
}

// below extends a path, but only so far: every value has its own copy, which
// under long keys would take the square of the template's size.
func below(field, step string) string {
	const maxBytes, cut = 200, "…"
	switch {
	case strings.HasSuffix(field, cut):
		return field
	case len(field)+len(step) > maxBytes:
		return field + cut
	}
	return field + step
}

func (t *Template) compileMap(s *Scope, field string, value map[string]any) (node, error) {
	entries := make(mapNode, len(value))
	// In order, so that the same fault is always the one reported.
	for i, key := range slices.Sorted(maps.Keys(value)) {
		var err error
		if entries[i].key, err = t.compileString(s, field, key); err != nil {
			return nil, err
		}
		if entries[i].value, err = t.compile(s, below(field, "."+key), value[key]); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (t *Template) compileString(s *Scope, field, value string) (node, error) {
	if !strings.Contains(value, opener) {
		return literalNode{value}, nil
	}
	segments, err := scan(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	parts := make(textNode, len(segments))
	for i, segment := range segments {
		if !segment.isExpression {
			parts[i] = literalNode{segment.text}
			continue
		}
		expression, err := s.Compile(field, segment.text)
		if err != nil {
			return nil, err
		}
		t.expressions = append(t.expressions, expression)
		parts[i] = expressionNode{expression}
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return parts, nil
}

type literalNode struct{ value any }

func (n literalNode) render(r *run) (any, bool, error) {
	s, _ := n.value.(string)
	return n.value, true, r.emit(nodeBytes + len(s))
}

type expressionNode struct{ *Expression }

// Unknown stands in Vars for a value that is still to come. In a template, an
// expression that reads it renders as its own source.
type Unknown struct{}

func (n expressionNode) render(r *run) (any, bool, error) {
	for name := range n.program.paths {
		if _, unknown := r.vars[name].(Unknown); unknown {
			source := opener + " " + strings.TrimSpace(n.source) + " }"
			return source, true, r.emit(nodeBytes + len(source))
		}
	}
	return n.eval(r)
}

type textNode []node

func (n textNode) render(r *run) (any, bool, error) {
	var out strings.Builder
	for _, part := range n {
		value, present, err := part.render(r)
		if err != nil {
			return nil, false, err
		}
		if present {
			out.WriteString(text(value))
		}
	}
	return out.String(), true, nil
}

type listNode []node

func (n listNode) render(r *run) (any, bool, error) {
	out := make([]any, 0, len(n))
	for _, element := range n {
		value, present, err := element.render(r)
		if err != nil {
			return nil, false, err
		}
		if present {
			out = append(out, value)
		}
	}
	return out, true, r.emit(nodeBytes)
}

type mapNode []struct{ key, value node }

func (n mapNode) render(r *run) (any, bool, error) {
	out := make(map[string]any, len(n))
	for _, entry := range n {
		key, hasKey, err := entry.key.render(r)
		if err != nil {
			return nil, false, err
		}
		value, hasValue, err := entry.value.render(r)
		if err != nil {
			return nil, false, err
		}
		if hasKey && hasValue {
			out[text(key)] = value
		}
	}
	return out, true, r.emit(nodeBytes)
}
