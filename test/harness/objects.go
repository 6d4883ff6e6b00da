package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/node"
)

// Create makes objects in order, and returns the last as stored. An object
// that has a status is given it in a second write.
func (e *Env) Create(objects ...Object) (last Object) {
	e.t.Helper()
	for _, o := range objects {
		var err error
		last, err = e.TryCreate(o)
		e.Must(err)
	}
	return last
}

// CreateMany is [Env.Create] for thousands of objects, in no order.
func (e *Env) CreateMany(objects []Object) {
	e.t.Helper()
	var g errgroup.Group
	g.SetLimit(8)
	for _, o := range objects {
		g.Go(func() error {
			_, err := e.TryCreate(o)
			return err
		})
	}
	e.Must(g.Wait())
}

// TryCreate is [Env.Create] for one object that may be refused.
func (e *Env) TryCreate(o Object) (Object, error) {
	return e.store(o, func(client dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		stored, err := client.Create(e.ctx(), e.own(o).Unstructured, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		if err != nil || o.Field("status") == "" || o.Field("status") == (Object{stored}).Field("status") {
			return stored, err
		}
		patch := must(json.Marshal(map[string]any{"status": o.Object["status"]}))
		return client.Patch(e.ctx(), o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	})
}

// Apply sends each YAML document by server-side apply, in order, and returns
// the last as stored. If there are args, documents is their format. It waits
// until a CRD is served.
func (e *Env) Apply(documents string, args ...any) Object {
	e.t.Helper()
	last, err := e.TryApply(documents, args...)
	e.Must(err)
	return last
}

// ApplyFile is [Env.Apply] for a file, named from the top of the repository.
func (e *Env) ApplyFile(path string) Object {
	e.t.Helper()
	data, err := os.ReadFile(RepoPath(path))
	e.Must(err)
	return e.Apply(string(data))
}

// TryApply is [Env.Apply] for documents that may be refused.
func (e *Env) TryApply(documents string, args ...any) (last Object, err error) {
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(format(documents, args)))
	for {
		var u *unstructured.Unstructured
		if err := decoder.Decode(&u); errors.Is(err, io.EOF) {
			return last, nil
		} else if err != nil {
			return Object{}, err
		}
		if u == nil {
			continue
		}
		last, err = e.store(Object{u}, func(client dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
			return client.Apply(e.ctx(), u.GetName(), e.own(Object{u}).Unstructured, metav1.ApplyOptions{FieldManager: "test", Force: true})
		})
		if err != nil {
			return Object{}, err
		}
	}
}

func (e *Env) store(o Object, write func(dynamic.ResourceInterface) (*unstructured.Unstructured, error)) (Object, error) {
	gvk := o.GroupVersionKind()
	client, err := e.In(cmp.Or(o.GetNamespace(), e.Namespace)).client(gvk.GroupVersion().WithResource(gvk.Kind))
	if err != nil {
		return Object{}, err
	}
	stored, err := write(client)
	if err != nil {
		return Object{}, err
	}
	if stored.GetNamespace() == "" {
		e.t.Cleanup(func() { e.cleanUp(client, stored.GetName()) })
	}
	if gvk.Kind == "CustomResourceDefinition" {
		err = e.awaitServed(Object{stored})
	}
	return Object{stored}, err
}

func (e *Env) cleanUp(client dynamic.ResourceInterface, name string) {
	if e.keep.Load() {
		return
	}
	if err := client.Delete(e.ctx(), name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		e.t.Logf("cleaning up %s: %v", name, err)
	}
}

// Get returns an object that must exist.
func (e *Env) Get(ref string) Object {
	e.t.Helper()
	o, err := e.TryGet(ref)
	e.Must(err)
	return o
}

// TryGet is [Env.Get] for an object that may be missing.
func (e *Env) TryGet(ref string) (Object, error) {
	client, name, err := e.resolve(ref)
	if err != nil {
		return Object{}, err
	}
	u, err := client.Get(e.ctx(), name, metav1.GetOptions{})
	return Object{u}, err
}

// List returns the objects of a kind, such as "pods", that match a label selector, which may be empty.
func (e *Env) List(kind, selector string) []Object {
	e.t.Helper()
	list, err := e.Resource(kind).List(e.ctx(), metav1.ListOptions{LabelSelector: selector})
	e.Must(err)
	objects := make([]Object, len(list.Items))
	for i := range list.Items {
		objects[i] = Object{&list.Items[i]}
	}
	return objects
}

// Patch applies a merge patch in YAML. If there are args, patch is their format.
func (e *Env) Patch(ref, patch string, args ...any) Object {
	e.t.Helper()
	return e.patch(ref, format(patch, args))
}

// PatchStatus is [Env.Patch] through the status subresource. The patch begins with "status:".
func (e *Env) PatchStatus(ref, patch string, args ...any) Object {
	e.t.Helper()
	return e.patch(ref, format(patch, args), "status")
}

func (e *Env) patch(ref, patch string, subresource ...string) Object {
	e.t.Helper()
	client, name, err := e.resolve(ref)
	e.Must(err)
	data, err := yaml.YAMLToJSON([]byte(patch))
	e.Must(err)
	u, err := client.Patch(e.ctx(), name, types.MergePatchType, data, metav1.PatchOptions{}, subresource...)
	e.Must(err)
	return Object{u}
}

// SetPod gives a Pod the status that it has after action. A simulated node,
// if one runs, is overruled only by an end; [Env.Behave] steers it instead.
func (e *Env) SetPod(name string, action node.Action) {
	e.t.Helper()
	e.PatchStatus("pod/"+name, `{"status": %s}`, e.Get("pod/"+name).After(action).Field("status"))
}

// Behave changes what the simulated node does with a Pod or claim: see [node.Annotation].
func (e *Env) Behave(ref, behaviour string) {
	e.t.Helper()
	e.Patch(ref, `metadata: {annotations: {%s: %q}}`, node.Annotation, behaviour)
}

// Delete deletes an object as kubectl does, with its dependents in the background, and does not wait.
func (e *Env) Delete(ref string) {
	e.t.Helper()
	client, name, err := e.resolve(ref)
	e.Must(err)
	e.Must(client.Delete(e.ctx(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}

// Resource returns a dynamic client for a kind, such as "pods" or "Job.batch", in this namespace.
func (e *Env) Resource(kind string) dynamic.ResourceInterface {
	e.t.Helper()
	client, err := e.client(schema.ParseGroupResource(kind).WithVersion(""))
	e.Must(err)
	return client
}

func (e *Env) resolve(ref string) (dynamic.ResourceInterface, string, error) {
	kind, name, ok := strings.Cut(ref, "/")
	if !ok {
		return nil, "", fmt.Errorf("%q is not of the form KIND/NAME", ref)
	}
	client, err := e.client(schema.ParseGroupResource(kind).WithVersion(""))
	return client, name, err
}

func (e *Env) client(partial schema.GroupVersionResource) (dynamic.ResourceInterface, error) {
	gvk, err := e.mapper.KindFor(partial)
	if meta.IsNoMatchError(err) {
		e.mapper.Reset()
		gvk, err = e.mapper.KindFor(partial)
	}
	if err != nil {
		return nil, err
	}
	mapping, err := e.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return e.Dynamic.Resource(mapping.Resource), nil
	}
	return e.Dynamic.Resource(mapping.Resource).Namespace(e.Namespace), nil
}
