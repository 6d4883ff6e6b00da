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
	"k8s.io/klog/v2"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/apply"
	"brood.dev/brood/reconcile/internal/debounce"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/demand"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/metrics"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
)

type workItem = debounce.Item[types.NamespacedName]

// services are what the controllers of one process share.
type services struct {
	kube     *kube.Client
	executor apply.Executor
	events   *kube.Recorder
	metrics  *metrics.Metrics
	log      klog.Logger
	decoding decoding
	demand   *demand.Registry
	// world takes a snapshot.
	world func() family.World
}

// controller syncs the parents of one kind, under one spec of its ParentKind.
type controller struct {
	services
	// kind changes when what the server offers does.
	kind    atomic.Pointer[parentkind.Kind]
	decider decide.Decider
	queue   *debounce.Queue[types.NamespacedName]
	parents *parentStates
	workers int
	// closeHook ends the connections to the kind's hook, if it has one.
	closeHook func()

	// These belong to the supervisor.
	started bool
	stop    func()
}

// newController takes the function to call when the kind's readiness may have changed.
func newController(shared services, options Options, kind *parentkind.Kind, changed func()) *controller {
	share := shareWorkers(options)
	c := &controller{
		services: shared, workers: share.Shared + share.Spare, parents: newParentStates(changed), closeHook: func() {},
		queue: debounce.NewFair(options.Debounce, options.MaxWait, share),
	}
	code := decide.Options{Function: options.Function}
	if spec := kind.Hook(); spec != nil {
		client := hook.NewClient(spec, c.workers, shared.kube)
		code.Hook, c.closeHook = client, client.Close
	}
	c.decider, c.stop = decide.New(kind, code), c.queue.ShutDown
	c.kind.Store(kind)
	return c
}

// shareWorkers adds spare workers for namespaces that a slow one would keep waiting.
// A library's function is promised no more than Workers calls at once, so its spares are among those.
func shareWorkers(options Options) debounce.Share[types.NamespacedName] {
	share := debounce.Share[types.NamespacedName]{
		Group: func(name types.NamespacedName) string { return name.Namespace }, Shared: options.Workers, Spare: options.Workers,
	}
	if options.Function != nil {
		share.Spare = options.Workers / 4
		share.Shared -= share.Spare
	}
	return share
}

// start runs the controller from when leading is closed until stop is called.
func (c *controller) start(ctx context.Context, leading <-chan struct{}) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	c.stop = func() {
		cancel()
		running.Wait()
	}
	context.AfterFunc(ctx, c.queue.ShutDown)
	running.Go(func() {
		select {
		case <-leading:
			c.run(ctx)
		case <-ctx.Done():
		}
	})
}

func (c *controller) run(ctx context.Context) {
	defer c.closeHook()
	var workers sync.WaitGroup
	names := c.enqueueAll()
	c.parents.expect(names)
	if len(names) == 0 && c.kind.Load().Source != nil {
		workers.Go(func() { c.checkPermission(ctx) })
	}
	for range c.workers {
		workers.Go(func() {
			for item, ok := c.queue.Next(); ok; item, ok = c.queue.Next() {
				c.queue.Done(item, c.process(ctx, item))
			}
		})
	}
	workers.Wait()
}

// retire stops a controller whose ParentKind has gone or changed. A process that
// only exits forgets nothing, so that its journal still gives the last statuses.
func (c *controller) retire() {
	c.stop()
	c.forget(c.parents.uids()...)
	c.demand.ForgetKind(c.kind.Load().Resource.GroupKind(), c.kind.Load().Name())
}

// process syncs one key, and says when it wants its next sync.
func (c *controller) process(ctx context.Context, item workItem) debounce.Outcome {
	indexed := c.world().Object(c.kind.Load().Resource.GroupKind(), item.Key)
	state, replaced := c.parents.begin(item.Key, indexed)
	c.forget(replaced)

	var out outcome
	err := c.dispatch(ctx, item, state, indexed, &out)
	if ctx.Err() != nil {
		return debounce.Outcome{}
	}
	if state != nil && (!item.Early || err != nil) {
		c.conclude(indexed, state, &out, err)
	} else if err != nil {
		c.log.Error(err, "A parent that is gone has left a try, whose release will be retried", "parent", item.Key.String())
	}
	if out.again {
		c.queue.Hurry(item.Key)
	}
	if err != nil {
		seconds, _ := apierrors.SuggestsClientDelay(err)
		return debounce.Outcome{Failed: true, After: max(time.Duration(seconds)*time.Second, time.Until(out.notBefore))}
	}
	if out.wake.IsZero() {
		return debounce.Outcome{Gone: state == nil}
	}
	return debounce.Outcome{After: max(time.Until(out.wake), time.Millisecond)}
}

// dispatch syncs a parent that is Brood's to keep, and abandons any other. A
// panic, as in a user's function, fails that one parent.
func (c *controller) dispatch(ctx context.Context, item workItem, state *parentState, indexed *index.Object, out *outcome) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.log.Error(nil, "A rebuild panicked", "parent", item.Key.String(), "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = problem.Wrap(problem.ReasonPanicked, fmt.Errorf("panic: %v", cause))
		}
	}()
	var parent *parentkind.Parent
	if state != nil {
		obj := c.parents.newest(state, indexed)
		release, err := c.decoding.reserve(ctx, obj)
		if err != nil {
			return err
		}
		defer release()
		if parent, err = c.read(ctx, obj); err != nil && problem.Of(err) == nil {
			return err
		}
		out.note(problem.Of(err))
	}
	if parent == nil || !parent.Selected {
		return c.abandon(ctx, item, state, parent, out)
	}
	out.partial = true // until there is a view
	return c.sync(ctx, item, state, parent, out)
}

// forget removes from the index what was learnt for parents that are no longer synced here.
func (c *controller) forget(uids ...types.UID) {
	for _, uid := range uids {
		if uid == "" {
			continue
		}
		world := c.world()
		world.Expansions.Forget(uid)
		for _, row := range world.Learnt(uid) {
			c.executor.Record(index.Delete(row))
		}
	}
}

// serves reports whether the controller can go on with a kind as it is now.
func (c *controller) serves(kind *parentkind.Kind) bool {
	old := c.kind.Load()
	return old.Program == kind.Program && old.Resource == kind.Resource
}
