package declare

import (
	"fmt"

	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

func (e *expander) seeds(c *child) (map[Key]*v1alpha1.Run, error) {
	if c.Seed == nil {
		return nil, nil
	}
	runs := c.Seed.Runs
	if c.seed != nil {
		value, err := c.seed.Eval(e.budget, e.scope)
		if err != nil {
			return nil, err
		}
		if err := strict.Check("", value, &runs); err != nil {
			// It is not wrapped, as its path is one in the result and not in the spec.
			return nil, fmt.Errorf("%s.seed.expression: must give a list like seed.runs: %s", c.field, err.Error())
		}
	}
	seeds := make(map[Key]*v1alpha1.Run, len(runs))
	for _, run := range runs {
		if (run.Item == nil) != (c.ForEach == nil) {
			return nil, fmt.Errorf("%s.seed: give each run an item if the child has forEach, and none otherwise", c.field)
		}
		var item any
		if err := convert(run.Item, &item); err != nil {
			return nil, fmt.Errorf("%s.seed: %w", c.field, err)
		}
		key := c.key(item)
		seeds[key] = seededRun(key, run)
	}
	return seeds, nil
}

// seededRun lets the later of the two times decide how the last run ended.
func seededRun(key Key, seed v1alpha1.SeedRun) *v1alpha1.Run {
	run := &v1alpha1.Run{Child: key.Child, Item: key.Item}
	if seed.LastSuccess != nil {
		run.LastSuccess.Time = seed.LastSuccess.UTC()
	}
	if seed.LastFailure != nil {
		run.LastFailure.Time = seed.LastFailure.UTC()
	}
	if run.LastFailure.After(run.LastSuccess.Time) || run.LastSuccess.IsZero() && seed.FailuresInARow > 0 {
		run.FailuresInARow = max(seed.FailuresInARow, 1)
		run.Reason, run.Message = "SeededFailure", "it failed before Brood took over"
	}
	return run
}
