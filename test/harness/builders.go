package harness

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/node"
)

// Brood's labels.
const (
	ParentLabel          = "brood.dev/parent"
	ParentNamespaceLabel = "brood.dev/parent-namespace"
)

// Object is a Kubernetes object of any kind. Its builder methods return a
// changed copy, and panic on malformed YAML, which is a mistake in the test.
type Object struct{ *unstructured.Unstructured }

// NewObject returns an object with nothing but a name.
func NewObject(apiVersion, kind, name string) Object {
	return Object{&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name},
	}}}
}

// Parent returns a Parent with no spec.
func Parent(name string) Object { return NewObject("brood.dev/v1alpha1", "Parent", name) }

// ConfigMap returns an empty ConfigMap that is a child of parent.
func ConfigMap(name, parent string) Object { return NewObject("v1", "ConfigMap", name).ChildOf(parent) }

// Pod returns a Pod that never restarts and is a child of parent.
func Pod(name, parent string) Object {
	return NewObject("v1", "Pod", name).ChildOf(parent).
		With(`spec: {restartPolicy: Never, containers: [{name: main, image: app}]}`)
}

// Job returns a Job of one try that is a child of parent. Its Pods carry the label too.
func Job(name, parent string) Object {
	return NewObject("batch/v1", "Job", name).ChildOf(parent).With(`
spec:
  backoffLimit: 0
  template:
    metadata: {labels: {%s: %q}}
    spec: {restartPolicy: Never, containers: [{name: main, image: app}]}`, ParentLabel, parent)
}

// Deployment returns a Deployment of one replica that is a child of parent. Its Pods carry the label too.
func Deployment(name, parent string) Object {
	return NewObject("apps/v1", "Deployment", name).ChildOf(parent).With(`
spec:
  selector: {matchLabels: {app: %[1]q}}
  template:
    metadata: {labels: {app: %[1]q, %[2]s: %[3]q}}
    spec: {containers: [{name: main, image: app}]}`, name, ParentLabel, parent)
}

// With applies a merge patch in YAML. If there are args, patch is their format.
func (o Object) With(patch string, args ...any) Object {
	merged := must(jsonpatch.MergePatch(must(o.MarshalJSON()), must(yaml.YAMLToJSON([]byte(format(patch, args))))))
	return Object{must(runtime.Decode(unstructured.UnstructuredJSONScheme, merged)).(*unstructured.Unstructured)}
}

// Label adds a label.
func (o Object) Label(key, value string) Object {
	labels := map[string]string{}
	maps.Copy(labels, o.GetLabels())
	labels[key] = value
	o = Object{o.DeepCopy()}
	o.SetLabels(labels)
	return o
}

// ChildOf adds Brood's parent label.
func (o Object) ChildOf(parent string) Object { return o.Label(ParentLabel, parent) }

// ControlledBy adds a controller reference to owner, which must have come from the server.
func (o Object) ControlledBy(owner Object) Object {
	ref := metav1.NewControllerRef(owner, owner.GroupVersionKind())
	o = Object{o.DeepCopy()}
	o.SetOwnerReferences(append(o.GetOwnerReferences(), *ref))
	return o
}

// Behave tells the simulated node what to do with a Pod, or with a workload's Pods: see [node.Annotation].
func (o Object) Behave(behaviour string) Object {
	if o.Field("spec.template") != "" {
		return o.With(`spec: {template: {metadata: {annotations: {%s: %q}}}}`, node.Annotation, behaviour)
	}
	return o.With(`metadata: {annotations: {%s: %q}}`, node.Annotation, behaviour)
}

// After gives a Pod the status that it has after action, for tests that run no node.
func (o Object) After(action node.Action) Object {
	var pod corev1.Pod
	o.Into(&pod)
	status := node.Status(&pod, action)
	o = Object{o.DeepCopy()}
	o.Object["status"] = must(runtime.DefaultUnstructuredConverter.ToUnstructured(&status))
	return o
}

// Ref returns the name by which an [Env] finds the object, such as "Job.batch/load".
func (o Object) Ref() string { return o.GroupVersionKind().GroupKind().String() + "/" + o.GetName() }

// Field returns the value at a dotted path: a string as it is, anything else as JSON, and "" if there is none.
func (o Object) Field(path string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...)
	if text, ok := value.(string); ok || !found {
		return text
	}
	return string(must(json.Marshal(value)))
}

// Into copies the object into a typed value.
func (o Object) Into(typed any) {
	if err := json.Unmarshal(must(o.MarshalJSON()), typed); err != nil {
		panic(err)
	}
}

func format(text string, args []any) string {
	if len(args) == 0 {
		return text
	}
	return fmt.Sprintf(text, args...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
