package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/harness"
)

const (
	pipelineSteps = 21
	stepLasts     = 500 * time.Millisecond
	maxFanOut     = 2000
)

var (
	jobs       = batchv1.SchemeGroupVersion.WithResource("jobs")
	namespaces = corev1.SchemeGroupVersion.WithResource("namespaces")

	restChange = metric{"One change at rest", inMillis}
	fanOutTime = metric{"Until every Job exists", inSeconds}
)

// declared measures children that Brood creates. No controller runs: the benchmark ends the Jobs.
func declared(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("quiet", quietParents, quietChildren))
	r, res := new(report), results{}
	if err := c.try(ctx, brood, "pipeline", func(ctx context.Context, t *trial) error { return t.pipeline(ctx, r) }); err != nil {
		return nil, err
	}
	for _, s := range []subject{brood, customFloor} {
		if err := c.try(ctx, s, "fan-out", func(ctx context.Context, t *trial) error { return t.fanOut(ctx, res) }); err != nil {
			return nil, err
		}
	}
	r.say("Quiet parents during a fan-out of %d Jobs. The floor's parents wait beside a Brood that makes the same fan-out.", c.fanOutSize())
	r.table(res, []metric{restChange, oneChange, slowChange, fanOutTime})
	r.under(brood, "One change during a fan-out, to the floor's", asRatio, res.ratio(brood, customFloor, oneChange), 2)
	return r, c.try(ctx, brood, "image jobs", func(ctx context.Context, t *trial) error { return t.imageJobs(ctx, r) })
}

// readJob tells that a Job exists, and which declared child it is.
func readJob(job *unstructured.Unstructured) (string, string) {
	return job.GetName(), job.GetLabels()[v1alpha1.LabelChild]
}

// newNamespace returns a watch on its Jobs.
func (c *cluster) newNamespace(ctx context.Context, name string, read reading) (*observer, error) {
	if err := c.create(ctx, namespaces, "", harness.NewObject("v1", "Namespace", name)); err != nil {
		return nil, err
	}
	return c.observe(ctx, jobs, name, read)
}

func (t *trial) pipeline(ctx context.Context, r *report) error {
	const namespace = "pipeline"
	if err := t.measureStart(ctx, results{}); err != nil {
		return err
	}
	created, err := t.newNamespace(ctx, namespace, readJob)
	if err != nil {
		return err
	}
	parents, err := t.observe(ctx, builtIn.resource, namespace, readStatus)
	if err != nil {
		return err
	}
	steps := []string{"{name: step-0, job: {image: app}}"}
	for i := 1; i < pipelineSteps; i++ {
		steps = append(steps, fmt.Sprintf("{name: step-%d, dependsOn: [step-%d], job: {image: app}}", i, i-1))
	}
	ended := time.Now()
	if err := t.create(ctx, builtIn.resource, namespace, harness.Parent("pipeline").With("spec: {children: [%s]}", strings.Join(steps, ","))); err != nil {
		return err
	}
	var latencies samples
	done := &family{name: "pipeline"}
	for i := range pipelineSteps {
		name, at, err := created.awaitValue(ctx, fmt.Sprint("step-", i))
		if err != nil {
			return err
		}
		if i > 0 {
			latencies = append(latencies, at.Sub(ended).Seconds()*1000)
		}
		if err := sleep(ctx, stepLasts); err != nil {
			return err
		}
		if have := created.count(); have != i+1 {
			return fmt.Errorf("%d Jobs exist while step-%d runs", have, i)
		}
		ended, done.ended = time.Now(), append(done.ended, true)
		if err := t.endJob(ctx, namespace, name, v1alpha1.StateSucceeded); err != nil {
			return err
		}
	}
	r.say("In a pipeline of %d Jobs that last %s each, the next Job exists "+inMillis+" after one ends (median), and "+inMillis+" at worst.",
		pipelineSteps, stepLasts, latencies.median(), latencies.quantile(1))
	r.atMost(brood, "From a step's end to the next one's Job", inMillis, latencies.median(), 100)
	_, err = parents.await(ctx, ended, expect(done))
	return err
}

func (t *trial) fanOut(ctx context.Context, res results) error {
	namespace, size := "fan-out-"+t.subject.id, t.fanOutSize()
	if err := t.measureStart(ctx, results{}); err != nil {
		return err
	}
	atRest, err := t.changeEach(ctx, t.families)
	if err != nil {
		return err
	}
	if !t.subject.isBrood() {
		beside := &trial{cluster: t.cluster, subject: brood, abort: t.abort}
		if err := beside.launch(); err != nil {
			return err
		}
		defer beside.kill()
	}
	created, err := t.newNamespace(ctx, namespace, readJob)
	if err != nil {
		return err
	}
	items := make([]string, size)
	for i := range items {
		items[i] = strconv.Itoa(i)
	}
	parent := harness.Parent("fan-out").With("spec: {children: [{name: shard, forEach: {items: [%s]}, job: {image: app}}]}", strings.Join(items, ","))
	if err := t.create(ctx, builtIn.resource, namespace, parent); err != nil {
		return err
	}
	_, began, err := created.awaitValue(ctx, "shard")
	if err != nil {
		return err
	}
	var latencies samples
	for i := 0; created.count() < size && i < quietParents*(quietChildren-1); i++ {
		took, err := t.changeOne(ctx, t.families[i%quietParents])
		if err != nil {
			return err
		}
		latencies = append(latencies, took)
	}
	last, err := created.awaitCount(ctx, size)
	res.add(t.subject, restChange, atRest...)
	res.add(t.subject, oneChange, latencies...)
	res.add(t.subject, slowChange, latencies.quantile(0.95))
	res.add(t.subject, fanOutTime, last.Sub(began).Seconds())
	return err
}

// fanOutSize stays within what one parent may declare.
func (c *cluster) fanOutSize() int { return min(c.scaled(maxFanOut), maxFanOut) }

// endJob gives a Job the last status that its controller would.
func (c *cluster) endJob(ctx context.Context, namespace, name string, result v1alpha1.State) error {
	now := metav1.Now()
	status := batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1}
	conditions := []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	if result == v1alpha1.StateFailed {
		status = batchv1.JobStatus{StartTime: &now, Failed: 1}
		conditions = []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	}
	for _, kind := range conditions {
		status.Conditions = append(status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
	_, err := c.typed.BatchV1().Jobs(namespace).Patch(ctx, name, types.MergePatchType, statusPatch(status), metav1.PatchOptions{}, "status")
	return err
}
