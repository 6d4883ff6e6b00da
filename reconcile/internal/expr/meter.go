package expr

import (
	"math"
	"regexp/syntax"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// What a list or map literal costs beside its elements, in proportion to its memory.
const listCost, mapCost = 1, 8

// newMeter returns a decorator that charges each call by the size of its
// arguments, before it runs.
func newMeter(env *cel.Env) (interpreter.InterpretableDecoratorV2, error) {
	overloads := map[string]*functions.Overload{}
	for _, function := range env.Functions() {
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, binding := range bindings {
			overloads[binding.Operator] = binding
		}
	}
	overloads[operators.Equals] = &functions.Overload{Binary: types.Equal}
	overloads[operators.NotEquals] = &functions.Overload{Binary: func(a, b ref.Val) ref.Val {
		return types.Bool(types.Equal(a, b) != types.True)
	}}
	return func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		switch step := step.(type) {
		case interpreter.InterpretableCall:
			overload := overloads[step.OverloadID()]
			if overload == nil {
				overload = overloads[step.Function()]
			}
			return &meteredCall{id: step.ID(), function: step.Function(), overloadID: step.OverloadID(), args: step.Args(), overload: overload}, nil
		case interpreter.InterpretableConstructor:
			cost := listCost
			if step.Type() == types.MapType {
				cost = mapCost
			}
			return meteredLiteral{step, cost + len(step.InitVals())}, nil
		case interpreter.InterpretableConst:
			// The condition of a loop that has no other, such as filter's.
			if step.Value() == types.True {
				return meteredConst{step}, nil
			}
		}
		return step, nil
	}, nil
}

func runOf(frame *interpreter.ExecutionFrame) *run {
	r, _ := frame.ResolveName(runName)
	return r.(*run)
}

type meteredConst struct{ interpreter.InterpretableConst }

func (c meteredConst) Eval(a interpreter.Activation) ref.Val { return c.Exec(interpreter.AsFrame(a)) }

func (c meteredConst) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	runOf(frame).charge(1)
	return c.Value()
}

type meteredLiteral struct {
	interpreter.InterpretableV2
	cost int
}

func (l meteredLiteral) Eval(a interpreter.Activation) ref.Val { return l.Exec(interpreter.AsFrame(a)) }

func (l meteredLiteral) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	runOf(frame).charge(l.cost)
	return l.InterpretableV2.Exec(frame)
}

type meteredCall struct {
	id                   int64
	function, overloadID string
	args                 []interpreter.InterpretableV2
	overload             *functions.Overload // nil for a method of the first argument
}

func (c *meteredCall) ID() int64 { return c.id }

func (c *meteredCall) Eval(a interpreter.Activation) ref.Val { return c.Exec(interpreter.AsFrame(a)) }

func (c *meteredCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	r := runOf(frame)
	r.charge(1)
	args := make([]ref.Val, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.Exec(frame)
		if types.IsUnknownOrError(args[i]) && (c.overload == nil || !c.overload.NonStrict) {
			return args[i]
		}
	}
	r.chargeCall(c.function, args)
	return c.dispatch(args)
}

func (c *meteredCall) dispatch(args []ref.Val) ref.Val {
	if o := c.overload; o != nil && (o.OperandTrait == 0 || args[0].Type().HasTrait(o.OperandTrait)) {
		switch {
		case len(args) == 1 && o.Unary != nil:
			return o.Unary(args[0])
		case len(args) == 2 && o.Binary != nil:
			return o.Binary(args[0], args[1])
		case o.Function != nil:
			return o.Function(args...)
		}
	}
	if len(args) > 0 && args[0].Type().HasTrait(traits.ReceiverType) {
		return args[0].(traits.Receiver).Receive(c.function, c.overloadID, args[1:])
	}
	return types.NewErr("no such overload: %s", c.function)
}

