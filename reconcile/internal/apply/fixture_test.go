package apply

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

var (
	parents    = watch.GuessResource(parentkind.Builtin)
	histories  = watch.GuessResource(family.HistoryKind)
	pods       = watch.GuessResource(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})
	configMaps = watch.GuessResource(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"})
)

// fixture is one Parent, a server and an index. No watch joins the two: a test
// delivers each event itself, and so can put a race in any order.
type fixture struct {
	Server // nil: what the fixture does not implement, no test may ask for
	t      *testing.T

	index    *index.Index
	kind     *parentkind.Kind
	expected family.Expectations
	// ahead is added to the clock.
	ahead time.Duration

	mu      sync.Mutex
	objects map[string]*unstructured.Unstructured // by kind, of which a test has one object each
	version int
	// failures answers a request, such as "create Pod", with an error. lost does so after carrying it out.
	failures, lost map[string]error
	sent           []string
	// admit, if set, changes whatever is stored.
	admit func(*unstructured.Unstructured)
}

func newFixture(t *testing.T) *fixture {
	program, _ := parentkind.Compile(nil)
	f := &fixture{
		t: t, index: index.New(), objects: map[string]*unstructured.Unstructured{}, failures: map[string]error{}, lost: map[string]error{},
		kind: &parentkind.Kind{Program: program, Binding: parentkind.Binding{
			Resource: parents, Label: v1alpha1.LabelParent, Watched: parentkind.KindSet{pods.GroupKind(): true, configMaps.GroupKind(): true},
		}},
	}
	f.declare(onePod)
	f.deliver(parents)
	return f
}

func (f *fixture) declare(children string) {
	parent := &unstructured.Unstructured{}
	text := "{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {namespace: ns, name: p, uid: uid-p}, spec: {children: [" + children + "]}}"
	if err := yaml.Unmarshal([]byte(text), parent); err != nil {
		f.t.Fatal(err)
	}
	f.put(parent)
}

func (f *fixture) put(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if f.admit != nil {
		f.admit(obj)
	}
	f.version++
	obj.SetResourceVersion(strconv.Itoa(f.version))
	obj.SetUID(cmp.Or(obj.GetUID(), types.UID("uid-"+obj.GetResourceVersion())))
	obj.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "brood"}})
	f.objects[obj.GetKind()] = obj
	return obj.DeepCopy()
}

// deliver lets the index catch up with the server's object of one kind.
func (f *fixture) deliver(resource watch.Resource) {
	obj := f.objects[resource.Kind].DeepCopy()
	if resource.Group == parents.Group {
		f.index.Apply(index.Put(index.NewObject(obj)))
	} else {
		f.index.Apply(index.Put((&index.Projection{Resource: resource, Label: v1alpha1.LabelParent}).Child(obj)))
	}
}

func (f *fixture) decide() (*family.View, *decide.Decision) {
	world := family.World{
		Snapshot: f.index.Snapshot(), Kinds: []*parentkind.Kind{f.kind}, Now: time.Now().Add(f.ahead + time.Millisecond),
		Catalog: watch.CatalogOf(parents, histories, pods, configMaps),
	}
	parent, err := f.kind.Read(world.Object(parents.GroupKind(), types.NamespacedName{Namespace: "ns", Name: "p"}))
	if err != nil {
		f.t.Fatal(err)
	}
	view := world.View(parent, &f.expected)
	return view, decide.New(f.kind, decide.Options{}).Decide(f.t.Context(), decide.Input{View: view, Memory: &decide.Memory{}})
}

// sync carries one decision out, and checks its progress and its requests, in order.
func (f *fixture) sync(want Progress, requests ...string) {
	f.t.Helper()
	f.sent, f.expected.NextStore = nil, time.Time{}
	view, d := f.decide()
	x := Executor{Server: f, Record: func(event index.Event) { f.index.Apply(event) }}
	got, _ := x.StoreHistory(f.t.Context(), view, d, &f.expected)
	got, _ = x.Apply(f.t.Context(), view, d, got, &f.expected)
	if got != want || !slices.Equal(f.sent, requests) {
		f.t.Fatalf("progress %d after %q; want %d after %q", got, f.sent, want, requests)
	}
}

// expectStatus checks what the index alone gives, as a replay of the journal would.
func (f *fixture) expectStatus(phase v1alpha1.State, words string) {
	f.t.Helper()
	f.expected = family.Expectations{}
	if _, d := f.decide(); d.Report.Phase != phase || !strings.Contains(d.Report.Message, words) {
		f.t.Fatalf("the parent is %s: %s; want %s: %s", d.Report.Phase, d.Report.Message, phase, words)
	}
}

func (f *fixture) serve(verb string, resource watch.Resource, do func(old *unstructured.Unstructured) (*unstructured.Unstructured, error)) (*unstructured.Unstructured, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	request := verb + " " + resource.Kind
	if f.sent = append(f.sent, request); f.failures[request] != nil {
		return nil, f.failures[request]
	}
	obj, err := do(f.objects[resource.Kind])
	return obj, cmp.Or(f.lost[request], err)
}

func (f *fixture) Get(_ context.Context, resource watch.Resource, name types.NamespacedName) (*unstructured.Unstructured, error) {
	return f.serve("get", resource, func(old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		if old == nil {
			return nil, apierrors.NewNotFound(resource.GroupResource(), name.Name)
		}
		return old.DeepCopy(), nil
	})
}

func (f *fixture) Metadata(ctx context.Context, resource watch.Resource, name types.NamespacedName) (*metav1.PartialObjectMetadata, error) {
	obj, err := f.Get(ctx, resource, name)
	if err != nil {
		return nil, err
	}
	partial := &metav1.PartialObjectMetadata{}
	return partial, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, partial)
}

func (f *fixture) Create(_ context.Context, resource watch.Resource, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return f.serve("create", resource, func(old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		if old != nil {
			return nil, apierrors.NewAlreadyExists(resource.GroupResource(), obj.GetName())
		}
		return f.put(obj.DeepCopy()), nil
	})
}

func (f *fixture) Update(_ context.Context, resource watch.Resource, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return f.serve("update", resource, func(old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		switch {
		case old == nil:
			return nil, apierrors.NewNotFound(resource.GroupResource(), obj.GetName())
		case old.GetResourceVersion() != obj.GetResourceVersion():
			return nil, apierrors.NewConflict(resource.GroupResource(), obj.GetName(), errors.New("it has changed"))
		}
		return f.put(obj), nil
	})
}

func (f *fixture) Label(_ context.Context, target kube.Target, set map[string]string) (metav1.Object, error) {
	return f.serve("label", target.Resource, func(old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		old.SetLabels(labels.Merge(old.GetLabels(), set))
		return f.put(old), nil
	})
}

func (f *fixture) ReleaseTry(_ context.Context, target kube.Target, _ types.UID, _ *int64) error {
	_, err := f.serve("release", target.Resource, func(old *unstructured.Unstructured) (*unstructured.Unstructured, error) { return old, nil })
	return err
}
