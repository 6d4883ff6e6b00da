package main

import (
	"cmp"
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
	scheduledParents = 1000
	// setUpTime is enough to create the scheduled Parents, and for Brood to see to them.
	setUpTime  = 30 * time.Second
	manyRounds = 500
)

var histories = v1alpha1.GroupVersion.WithResource("runhistories")

// rounds measures outputs, schedules and a long series of rounds. The benchmark ends the Jobs.
func rounds(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("quiet", 1, 1))
	r := new(report)
	for _, part := range []struct {
		name    string
		args    []string
		measure func(*trial, context.Context, *report) error
	}{
		{"outputs", nil, (*trial).passOutputs},
		{"one firing", nil, (*trial).fireAtOnce},
		{"many rounds", []string{"--debounce=0"}, (*trial).runManyRounds},
	} {
		err := c.try(ctx, brood, part.name, func(ctx context.Context, t *trial) error {
			t.args = part.args
			if _, err := t.start(ctx); err != nil {
				return err
			}
			return part.measure(t, ctx, r)
		})
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// passOutputs runs a pipeline in which each step's argument is the output of the one before.
func (t *trial) passOutputs(ctx context.Context, r *report) error {
	const namespace = "outputs"
	created, err := t.newNamespace(ctx, namespace, func(obj *unstructured.Unstructured) (string, string) {
		var job batchv1.Job
		harness.Object{Unstructured: obj}.Into(&job)
		return job.Name, job.Spec.Template.Spec.Containers[0].Args[0]
	})
	if err != nil {
		return err
	}
	steps := []string{"{name: s0, job: {image: app, args: [value-0]}}"}
	for i := 1; i < pipelineSteps; i++ {
		steps = append(steps, fmt.Sprintf(`{name: s%d, job: {image: app, args: ["${= steps.s%d.output }"]}}`, i, i-1))
	}
	if err := t.create(ctx, builtIn.resource, namespace, harness.Parent("chain").With("spec: {children: [%s]}", strings.Join(steps, ","))); err != nil {
		return err
	}
	var latencies samples
	var ended time.Time
	for i := range pipelineSteps {
		name, at, err := created.awaitValue(ctx, fmt.Sprint("value-", i))
		if err != nil {
			return err
		}
		if i > 0 {
			latencies = append(latencies, at.Sub(ended).Seconds()*1000)
		}
		if err := cmp.Or(sleep(ctx, stepLasts), t.addEndedPod(ctx, namespace, name, fmt.Sprint("value-", i+1)), sleep(ctx, betweenChanges)); err != nil {
			return err
		}
		ended = time.Now()
		if err := t.endJob(ctx, namespace, name, v1alpha1.StateSucceeded); err != nil {
			return err
		}
	}
	r.say("A step that reads an output has its Job "+inMillis+" after its producer ends (median), and "+inMillis+" at worst.", latencies.median(), latencies.quantile(1))
	r.atMost(brood, "From a producer's end to its reader's Job", inMillis, latencies.median(), 100)
	return nil
}

// addEndedPod gives a Job the Pod that its controller and a kubelet would leave.
func (c *cluster) addEndedPod(ctx context.Context, namespace, name, output string) error {
	job, err := c.typed.BatchV1().Jobs(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Name, pod.OwnerReferences = name, []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	if pod, err = c.typed.CoreV1().Pods(namespace).Create(ctx, pod, metav1.CreateOptions{}); err != nil {
		return err
	}
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodSucceeded, []corev1.ContainerStatus{{
		Name: pod.Spec.Containers[0].Name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: output, FinishedAt: metav1.Now()}},
	}}
	_, err = c.typed.CoreV1().Pods(namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// fireAtOnce compares the Jobs of many Parents that are due in one second with as many bare creates.
func (t *trial) fireAtOnce(ctx context.Context, r *report) error {
	n := t.scaled(scheduledParents)
	scheduled, err := t.newNamespace(ctx, "scheduled", readJob)
	if err != nil {
		return err
	}
	due := time.Now().UTC().Add(setUpTime + time.Minute).Truncate(time.Minute)
	err = each(ctx, n, func(i int) error {
		return t.create(ctx, builtIn.resource, "scheduled", harness.Parent(fmt.Sprint("p", i)).
			With(`spec: {schedule: {cron: "%d %d * * *"}, children: [{name: a, job: {image: app}}]}`, due.Minute(), due.Hour()))
	})
	if err := cmp.Or(err, sleep(ctx, time.Until(due)-time.Second)); err != nil {
		return err
	}
	_, auditErr := t.audit.next()
	before, err := t.usage()
	if err := cmp.Or(auditErr, err); err != nil {
		return err
	}
	fired, err := scheduled.awaitCount(ctx, n)
	w, auditErr := t.audit.next()
	after, usageErr := t.usage()
	if err := cmp.Or(err, auditErr, usageErr); err != nil {
		return err
	}
	t.kill()

	bare, err := t.newNamespace(ctx, "bare", func(job *unstructured.Unstructured) (string, string) { return job.GetName(), "exists" })
	if err != nil {
		return err
	}
	began := time.Now()
	if err := each(ctx, n, func(i int) error { return t.create(ctx, jobs, "bare", harness.Job(fmt.Sprint("j", i), "none")) }); err != nil {
		return err
	}
	last, err := bare.awaitCount(ctx, n)
	took, floorTook := fired.Sub(due).Seconds(), last.Sub(began).Seconds()
	r.say("%d Parents that fire in one second all have their Jobs after "+inSeconds+". As many bare creates take "+inSeconds+".", n, took, floorTook)
	r.say("By then Brood has used "+inSeconds+" of CPU, and written %d statuses, %d Events, and %d histories and Jobs.", (after.cpu - before.cpu).Seconds(), w.status, w.events, w.other)
	r.atMost(brood, "One firing of many Parents, to bare creates", asRatio, took/floorTook, 1.5)
	return err
}

// runManyRounds asks for one round after another, and compares the last with the one at a fifth of the way.
func (t *trial) runManyRounds(ctx context.Context, r *report) error {
	const namespace = "rounds"
	created, err := t.newNamespace(ctx, namespace, func(job *unstructured.Unstructured) (string, string) {
		return job.GetName(), job.GetLabels()[v1alpha1.LabelTry]
	})
	if err != nil {
		return err
	}
	ended, err := t.observe(ctx, histories, namespace, readLastEndedRound)
	if err != nil {
		return err
	}
	parent := harness.Parent("p").With(`spec: {schedule: {cron: "0 0 29 2 *"}, children: [{name: a, job: {image: app}}]}`)
	if err := t.create(ctx, builtIn.resource, namespace, parent); err != nil {
		return err
	}
	var bytes, peak []float64
	n := t.scaled(manyRounds)
	for round := 1; round <= n; round++ {
		history, _, err := ended.awaitValue(ctx, strconv.Itoa(round-1))
		if err != nil {
			return err
		}
		request := fmt.Appendf(nil, `{"requests": {"start": %q}}`, time.Now().UTC().Format(time.RFC3339))
		stored, err := t.dynamic.Resource(histories).Namespace(namespace).Patch(ctx, history, types.MergePatchType, request, metav1.PatchOptions{})
		if err != nil {
			return err
		}
		if round == max(n/5, 1) || round == n {
			encoded, encodeErr := stored.MarshalJSON()
			used, err := t.usage()
			if err := cmp.Or(encodeErr, err); err != nil {
				return err
			}
			bytes, peak = append(bytes, float64(len(encoded))), append(peak, used.peakMiB)
		}
		job, _, err := created.awaitValue(ctx, strconv.Itoa(round))
		if err == nil {
			err = t.endJob(ctx, namespace, job, v1alpha1.StateSucceeded)
		}
		if err != nil {
			return err
		}
	}
	r.say("At rounds %d and %d of one Parent, its history has %.0f and %.0f bytes, and the peak of memory is %.0f and %.0f MiB.",
		max(n/5, 1), n, bytes[0], bytes[1], peak[0], peak[1])
	r.atMost(brood, "Growth of the history over the rounds", asRatio, bytes[1]/bytes[0], 1.1)
	r.atMost(brood, "Growth of the peak of memory over the rounds", asRatio, peak[1]/peak[0], 1.1)
	return nil
}

// readLastEndedRound gives 0 for a history in which no round has ended.
func readLastEndedRound(obj *unstructured.Unstructured) (string, string) {
	var history v1alpha1.RunHistory
	harness.Object{Unstructured: obj}.Into(&history)
	var last int32
	for _, round := range history.Rounds {
		if !round.EndedAt.IsZero() {
			last = max(last, round.Number)
		}
	}
	return obj.GetName(), fmt.Sprint(last)
}