// chargeCall charges for the most that a call can read or make.
func (r *run) chargeCall(function string, args []ref.Val) {
	switch function {
	case "size":
		if s, ok := args[0].(types.String); ok {
			r.charge(len(s) / bytesPerUnit)
		}
		return
	case "type", "dyn", "hasValue", "value", "first", "last", "optional.of", "optional.ofNonZeroValue":
		return
	case operators.Add:
		// A comprehension appends to its result in place.
		if _, inPlace := args[0].(traits.MutableLister); !inPlace {
			r.charge(shallowCost(args[0]))
		}
		r.charge(shallowCost(args[1]))
		return
	case operators.Equals, operators.NotEquals:
		if length(args[0]) != length(args[1]) {
			return
		}
	case operators.In:
		if _, isMap := args[1].(traits.Mapper); isMap {
			args = args[:1]
		}
	case "matches":
		r.chargeMatch(args[0], args[1])
	}
	values := 0
	for _, arg := range args {
		values += r.chargeWhole(arg)
	}
	r.charge(growthCost(function, args, values))
}

// chargeMatch pays for parsing a pattern, in which a few bytes can name a huge
// class, before it parses the pattern to learn what its repeats come to.
func (r *run) chargeMatch(text, pattern ref.Val) {
	source, _ := pattern.(types.String)
	r.charge(len(source) * (length(text)/bytesPerUnit + 8 + len(source)/16))
	if !strings.Contains(string(source), "{") {
		return
	}
	if parsed, err := syntax.Parse(string(source), syntax.Perl); err == nil {
		r.charge(unrolled(parsed) * (length(text)/bytesPerUnit + 2))
	}
}

// unrolled is about the number of instructions that a pattern compiles to.
func unrolled(pattern *syntax.Regexp) int {
	size := 0
	if pattern.Op == syntax.OpLiteral {
		size = len(pattern.Rune)
	}
	for _, sub := range pattern.Sub {
		size += unrolled(sub)
	}
	return 1 + size*max(pattern.Min, pattern.Max, 1)
}

// growthCost is the cost of the functions that take more than linear time or
// space. The arguments hold so many values between them, at any depth.
func growthCost(function string, args []ref.Val, values int) int {
	switch function {
	case "lists.range":
		n, _ := args[0].(types.Int)
		return int(min(max(n, 0), maxExpressionCost))
	case "fromJSON": // every two bytes can make a value
		return length(args[0])
	case "split":
		return 2 * occurrences(args[0], args[1])
	case "replace":
		return occurrences(args[0], args[1]) * length(args[2]) / bytesPerUnit
	case "distinct":
		return length(args[0]) * max(length(args[0]), values/4) / 16
	case "join", "indexOf", "lastIndexOf":
		if len(args) > 1 {
			return length(args[0]) * length(args[1]) / bytesPerUnit
		}
	}
	return 0
}

// chargeWhole walks a value, which may share its parts and so be far larger
// than the memory that it takes. The limit ends the walk. It returns the number
// of values that it met.
func (r *run) chargeWhole(value ref.Val) int {
	values := 1
	r.charge(shallowCost(value))
	switch value := value.(type) {
	case traits.Mapper:
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			values += r.chargeWhole(key) + r.chargeWhole(value.Get(key))
		}
	case traits.Lister:
		for elements := value.Iterator(); elements.HasNext() == types.True; {
			values += r.chargeWhole(elements.Next())
		}
	case *types.Optional:
		if value.HasValue() {
			values += r.chargeWhole(value.GetValue())
		}
	}
	return values
}

func shallowCost(value ref.Val) int {
	switch value := value.(type) {
	case types.String, types.Bytes:
		return length(value) / bytesPerUnit
	case types.Double: // format writes out every digit of 1e308
		_, bits := math.Frexp(float64(value))
		return max(bits, -bits) / 3 / bytesPerUnit
	}
	return length(value)
}

// length counts bytes or elements, in constant time.
func length(value ref.Val) int {
	switch value := value.(type) {
	case types.String:
		return len(value)
	case traits.Sizer:
		size, _ := value.Size().(types.Int)
		return int(size)
	}
	return 0
}

func occurrences(whole, part ref.Val) int {
	w, _ := whole.(types.String)
	p, _ := part.(types.String)
	return strings.Count(string(w), string(p))
}
