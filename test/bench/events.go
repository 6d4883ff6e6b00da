package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/test/harness"
)

const (
	eventsEachSecond = 1000
	stuckParent      = "stuck"
	stuckPods        = 50
	floodFor         = 15 * time.Second
)

var (
	floodWrites = metric{"Writes for Events", asCount}
	floodRate   = metric{"Events a second", asCount}
)

// events measures quiet parents in a namespace that is flooded with Warning Events.
func events(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("quiet", c.scaled(quietParents), quietChildren))
	if err := c.warm(ctx); err != nil {
		return nil, err
	}
	var stuck []types.UID
	for i := range stuckPods {
		child := harness.Pod(fmt.Sprint(stuckParent, "-", i), stuckParent).Unstructured
		created, err := c.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(home).Create(ctx, child, metav1.CreateOptions{})
		if err != nil {
			return nil, err
		}
		stuck = append(stuck, created.GetUID())
	}
	res := results{}
	for _, s := range c.chosen(floor, brood) {
		f := &flood{store: c.pods, prefix: s.id, stuck: stuck, began: metav1.Now()}
		if err := c.try(ctx, s, "events", func(ctx context.Context, t *trial) error { return t.amidEvents(ctx, f, res) }); err != nil {
			return nil, err
		}
	}
	r := new(report)
	r.say("Of %d Warning Events a second, half are new and about unrelated objects, and half repeat the causes of one parent's %d Pending Pods. "+
		"For %s nothing else changes. Then one child of each of %d quiet parents does, in turn. One round.", eventsEachSecond, stuckPods, floodFor, len(c.families))
	r.table(res, []metric{oneChange, slowChange, floodRate, floodWrites, peakMemory}, oneChange)
	r.atMost(brood, floodWrites.title, asCount, res.median(brood, floodWrites), 0)
	r.under(brood, "One change amid Events, to the floor's", asRatio, res.ratio(brood, floor, oneChange), 2)
	return r, nil
}

func (t *trial) amidEvents(ctx context.Context, f *flood, res results) error {
	if err := t.startExplained(ctx, f); err != nil {
		return err
	}
	stop, stopped, began := make(chan struct{}), make(chan error), time.Now()
	go func() { stopped <- f.run(ctx, stop) }()
	err := sleep(ctx, floodFor)
	w, auditErr := t.audit.next()
	latencies, changeErr := t.changeEach(ctx, t.families)
	close(stop)
	if err := cmp.Or(err, auditErr, changeErr, <-stopped); err != nil {
		return err
	}
	u, err := t.usage()
	res.add(t.subject, floodWrites, float64(w.total()))
	res.add(t.subject, floodRate, float64(f.sent)/time.Since(began).Seconds())
	res.add(t.subject, oneChange, latencies...)
	res.add(t.subject, slowChange, latencies.quantile(0.95))
	res.add(t.subject, peakMemory, u.peakMiB)
	return err
}

// startExplained starts the subject. Brood must then show the cause that is to be repeated.
func (t *trial) startExplained(ctx context.Context, f *flood) error {
	seen, err := t.observe(ctx, builtIn.resource, home, func(obj *unstructured.Unstructured) (string, string) {
		message, _, _ := unstructured.NestedString(obj.Object, "status", "message")
		return obj.GetName(), message
	})
	began := time.Now()
	if err := cmp.Or(err, f.send(ctx, 2*stuckPods), t.create(ctx, builtIn.resource, home, harness.Parent(stuckParent))); err != nil {
		return err
	}
	if _, err := t.start(ctx); err != nil {
		return err
	}
	if t.subject.isBrood() {
		if _, err := seen.await(ctx, began, map[string]string{stuckParent: "Pod/stuck-0: FailedMount: " + floodMessage}); err != nil {
			return err
		}
	}
	_, err = t.settle(ctx)
	return err
}

const floodMessage = `MountVolume.SetUp failed for volume "conf" : configmap "conf" not found`

// flood writes Events straight into the API server's etcd.
type flood struct {
	store  *podStore
	prefix string
	stuck  []types.UID
	began  metav1.Time
	sent   int
}

// run catches up when it falls behind, so that the rate is the same for all.
func (f *flood) run(ctx context.Context, stop <-chan struct{}) error {
	ticker, began, before := time.NewTicker(10*time.Millisecond), time.Now(), f.sent
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return nil
		case <-ticker.C:
		}
		due := before + int(time.Since(began).Seconds()*eventsEachSecond) - f.sent
		// etcd refuses a transaction that has a key twice.
		if err := f.send(ctx, min(due, 2*stuckPods)); err != nil {
			return err
		}
	}
}

func (f *flood) send(ctx context.Context, n int) error {
	batch := map[string]runtime.Object{}
	for range n {
		about := types.UID(fmt.Sprint(f.prefix, "-unrelated-", f.sent))
		if f.sent%2 == 0 {
			about = f.stuck[f.sent/2%len(f.stuck)]
		}
		f.sent++
		batch["/registry/events/"+home+"/"+string(about)] = &corev1.Event{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Event"}, ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: string(about), UID: about},
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: home, UID: about},
			Type:           corev1.EventTypeWarning, Reason: "FailedMount", Message: floodMessage,
			Count: int32(f.sent), FirstTimestamp: f.began, LastTimestamp: metav1.Now(),
		}
	}
	_, err := f.store.commit(ctx, batch)
	return err
}
