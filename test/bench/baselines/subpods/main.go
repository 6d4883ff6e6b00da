// Subpods passes each child's state through its parent: one loop copies a Pod's
// phase to the parent's status.subpods, and another sums that map up. Both have
// a queue and several workers, and skip a write that would change nothing.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"brood.dev/brood/test/bench/baselines/internal/baseline"
)

type status struct {
	baseline.Status `json:",inline"`
	Subpods         map[string]corev1.PodPhase `json:"subpods"`
}

// parent is what the cache keeps of one.
type parent struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            status `json:"status"`
}

type controller struct {
	label         string
	client        dynamic.NamespaceableResourceInterface
	pods, parents cache.SharedIndexInformer
}

func main() { baseline.Main(run) }

func run(ctx context.Context, o baseline.Options) error {
	c := &controller{label: o.Label, client: dynamic.NewForConfigOrDie(o.Config).Resource(o.Parents)}
	c.pods = cache.NewSharedIndexInformer(cache.NewFilteredListWatchFromClient(
		kubernetes.NewForConfigOrDie(o.Config).CoreV1().RESTClient(), "pods", "",
		func(options *metav1.ListOptions) { options.LabelSelector = o.Label }), &corev1.Pod{}, 0, nil)
	c.parents = dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(o.Config), o.Parents, "", 0, nil, nil).Informer()
	if err := errors.Join(c.pods.SetTransform(shrink), c.parents.SetTransform(shrink)); err != nil {
		return err
	}
	go c.pods.RunWithContext(ctx)
	go c.parents.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), c.parents.HasSynced)
	if err := errors.Join(loop(ctx, c.pods, c.copyPhase), loop(ctx, c.parents, c.sum)); err != nil {
		return err
	}
	<-ctx.Done()
	return ctx.Err()
}

func shrink(obj any) (any, error) {
	switch obj := obj.(type) {
	case *corev1.Pod:
		obj.ManagedFields = nil
	case *unstructured.Unstructured:
		obj.SetManagedFields(nil)
		p := new(parent)
		return p, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, p)
	}
	return obj, nil
}

// loop starts workers that call handle for each object that has changed.
func loop[T any](ctx context.Context, informer cache.SharedIndexInformer, handle func(context.Context, T) error) error {
	queue := workqueue.NewTyped[string]()
	for range baseline.Workers {
		go func() {
			for {
				key, _ := queue.Get()
				if obj, found, _ := informer.GetStore().GetByKey(key); found {
					if err := handle(ctx, obj.(T)); err != nil {
						log.Printf("%s: %v", key, err)
						queue.Add(key)
					}
				}
				queue.Done(key)
			}
		}()
	}
	add := func(obj any) { queue.Add(cache.MetaObjectToName(obj.(metav1.Object)).String()) }
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: add, UpdateFunc: func(_, obj any) { add(obj) }})
	return err
}

func (c *controller) copyPhase(ctx context.Context, pod *corev1.Pod) error {
	obj, found, _ := c.parents.GetStore().GetByKey(pod.Namespace + "/" + pod.Labels[c.label])
	if !found || obj.(*parent).Status.Subpods[pod.Name] == pod.Status.Phase {
		return nil
	}
	return c.patch(ctx, obj.(*parent), fmt.Appendf(nil, `{"status":{"subpods":{%q:%q}}}`, pod.Name, pod.Status.Phase))
}

func (c *controller) sum(ctx context.Context, p *parent) error {
	phases := baseline.Phases{}
	for _, phase := range p.Status.Subpods {
		phases[phase]++
	}
	if status := phases.Status(); status != p.Status.Status {
		return c.patch(ctx, p, status.Patch())
	}
	return nil
}

func (c *controller) patch(ctx context.Context, p *parent, patch []byte) error {
	_, err := c.client.Namespace(p.Namespace).Patch(ctx, p.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}
