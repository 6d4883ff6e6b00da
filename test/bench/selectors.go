package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/harness"
)

const (
	releaseLabel        = "app.kubernetes.io/instance"
	selectingParents    = 1000
	selectingNamespaces = 200
)

// selectors measures the standard workload when its Pods lack Brood's label, and counts watches.
func selectors(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("parent", c.scaled(standardParents), childrenEach))
	if err := c.fillViewRole(ctx); err != nil {
		return nil, err
	}
	if err := c.warm(ctx); err != nil {
		return nil, err
	}
	if err := c.addUnrelated(ctx, c.scaled(unrelatedPods)); err != nil {
		return nil, err
	}
	res := results{}
	for _, s := range interleave(c.chosen(floor, brood, customFloor, broodKind), c.rounds) {
		if err := c.try(ctx, s, "selectors", func(ctx context.Context, t *trial) error { return t.unlabelled(ctx, res) }); err != nil {
			return nil, err
		}
	}
	r := new(report)
	r.say("The standard workload. The Parents find their Pods by a selector, the ParentKind by `owned`, and the floors by a label. Medians (rounds: %d).", c.rounds)
	r.table(res, []metric{coldStart, oneChange, restart, restartAll, coldCPU, serverCPU, peakMemory}, coldStart, oneChange, restart)
	for _, s := range c.chosen(brood, broodKind) {
		r.atMost(s, "Cold start, to the floor's", asRatio, res.ratio(s, s.floor(), coldStart), 2.5)
		r.atMost(s, "One change, to the floor's", asRatio, res.ratio(s, s.floor(), oneChange), 1.3)
		r.atMost(s, peakMemory.title, inMiB, res.median(s, peakMemory), 100)
	}
	return r, c.try(ctx, brood, "watches", func(ctx context.Context, t *trial) error { return t.countWatches(ctx, r) })
}

// fillViewRole does the work of the controller that aggregates roles.
func (c *cluster) fillViewRole(ctx context.Context) error {
	roles := c.typed.RbacV1().ClusterRoles()
	part, err := roles.Get(ctx, "system:aggregate-to-view", metav1.GetOptions{})
	if err != nil {
		return err
	}
	view, err := roles.Get(ctx, "view", metav1.GetOptions{})
	if err != nil {
		return err
	}
	view.Rules = part.Rules
	_, err = roles.Update(ctx, view, metav1.UpdateOptions{})
	return err
}

func (t *trial) unlabelled(ctx context.Context, res results) error {
	if t.subject.isBrood() {
		if err := t.removeLabels(ctx); err != nil {
			return err
		}
	}
	return measure(ctx, res, t.measureStart, t.measureChanges, t.measureRestart)
}

