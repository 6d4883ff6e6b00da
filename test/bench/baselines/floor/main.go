// Floor does the least that keeps the benchmark's statuses right: one raw JSON
// list, of which it decodes four fields, and one patch for each parent or event.
// It knows only Pods, and ends at the first error.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"sync"
	"time"

	jsoniter "github.com/json-iterator/go"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"brood.dev/brood/test/bench/baselines/internal/baseline"
)

const readBuffer = 64 << 10

var pause = flag.Duration("pause", 0, "least time between two writes to one parent")

type metadata struct {
	Name, Namespace, ResourceVersion string
	Labels                           map[string]string
}

type pod struct {
	Metadata metadata
	Status   struct{ Phase corev1.PodPhase }
}

type parent struct {
	Metadata metadata
	Status   baseline.Status
}

type list[T any] struct {
	Metadata metadata
	Items    []T
}

type family struct {
	changed chan struct{}

	mu     sync.Mutex
	pods   map[string]corev1.PodPhase
	phases baseline.Phases
}

type floor struct {
	baseline.Options
	client   *rest.RESTClient
	families map[types.NamespacedName]*family
	writing  chan struct{}
}

func main() { baseline.Main(run) }

func run(ctx context.Context, o baseline.Options) error {
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(o.Config))
	if err != nil {
		return err
	}
	f := &floor{Options: o, client: client, families: map[types.NamespacedName]*family{}, writing: make(chan struct{}, baseline.Workers)}
	var pods list[pod]
	var parents list[parent]
	var lists errgroup.Group
	lists.Go(func() error { return read(ctx, f.pods(), &pods) })
	lists.Go(func() error { return read(ctx, f.parents("GET"), &parents) })
	if err := lists.Wait(); err != nil {
		return err
	}
	for _, p := range parents.Items {
		f.families[p.key()] = &family{changed: make(chan struct{}, 1), pods: map[string]corev1.PodPhase{}, phases: baseline.Phases{}}
	}
	for _, p := range pods.Items {
		f.note(p)
	}
	for _, p := range parents.Items {
		go f.keep(ctx, p.key(), f.families[p.key()], p.Status)
	}
	return f.follow(ctx, pods.Metadata.ResourceVersion)
}

func (p parent) key() types.NamespacedName {
	return types.NamespacedName{Namespace: p.Metadata.Namespace, Name: p.Metadata.Name}
}

func (f *floor) pods() *rest.Request {
	return f.client.Get().AbsPath("/api/v1/pods").Param("labelSelector", f.Label)
}

func (f *floor) parents(verb string) *rest.Request {
	return f.client.Verb(verb).AbsPath("/apis", f.Parents.Group, f.Parents.Version).Resource(f.Parents.Resource)
}

func read[T any](ctx context.Context, request *rest.Request, into *list[T]) error {
	body, err := request.Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	stream := jsoniter.Parse(jsoniter.ConfigFastest, body, readBuffer)
	stream.ReadVal(into)
	return stream.Error
}

func (f *floor) follow(ctx context.Context, version string) error {
	body, err := f.pods().Param("watch", "true").Param("resourceVersion", version).Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	stream := jsoniter.Parse(jsoniter.ConfigFastest, body, readBuffer)
	for {
		var event struct{ Object pod }
		if stream.ReadVal(&event); stream.Error != nil {
			return fmt.Errorf("watching Pods: %w", stream.Error)
		}
		f.note(event.Object)
	}
}

func (f *floor) note(p pod) {
	fam := f.families[types.NamespacedName{Namespace: p.Metadata.Namespace, Name: p.Metadata.Labels[f.Label]}]
	if fam == nil {
		return
	}
	fam.mu.Lock()
	fam.phases[fam.pods[p.Metadata.Name]]--
	fam.phases[p.Status.Phase]++
	fam.pods[p.Metadata.Name] = p.Status.Phase
	fam.mu.Unlock()
	select {
	case fam.changed <- struct{}{}:
	default:
	}
}

// keep is the only writer of its parent, so writes cannot overtake each other.
func (f *floor) keep(ctx context.Context, key types.NamespacedName, fam *family, stored baseline.Status) {
	for range fam.changed {
		fam.mu.Lock()
		status := fam.phases.Status()
		fam.mu.Unlock()
		if status == stored {
			continue
		}
		f.writing <- struct{}{}
		err := f.parents("PATCH").Namespace(key.Namespace).Name(key.Name).SubResource("status").
			SetHeader("Content-Type", string(types.MergePatchType)).Body(status.Patch()).Do(ctx).Error()
		<-f.writing
		if err != nil {
			log.Fatalf("writing %s: %v", key, err)
		}
		stored = status
		time.Sleep(*pause)
	}
}
