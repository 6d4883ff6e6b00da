package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/checkout"
)

const (
	imageJobCount  = 2000
	imageNamespace = "images"
	// One Job in so many fails.
	failEvery = 7
)

var imageJob = parentType{
	resource: schema.GroupVersionResource{Group: "workflows.example.com", Version: "v1", Resource: "imageprocessingjobs"},
	kind:     "ImageProcessingJob",
}

func readState(obj *unstructured.Unstructured) (string, string) {
	return obj.GetName(), harness.Object{Unstructured: obj}.Field("status.state")
}

// readOwner gives a Job's owner, and marks it while Brood holds the Job.
func readOwner(job *unstructured.Unstructured) (string, string) {
	owner := "nobody"
	if ref := metav1.GetControllerOf(job); ref != nil {
		owner = ref.Name
	}
	if slices.Contains(job.GetFinalizers(), v1alpha1.FinalizerResult) {
		return job.GetName(), held(owner)
	}
	return job.GetName(), owner
}

func held(owner string) string { return owner + ", held" }

func imageName(i int) string { return fmt.Sprint("image-", i) }

func imageResult(i int) v1alpha1.State {
	if i%failEvery == 0 {
		return v1alpha1.StateFailed
	}
	return v1alpha1.StateSucceeded
}

// imageJobs runs the example of a custom resource that runs a Job. Half of the Jobs end while Brood is down.
func (t *trial) imageJobs(ctx context.Context, r *report) error {
	n := t.scaled(imageJobCount)
	created, err := t.newNamespace(ctx, imageNamespace, readOwner)
	if err != nil {
		return err
	}
	if err := t.createImageJobs(ctx, n); err != nil {
		return err
	}
	states, err := t.observe(ctx, imageJob.resource, imageNamespace, readState)
	if err != nil {
		return err
	}
	began := time.Now()
	if err := t.launch(); err != nil {
		return err
	}
	allCreated, err := created.awaitCount(ctx, n)
	if err != nil {
		return err
	}
	t.kill()

	jobNames, results, released := make([]string, n), map[string]string{}, map[string]string{}
	for i := range n {
		if jobNames[i], _, err = created.awaitValue(ctx, held(imageName(i))); err != nil {
			return err
		}
		results[imageName(i)], released[jobNames[i]] = string(imageResult(i)), imageName(i)
	}
	end := func(from, to int) error {
		return each(ctx, to-from, func(i int) error { return t.endJob(ctx, imageNamespace, jobNames[from+i], imageResult(from+i)) })
	}
	if err := end(0, n/2); err != nil {
		return err
	}
	restarted := time.Now()
	if err := t.launch(); err != nil {
		return err
	}
	if err := end(n/2, n); err != nil {
		return err
	}
	took, err := states.await(ctx, restarted, results)
	if err != nil {
		return err
	}
	if _, err := created.await(ctx, restarted, released); err != nil {
		return err
	}
	_, u, err := t.settled(ctx)
	if err != nil {
		return err
	}
	r.say("%d ImageProcessingJobs have their Jobs "+inSeconds+" after Brood starts. Half end while it is down, and the rest as it starts again. "+
		"All show their result "+inSeconds+" after that start, with a peak of "+inMiB+". No finalizer is left.",
		n, allCreated.Sub(began).Seconds(), took.Seconds(), u.peakMiB)
	r.atMost(brood, "Jobs for each ImageProcessingJob, all of which end right", "%.4g", float64(created.count())/float64(n), 1)
	_, err = states.check(results)
	return err
}

func (c *cluster) createImageJobs(ctx context.Context, n int) error {
	root, err := checkout.Root()
	if err != nil {
		return err
	}
	if err := c.kubectl(ctx, "", "create", "-f", filepath.Join(root, "deploy", "examples", "workflow-image-job", "setup.yaml")); err != nil {
		return err
	}
	if err := c.awaitServed(ctx, imageJob.resource); err != nil {
		return err
	}
	return each(ctx, n, func(i int) error {
		return c.create(ctx, imageJob.resource, imageNamespace, imageJob.object(imageName(i)).With("spec: {input: raw/%d.tiff, output: large/%[1]d.png}", i))
	})
}
