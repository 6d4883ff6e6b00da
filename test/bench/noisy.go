package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"brood.dev/brood/reconcile"
)

const (
	busyChildren  = 20000
	extraKinds    = 500
	quietParents  = 100
	quietChildren = 10
)

var (
	slowChange = metric{"95th percentile", inMillis}
	noiseRate  = metric{"Changes a second", asCount}
	noiseCores = metric{"Cores used", "%.2f"}
)

// noisy measures quiet parents beside a busy one, and then with many CRDs as well.
func noisy(ctx context.Context, c *cluster) (*report, error) {
	c.populate(append(newFamilies("busy", 1, c.scaled(busyChildren)), newFamilies("quiet", c.scaled(quietParents), quietChildren)...))
	r := new(report)
	r.say("One parent of %d Pods, of which %d change each second. Meanwhile one child of each of %d quiet parents changes, in turn. "+
		"The floor writes to the busy parent as rarely as Brood does. One round.", c.scaled(busyChildren), c.rate, c.scaled(quietParents))
	if err := c.measureNoise(ctx, r, "noisy", "a busy parent"); err != nil {
		return nil, err
	}
	kinds := c.scaled(extraKinds)
	if err := c.installKinds(ctx, kinds); err != nil {
		return nil, err
	}
	return r, c.measureNoise(ctx, r, "noisy-crds", fmt.Sprintf("a busy parent and %d CRDs", kinds))
}

func (c *cluster) measureNoise(ctx context.Context, r *report, name, load string) error {
	if err := c.warm(ctx); err != nil {
		return err
	}
	res := results{}
	for _, s := range c.chosen(floor, brood, customFloor, broodKind) {
		if err := c.try(ctx, s, name, func(ctx context.Context, t *trial) error { return t.noisy(ctx, res) }); err != nil {
			return err
		}
		err := c.profile(ctx, s, name, func(ctx context.Context, p profiler) error {
			if err := p.coldStart(ctx, res.median(s, coldStart)); err != nil {
				return err
			}
			return p.during(ctx, "noise", 3, func() error { return p.measureAmidNoise(ctx, results{}) })
		})
		if err != nil {
			return err
		}
	}
	r.say("With %s:", load)
	r.table(res, []metric{oneChange, slowChange, noiseRate, noiseCores, coldStart, peakMemory}, oneChange, coldStart)
	for _, s := range c.chosen(brood, broodKind) {
		r.under(s, "One change with "+load+", to the floor's", asRatio, res.ratio(s, s.floor(), oneChange), 2)
	}
	return nil
}

func (t *trial) noisy(ctx context.Context, res results) error {
	if !t.subject.isBrood() {
		// A patch for each event would load the server, and so flatter Brood.
		t.args = []string{fmt.Sprint("--pause=", reconcile.DefaultMaxWait)}
	}
	if err := t.measureStart(ctx, res); err != nil {
		return err
	}
	return t.measureAmidNoise(ctx, res)
}

func (t *trial) measureAmidNoise(ctx context.Context, res results) error {
	before, err := t.usage()
	if err != nil {
		return err
	}
	busy, began := t.families[0], time.Now()
	stop, stopped := make(chan struct{}), make(chan error)
	var changes int
	go func() {
		var err error
		changes, err = t.churn(ctx, busy, stop)
		stopped <- err
	}()
	latencies, err := t.changeEach(ctx, t.families[1:])
	close(stop)
	if err := cmp.Or(err, <-stopped); err != nil {
		return err
	}
	elapsed := time.Since(began).Seconds()
	after, err := t.usage()
	if err != nil {
		return err
	}
	res.add(t.subject, oneChange, latencies...)
	res.add(t.subject, slowChange, latencies.quantile(0.95))
	res.add(t.subject, noiseRate, float64(changes)/elapsed)
	res.add(t.subject, noiseCores, (after.cpu-before.cpu).Seconds()/elapsed)
	res.add(t.subject, peakMemory, after.peakMiB)
	_, err = t.watch.await(ctx, began, expect(busy))
	return err
}

// churn changes one child after another until stop is closed, and returns how
// many. When it falls behind it catches up, so that the rate is the same for all.
func (t *trial) churn(ctx context.Context, f *family, stop <-chan struct{}) (changes int, err error) {
	ticker, began := time.NewTicker(time.Second/time.Duration(t.rate)), time.Now()
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return changes, nil
		case <-ticker.C:
		}
		var pods []pod
		// etcd refuses a transaction that has a key twice.
		for due := int(time.Since(began).Seconds() * float64(t.rate)); changes < due && len(pods) < len(f.ended); changes++ {
			i := changes % len(f.ended)
			f.ended[i] = !f.ended[i]
			pods = append(pods, f.pod(i, t.labelled))
		}
		if _, err := t.pods.put(ctx, pods); err != nil {
			return changes, err
		}
	}
}
