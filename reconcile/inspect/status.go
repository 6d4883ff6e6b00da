package inspect

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/demand"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/lookup"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// Files stand in for a cluster at one moment.
type Files struct {
	// Objects each have a UID, and a namespace if their kind does.
	Objects []*unstructured.Unstructured
	// Known has the kinds of the objects. Others that the ParentKind names are guessed.
	Known       []watch.Resource
	HealthRules []v1alpha1.HealthRule
	Now         time.Time
}

// Offline is one ParentKind at work on files, by the controller's own code.
type Offline struct {
	files  Files
	setup  *config.Setup
	kind   *parentkind.Kind
	index  *index.Index
	demand *demand.Registry
}

// NewOffline lists the files as the watches of a ParentKind would list a cluster.
func NewOffline(source *v1alpha1.ParentKind, files Files) (*Offline, error) {
	setup, err := resolveKind(source, files.HealthRules, guessCatalog(source, files.Known, kindsNamedBy(source)))
	if err != nil {
		return nil, err
	}
	o := &Offline{files: files, setup: setup, index: index.New(), demand: demand.NewRegistry(func() {})}
	o.setup.Confined = true // so that each source has a spec of its own
	o.kind = o.setup.Kinds[len(o.setup.Kinds)-1]
	o.list(o.setup.Watches)
	return o, nil
}

func (o *Offline) list(specs []watch.Spec[index.Row]) {
	for _, spec := range specs {
		event := index.Event{Source: spec.Source(), Time: o.files.Now, State: watch.Live}
		for _, obj := range o.files.Objects {
			if !brings(spec, obj) {
				continue
			}
			if row := spec.Project(asBrought(spec, obj.DeepCopy())); row != nil {
				event.Changes = append(event.Changes, watch.Change[index.Row]{New: row})
			}
		}
		o.index.Apply(event)
	}
}

// asBrought leaves out all but the metadata where the watch would, so that no HealthRule sees it.
func asBrought(spec watch.Spec[index.Row], obj *unstructured.Unstructured) watch.Object {
	if spec.Form == watch.Metadata {
		partial := meta.AsPartialObjectMetadata(obj)
		// A file may have none, and without one no fields of a ConfigMap are fetched.
		partial.ResourceVersion = cmp.Or(partial.ResourceVersion, "1")
		return partial
	}
	return obj
}

// brings reports whether a watch would bring an object.
func brings(spec watch.Spec[index.Row], obj *unstructured.Unstructured) bool {
	_, labelled := obj.GetLabels()[spec.Label]
	eventType, _ := obj.Object["type"].(string)
	return obj.GroupVersionKind().GroupKind() == spec.Resource.GroupKind() && (spec.Label == "" || labelled) &&
		slices.Contains([]string{"", watch.AllNamespaces, obj.GetNamespace()}, spec.Namespace) &&
		fields.ParseSelectorOrDie(spec.Fields).Matches(fields.Set{"type": eventType, "metadata.name": obj.GetName()})
}

func (o *Offline) world() family.World {
	return family.World{Snapshot: o.index.Snapshot(), Kinds: o.setup.Kinds, Catalog: o.setup.Catalog, Now: o.files.Now}
}

// Reads reports whether the objects of a kind can bear on a status.
func (o *Offline) Reads(kind schema.GroupKind) bool {
	return o.kind.Watched[kind] || kind == o.kind.Resource.GroupKind()
}

// Status returns the status that one of the objects would get, and whether any
// other is its child. It is nil if the ParentKind leaves that object alone. An
// error may come beside a status, of which some field was then left as it was.
func (o *Offline) Status(ctx context.Context, object *unstructured.Unstructured) (_ map[string]any, hasChildren bool, _ error) {
	parent, err := o.kind.Read(index.NewObject(object.DeepCopy()))
	if err != nil || !parent.Selected {
		return nil, false, err
	}
	view, err := lookup.Viewer{
		Reader: o.files, Take: func() *family.View { return o.view(parent) }, Record: func(event index.Event) { o.index.Apply(event) },
	}.View(ctx)
	if err != nil {
		return nil, false, err
	}
	var result Replayed
	err = result.decide(o.world(), parent)
	return result.Status, len(view.Members) > 0, err
}

// view lists the sources that the parent wants, as the controller would watch them.
func (o *Offline) view(parent *parentkind.Parent) *family.View {
	for {
		view := o.world().View(parent, nil)
		o.demand.Want(demand.Key{}, view.Wants, 0)
		specs, _ := o.demand.Specs(o.setup, o.files.Now)
		specs = slices.DeleteFunc(specs, func(spec watch.Spec[index.Row]) bool { return view.World.Opened(spec.Source()) != nil })
		if len(specs) == 0 {
			return view
		}
		o.list(specs)
	}
}

// Get finds an object. A controller that the files lack is taken to be no child,
// where a cluster would take it for deleted.
func (f Files) Get(_ context.Context, resource watch.Resource, name types.NamespacedName) (*unstructured.Unstructured, error) {
	at := slices.IndexFunc(f.Objects, func(obj *unstructured.Unstructured) bool {
		return obj.GroupVersionKind().GroupKind() == resource.GroupKind() && obj.GetName() == name.Name && (!resource.Namespaced || obj.GetNamespace() == name.Namespace)
	})
	if at < 0 {
		return nil, apierrors.NewMethodNotSupported(resource.GroupResource(), "get")
	}
	return f.Objects[at].DeepCopy(), nil
}

// Metadata is Get for the metadata alone.
func (f Files) Metadata(ctx context.Context, resource watch.Resource, name types.NamespacedName) (*metav1.PartialObjectMetadata, error) {
	obj, err := f.Get(ctx, resource, name)
	if err != nil {
		return nil, err
	}
	return meta.AsPartialObjectMetadata(obj), nil
}
