package main

import "context"

const growth = 10

// large compares a cold start at the standard size with one at ten times that.
func large(ctx context.Context, c *cluster) (*report, error) {
	subjects, parents := c.chosen(floor, brood, customFloor, broodKind), c.scaled(standardParents)
	c.populate(newFamilies("parent", parents, childrenEach))
	if err := c.warm(ctx); err != nil {
		return nil, err
	}
	small, err := c.coldStarts(ctx, "standard size", subjects)
	if err != nil {
		return nil, err
	}
	c.populate(newFamilies("parent", growth*parents, childrenEach))
	big, err := c.coldStarts(ctx, "large", subjects)
	if err != nil {
		return nil, err
	}
	for _, s := range subjects {
		err := c.profile(ctx, s, "large", func(ctx context.Context, p profiler) error { return p.coldStart(ctx, big.median(s, coldStart)) })
		if err != nil {
			return nil, err
		}
	}

	r := new(report)
	columns := []metric{coldStart, coldCPU, coldWrites, coldMemory}
	r.say("%d parents of %d Pods, medians (rounds: %d):", parents, childrenEach, c.rounds)
	r.table(small, columns, coldStart)
	r.say("%d parents of %d Pods:", growth*parents, childrenEach)
	r.table(big, columns, coldStart)
	for _, s := range c.chosen(brood, broodKind) {
		r.atMost(s, peakMemory.title, inMiB, big.median(s, coldMemory), 320)
		r.atMost(s, "Cold start, to that at a tenth of the size", asRatio, big.median(s, coldStart)/small.median(s, coldStart), growth)
	}
	return r, nil
}
