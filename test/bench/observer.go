package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// reading reduces an object to a key and to the text that is compared.
type reading func(*unstructured.Unstructured) (key, value string)

// readStatus reads a Parent's status, wherever the subject keeps it.
func readStatus(obj *unstructured.Unstructured) (string, string) {
	status, _ := obj.Object["status"].(map[string]any)
	if nested, ok := status["brood"].(map[string]any); ok {
		status = nested
	}
	var summary v1alpha1.Summary
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(status, &summary); err != nil {
		return obj.GetName(), err.Error()
	}
	return obj.GetName(), describe(summary)
}

// observer knows what each object shows, and since when. One goroutine at a time may wait on it.
type observer struct {
	timeout time.Duration
	changed chan struct{}

	mu     sync.Mutex
	values map[string]string
	since  map[string]time.Time
	latest time.Time
}

func newObserver(timeout time.Duration) *observer {
	return &observer{timeout: timeout, changed: make(chan struct{}, 1), values: map[string]string{}, since: map[string]time.Time{}}
}

// observe watches until ctx ends.
func (c *cluster) observe(ctx context.Context, resource schema.GroupVersionResource, namespace string, read reading) (*observer, error) {
	o := newObserver(c.timeout)
	note := func(obj any) {
		now := time.Now()
		key, value := read(obj.(*unstructured.Unstructured))
		o.note(key, value, now)
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(c.dynamic, resource, namespace, 0, nil, nil).Informer()
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: note, UpdateFunc: func(_, obj any) { note(obj) }})
	if err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), handler.HasSynced)
	return o, ctx.Err()
}

func (o *observer) note(key, value string, at time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.values[key] == value {
		return
	}
	o.values[key], o.since[key], o.latest = value, at, at
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

func (o *observer) count() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.values)
}

// check returns when the last of the objects became as wanted, or names one that is not.
func (o *observer) check(want map[string]string) (last time.Time, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for key, value := range want {
		if o.values[key] != value {
			return last, fmt.Errorf("%s shows %q, and should show %q", key, o.values[key], value)
		}
		if o.since[key].After(last) {
			last = o.since[key]
		}
	}
	return last, nil
}

// await returns the time from start until every object was as wanted.
func (o *observer) await(ctx context.Context, start time.Time, want map[string]string) (time.Duration, error) {
	var last time.Time
	err := o.until(ctx, func() (err error) {
		last, err = o.check(want)
		return err
	})
	if err == nil && last.Before(start) {
		err = errors.New("everything was as wanted before the clock started")
	}
	return last.Sub(start), err
}

// awaitValue returns an object that shows value, and since when.
func (o *observer) awaitValue(ctx context.Context, value string) (key string, since time.Time, err error) {
	err = o.until(ctx, func() error {
		o.mu.Lock()
		defer o.mu.Unlock()
		for k, v := range o.values {
			if v == value {
				key, since = k, o.since[k]
				return nil
			}
		}
		return fmt.Errorf("nothing shows %q", value)
	})
	return key, since, err
}

// awaitCount waits for exactly n objects, and returns the time of the latest change.
func (o *observer) awaitCount(ctx context.Context, n int) (last time.Time, err error) {
	err = o.until(ctx, func() error {
		o.mu.Lock()
		defer o.mu.Unlock()
		if last = o.latest; len(o.values) != n {
			return fmt.Errorf("%d objects exist, and %d should", len(o.values), n)
		}
		return nil
	})
	return last, err
}

// until calls check after every change, until it passes.
func (o *observer) until(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-o.changed:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", err, context.Cause(ctx))
		}
	}
}
