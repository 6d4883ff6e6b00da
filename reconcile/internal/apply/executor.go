// Package apply carries out decisions. It keeps to the order that package plan
// relies on:
//
//  1. Before anything is created, changed or deleted, the parent and its history
//     are checked live, since either may have changed unseen.
//  2. The history is stored, guarded by its resource version.
//  3. Children are created, and then released and deleted.
//
// It remembers nothing. An answer becomes an expectation of the parent's, and a
// failure becomes a row in the index.
package apply

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

const (
	// parallelRequests is also the most by which one parent can be ahead of
	// another in the queue of the shared rate limit.
	parallelRequests = 8
	// sendingTime is how long a sync goes on starting requests. What is left
	// is decided again.
	sendingTime = time.Second
)

// Server is the part of [kube.Client] that an Executor uses.
type Server interface {
	Get(context.Context, watch.Resource, types.NamespacedName) (*unstructured.Unstructured, error)
	Metadata(context.Context, watch.Resource, types.NamespacedName) (*metav1.PartialObjectMetadata, error)
	Exists(ctx context.Context, resource watch.Resource, namespace, labels, fields string) (bool, error)
	SucceededPods(ctx context.Context, namespace, labels string, cached bool) ([]corev1.Pod, error)
	Create(context.Context, watch.Resource, *unstructured.Unstructured) (*unstructured.Unstructured, error)
	Update(context.Context, watch.Resource, *unstructured.Unstructured) (*unstructured.Unstructured, error)
	Apply(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured, uid types.UID, force bool) (*unstructured.Unstructured, error)
	Put(ctx context.Context, resource watch.Resource, observed, desired *unstructured.Unstructured) (metav1.Object, error)
	Each(ctx context.Context, resource watch.Resource, namespace, label string, visit func(*metav1.PartialObjectMetadata)) error
	Delete(context.Context, kube.Target) error
	Label(context.Context, kube.Target, map[string]string) (metav1.Object, error)
	Annotate(ctx context.Context, target kube.Target, key, value string) error
	ReleaseTry(ctx context.Context, try kube.Target, controller types.UID, ttl *int64) error
}

// Executor is safe for concurrent use, as long as no parent is in two syncs at once.
type Executor struct {
	Server Server
	// Record commits an event to the index.
	Record func(index.Event)
}

// Progress is how far a decision has been carried out.
type Progress int

// The degrees of progress.
const (
	// Done means that all was sent and accepted.
	Done Progress = iota
	// Incomplete means that some of it failed or was left for another sync.
	Incomplete
	// Outdated means that an answer has changed what the status should say.
	Outdated
	// Stale means that the decision is void, as when the parent has changed.
	// The parent's watch, or the retry of an error, brings the next sync.
	Stale
)

// Apply sends a decision's actions, given how far [Executor.StoreHistory] has come.
// Unless that is Done, it only releases abandoned tries, which wait for no history.
// A failure delays its own action and no other. The Events tell of objects that changed hands.
func (x Executor) Apply(ctx context.Context, view *family.View, d *decide.Decision, stored Progress, expected *family.Expectations) (_ Progress, events []plan.Event) {
	progress, backoffs, releaser := stored, newBackoffs(view), x.releaser(view.World)
	if stored == Done {
		backoffs.clear(index.Subject{}) // the history's
		if d.History != nil || len(d.Actions) > 0 {
			expected.Findings = nil // the decision has used them
		}
	}
	// What starts work goes first, since that is what users wait for.
	var starting, cleaning []plan.Action
	for _, a := range d.Actions {
		switch {
		case stored != Done && !a.Abandoned:
		case a.Key.Child == "":
			cleaning = append(cleaning, a)
		default:
			starting = append(starting, a)
		}
	}
	for _, actions := range [][]plan.Action{starting, cleaning} {
		results := inParallel(actions, func(a plan.Action) result { return request{x.Server, view, releaser, a}.send(ctx) })
		if ctx.Err() != nil {
			return Stale, nil
		}
		events = append(events, announcements(actions, results)...)
		for i, r := range results {
			r.expect(actions[i], expected)
			if backoffs.update(actions[i], r); r.err != nil {
				progress = max(progress, Incomplete)
			}
		}
		if slices.ContainsFunc(actions[len(results):], func(a plan.Action) bool { return !a.Optional }) {
			progress = max(progress, Incomplete)
		}
	}
	return max(progress, backoffs.commit(x.Record)), events
}

// inParallel returns the results of as many of the first items as there was time for.
func inParallel[T, R any](work []T, do func(T) R) []R {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	results, started := make([]R, len(work)), 0
	for deadline := time.Now().Add(sendingTime); started < len(work) && time.Now().Before(deadline); started++ {
		i := started
		group.Go(func() error {
			results[i] = do(work[i])
			return nil
		})
	}
	_ = group.Wait() // failures are among the results
	return results[:started]
}
