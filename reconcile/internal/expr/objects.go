package expr

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"brood.dev/brood/index/fieldset"
)

// maxParts ends the following of a value that could be one of ever more parts.
const maxParts = 32

// ObjectFields says what is read of children's objects, by their kind without
// its group. Under "" is what is read whatever the kind. It is never changed.
type ObjectFields map[string]*fieldset.Set

// Of returns what to keep of the objects of one kind, or nil.
func (f ObjectFields) Of(kind string) *fieldset.Set { return fieldset.Union(f[""], f[kind]) }

// Union returns what is read by either.
func (f ObjectFields) Union(other ObjectFields) ObjectFields {
	if len(other) == 0 {
		return f
	}
	both := maps.Clone(other)
	for kind, fields := range f {
		both[kind] = fieldset.Union(fields, other[kind])
	}
	return both
}

// ObjectFields returns what the expression may read below the field `object` of
// its scope's entries. It has the same value on those parts as on whole objects.
// A nil expression reads nothing.
func (e *Expression) ObjectFields() ObjectFields {
	if e == nil {
		return nil
	}
	return e.program.objectFields
}

// ObjectFields is [Expression.ObjectFields] for all of a template's expressions.
func (t *Template) ObjectFields() (fields ObjectFields) {
	if t == nil {
		return nil
	}
	for _, e := range t.expressions {
		fields = fields.Union(e.ObjectFields())
	}
	return fields
}

// origin is what a value may be, or hold, of entries and their objects.
type origin struct {
	// kinds are those of the entries that it is or holds at any depth. "" is any kind.
	kinds []string
	// boxed is true if those may be within a map, whose fields then mean nothing.
	boxed bool
	// parts are the parts of objects that it may be.
	parts []*fieldset.Set
	// element is the origin of its elements, if it is a list that the expression made.
	element *origin
}

func (o origin) or(other origin) origin {
	either := origin{kinds: join(o.kinds, other.kinds), boxed: o.boxed || other.boxed, parts: join(o.parts, other.parts), element: o.element}
	if o.element == nil {
		either.element = other.element
	} else if other.element != nil {
		either.element = new(o.element.or(*other.element))
	}
	if len(either.parts) > maxParts {
		return either.whole()
	}
	return either
}

func join[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// whole notes that all of the value may be read. Entries stay entries, since
// one that is used whole does not show its object.
func (o origin) whole() origin {
	for _, part := range o.parts {
		part.Whole = true
	}
	if o.element != nil {
		o.element.whole()
	}
	return origin{kinds: o.kinds, boxed: o.boxed}
}

// each returns the origin of any one element of a list, or value of a map.
func (o origin) each() origin {
	each := origin{kinds: o.kinds, boxed: o.boxed}
	for _, part := range o.parts {
		if part.Each == nil {
			part.Each = &fieldset.Set{}
		}
		each.parts = append(each.parts, part.Each)
	}
	if o.element != nil {
		return each.or(*o.element)
	}
	return each
}

func listOf(element origin) origin {
	return origin{kinds: element.kinds, boxed: element.boxed, element: &element}
}

// tracer follows values from entries down into their objects. What it cannot
// follow is kept whole, so it errs only by keeping too much.
type tracer struct{ fields ObjectFields }

type origins map[string]origin

func objectFieldsOf(root ast.Expr, shapes map[string]Shape) ObjectFields {
	names := origins{}
	for name, shape := range shapes {
		if shape.Entries {
			// Without known fields, it is a map of entries.
			names[name] = origin{kinds: []string{""}, boxed: shape.Fields == nil}
			names["."+name] = names[name]
		}
	}
	t := tracer{ObjectFields{}}
	if len(names) > 0 {
		t.trace(root, names).whole()
	}
	return t.fields
}

func (t tracer) trace(e ast.Expr, names origins) (o origin) {
	switch e.Kind() {
	case ast.IdentKind:
		return names[e.AsIdent()]
	case ast.SelectKind:
		if o = t.field(t.trace(e.AsSelect().Operand(), names), e.AsSelect().FieldName()); e.AsSelect().IsTestOnly() {
			return origin{}
		}
	case ast.ListKind:
		for _, element := range e.AsList().Elements() {
			o = o.or(t.trace(element, names))
		}
		return listOf(o)
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			t.trace(entry.AsMapEntry().Key(), names).whole()
			o = o.or(t.trace(entry.AsMapEntry().Value(), names).whole())
		}
		o.boxed = len(o.kinds) > 0
	case ast.ComprehensionKind:
		// One pass is enough, since every macro only adds to its result.
		loop, inner := e.AsComprehension(), maps.Clone(names)
		inner[loop.IterVar()] = t.trace(loop.IterRange(), names).each()
		inner[loop.AccuVar()] = t.trace(loop.AccuInit(), names)
		result := maps.Clone(names)
		result[loop.AccuVar()] = inner[loop.AccuVar()].or(t.trace(loop.LoopStep(), inner))
		return t.trace(loop.Result(), result)
	case ast.CallKind:
		return t.call(e.AsCall(), names)
	default:
	}
	return o
}

