package expr

import (
	"testing"
)

func TestOnlyTheTimeLimitsAreTimeouts(t *testing.T) {
	scope := NewScope("parent")
	_, compiling := scope.Within(&Allowance{elapsed: maxCompileTime + 1}).Compile("when", "true")
	expression, _ := scope.Compile("when", "parent.size() > 0")
	_, running := expression.Bool(&Budget{elapsed: maxRebuildTime + 1}, Vars{"parent": "x"})
	_, costing := expression.Bool(&Budget{cost: maxRebuildCost + 1}, Vars{"parent": "x"})
	if !IsTimeout(compiling) || !IsTimeout(running) || costing == nil || IsTimeout(costing) {
		t.Errorf("compiling: %v; running: %v; past the cost: %v", compiling, running, costing)
	}
}
