package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/test/internal/process"
)

const (
	unnamedChanges = 1000

	// fieldsTemplate is the part of a status that the benchmark checks. If it is to
	// read a field, the phase is right only when that of every Pod is there.
	fieldsTemplate = `
  childKinds: [Pod]
  statusTemplate:
    progress: "${= progress }"
    counts: "${= counts }"
    phase: '${= children.all(c, %s) ? phase : "Unknown" }'
`
)

var (
	// These are outside allSubjects, since each needs a ParentKind that this scenario gives.
	withoutField = subject{id: "no-field", title: "Brood, a template", program: "brood", parents: custom}
	withField    = subject{id: "one-field", title: "Brood, a template that reads a field", program: "brood", parents: custom}

	unnamedSyncs = metric{"Syncs for changes to other fields", asCount}
)

// fields measures what it costs to read one field of every Pod.
func fields(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("parent", c.scaled(standardParents), childrenEach))
	if err := c.warm(ctx); err != nil {
		return nil, err
	}
	res := results{}
	tests := map[subject]string{withoutField: `c.kind == "Pod"`, withField: `c.object.spec.nodeName == "node-17"`}
	for _, s := range interleave([]subject{customFloor, withoutField, withField}, c.rounds) {
		if err := c.try(ctx, s, "fields", func(ctx context.Context, t *trial) error { return t.fields(ctx, res, tests[s]) }); err != nil {
			return nil, err
		}
	}
	r := new(report)
	r.say("%d parents of %d Pods, medians (rounds: %d). %d Pods get an annotation, which no expression names.",
		len(c.families), childrenEach, c.rounds, c.unnamedCount())
	r.tableOf([]subject{customFloor, withoutField, withField}, res, []metric{coldStart, coldCPU, serverCPU, coldMemory, unnamedSyncs}, coldStart)
	r.atMost(withField, "Memory that the field adds", inMiB, res.median(withField, coldMemory)-res.median(withoutField, coldMemory), 15)
	r.atMost(withField, "Cold start, to the floor's", asRatio, res.ratio(withField, customFloor, coldStart), 2)
	r.atMost(withField, unnamedSyncs.title, asCount, res.median(withField, unnamedSyncs), 0)
	return r, nil
}

func (c *cluster) unnamedCount() int { return min(unnamedChanges, len(c.families)*childrenEach) }

func (t *trial) fields(ctx context.Context, res results, test string) (err error) {
	if !t.subject.isBrood() {
		return t.measureStart(ctx, res)
	}
	manifest := parentKind + fmt.Sprintf(fieldsTemplate, test)
	if err := t.kubectl(ctx, manifest, "create", "-f", "-"); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, t.kubectl(ctx, manifest, "delete", "-f", "-")) }()
	if err := t.measureStart(ctx, res); err != nil {
		return err
	}
	return t.measureUnnamed(ctx, res)
}

// measureUnnamed ends with one change that is named. Its sync shows that the
// watch has brought the others, and is not counted.
func (t *trial) measureUnnamed(ctx context.Context, res results) error {
	before, err := t.syncs(ctx)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"touched": %q}}}`, time.Now())
	err = each(ctx, t.unnamedCount(), func(i int) error {
		name := t.families[i%len(t.families)].pod(i/len(t.families), "").name
		_, err := t.typed.CoreV1().Pods(home).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	})
	if err != nil {
		return err
	}
	if _, err := t.changeOne(ctx, t.families[0]); err != nil {
		return err
	}
	if _, err := t.settle(ctx); err != nil {
		return err
	}
	after, err := t.syncs(ctx)
	res.add(t.subject, unnamedSyncs, after-before-1)
	return err
}

// syncs returns how many syncs have come as far as a status.
func (t *trial) syncs(ctx context.Context) (total float64, _ error) {
	page, err := process.Fetch(ctx, http.MethodGet, t.metricsURL, nil)
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(page)) {
		if words := strings.Fields(line); strings.HasPrefix(line, "brood_status_writes_total{") {
			count, err := strconv.ParseFloat(words[len(words)-1], 64)
			if err != nil {
				return 0, err
			}
			total += count
		}
	}
	return total, nil
}
