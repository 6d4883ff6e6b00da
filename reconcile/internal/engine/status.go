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

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// refusedInterval paces new attempts at a status that the server called invalid.
// A change of the parent, its children or its CRD brings one at once; this is
// for an admission policy that is lifted.
const refusedInterval = 5 * time.Minute

// writeStatus sends a status if it differs from the one that the parent has, and
// reports whether the parent has changed.
func (t *turn) writeStatus(ctx context.Context, parent *parentkind.Parent, status map[string]any) (bool, error) {
	observed, _ := parent.Observed()
	if t.tally.droppedFields().Same(status, observed) || len(status) == 0 && observed == nil {
		t.metrics.Skipped.Inc()
		return false, nil
	}
	resource := parent.Kind.Resource
	stored, err := t.changeParent(parent.Object, func() (*index.Object, error) {
		result, err := t.writer.Status(ctx, resource, parent.Object, status)
		if err != nil {
			return nil, err
		}
		kept, _ := result.Object["status"].(map[string]any)
		t.tally.learnDropped(status, kept)
		return index.NewObject(result), nil
	})
	if apierrors.IsConflict(err) {
		t.metrics.Conflict.Inc()
		return false, err
	}
	if err != nil {
		t.metrics.Failed.Inc()
		return false, t.statusFailed(parent, err)
	}
	t.metrics.Sent.Inc()
	if !t.Since.IsZero() {
		t.metrics.EventToWrite.Observe(time.Since(t.Since).Seconds())
	}
	return stored.ResourceVersion != parent.ResourceVersion, nil
}

// changeParent makes one write to the parent, whose echo then costs no turn.
func (t *turn) changeParent(base *index.Object, send func() (*index.Object, error)) (stored *index.Object, err error) {
	t.own.begin(t.Key)
	defer func() {
		t.own.end(t.Key, stored)
		// Others' changes during the write were taken for its echo.
		known := cmp.Or(stored, base)
		if seen := t.index.Snapshot().Object(base.Kind, t.Key); seen != nil && seen.NewerThan(known.ResourceVersion) {
			t.queue.Changed(t.Key)
		}
	}()
	return send()
}

func (t *turn) statusFailed(parent *parentkind.Parent, err error) error {
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot patch resource"):
		return t.fail(config.ReasonForbidden, errors.New(kube.StatusPermission(parent.Kind.Resource)))
	case apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		return t.fail(config.ReasonStatusRefused, err)
	case apierrors.IsInvalid(err), apierrors.IsRequestEntityTooLargeError(err):
		t.note(config.ReasonStatusRefused, fmt.Errorf("%w: make the status fit the schema of %s", err, parent.Kind.Resource.GroupKind()))
		t.wakeIn(refusedInterval)
		return nil
	}
	return fmt.Errorf("writing the status: %w", err)
}

// announce records an Event if the status just written has a new phase.
func (t *turn) announce(view *family.View, report parentkind.Report) {
	previous := cmp.Or(view.PreviousPhase(), t.tally.phaseOf(t.Key, t.object.UID))
	if report.Phase == previous || t.options.Function != nil {
		return
	}
	warning := report.Phase == v1alpha1.StateDegraded || report.Phase == v1alpha1.StateFailed || report.Phase == v1alpha1.StateUnknown
	t.events.Record(view.Parent.Kind.Resource, t.object, warning, string(report.Phase), report.Message)
}

// checkPermission tells a ParentKind that has no parents yet what their first
// write would: that Brood may not make it.
func (r *runner) checkPermission(ctx context.Context) {
	resource, namespace := r.kind.Load().Resource, ""
	if resource.Namespaced && len(r.options.Namespaces) > 0 {
		namespace = r.options.Namespaces[0]
	}
	denied := errors.New(kube.StatusPermission(resource))
	delays := backoff.NewExponentialBackOff(backoff.WithMaxInterval(10*time.Second), backoff.WithMaxElapsedTime(0))
	_ = backoff.Retry(func() error { // ends when allowed, or with ctx
		allowed, err := r.writer.MayWriteStatus(ctx, resource, namespace)
		switch {
		case err == nil && !allowed:
			r.tally.setDenied(denied)
			return denied
		case err == nil, apierrors.IsForbidden(err):
			r.tally.setDenied(nil)
			return nil
		}
		return err
	}, backoff.WithContext(delays, ctx))
}
