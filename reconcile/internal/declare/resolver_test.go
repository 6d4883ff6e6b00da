package declare

import "testing"

func TestCostlyStepIsResolvedOnceForTheSameFacts(t *testing.T) {
	x, _ := mustExpand(t, "p", `children: [{name: a, forEach: {expression: "lists.range(round.number)"}, job: {image: x}}]`)
	kept := 0
	x.WhenCostly(func() { kept++ })
	resolve := func(round int32) *Step {
		step, err := x.NewResolver().Resolve(x.Steps[0], Facts{Round: round})
		if err != nil || len(step.Instances) != int(round) {
			t.Fatalf("round %d: %+v, %v", round, step, err)
		}
		return step
	}
	if resolve(1); kept != 0 {
		t.Error("one instance is taken for costly")
	}
	if first := resolve(100); resolve(100) != first || resolve(101) == first || kept != 1 {
		t.Errorf("rendered again for the same facts, or kept %d times", kept)
	}
}
