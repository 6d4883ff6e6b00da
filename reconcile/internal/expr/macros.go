package expr

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// optionalMacro replaces cel-go's optMap or optFlatMap. Those repeat their
// target, so that a chain of them doubles in size with every link.
func optionalMacro(name string, wraps bool) cel.Macro {
	const held = "@optional"
	return cel.ReceiverMacro(name, 2, func(f cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		if args[0].Kind() != ast.IdentKind {
			return nil, f.NewError(args[0].ID(), name+"() variable name must be a simple identifier")
		}
		bind := func(variable string, value, body ast.Expr) ast.Expr {
			return f.NewComprehension(f.NewList(), "#unused", variable, value, f.NewLiteral(types.False), f.NewIdent(variable), body)
		}
		result := bind(args[0].AsIdent(), f.NewMemberCall("value", f.NewIdent(held)), args[1])
		if wraps {
			result = f.NewCall("optional.of", result)
		}
		present := f.NewMemberCall("hasValue", f.NewIdent(held))
		return bind(held, target, f.NewCall(operators.Conditional, present, result, f.NewCall("optional.none"))), nil
	})
}
