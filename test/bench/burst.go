package main

import (
	"context"
	"time"
)

const (
	burstParents = 20
	spreadEach   = 5
)

// burst is what is measured of many changes at once.
type burst struct{ time, cpu, status, events, other metric }

var inTurn, spread = newBurst("Burst"), newBurst("Spread burst")

func newBurst(name string) burst {
	return burst{
		time: metric{name, inSeconds}, cpu: metric{name + ": CPU", inSeconds}, status: metric{name + ": status writes", asCount},
		events: metric{name + ": Events", asCount}, other: metric{name + ": other writes", asCount},
	}
}

func (b burst) writes(res results, s subject) float64 {
	return res.median(s, b.status) + res.median(s, b.events) + res.median(s, b.other)
}

// burstSize leaves a parent for the restart.
func (c *cluster) burstSize() int { return min(burstParents, len(c.families)-1) }

// measureBurst ends all but the first child of some parents, one parent after another.
func (t *trial) measureBurst(ctx context.Context, res results) error {
	const rest = childrenEach - 1
	families := t.families[:t.burstSize()]
	return t.burst(ctx, res, inTurn, len(families)*rest, func(i int) (*family, int) { return families[i/rest], 1 + i%rest })
}

// measureSpread ends one child of each of the other parents, and then the next,
// so that the debounce finds nothing to join.
func (t *trial) measureSpread(ctx context.Context, res results) error {
	families := t.families[t.burstSize():]
	return t.burst(ctx, res, spread, len(families)*spreadEach, func(i int) (*family, int) { return families[i%len(families)], 1 + i/len(families) })
}

func (t *trial) burst(ctx context.Context, res results, b burst, size int, child func(i int) (*family, int)) error {
	before, err := t.usage()
	if err != nil {
		return err
	}
	began := time.Now()
	err = each(ctx, size, func(i int) error {
		f, at := child(i)
		return t.end(ctx, f, at)
	})
	if err != nil {
		return err
	}
	took, err := t.watch.await(ctx, began, expect(t.families...))
	if err != nil {
		return err
	}
	w, after, err := t.settled(ctx)
	res.add(t.subject, b.time, took.Seconds())
	res.add(t.subject, b.cpu, (after.cpu - before.cpu).Seconds())
	res.add(t.subject, b.status, float64(w.status))
	res.add(t.subject, b.events, float64(w.events))
	res.add(t.subject, b.other, float64(w.other))
	return err
}
