package main

import (
	"cmp"
	"context"
	"time"
)

const (
	standardParents = 200
	childrenEach    = 50
	unrelatedPods   = 10000
	changedParents  = 40
	idleFor         = 5 * time.Second

	inSeconds = "%.2f s"
	inMillis  = "%.1f ms"
	inMiB     = "%.0f MiB"
	asCount   = "%.0f"
	asRatio   = "%.2f×"
)

var (
	coldStart  = metric{"Cold start", inSeconds}
	coldCPU    = metric{"CPU to start", inSeconds}
	serverCPU  = metric{"The API server's CPU to start", inSeconds}
	coldMemory = metric{"Memory after start", inMiB}
	coldWrites = metric{"Status writes to start", asCount}
	oneChange  = metric{"One change", inMillis}
	restart    = metric{"Restart", inSeconds}
	peakMemory = metric{"Peak memory", inMiB}
	restartAll = metric{"Writes to restart", asCount}
	idleWrites = metric{"Writes when idle", asCount}
	idleCPU    = metric{"CPU when idle", inSeconds}
)

// standard measures every subject among unrelated Pods, and Brood's start without them too.
func standard(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("parent", c.scaled(standardParents), childrenEach))
	if err := c.warm(ctx); err != nil {
		return nil, err
	}
	broods := c.chosen(brood, broodList, broodKind)
	alone, err := c.coldStarts(ctx, "without unrelated Pods", broods)
	if err != nil {
		return nil, err
	}
	if err := c.addUnrelated(ctx, c.scaled(unrelatedPods)); err != nil {
		return nil, err
	}
	res := results{}
	for _, s := range interleave(c.chosen(allSubjects...), c.rounds) {
		if s == subpods && res[s] != nil {
			continue // It takes as long as all the others together.
		}
		if err := c.try(ctx, s, "standard", func(ctx context.Context, t *trial) error { return t.standard(ctx, res) }); err != nil {
			return nil, err
		}
	}
	for _, s := range broods {
		if err := c.profile(ctx, s, "standard", func(ctx context.Context, p profiler) error { return p.standard(ctx, res) }); err != nil {
			return nil, err
		}
	}
	return c.standardReport(res, alone), nil
}

func (c *cluster) coldStarts(ctx context.Context, purpose string, subjects []subject) (results, error) {
	res := results{}
	for _, s := range interleave(subjects, c.rounds) {
		if err := c.try(ctx, s, purpose, func(ctx context.Context, t *trial) error { return t.measureStart(ctx, res) }); err != nil {
			return nil, err
		}
	}
	return res, nil
}

func (t *trial) standard(ctx context.Context, res results) error {
	steps := []func(context.Context, results) error{t.measureStart, t.measureChanges, t.measureBurst, t.measureSpread, t.measureRestart}
	if res[t.subject] == nil {
		steps = append(steps, t.measureIdle)
	}
	return measure(ctx, res, steps...)
}

func measure(ctx context.Context, res results, steps ...func(context.Context, results) error) error {
	for _, step := range steps {
		if err := step(ctx, res); err != nil {
			return err
		}
	}
	return nil
}

func (p profiler) standard(ctx context.Context, res results) error {
	if err := p.coldStart(ctx, res.median(p.subject, coldStart)); err != nil {
		return err
	}
	return p.during(ctx, "burst", res.median(p.subject, inTurn.time), func() error { return p.measureBurst(ctx, results{}) })
}

// settled waits for the subject's last write, and returns those since the last call and what it has used in all.
func (t *trial) settled(ctx context.Context) (writes, usage, error) {
	w, err := t.settle(ctx)
	if err != nil {
		return w, usage{}, err
	}
	u, err := t.usage()
	return w, u, err
}

func (t *trial) measureStart(ctx context.Context, res results) error {
	before, beforeErr := readUsage(t.plane.APIServerPID())
	took, err := t.start(ctx)
	after, afterErr := readUsage(t.plane.APIServerPID())
	if err := cmp.Or(beforeErr, err, afterErr); err != nil {
		return err
	}
	w, u, err := t.settled(ctx)
	res.add(t.subject, serverCPU, (after.cpu - before.cpu).Seconds())
	res.add(t.subject, coldStart, took.Seconds())
	res.add(t.subject, coldCPU, u.cpu.Seconds())
	res.add(t.subject, coldMemory, u.peakMiB)
	res.add(t.subject, coldWrites, float64(w.status))
	return err
}

