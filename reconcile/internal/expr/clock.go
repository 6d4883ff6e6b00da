package expr

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// ClockName stands for a [*Clock] in a scope and in Vars, and gives the scope
// olderThan. It is no CEL identifier, so that only that function can read it.
const ClockName = "@clock"

// Clock is the time at which expressions are evaluated. It notes when one of
// them would next give another answer, and is not safe for concurrent use.
type Clock struct {
	Now time.Time
	// Wake is when the first olderThan that was false will be true, or zero.
	Wake time.Time
}

// clockOptions declares olderThan(time, duration), if the scope has a clock.
func clockOptions(shapes map[string]Shape) []cel.EnvOption {
	if _, ok := shapes[ClockName]; !ok {
		return nil
	}
	const function = "@olderThan"
	return []cel.EnvOption{
		cel.Function(function, cel.Overload(function+"_dyn", []*cel.Type{cel.DynType, cel.DynType, cel.DynType}, cel.BoolType,
			cel.FunctionBinding(func(args ...ref.Val) ref.Val { return args[0].(*Clock).olderThan(args[1], args[2]) }))),
		cel.Macros(cel.GlobalMacro("olderThan", 2, func(f cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
			if args[1].Kind() == ast.LiteralKind {
				if _, err := durationOf(args[1].AsLiteral()); err != nil {
					return nil, f.NewError(args[1].ID(), err.Error())
				}
			}
			return f.NewCall(function, f.NewIdent(ClockName), args[0], args[1]), nil
		})),
	}
}

func (c *Clock) olderThan(moment, age ref.Val) ref.Val {
	duration, err := durationOf(age)
	if err != nil {
		return types.WrapErr(err)
	}
	var since time.Time
	switch moment, _ = unwrap(moment); moment := moment.(type) {
	case types.Null:
		return types.False
	case types.Timestamp:
		since = moment.Time
	default:
		text, _ := moment.(types.String)
		if since, err = time.Parse(time.RFC3339, string(text)); err != nil {
			return types.NewErr("olderThan: %.40q is no time: give a timestamp, its RFC 3339 text, or null", fmt.Sprint(moment))
		}
	}
	due := since.Add(duration)
	if !due.After(c.Now) {
		return types.True
	}
	if c.Wake.IsZero() || due.Before(c.Wake) {
		c.Wake = due
	}
	return types.False
}

func durationOf(value ref.Val) (time.Duration, error) {
	if duration, ok := value.(types.Duration); ok {
		return duration.Duration, nil
	}
	duration, err := ParseDuration(fmt.Sprint(value))
	if err != nil {
		return 0, fmt.Errorf("olderThan: %w", err)
	}
	return duration, nil
}

var clockType = types.NewOpaqueType("clock")

// ConvertToNative implements ref.Val.
func (c *Clock) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }

// ConvertToType implements ref.Val.
func (c *Clock) ConvertToType(ref.Type) ref.Val { return types.WrapErr(errors.ErrUnsupported) }

// Equal implements ref.Val.
func (c *Clock) Equal(other ref.Val) ref.Val { return types.Bool(other == c) }

// Type implements ref.Val.
func (c *Clock) Type() ref.Type { return clockType }

// Value implements ref.Val.
func (c *Clock) Value() any { return c }
