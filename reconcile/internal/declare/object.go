package declare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// Object renders a try of an instance, or for try 0 a long-lived child, as it
// is sent to the server.
func (x *Expansion) Object(in *Instance, try int32) (*unstructured.Unstructured, error) {
	c := x.workflow.children[in.Child]
	object, err := x.render(expr.NewBudget(), c, in)
	if err != nil {
		return nil, err
	}
	object.SetName(in.Name(try))
	object.SetNamespace(x.parent.GetNamespace())
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(x.parent, x.parent.GroupVersionKind())})

	labels := in.Labels(x.label, LabelValue(x.parent.GetName(), x.parent.GetUID()), x.seed, try)
	addLabels(object.Object, labels)
	if c.outputRead {
		withholdTTL(object)
	}
	if in.RunOnce {
		object.SetFinalizers(append(object.GetFinalizers(), v1alpha1.FinalizerResult))
		delete(labels, v1alpha1.LabelTry)
	} else {
		addLabels(object.Object, map[string]string{v1alpha1.LabelApplied: in.Digest})
		delete(labels, v1alpha1.LabelInstance)
	}
	for _, template := range innerTemplates(object) {
		addLabels(template, labels)
	}
	return object, nil
}

// SetRound labels a try, and its Pods, with their round.
func SetRound(try *unstructured.Unstructured, round int32) {
	for _, object := range append(innerTemplates(try), try.Object) {
		addLabels(object, map[string]string{v1alpha1.LabelRound: strconv.Itoa(int(round))})
	}
}

// withholdTTL moves a Job's TTL into an annotation. The TTL controller deletes
// a Job's Pods, and the output with them, even while a finalizer holds the Job.
func withholdTTL(object *unstructured.Unstructured) {
	spec := mapAt(object.Object, "spec")
	if ttl, ok := spec[ttlField].(int64); ok && ttl >= 0 && ttl <= math.MaxInt32 && object.GroupVersionKind().GroupKind() == JobKind {
		delete(spec, ttlField)
		metadata := metav1.ObjectMeta{Annotations: object.GetAnnotations()}
		metav1.SetMetaDataAnnotation(&metadata, v1alpha1.AnnotationWithheldTTL, strconv.FormatInt(ttl, 10))
		object.SetAnnotations(metadata.Annotations)
	}
}

// Labels returns the labels that identify a try, or for try 0 a long-lived child.
func (k Key) Labels(parentLabel, value string, seed types.UID, try int32) map[string]string {
	labels := map[string]string{
		parentLabel:            value,
		v1alpha1.LabelChild:    k.Child,
		v1alpha1.LabelInstance: k.ID(seed),
	}
	if try > 0 {
		labels[v1alpha1.LabelTry] = strconv.Itoa(int(try))
	}
	return labels
}

// render returns the user's part of an object, checked.
func (x *Expansion) render(budget *expr.Budget, c *child, in *Instance) (*unstructured.Unstructured, error) {
	field, object, vars := c.field+".job", &unstructured.Unstructured{}, withItem(in.scope, in.item)
	var err error
	if c.Job != nil {
		object.Object, err = c.renderJob(budget, vars, in.Known)
	} else {
		var rendered any
		rendered, err = c.template.Render(budget, vars)
		field = c.field + ".template"
		object.Object, _ = rendered.(map[string]any)
	}
	if err != nil {
		return nil, err
	}
	known := &unstructured.Unstructured{Object: in.Known(object.Object)}
	if err := x.check(known); err != nil {
		_, located := metadataOf(field+".metadata", known)
		return nil, cmp.Or(located, fmt.Errorf("%s: %w", field, err))
	}
	delete(object.Object, "status")
	// Brood counts the tries, so Kubernetes is not to add its six retries unasked.
	if spec := mapAt(object.Object, "spec"); spec != nil && object.GroupVersionKind().GroupKind() == JobKind &&
		spec["backoffLimit"] == nil && spec["backoffLimitPerIndex"] == nil {
		spec["backoffLimit"] = int64(0)
	}
	return object, nil
}

// check runs after rendering, because any of this may come from an expression.
func (x *Expansion) check(object *unstructured.Unstructured) error {
	if err := x.checkObject(object); err != nil {
		return err
	}
	for _, template := range innerTemplates(object) {
		if err := x.checkLabels(slices.Sorted(maps.Keys(mapAt(template, "metadata", "labels")))); err != nil {
			return err
		}
	}
	return nil
}

