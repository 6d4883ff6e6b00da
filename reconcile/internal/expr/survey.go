package expr

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/google/cel-go/common/ast"
)

// The type checker cannot be interrupted, so what makes it slow is limited before it starts.
const (
	// Each map with a computed key can double the type that it infers.
	maxComputedKeys = 10
	// Its time grows with the square of the calls, lists and maps,
	maxOperations = 1000
	// and with the cube of a type's depth.
	maxNesting = 32
)

// survey returns the names that an expression mentions, or why it is too dear to compile.
func survey(root ast.Expr) (map[string]bool, error) {
	names := map[string]bool{}
	var operations, computedKeys, messages int
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			names[strings.TrimPrefix(e.AsIdent(), ".")] = true
		case ast.CallKind, ast.ListKind:
			operations++
		case ast.MapKind:
			operations++
			for _, entry := range e.AsMap().Entries() {
				if entry.AsMapEntry().Key().Kind() != ast.LiteralKind {
					computedKeys++
				}
			}
		case ast.StructKind:
			messages++
		default:
		}
	}))
	switch {
	case messages > 0: // making one copies its fields whole, out of the meter's sight
		return nil, errors.New("cannot make a protobuf message; write a map or a list")
	case computedKeys > maxComputedKeys:
		return nil, fmt.Errorf("has %d computed map keys; the limit is %d", computedKeys, maxComputedKeys)
	case operations > maxOperations:
		return nil, fmt.Errorf("has %d calls, operators, lists and maps; the limit is %d, so split it", operations, maxOperations)
	}
	var n nesting
	if n.depth(root, map[string]int{}); n.deepest > maxNesting {
		return nil, fmt.Errorf("nests lists and maps %d deep; the limit is %d", n.deepest, maxNesting)
	}
	return names, nil
}

// nesting follows values through loop variables, by which a flat chain of
// macros can build a deep type.
type nesting struct{ deepest int }

func (n *nesting) depth(e ast.Expr, names map[string]int) (depth int) {
	switch e.Kind() {
	case ast.IdentKind:
		depth = names[e.AsIdent()]
	case ast.SelectKind:
		depth = n.depth(e.AsSelect().Operand(), names)
	case ast.ListKind:
		depth = 1 + n.deepestOf(e.AsList().Elements(), names)
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			depth = max(depth, n.depth(entry.AsMapEntry().Key(), names), n.depth(entry.AsMapEntry().Value(), names))
		}
		depth++
	case ast.CallKind:
		call := e.AsCall()
		if depth = n.deepestOf(call.Args(), names); call.IsMemberFunction() {
			depth = max(depth, n.depth(call.Target(), names))
		}
		if name := strings.TrimPrefix(call.FunctionName(), "optional."); name == "of" || name == "ofNonZeroValue" {
			depth++
		}
	case ast.ComprehensionKind:
		loop, inner := e.AsComprehension(), maps.Clone(names)
		inner[loop.IterVar()] = max(n.depth(loop.IterRange(), names)-1, 0)
		inner[loop.AccuVar()] = n.depth(loop.AccuInit(), names)
		inner[loop.AccuVar()] = n.depth(loop.LoopStep(), inner)
		depth = n.depth(loop.Result(), inner)
	default:
	}
	n.deepest = max(n.deepest, depth)
	return depth
}

func (n *nesting) deepestOf(all []ast.Expr, names map[string]int) (depth int) {
	for _, e := range all {
		depth = max(depth, n.depth(e, names))
	}
	return depth
}
