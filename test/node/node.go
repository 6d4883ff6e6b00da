// Package node simulates the one part of a cluster that is not real here: the
// scheduler, kubelet and volume binder. No container runs. It moves Pods
// through their phases, binds claims and finishes the deletion of Pods.
//
// It touches nothing outside the namespace that it is given.
package node

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// Name is the Node that Pods are bound to.
const Name = "simulated"

const workers = 4

type simulator struct {
	client kubernetes.Interface
	script Script
	// started holds the time.Time at which each unfinished Pod, by UID, began to run.
	// A Pod's own start time is too coarse: it has whole seconds.
	started sync.Map
}

// Simulate acts as the node for one namespace, or for all if namespace is
// empty, until ctx ends. script may be nil.
func Simulate(ctx context.Context, client kubernetes.Interface, namespace string, script Script) error {
	// Without a Node, the controller manager would collect its Pods as orphans.
	_, err := client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: Name}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) && ctx.Err() == nil {
		return fmt.Errorf("registering the simulated node: %w", err)
	}

	s := &simulator{client: client, script: script}
	source := func(resource string) cache.ListerWatcher {
		return cache.NewListWatchFromClient(client.CoreV1().RESTClient(), resource, namespace, fields.Everything())
	}
	var wg sync.WaitGroup
	wg.Go(func() { follow(ctx, source("pods"), &corev1.Pod{}, s.syncPod) })
	wg.Go(func() { follow(ctx, source("persistentvolumeclaims"), &corev1.PersistentVolumeClaim{}, s.syncClaim) })
	wg.Wait()
	return nil
}

// follow calls act for each object when it changes, after an error, and after the time that act returns.
func follow[T runtime.Object](ctx context.Context, source cache.ListerWatcher, example T, act func(context.Context, T) (time.Duration, error)) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](10*time.Millisecond, 2*time.Second))
	enqueue := func(obj any) { queue.Add(cache.MetaObjectToName(obj.(metav1.Object)).String()) }
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source,
		ObjectType:    example,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, obj any) { enqueue(obj) }},
	})
	turn := func(key string) {
		defer queue.Done(key)
		obj, exists, _ := store.GetByKey(key)
		if !exists {
			return
		}
		again, err := act(ctx, obj.(T))
		if err != nil && ctx.Err() == nil {
			if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && queue.NumRequeues(key) == 0 {
				klog.FromContext(ctx).Error(err, "The simulated node will try again", "object", key)
			}
			queue.AddRateLimited(key)
			return
		}
		queue.Forget(key)
		if again > 0 {
			queue.AddAfter(key, again)
		}
	}

	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for key, stop := queue.Get(); !stop; key, stop = queue.Get() {
				turn(key)
			}
		})
	}
	informer.RunWithContext(ctx)
	queue.ShutDown()
	wg.Wait()
}