// removeLabels ties the Pods to Parents by a selector, and to custom parents by an owner reference.
func (t *trial) removeLabels(ctx context.Context) error {
	kind := t.subject.parents
	parents := t.dynamic.Resource(kind.resource).Namespace(home)
	var pods []pod
	for _, f := range t.families {
		patch := []byte(`{}`)
		if kind == builtIn {
			patch = fmt.Appendf(nil, `{"spec": {"selector": {"matchLabels": {%q: %q}}}}`, releaseLabel, f.name)
		}
		parent, err := parents.Patch(ctx, f.name, types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil {
			return err
		}
		for i := range f.ended {
			p := f.pod(i, releaseLabel)
			if kind == custom {
				p.owner = metav1.NewControllerRef(parent, parent.GroupVersionKind())
			}
			pods = append(pods, p)
		}
	}
	t.labelled = releaseLabel
	if err := t.store(ctx, pods); err != nil || kind == builtIn {
		return err
	}
	return t.kubectl(ctx, "", "patch", "parentkind", custom.resource.Resource, "--type=merge", `--patch={"spec": {"owned": true, "childKinds": ["Pod"]}}`)
}

// countWatches begins with labelled children that are all healthy, and then adds Parents that select.
func (t *trial) countWatches(ctx context.Context, r *report) error {
	if _, err := t.start(ctx); err != nil {
		return err
	}
	var counts []map[string]int
	for _, t.args = range [][]string{{"--explain=false", "--selector-kinds=none"}, nil} {
		t.kill()
		if err := t.launch(); err != nil {
			return err
		}
		if err := t.awaitWatches(ctx, &counts); err != nil {
			return err
		}
	}
	parents, namespaces := t.scaled(selectingParents), t.scaled(selectingNamespaces)
	var took time.Duration
	for _, n := range []int{1, parents} {
		var err error
		if took, err = t.addSelectingParents(ctx, n, namespaces); err != nil {
			return err
		}
		if err := t.awaitWatches(ctx, &counts); err != nil {
			return err
		}
	}
	sum := func(byKind map[string]int) (n int) {
		for _, watches := range byKind {
			n += watches
		}
		return n
	}
	most := 0
	for kind, n := range counts[3] {
		most = max(most, n-counts[2][kind])
	}
	r.say("The server has %d watches open with causes and selectors turned off, %d with the defaults, %d with one selecting Parent, and %d with %d in %d namespaces, "+
		"each with a label key of its own. Those were all Ready %.1f s after the first was created.",
		sum(counts[0]), sum(counts[1]), sum(counts[2]), sum(counts[3]), parents, namespaces, took.Seconds())
	r.atMost(brood, "More watches while every child is healthy", asCount, float64(sum(counts[1])-sum(counts[0])), 0)
	r.atMost(brood, "More watches of one kind for many selectors than for one", asCount, float64(most), 1)
	return nil
}

// addSelectingParents makes the first n Parents, each of one ConfigMap, and returns how long they took to be Ready.
func (t *trial) addSelectingParents(ctx context.Context, n, namespaces int) (time.Duration, error) {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	seen, err := t.observe(watching, builtIn.resource, metav1.NamespaceAll, readStatus)
	if err != nil {
		return 0, err
	}
	name := func(i int) string { return fmt.Sprintf("selecting-%d-of-%d", i, n) }
	namespace := func(i int) string { return name(i % namespaces) }
	err = each(ctx, min(n, namespaces), func(i int) error {
		return t.create(ctx, corev1.SchemeGroupVersion.WithResource("namespaces"), "", harness.NewObject("v1", "Namespace", namespace(i)))
	})
	if err != nil {
		return 0, err
	}
	want, began := map[string]string{}, time.Now()
	for i := range n {
		want[name(i)] = describe(v1alpha1.Summary{Phase: v1alpha1.StateReady, Progress: "1/1", Counts: v1alpha1.Counts{Total: 1, Ready: 1}})
	}
	err = each(ctx, n, func(i int) error {
		if err := t.create(ctx, corev1.SchemeGroupVersion.WithResource("configmaps"), namespace(i), harness.NewObject("v1", "ConfigMap", name(i)).Label(name(i), "x")); err != nil {
			return err
		}
		return t.create(ctx, builtIn.resource, namespace(i), harness.Parent(name(i)).With(`spec: {selector: {matchLabels: {%s: x}}}`, name(i)))
	})
	if err != nil {
		return 0, err
	}
	return seen.await(ctx, began, want)
}

var openWatches = regexp.MustCompile(`(?m)^apiserver_longrunning_requests\{.*group="([^"]*)".*[{,]resource="([^"]*)".*verb="WATCH".*\} (\d+)$`)

// awaitWatches appends the server's own count of watches for each kind, once that has stopped changing.
func (t *trial) awaitWatches(ctx context.Context, counts *[]map[string]int) error {
	var last map[string]int
	for {
		if _, err := t.settle(ctx); err != nil {
			return err
		}
		page, err := t.typed.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
		if err != nil {
			return err
		}
		now := map[string]int{}
		for _, series := range openWatches.FindAllStringSubmatch(string(page), -1) {
			n, _ := strconv.Atoi(series[3]) // It is all digits.
			now[series[2]+"."+series[1]] += n
		}
		if len(now) == 0 {
			return errors.New("the server's metrics show no watch")
		} else if maps.Equal(now, last) {
			*counts = append(*counts, now)
			return nil
		}
		last = now
	}
}