// CheckChild checks what holds for every child, whether a template or a hook gives it.
// The namespace is the parent's. An object may lack a name, and be malformed in other ways.
func CheckChild(object *unstructured.Unstructured, namespace string) error {
	version, err := schema.ParseGroupVersion(object.GetAPIVersion())
	switch name := object.GetName(); {
	case err != nil || version.Version == "" || object.GetKind() == "":
		return errors.New("give apiVersion and kind, such as v1 and ConfigMap")
	case version.Group == v1alpha1.GroupVersion.Group:
		return fmt.Errorf("a template or hook cannot create a %s, or any other kind of %s", object.GetKind(), version.Group)
	case namespace != "" && cmp.Or(object.GetNamespace(), namespace) != namespace:
		return fmt.Errorf("metadata.namespace is %.64q, but children are made in the parent's namespace only; remove it", object.GetNamespace())
	case len(name) > content.DNS1123SubdomainMaxLength || len(content.IsPathSegmentName(name)) > 0:
		return fmt.Errorf("metadata.name %.64q is not a valid name", name)
	case slices.ContainsFunc(object.GetFinalizers(), Reserved):
		return errors.New("metadata.finalizers has one of Brood's own; remove it")
	}
	return nil
}

func (x *Expansion) checkObject(object *unstructured.Unstructured) error {
	if err := CheckChild(object, x.parent.GetNamespace()); err != nil {
		return err
	} else if x.parent.GetNamespace() == "" {
		return errors.New("a parent without a namespace cannot declare children")
	}
	metadata, err := metadataOf("metadata", object)
	if err != nil {
		return err
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "creationTimestamp")
	// It is Brood's to set, and comes along when a template copies another object's annotations.
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", v1alpha1.AnnotationFields)
	return x.checkLabels(slices.Sorted(maps.Keys(metadata.Labels)))
}

// metadataOf decodes an object's metadata, which an error calls field.
func metadataOf(field string, object *unstructured.Unstructured) (metadataOfChild, error) {
	var metadata struct {
		metadataOfChild
		// Manifests that kubectl has written hold this null.
		CreationTimestamp *struct{} `json:"creationTimestamp"`
	}
	if err := strict.Check(field, object.Object["metadata"], &metadata); err != nil {
		return metadataOfChild{}, fmt.Errorf("%w; metadata may give only name, labels, annotations and finalizers, all as strings", err)
	}
	return metadata.metadataOfChild, nil
}

type metadataOfChild struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	Finalizers  []string          `json:"finalizers"`
}

func (x *Expansion) checkLabels(keys []string) error {
	for _, key := range keys {
		if key == x.label || Reserved(key) {
			return fmt.Errorf("the label %.64s is Brood's to set; remove it", key)
		}
	}
	return nil
}

// Reserved reports whether a label or finalizer is Brood's to set, and so refused on a child.
func Reserved(key string) bool {
	return strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") || strings.HasPrefix(key, v1alpha1.LabelPrefixParentKind)
}

func endsByNature(object *unstructured.Unstructured) bool {
	policy := mapAt(object.Object, "spec")["restartPolicy"]
	kind := object.GroupVersionKind().GroupKind()
	return kind == JobKind ||
		kind == PodKind && (policy == string(corev1.RestartPolicyNever) || policy == string(corev1.RestartPolicyOnFailure))
}

// innerTemplates finds an object's templates of Pods and Jobs by their shape, so
// that those of custom resources are found too.
func innerTemplates(object *unstructured.Unstructured) []map[string]any {
	var found []map[string]any
	holder := object.Object
	if job := mapAt(holder, "spec", "jobTemplate"); mapAt(job, "spec", "template") != nil {
		found, holder = append(found, job), job
	}
	if pod := mapAt(holder, "spec", "template"); mapAt(pod, "spec")["containers"] != nil {
		found = append(found, pod)
	}
	return found
}

func addLabels(object map[string]any, labels map[string]string) {
	for _, field := range []string{"metadata", "labels"} {
		if mapAt(object, field) == nil {
			object[field] = map[string]any{}
		}
		object = mapAt(object, field)
	}
	for key, value := range labels {
		object[key] = value
	}
}

// mapAt returns the map at a path, or nil.
func mapAt(object map[string]any, path ...string) map[string]any {
	for _, field := range path {
		object, _ = object[field].(map[string]any)
	}
	return object
}
