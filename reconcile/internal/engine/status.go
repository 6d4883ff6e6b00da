package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// refusedInterval paces new attempts at a status that the server called invalid.
// A change of the parent, its children or its CRD brings one at once; this is
// for an admission policy that is lifted.
const refusedInterval = 5 * time.Minute

// writeStatus sends a decision's status, if it differs from the one that the parent has.
func (c *controller) writeStatus(ctx context.Context, item workItem, state *parentState, parent *parentkind.Parent, d *decide.Decision, out *outcome) error {
	if d.Status == nil {
		return nil
	}
	observed, _ := parent.Observed()
	if c.parents.droppedFields().Same(d.Status, observed) || len(d.Status) == 0 && observed == nil {
		c.metrics.Skipped.Inc()
		state.memory.Phase = d.Report.Phase
		return nil
	}
	resource := parent.Kind.Resource
	stored, err := c.writeParent(state, parent.Object, func() (watch.Object, error) {
		result, err := c.kube.Status(ctx, resource, parent.Object, d.Status)
		if err == nil {
			var kept map[string]any
			_ = utiljson.Unmarshal(result.Fields["status"], &kept) // with none, all was dropped
			c.parents.learnDropped(d.Status, kept)
		}
		return result, err
	})
	if apierrors.IsConflict(err) {
		c.metrics.Conflict.Inc()
		return err
	} else if err != nil {
		c.metrics.Failed.Inc()
		// One refused value must not leave a parent looking as well as it last did.
		rest := *d
		rest.Status = parent.Kind.Without(d.Status, invalidFields(err))
		return cmp.Or(statusFailed(resource, err, out), c.writeStatus(ctx, item, state, parent, &rest, out))
	}
	c.metrics.Sent.Inc()
	state.memory.Phase = d.Report.Phase
	if !item.Since.IsZero() {
		c.metrics.EventToWrite.Observe(time.Since(item.Since).Seconds())
	}
	if stored.ResourceVersion == parent.ResourceVersion {
		return nil
	}
	if d.Announcement != nil {
		c.recordEvents(parent.Object, *d.Announcement)
	}
	// With no status subresource each write raises the generation, so a status
	// that quotes it would be decided again for ever.
	if d.ReadsStatus && resource.HasStatus || d.StartsTimer {
		c.queue.Changed(item.Key)
	}
	return nil
}

func invalidFields(err error) (paths []string) {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			paths = append(paths, cause.Field)
		}
	}
	return paths
}

func statusFailed(resource watch.Resource, err error, out *outcome) error {
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot patch resource"):
		return problem.Wrap(problem.ReasonForbidden, errors.New(kube.StatusPermission(resource)))
	case apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		return problem.Wrap(problem.ReasonStatusRefused, err)
	case apierrors.IsInvalid(err), apierrors.IsRequestEntityTooLargeError(err):
		out.note(problem.New(problem.ReasonStatusRefused, "%v: make the status fit the schema of %s", err, resource.GroupKind()))
		out.wake = family.Earliest(out.wake, time.Now().Add(refusedInterval))
		return nil
	}
	return fmt.Errorf("writing the status: %w", err)
}

// setFinalizer gives a parent the hook's finalizer, or takes it away.
func (c *controller) setFinalizer(ctx context.Context, state *parentState, parent *index.Object, present bool) error {
	var metadata metav1.PartialObjectMetadata
	if err := parent.Decode(&metadata); err != nil {
		return err
	}
	kind := c.kind.Load()
	resource, holder := kind.Resource, ""
	if present {
		holder = kind.Holder()
	}
	var replaced []string
	if kind.Compatible() {
		replaced = append(replaced, kind.MetacontrollerFinalizer())
	}
	stored, err := c.writeParent(state, parent, func() (watch.Object, error) {
		return c.kube.SetHookFinalizer(ctx, resource, &metadata, holder, replaced...)
	})
	switch {
	case apierrors.IsForbidden(err):
		return problem.Wrap(problem.ReasonForbidden, fmt.Errorf("a finalize hook needs patch on %s: %w", resource.GroupResource(), err))
	case err != nil:
		return fmt.Errorf("changing the finalizer %s: %w", v1alpha1.FinalizerHook, err)
	case present && stored.ResourceVersion == parent.ResourceVersion:
		return problem.Wrap(problem.ReasonHookFailed,
			fmt.Errorf("the server drops the finalizer %s or the label %s: let admission allow them", v1alpha1.FinalizerHook, v1alpha1.LabelHeldByHook))
	}
	// The write's echo brings no sync, and the parent needs one unless it is about to go.
	if present || !parent.Deleting {
		c.queue.Now(state.name)
	}
	return nil
}

// writeParent makes one write to the parent, whose echo then costs no sync.
func (c *controller) writeParent(state *parentState, base *index.Object, send func() (watch.Object, error)) (stored *index.Object, err error) {
	c.parents.setWriting(state, true, nil)
	result, err := send()
	if err == nil {
		stored = index.NewObject(result)
	}
	c.parents.setWriting(state, false, stored)
	// Others' changes during the write were taken for its echo.
	if seen := c.world().Object(base.Kind, state.name); seen != nil && !c.parents.isEcho(seen) && seen.NewerThan(base.ResourceVersion) {
		c.queue.Changed(state.name)
	}
	return stored, err
}

// checkPermission tells a ParentKind that has no parents yet what their first
// write would: that Brood may not make it.
func (c *controller) checkPermission(ctx context.Context) {
	kind := c.kind.Load()
	resource, namespace := kind.Resource, ""
	if resource.Namespaced && len(kind.Namespaces) > 0 {
		namespace = kind.Namespaces[0]
	}
	denied := errors.New(kube.StatusPermission(resource))
	delays := backoff.NewExponentialBackOff(backoff.WithMaxInterval(10*time.Second), backoff.WithMaxElapsedTime(0))
	_ = backoff.Retry(func() error { // ends when allowed, or with ctx
		allowed, err := c.kube.MayWriteStatus(ctx, resource, namespace)
		switch {
		case err == nil && !allowed:
			c.parents.setDenied(denied)
			return denied
		case err == nil, apierrors.IsForbidden(err):
			c.parents.setDenied(nil)
			return nil
		}
		return err
	}, backoff.WithContext(delays, ctx))
}
