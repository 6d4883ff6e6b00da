package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/watch"
)

var errConfigUnread = errors.New("the ParentKinds cannot be read")

// sweep releases the tries that no watch will bring to a sync: those of a
// ParentKind that is gone, and those whose parent went while Brood was down. It
// also releases the parents that such a ParentKind's finalize hook held. It
// runs once the process leads, and again whenever a ParentKind is removed.
func (e *Engine) sweep(ctx context.Context) {
	if e.options.Standalone || !e.awaitLead(ctx) {
		return
	}
	delays := backoff.NewExponentialBackOff(backoff.WithMaxInterval(5*time.Minute), backoff.WithMaxElapsedTime(0))
	var left []watch.Resource
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-e.unswept:
			left = e.sweepable()
			delays.Reset()
		case <-retry:
		}
		retry = nil
		if left = slices.DeleteFunc(left, func(resource watch.Resource) bool { return e.sweepKind(ctx, resource) }); len(left) > 0 {
			retry = time.After(delays.NextBackOff())
		}
	}
}

// sweepable returns every kind that a try or a parent can have, Jobs and Pods first.
func (e *Engine) sweepable() []watch.Resource {
	resources := slices.DeleteFunc(e.catalog.Load().Resources(), func(r watch.Resource) bool {
		return !index.CanBeChild(r.GroupKind()) || r.Group == config.ParentKinds.Group
	})
	usual := slices.DeleteFunc(slices.Clone(resources), func(r watch.Resource) bool { return !usualTry(r) })
	return append(usual, slices.DeleteFunc(resources, usualTry)...)
}

func usualTry(r watch.Resource) bool { return r.Kind == "Job" || r.Kind == "Pod" }

// sweepKind reports whether it is done with the kind.
func (e *Engine) sweepKind(ctx context.Context, resource watch.Resource) bool {
	namespaces := e.options.Namespaces
	if len(namespaces) == 0 || !resource.Namespaced {
		namespaces = []string{""}
	}
	sweeper := apply.Sweeper{Client: e.kube, World: e.world(), Unserved: e.unserved}
	var err error
	for _, namespace := range namespaces {
		err = errors.Join(err, sweeper.Sweep(ctx, resource, namespace))
	}
	if err != nil && ctx.Err() == nil {
		e.log.V(1).Info("A sweep of abandoned tries will be retried", "kind", resource.GroupKind().String(), "err", err)
	}
	return err == nil
}

// unserved is asked at the last moment, as a ParentKind may have come back.
func (e *Engine) unserved(kind schema.GroupKind) (bool, error) {
	now := e.current.Load()
	if _, claimed := now.Claimed[kind]; claimed || kind.Group == config.ParentKinds.Group {
		return false, nil
	}
	if now.kindsUnread {
		return false, errConfigUnread
	}
	return true, nil
}

// noticeUnclaimed asks for a sweep once the index is filled, and whenever a
// ParentKind has gone.
func (s *supervisor) noticeUnclaimed(previous *config.Setup) {
	if !s.synced {
		return
	}
	due := !s.swept
	for _, entry := range cmp.Or(previous, s.last).Entries {
		gone := !slices.ContainsFunc(s.last.Entries, func(e config.Entry) bool { return e.UID == entry.UID })
		due = due || gone && entry.Kind == config.ParentKinds
	}
	if s.swept = true; due {
		select {
		case s.unswept <- struct{}{}:
		default:
		}
	}
}
