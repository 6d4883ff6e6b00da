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
	columns := []metric{coldStart, coldCPU, serverCPU, coldWrites, coldMemory}
	r.say("%d parents of %d Pods, medians (rounds: %d):", parents, childrenEach, c.rounds)
	r.table(small, columns, coldStart)
	r.say("%d parents of %d Pods:", growth*parents, childrenEach)
	r.table(big, columns, coldStart)
	for _, s := range c.chosen(brood, broodKind) {
		r.atMost(s, peakMemory.title, inMiB, big.median(s, coldMemory), 150)
		r.atMost(s, "Growth of the cold start, to the floor's", asRatio, big.ratio(s, s.floor(), coldStart)/small.ratio(s, s.floor(), coldStart), 1.1)
	}
	return r, nil
}
