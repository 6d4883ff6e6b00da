// Floor does the least that keeps the benchmark's statuses right: one protobuf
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

type parent struct {
	Metadata types.NamespacedName
	Status   baseline.Status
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
	var pods []pod
	var version string
	var parents []parent
	var lists errgroup.Group
	lists.Go(func() (err error) {
		pods, version, err = f.listPods(ctx)
		return err
	})
	lists.Go(func() (err error) {
		parents, err = f.listParents(ctx)
		return err
	})
	if err := lists.Wait(); err != nil {
		return err
	}
	for _, p := range parents {
		f.families[p.Metadata] = &family{changed: make(chan struct{}, 1), pods: map[string]corev1.PodPhase{}, phases: baseline.Phases{}}
	}
	for _, p := range pods {
		f.note(p)
	}
	for _, p := range parents {
		go f.keep(ctx, p.Metadata, f.families[p.Metadata], p.Status)
	}
	return fmt.Errorf("watching Pods: %w", f.watchPods(ctx, version))
}

func (f *floor) parents(verb string) *rest.Request {
	return f.client.Verb(verb).AbsPath("/apis", f.Parents.Group, f.Parents.Version).Resource(f.Parents.Resource)
}

func (f *floor) listParents(ctx context.Context) ([]parent, error) {
	body, err := f.parents("GET").Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var list struct{ Items []parent }
	stream := jsoniter.Parse(jsoniter.ConfigFastest, body, readBuffer)
	stream.ReadVal(&list)
	return list.Items, stream.Error
}

func (f *floor) note(p pod) {
	fam := f.families[types.NamespacedName{Namespace: p.namespace, Name: p.parent}]
	if fam == nil {
		return
	}
	fam.mu.Lock()
	fam.phases[fam.pods[p.name]]--
	fam.phases[p.phase]++
	fam.pods[p.name] = p.phase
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
