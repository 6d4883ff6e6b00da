package expr

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// Path is the fields that an expression reads below a name, as far as they are
// written out. All that lies below its end may be read.
type Path []string

// Reaches reports whether the path leads to the given field, above it or below it.
func (p Path) Reaches(fields ...string) bool {
	n := min(len(p), len(fields))
	return slices.Equal(p[:n], fields[:n])
}

// Paths lists what the expression reads below a name of its scope. A nil
// expression reads nothing.
func (e *Expression) Paths(name string) []Path {
	if e == nil {
		return nil
	}
	return e.program.paths[name]
}

// Paths lists what the template's expressions read below a name of their scope.
func (t *Template) Paths(name string) []Path {
	if t == nil {
		return nil
	}
	var paths []Path
	for _, e := range t.expressions {
		paths = append(paths, e.Paths(name)...)
	}
	return paths
}

// pathsOf finds the paths below each name, except where a macro's variable hides it.
func pathsOf(parsed *ast.AST) map[string][]Path {
	paths := map[string][]Path{}
	for _, e := range ast.MatchDescendants(ast.NavigateAST(parsed), ast.KindMatcher(ast.IdentKind)) {
		if !isLoopVariable(e) {
			name := strings.TrimPrefix(e.AsIdent(), ".")
			paths[name] = append(paths[name], pathFrom(e))
		}
	}
	return paths
}

func isLoopVariable(ident ast.NavigableExpr) bool {
	name, inner := ident.AsIdent(), ident
	for outer, ok := inner.Parent(); ok; outer, ok = outer.Parent() {
		if outer.Kind() == ast.ComprehensionKind {
			loop := outer.AsComprehension()
			inBody := inner.ID() != loop.IterRange().ID() && inner.ID() != loop.AccuInit().ID()
			if inBody && (name == loop.IterVar() || name == loop.AccuVar()) {
				return true
			}
		}
		inner = outer
	}
	return false
}

func pathFrom(e ast.NavigableExpr) Path {
	var path Path
	for outer, ok := e.Parent(); ok; outer, ok = outer.Parent() {
		field, selects := selectedField(outer)
		if !selects {
			break
		}
		path = append(path, field)
	}
	return path
}

// selectedField knows a.b, a.?b, a["b"] and a[?"b"].
func selectedField(e ast.Expr) (string, bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().FieldName(), true
	}
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		if key := call.Args()[1]; key.Kind() == ast.LiteralKind {
			field, ok := key.AsLiteral().Value().(string)
			return field, ok
		}
	}
	return "", false
}
