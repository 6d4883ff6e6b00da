package expr

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// orderedFunction is no CEL identifier, so that only orderLoops can call it.
const orderedFunction = "@ordered"

// orderLoops makes every loop over a map take its keys in order. CEL leaves that
// to chance, so a list made from a map would change its child at every rebuild.
func orderLoops(checked *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(checked)
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			id++
			loop := e.AsComprehension()
			e.SetKindCase(factory.NewComprehension(e.ID(), factory.NewCall(id, orderedFunction, loop.IterRange()),
				loop.IterVar(), loop.AccuVar(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()))
		}
	}))
}

// order is the decorator that carries out the calls that orderLoops adds.
func order(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if call, ok := step.(interpreter.InterpretableCall); ok && call.Function() == orderedFunction {
		return orderedRange{call.Args()[0]}, nil
	}
	return step, nil
}

type orderedRange struct{ interpreter.InterpretableV2 }

func (o orderedRange) Eval(a interpreter.Activation) ref.Val { return o.Exec(interpreter.AsFrame(a)) }

func (o orderedRange) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	value := o.InterpretableV2.Exec(frame)
	entries, isMap := value.(traits.Mapper)
	if !isMap {
		return value
	}
	runOf(frame).charge(length(entries))
	return types.NewRefValList(types.DefaultTypeAdapter, sortedKeys(entries))
}

func sortedKeys(entries traits.Mapper) []ref.Val {
	keys := make([]ref.Val, 0, length(entries))
	for each := entries.Iterator(); each.HasNext() == types.True; {
		keys = append(keys, each.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if comparer, ok := a.(traits.Comparer); ok && a.Type() == b.Type() {
			sign, _ := comparer.Compare(b).(types.Int)
			return int(sign)
		}
		return cmp.Compare(a.Type().TypeName(), b.Type().TypeName())
	})
	return keys
}
