package expr

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOneFreezeFailsNoExpressionButManySlowStepsDo(t *testing.T) {
	e, err := NewScope("slow").Compile("field", "slow")
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		vars := Vars{"slow": func() any { time.Sleep(time.Hour); return true }}
		budget, passed := NewBudget(), 0
		for ; passed < 100; passed++ {
			if _, err := e.Eval(budget, vars); err != nil {
				break
			}
		}
		if passed != 6 {
			t.Errorf("%d evaluations passed, want 6", passed)
		}
	})
}
