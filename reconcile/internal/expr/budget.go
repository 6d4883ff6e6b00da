package expr

import (
	"fmt"
	"time"

	"github.com/google/cel-go/interpreter"
)

// A unit of cost is one call, one element or bytesPerUnit bytes of text, so cost
// bounds memory as well as work. Time is only a backstop: cost gives the same
// answer on every machine.
const (
	bytesPerUnit      = 8
	maxExpressionCost = 1_000_000
	maxRebuildCost    = 10_000_000
	maxRebuildTime    = 5 * time.Second
	maxValueBytes     = 2 << 20
	maxRebuildBytes   = 32 << 20
	// A small map takes fifty times its JSON in memory.
	maxValueMaps = 50_000

	// Reading a field is free, so a few units can stand for much work.
	costBetweenClockReads = 16
	// longestStep is the most that the time between two reads of the clock counts
	// for, so that a process that was frozen does not blame the expression.
	longestStep = time.Second
)

var (
	errExpressionCost = fmt.Errorf("exceeds the cost limit of one expression (%d); use shorter lists and strings", maxExpressionCost)
	errRebuildCost    = fmt.Errorf("exceeds the cost limit of all of an object's expressions (%d)", maxRebuildCost)
	errRebuildTime    = fmt.Errorf("exceeds the time limit of all of an object's expressions (%s)", maxRebuildTime)
	errValueBytes     = fmt.Errorf("exceeds the size limit of one value (%d MiB)", maxValueBytes>>20)
	errValueMaps      = fmt.Errorf("exceeds the size limit of one value (%d maps)", maxValueMaps)
	errRebuildBytes   = fmt.Errorf("exceeds the size limit of all that is rendered for an object (%d MiB)", maxRebuildBytes>>20)
)

// Budget is what the expressions of one rebuild may spend between them. It is
// not safe for concurrent use.
type Budget struct {
	cost, bytes int
	elapsed     time.Duration
}

// NewBudget returns a full budget.
func NewBudget() *Budget { return &Budget{} }

// Cost returns the units spent so far.
func (b *Budget) Cost() int { return b.cost }

// Add counts what another budget has spent, and says if the sum is past a limit.
func (b *Budget) Add(other *Budget) error {
	b.cost, b.bytes = b.cost+other.cost, b.bytes+other.bytes
	switch {
	case b.cost > maxRebuildCost:
		return errRebuildCost
	case b.bytes > maxRebuildBytes:
		return errRebuildBytes
	}
	return nil
}

// runName is no CEL identifier, so that only the meter can resolve it.
const runName = "@run"

// run is one Eval or Render, and the activation of its expressions.
type run struct {
	budget      *Budget
	vars        Vars
	resolved    map[string]any
	bytes, maps int

	// Of the current expression:
	cost, clockReadAt int
	clock             time.Time
}

func (r *run) Parent() interpreter.Activation { return nil }

func (r *run) ResolveName(name string) (any, bool) {
	if name == runName {
		return r, true
	}
	value, ok := r.vars[name]
	compute, lazy := value.(func() any)
	if !lazy {
		return value, ok
	}
	if value, ok = r.resolved[name]; !ok {
		if r.resolved == nil {
			r.resolved = map[string]any{}
		}
		value = compute()
		r.resolved[name] = value
	}
	return value, true
}

// timed runs one expression on the budget's clock.
func (r *run) timed(evaluate func() error) error {
	if r.budget.elapsed > maxRebuildTime {
		return errRebuildTime
	}
	r.cost, r.clockReadAt, r.clock = 0, 0, time.Now()
	err := evaluate()
	r.readClock()
	return err
}

func (r *run) readClock() {
	now := time.Now()
	r.budget.elapsed += min(now.Sub(r.clock), longestStep)
	r.clock, r.clockReadAt = now, r.cost
}

// charge spends cost. Past a limit it panics in the way that cel-go turns into
// an error, because an ordinary error value could be swallowed by || or &&.
func (r *run) charge(cost int) {
	cost = min(cost, maxExpressionCost+1)
	r.cost += cost
	r.budget.cost += cost
	switch {
	case r.cost > maxExpressionCost:
		cancel(errExpressionCost)
	case r.budget.cost > maxRebuildCost:
		cancel(errRebuildCost)
	case r.cost-r.clockReadAt > costBetweenClockReads:
		if r.readClock(); r.budget.elapsed > maxRebuildTime {
			cancel(errRebuildTime)
		}
	}
}

func cancel(cause error) {
	panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: cause.Error()})
}

// emit accounts for output, in roughly the bytes of its JSON.
func (r *run) emit(bytes int) error {
	r.bytes += bytes
	r.budget.bytes += bytes
	switch {
	case r.bytes > maxValueBytes:
		return errValueBytes
	case r.budget.bytes > maxRebuildBytes:
		return errRebuildBytes
	}
	return nil
}
