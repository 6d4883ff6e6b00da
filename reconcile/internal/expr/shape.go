package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// Shape is what is known of a value before it exists. The zero Shape is anything.
type Shape struct {
	// Fields are all that the value has, or all that each element has if it is a List.
	Fields []string
	List   bool
	// Entries is true of children, of one child, and of steps, whose `object` is kept only in part.
	Entries bool
}

func (s Shape) element() Shape {
	if !s.List {
		return Shape{}
	}
	return Shape{Fields: s.Fields, Entries: s.Entries}
}

// checkFields refuses the reading of a field that cannot be there. It lets pass
// has(), optional fields and whatever it cannot follow. CEL's own object types
// would also refuse sound uses of these values as maps.
func checkFields(parsed *ast.AST, shapes map[string]Shape) error {
	c := &fieldChecker{source: parsed.SourceInfo()}
	c.shapeOf(parsed.Expr(), shapes)
	return c.err
}

type fieldChecker struct {
	source *ast.SourceInfo
	err    error
}

func (c *fieldChecker) shapeOf(e ast.Expr, names map[string]Shape) Shape {
	switch e.Kind() {
	case ast.IdentKind:
		return names[e.AsIdent()]
	case ast.SelectKind:
		operand := c.shapeOf(e.AsSelect().Operand(), names)
		if e.AsSelect().IsTestOnly() {
			break
		}
		if c.read(e, operand, e.AsSelect().FieldName()); operand.Entries && e.AsSelect().FieldName() == "descendants" {
			return Shape{Fields: operand.Fields, List: true, Entries: true}
		}
	case ast.CallKind:
		return c.call(e, names)
	case ast.ComprehensionKind:
		return c.loop(e.AsComprehension(), names)
	case ast.ListKind:
		for _, element := range e.AsList().Elements() {
			c.shapeOf(element, names)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			c.shapeOf(entry.AsMapEntry().Key(), names)
			c.shapeOf(entry.AsMapEntry().Value(), names)
		}
	default:
	}
	return Shape{}
}

func (c *fieldChecker) call(e ast.Expr, names map[string]Shape) Shape {
	call := e.AsCall()
	if call.IsMemberFunction() {
		c.shapeOf(call.Target(), names)
	}
	args := make([]Shape, len(call.Args()))
	for i, arg := range call.Args() {
		args[i] = c.shapeOf(arg, names)
	}
	if call.FunctionName() != operators.Index {
		return Shape{}
	}
	if key := call.Args()[1]; key.Kind() == ast.LiteralKind {
		if field, ok := key.AsLiteral().Value().(string); ok {
			c.read(e, args[0], field)
		}
	}
	return args[0].element()
}

func (c *fieldChecker) loop(loop ast.ComprehensionExpr, names map[string]Shape) Shape {
	over := c.shapeOf(loop.IterRange(), names)
	c.shapeOf(loop.AccuInit(), names)
	inner := maps.Clone(names)
	delete(inner, loop.AccuVar())
	c.shapeOf(loop.Result(), inner)
	inner[loop.IterVar()] = over.element()
	c.shapeOf(loop.LoopStep(), inner)
	if over.List && isFilter(loop) {
		return over
	}
	return Shape{}
}

// isFilter knows the macro by its step, `test ? result + [element] : result`.
func isFilter(loop ast.ComprehensionExpr) bool {
	step := loop.LoopStep().AsCall()
	if step.FunctionName() != operators.Conditional {
		return false
	}
	add := step.Args()[1].AsCall()
	if add.FunctionName() != operators.Add {
		return false
	}
	added := add.Args()[1].AsList().Elements()
	return len(added) == 1 && added[0].AsIdent() == loop.IterVar()
}

func (c *fieldChecker) read(e ast.Expr, from Shape, field string) {
	if c.err == nil && from.Fields != nil && !from.List && !slices.Contains(from.Fields, field) {
		at := c.source.GetStartLocation(e.ID())
		c.err = fmt.Errorf("%d:%d: no field %.32q: use one of %s", max(at.Line(), 1), max(at.Column(), 0)+1, field, strings.Join(from.Fields, ", "))
	}
}
