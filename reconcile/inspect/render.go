package inspect

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/index"
	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// standInUID is for a parent that no server has seen.
const standInUID = "00000000-0000-0000-0000-000000000000"

// Rendered is the first object of one instance of a declared child.
type Rendered struct {
	// Step has the child, the item, and in WaitsFor all that it depends on.
	Step   *Step
	Object *unstructured.Unstructured
}

// offlineKind is bound to no server, so it serves a ParentKind that names kinds which only a cluster knows.
func offlineKind(source *v1alpha1.ParentKind) (kind *parentkind.Kind, err error) {
	kind = &parentkind.Kind{Binding: parentkind.Binding{Label: v1alpha1.LabelParent}}
	if source != nil {
		if kind.Label, err = config.LabelOf(source); err != nil {
			return nil, err
		}
	}
	kind.Program, err = parentkind.Compile(source)
	return kind, err
}

// Render returns what Brood would create for an object, in an order in which it
// could. The object is a Parent if source is nil, and must have a namespace. A
// child that reads steps or round comes once, with those expressions as written.
func Render(object *unstructured.Unstructured, source *v1alpha1.ParentKind, known []watch.Resource) ([]Rendered, error) {
	kind, err := offlineKind(source)
	if err != nil {
		return nil, err
	}
	if object = object.DeepCopy(); object.GetUID() == "" {
		object.SetUID(standInUID)
	}
	parent, err := kind.Read(index.NewObject(object))
	if err != nil || !parent.Selected {
		return nil, err
	}
	if err := parent.SpecFault(); err != nil {
		return nil, err
	}
	expansion, err := family.Expand(parent)
	if err == nil {
		err = checkDeclared(known, expansion.Kinds...)
	}
	if err != nil {
		return nil, err
	}
	var all []Rendered
	for _, stage := range expansion.Steps {
		instances := stage.Instances
		if stage.Placeholder != nil {
			instances = []*declare.Instance{stage.Placeholder}
		}
		for _, in := range instances {
			child, err := firstObject(expansion, in)
			if err != nil {
				return nil, err
			}
			all = append(all, Rendered{&Step{Child: in.Child, Item: in.Item, Group: stage.Group, Repeats: stage.Repeats, WaitsFor: stage.Needs}, child})
		}
	}
	return all, nil
}

// firstObject also does the server's strict decoding, for the kinds that are built in.
func firstObject(expansion *declare.Expansion, in *declare.Instance) (*unstructured.Unstructured, error) {
	var try int32
	if in.RunOnce {
		try = 1
	}
	object, err := expansion.Object(in, try)
	if err != nil {
		return nil, err
	}
	typed, err := scheme.Scheme.New(in.Kind)
	if runtime.IsNotRegisteredError(err) {
		return object, nil
	}
	return object, strict.Check("spec.children["+in.Child+"].template", in.Known(object.Object), typed)
}