func (t *trial) measureChanges(ctx context.Context, res results) error {
	latencies, err := t.changeEach(ctx, t.families[:min(changedParents, len(t.families))])
	if err != nil {
		return err
	}
	res.add(t.subject, oneChange, latencies...)
	_, err = t.settle(ctx)
	return err
}

// measureRestart kills the subject, and changes one child while it is down.
func (t *trial) measureRestart(ctx context.Context, res results) error {
	first, err := t.usage()
	if err != nil {
		return err
	}
	t.kill()
	last := t.families[len(t.families)-1]
	if err := t.end(ctx, last, len(last.ended)-1); err != nil {
		return err
	}
	took, err := t.start(ctx)
	if err != nil {
		return err
	}
	w, second, err := t.settled(ctx)
	res.add(t.subject, restart, took.Seconds())
	res.add(t.subject, restartAll, float64(w.total()))
	res.add(t.subject, peakMemory, max(first.peakMiB, second.peakMiB))
	return err
}

func (t *trial) measureIdle(ctx context.Context, res results) error {
	before, err := t.usage()
	if err != nil {
		return err
	}
	if err := sleep(ctx, idleFor-silence); err != nil {
		return err
	}
	w, after, err := t.settled(ctx)
	res.add(t.subject, idleWrites, float64(w.total()))
	res.add(t.subject, idleCPU, (after.cpu - before.cpu).Seconds())
	return err
}

func (c *cluster) standardReport(res, alone results) *report {
	r := new(report)
	r.say("%d parents of %d Pods, %.1f KB each as served, and %d unrelated Pods. Medians (rounds: %d), with the ratio to the floor "+
		"on the same kind of parent; `status.subpods` runs once. The burst ends %d Pods of %d parents, one parent after another. "+
		"The spread burst ends %d Pods of each of the other parents, one at a time. Idle is %s, once.",
		len(c.families), childrenEach, float64(c.pods.servedBytes)/1000, c.scaled(unrelatedPods), c.rounds,
		c.burstSize()*(childrenEach-1), c.burstSize(), spreadEach, idleFor)
	r.table(res, []metric{coldStart, oneChange, restart, peakMemory}, coldStart, oneChange, restart)
	r.table(res, []metric{coldWrites, restartAll, idleWrites, coldCPU, serverCPU, idleCPU, coldMemory})
	for _, b := range []burst{inTurn, spread} {
		r.table(res, []metric{b.time, b.status, b.events, b.other, b.cpu}, b.time)
	}
	r.say("Without the unrelated Pods:")
	r.table(alone, []metric{coldStart, coldCPU, coldMemory})
	for _, s := range c.chosen(brood, broodKind) {
		r.atMost(s, "Cold start, to the floor's", asRatio, res.ratio(s, s.floor(), coldStart), 1.3)
		r.atMost(s, "Restart, to the floor's", asRatio, res.ratio(s, s.floor(), restart), 2)
		r.atMost(s, "One change, to the floor's", asRatio, res.ratio(s, s.floor(), oneChange), 1.15)
		r.atMost(s, "Status writes a parent in the burst", "%.2f", res.median(s, inTurn.status)/float64(c.burstSize()), 2.5)
		r.atMost(s, restartAll.title, asCount, res.median(s, restartAll), 1)
		r.atMost(s, idleWrites.title, asCount, res.median(s, idleWrites), 0)
		r.under(s, "All writes in the burst, to controller-runtime's", asRatio, inTurn.writes(res, s)/inTurn.writes(res, typed), 1)
		r.under(s, "Peak memory, to controller-runtime's", asRatio, res.ratio(s, typed, peakMemory), 1)
		r.atMost(s, "Cold start, to controller-runtime's", asRatio, res.ratio(s, typed, coldStart), 1)
	}
	for _, s := range c.chosen(brood, broodKind, broodList) {
		r.atMost(s, peakMemory.title, inMiB, res.median(s, peakMemory), 80)
		// A peak varies by some percent with the timing of garbage collection.
		r.atMost(s, "Memory with unrelated Pods, to without", asRatio, res.median(s, coldMemory)/alone.median(s, coldMemory), 1.1)
	}
	return r
}