func (t tracer) field(of origin, name string) (o origin) {
	if of.boxed {
		o = origin{kinds: of.kinds, boxed: true}
	}
	for _, part := range of.parts {
		if part.Fields == nil {
			part.Fields = map[string]*fieldset.Set{}
		}
		o.parts = append(o.parts, setIn(part.Fields, name))
	}
	for _, kind := range of.kinds {
		switch name {
		case "object":
			o.parts = join(o.parts, []*fieldset.Set{setIn(t.fields, kind)})
		case "descendants":
			o.kinds = []string{""}
		}
	}
	return o
}

func setIn(sets map[string]*fieldset.Set, name string) *fieldset.Set {
	if sets[name] == nil {
		sets[name] = &fieldset.Set{}
	}
	return sets[name]
}

func (t tracer) call(call ast.CallExpr, names origins) (o origin) {
	args := call.Args()
	if call.IsMemberFunction() {
		args = append([]ast.Expr{call.Target()}, args...)
	}
	switch function := call.FunctionName(); function {
	case operators.Conditional:
		t.trace(args[0], names).whole()
		return t.trace(args[1], given(args[0], true, names)).or(t.trace(args[2], given(args[0], false, names)))
	case operators.LogicalAnd, operators.LogicalOr:
		// Either side matters only if the other does not settle the result.
		t.trace(args[0], given(args[1], function == operators.LogicalAnd, names)).whole()
		t.trace(args[1], given(args[0], function == operators.LogicalAnd, names)).whole()
		return origin{}
	case operators.Index, operators.OptIndex, operators.OptSelect:
		if name, ok := literalText(args[1]); ok {
			return t.field(t.trace(args[0], names), name)
		}
	}
	operands := make([]origin, len(args))
	for i, arg := range args {
		operands[i] = t.trace(arg, names)
	}
	return apply(call.FunctionName(), operands)
}

// apply returns the origin of a function's result. An optional has that of its value.
func apply(function string, operands []origin) (o origin) {
	if len(operands) == 0 {
		return origin{}
	}
	// The first of these operands are handed on, and the others are read whole.
	handedOn := 0
	switch function {
	case "hasValue":
		return origin{}
	case "size":
		operands[0].each()
		return origin{}
	case operators.Index, operators.OptIndex, "first", "last":
		handedOn, operands[0] = 1, operands[0].each()
	case "slice", "reverse", "@sortByAssociatedKeys", "flatten":
		handedOn = 1
		if each := operands[0].each(); function == "flatten" && len(operands) == 1 {
			operands[0] = listOf(each.or(each.each()))
		} else if function == "flatten" {
			handedOn = 0
		}
	case operators.Add:
		operands[0].each()
		operands[1].each()
		handedOn = 2
	case "or", "orValue", "value", "of", "optional.of", "dyn":
		handedOn = len(operands)
	}
	for i, operand := range operands {
		if i >= handedOn {
			operand = operand.whole()
		}
		if i < handedOn || handedOn == 0 {
			o = o.or(operand)
		}
	}
	return o
}

// given returns the origins of names where a test is known to have a result.
// That is how `c.kind == "Pod"` keeps a field from being kept of other kinds.
func given(test ast.Expr, result bool, names origins) origins {
	call := test.AsCall()
	switch function, args := call.FunctionName(), call.Args(); {
	case function == operators.LogicalNot:
		return given(args[0], !result, names)
	case function == operators.LogicalAnd && result, function == operators.LogicalOr && !result:
		return given(args[1], result, given(args[0], result, names))
	case function == operators.Equals && result, function == operators.NotEquals && !result:
		return ofKinds(args[0], args[1:], ofKinds(args[1], args[:1], names))
	case function == operators.In && result:
		return ofKinds(args[0], args[1].AsList().Elements(), names)
	}
	return names
}

// ofKinds narrows a name, if subject is its field `kind` and that is one of some literals.
func ofKinds(subject ast.Expr, literals []ast.Expr, names origins) origins {
	if subject.Kind() != ast.SelectKind || subject.AsSelect().FieldName() != "kind" || subject.AsSelect().IsTestOnly() {
		return names
	}
	name := subject.AsSelect().Operand().AsIdent()
	o := names[name]
	if len(o.kinds) == 0 || o.boxed || len(literals) == 0 {
		return names
	}
	o.kinds = nil
	for _, literal := range literals {
		kind, _ := literalText(literal)
		o.kinds = append(o.kinds, kind)
	}
	names = maps.Clone(names)
	names[name] = o
	return names
}

func literalText(e ast.Expr) (string, bool) {
	if e.Kind() != ast.LiteralKind {
		return "", false
	}
	text, ok := e.AsLiteral().Value().(string)
	return text, ok
}
