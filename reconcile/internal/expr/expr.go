// Package expr compiles and evaluates the CEL that users write, bare or inside
// "${= … }" templates.
//
// Compiled values are immutable and safe for concurrent use. Every evaluation
// draws on a Budget, and a call is charged before it runs, so no expression can
// hold a worker for long or fill memory. A result is data: it is never scanned
// or evaluated again, and shares nothing with its inputs.
//
// The meter exists because cel-go's own limits are not enough. Its cost limit
// charges a call after it has run, and it can be interrupted only between the
// steps of a loop. Under those alone, one replace asks for 16 GiB, and one ==,
// in or distinct runs on past its deadline: see limits_test.go.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/utils/lru"
)

const (
	maxSourceLength = 8192
	// Many parents repeat the same few expressions, and a program weighs some 20 KiB.
	cachedPrograms = 512
	// That of a long expression can weigh tens of times as much.
	maxCachedSource = 1024
)

// Vars gives each name of a Scope its value: a JSON-like value (int64, float64,
// string, bool, nil, []any or map[string]any), a time.Time, an [EntryValue], or
// a func() any that is called only when the name is used, and at most once for each Eval or Render.
type Vars map[string]any

// Scope is a set of names that expressions may use.
type Scope struct {
	environment func() (*environment, error)
	allowance   *Allowance // may be nil
}

type environment struct {
	cel      *cel.Env
	shapes   map[string]Shape
	meter    interpreter.InterpretableDecoratorV2
	programs *lru.Cache // source → *program
}

type program struct {
	cel.Program
	names map[string]bool
	paths map[string][]Path
	// objectFields is what it reads of children's objects.
	objectFields ObjectFields
}

// NewScope returns a scope with the given names. It costs nothing until it
// first compiles an expression.
func NewScope(names ...string) *Scope {
	shapes := make(map[string]Shape, len(names))
	for _, name := range names {
		shapes[name] = Shape{}
	}
	return NewShapedScope(shapes)
}

// NewShapedScope is NewScope, but refuses to read a field that a name is known to lack.
func NewShapedScope(shapes map[string]Shape) *Scope {
	return &Scope{environment: sync.OnceValues(func() (*environment, error) { return newEnvironment(shapes) })}
}

func newEnvironment(shapes map[string]Shape) (*environment, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), ext.Strings(), ext.Lists(), ext.Math(), fromJSON,
		cel.Macros(optionalMacro("optMap", true), optionalMacro("optFlatMap", false)),
		cel.CrossTypeNumericComparisons(true),
		cel.ParserExpressionSizeLimit(maxSourceLength),
		cel.ParserRecursionLimit(100),
	}
	options = append(options, clockOptions(shapes)...)
	for name := range shapes {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	env, err := cel.NewEnv(options...)
	if err != nil {
		return nil, err
	}
	meter, err := newMeter(env)
	if err != nil {
		return nil, err
	}
	return &environment{cel: env, shapes: shapes, meter: meter, programs: lru.New(cachedPrograms)}, nil
}

// Expression is one compiled CEL expression.
type Expression struct {
	field, source string
	program       *program
}

// Compile compiles a bare expression. An error is one line that names the
// field, the line and column within the expression, and the cause.
func (s *Scope) Compile(field, source string) (*Expression, error) {
	e := &Expression{field: field, source: source}
	env, err := s.environment()
	if err == nil {
		e.program, err = s.allowance.compile(env, source)
	}
	if err != nil {
		return nil, e.wrap(err)
	}
	return e, nil
}

func (env *environment) compile(source string) (*program, error) {
	if cached, ok := env.programs.Get(source); ok {
		return cached.(*program), nil
	}
	source = strings.Clone(source) // the cache must not keep alive the text around it
	parsed, issues := env.cel.Parse(source)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	names, err := survey(parsed.NativeRep().Expr())
	if err != nil {
		return nil, err
	}
	if err := checkFields(parsed.NativeRep(), env.shapes); err != nil {
		return nil, err
	}
	paths, objectFields := pathsOf(parsed.NativeRep()), objectFieldsOf(parsed.NativeRep().Expr(), env.shapes)
	checked, issues := env.cel.Check(parsed)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	orderLoops(checked.NativeRep())
	planned, err := env.cel.Program(checked, cel.CustomDecoratorV2(order), cel.CustomDecoratorV2(env.meter))
	if err != nil {
		return nil, err
	}
	p := &program{Program: planned, names: names, paths: paths, objectFields: objectFields}
	if len(source) <= maxCachedSource {
		env.programs.Add(source, p)
	}
	return p, nil
}

func firstIssue(issues *cel.Issues) error {
	first := issues.Errors()[0]
	cause := strings.TrimSuffix(first.Message, " (in container '')")
	return fmt.Errorf("%d:%d: %s", max(first.Location.Line(), 1), max(first.Location.Column(), 0)+1, cause)
}

// Uses reports whether the expression mentions name.
func (e *Expression) Uses(name string) bool { return e.program.names[name] }

// Eval returns the expression's value as a fresh JSON-like value.
func (e *Expression) Eval(b *Budget, v Vars) (any, error) {
	value, _, err := e.eval(&run{budget: b, vars: v})
	return value, err
}

// Bool evaluates an expression that must be true or false.
func (e *Expression) Bool(b *Budget, v Vars) (bool, error) {
	value, err := e.Eval(b, v)
	if err != nil {
		return false, err
	}
	result, ok := value.(bool)
	if !ok {
		return false, e.wrap(fmt.Errorf("must be true or false, but is %s", shorten(text(value), 40)))
	}
	return result, nil
}

// eval reports an empty optional as not present.
func (e *Expression) eval(r *run) (value any, present bool, err error) {
	var result ref.Val
	err = r.timed(func() (err error) {
		if result, _, err = e.program.Eval(r); err != nil {
			return err
		}
		if result, present = unwrap(result); present {
			value, err = r.export(result)
		}
		return err
	})
	if err != nil {
		return nil, false, e.wrap(err)
	}
	return value, present, nil
}

func (e *Expression) wrap(cause error) error { return &exprError{expression: e, cause: cause} }

type exprError struct {
	expression *Expression
	cause      error
}

func (e *exprError) Error() string {
	return fmt.Sprintf("%s: %s, in `%s`", e.expression.field, shorten(e.cause.Error(), 160), shorten(e.expression.source, 80))
}

// IsMissing reports whether err is that of a missing field, key or index.
func IsMissing(err error) bool {
	var e *exprError
	if !errors.As(err, &e) {
		return false
	}
	// cel-go does not export the types of these errors.
	cause := e.cause.Error()
	return strings.HasPrefix(cause, "no such key") || strings.HasPrefix(cause, "no such field") ||
		strings.HasPrefix(cause, "index out of bounds") || strings.Contains(cause, "out of range in list size")
}

// Lacks reports whether err is that of a map without the given key.
func Lacks(err error, key string) bool {
	var e *exprError
	return errors.As(err, &e) && e.cause.Error() == "no such key: "+key
}

// shorten makes s one line of about limit characters at most.
func shorten(s string, limit int) string {
	s = strings.Join(strings.Fields(s), " ")
	if short := fmt.Sprintf("%.*s", limit, s); short != s {
		return short + "…"
	}
	return s
}
