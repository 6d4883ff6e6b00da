package main

import "context"

const (
	mostParents   = 10000
	mostKinds     = 1000
	fewerChildren = 10
	// shippedLimit is the memory limit in deploy/, in MiB.
	shippedLimit = 512
)

// limits measures all the sizes that Brood is designed for at once.
func limits(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("parent", c.scaled(mostParents), fewerChildren))
	if err := c.installKinds(ctx, c.scaled(mostKinds)); err != nil {
		return nil, err
	}
	res := results{}
	for _, s := range c.chosen(floor, brood) {
		err := c.try(ctx, s, "limits", func(ctx context.Context, t *trial) error {
			return measure(ctx, res, t.measureStart, t.measureChanges, t.measureRestart, t.measureIdle)
		})
		if err != nil {
			return nil, err
		}
	}
	err := c.profile(ctx, brood, "limits", func(ctx context.Context, p profiler) error {
		if err := p.coldStart(ctx, res.median(brood, coldStart)); err != nil {
			return err
		}
		p.kill()
		return p.during(ctx, "restart", res.median(brood, restart)+idleFor.Seconds(), p.launch)
	})
	if err != nil {
		return nil, err
	}
	r := new(report)
	r.say("%d parents of %d Pods, and %d CRDs. One round.", len(c.families), fewerChildren, c.scaled(mostKinds))
	r.table(res, []metric{coldStart, coldCPU, serverCPU, oneChange, restart, restartAll, idleWrites, idleCPU, peakMemory}, coldStart, oneChange, restart)
	r.atMost(brood, peakMemory.title, inMiB, res.median(brood, peakMemory), shippedLimit)
	return r, nil
}
