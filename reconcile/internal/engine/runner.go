package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/debounce"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/parentkind"
)

type parentTurn = debounce.Turn[types.NamespacedName]

// runner gives turns to the parents of one kind, under one spec of its ParentKind.
type runner struct {
	*Engine
	kind  atomic.Pointer[parentkind.Kind]
	queue *debounce.Queue[types.NamespacedName]
	// queueAll holds one request to queue every parent.
	queueAll chan struct{}

	own      *ownWrites
	tally    *tally
	executor *apply.Executor
	// hooks is nil for a kind with no hook. hookPaces maps parents' names to hookPace.
	hooks     *hook.Client
	hookPaces sync.Map

	// These belong to the supervisor.
	open bool
	stop func()
}

func newRunner(e *Engine, kind *parentkind.Kind) *runner {
	r := &runner{
		Engine:   e,
		queue:    debounce.New[types.NamespacedName](e.options.Debounce, e.options.MaxWait),
		queueAll: make(chan struct{}, 1),
		own:      newOwnWrites(),
		executor: apply.New(e.writer),
		tally:    newTally(e.reporter.review),
	}
	if spec := kind.Hook(); spec != nil {
		r.hooks = hook.NewClient(spec, e.options.Workers)
	}
	r.kind.Store(kind)
	r.stop = r.queue.ShutDown
	return r
}

func (r *runner) start(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	r.stop = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		r.run(ctx)
	}()
}

func (r *runner) run(ctx context.Context) {
	if r.hooks != nil {
		defer r.hooks.Close()
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer r.queue.ShutDown()
	if !r.awaitLead(ctx) {
		return
	}
	select {
	case <-r.queueAll: // about to be met
	default:
	}
	parents := r.queueEveryParent()
	r.tally.expect(parents)
	if len(parents) == 0 && r.kind.Load().Source != nil {
		workers.Go(func() { r.checkPermission(ctx) })
	}
	for range r.options.Workers {
		workers.Go(func() {
			for turn, ok := r.queue.Next(); ok; turn, ok = r.queue.Next() {
				r.queue.Done(turn, r.serve(ctx, turn))
			}
		})
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.queueAll:
			r.queueEveryParent()
		}
	}
}

func (r *runner) queueAllSoon() {
	select {
	case r.queueAll <- struct{}{}:
	default:
	}
}

func (r *runner) queueEveryParent() (names []types.NamespacedName) {
	for parent := range r.index.Snapshot().Objects(r.kind.Load().Resource.GroupKind()) {
		r.queue.Now(parent.NamespacedName)
		names = append(names, parent.NamespacedName)
	}
	return names
}

// schemaChanged tries again what the kind's old schema dropped or refused.
func (r *runner) schemaChanged() {
	r.tally.forgetSchema()
	r.queueAllSoon()
}

// serve runs one turn, and contains whatever goes wrong in it.
func (r *runner) serve(ctx context.Context, queued parentTurn) debounce.Outcome {
	t := &turn{runner: r, parentTurn: queued}
	err := t.safely(ctx)
	if ctx.Err() != nil {
		return debounce.Outcome{}
	}
	if !t.Early || err != nil {
		t.conclude(err)
	}
	if err != nil {
		seconds, _ := apierrors.SuggestsClientDelay(err)
		return debounce.Outcome{Failed: true, After: max(time.Duration(seconds)*time.Second, time.Until(t.notBefore))}
	}
	return debounce.Outcome{After: t.again, Gone: t.object == nil}
}

func (t *turn) safely(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.log.Error(nil, "A rebuild panicked", "parent", t.Key.String(), "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = t.fail(reasonPanicked, fmt.Errorf("panic: %v", cause))
		}
	}()
	return t.run(ctx)
}
