// Package convert turns the manifests of other operators into Parents and
// ParentKinds. It is pure.
//
// Everything that it returns has passed the controller's own checks. Whatever a
// manifest says that its Parent does not is named in a warning, and a manifest
// whose order of work cannot be kept gives an error and no Parent.
package convert

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

var (
	managedJobs = schema.GroupKind{Group: "jobsmanager.raczylo.com", Kind: "ManagedJob"}
	oaatGroups  = schema.GroupKind{Group: "kawaja.net", Kind: "OaatGroup"}
	oaatTypes   = schema.GroupKind{Group: "kawaja.net", Kind: "OaatType"}
)

// Result is what became of one object.
type Result struct {
	// Parent is nil after an error, and for an object that is not converted by itself.
	Parent *v1alpha1.Parent
	// ParentKind is set instead for a CompositeController.
	ParentKind *v1alpha1.ParentKind
	Warnings   []string
	Err        error
	// Malformed is set if Err is about a field of that object, which may be another.
	Malformed *unstructured.Unstructured
}

// All returns one result for each object. Now stands in for times that a live
// object does not give.
func All(objects []*unstructured.Unstructured, now time.Time, find Finder) []Result {
	results := make([]Result, len(objects))
	used := map[*unstructured.Unstructured]bool{}
	taken := map[string]bool{}
	for i, object := range objects {
		c := &conversion{source: object, now: now}
		var spec v1alpha1.ParentSpec
		var err error
		switch kindOf(object) {
		case managedJobs:
			spec, err = c.managedJob()
		case oaatGroups:
			spec, err = c.oaatGroup(objects, used)
		case compositeControllers:
			results[i].ParentKind, results[i].Err = c.compositeController(find)
			results[i].Warnings, results[i].Malformed = c.warnings, c.malformed
			continue
		case decoratorControllers:
			results[i].Err = errDecorator
			continue
		case oaatTypes, manifest.Definitions:
			continue
		default:
			results[i].Warnings = []string{fmt.Sprintf("is left out: only %s, %s, %s and %s are converted", managedJobs, oaatGroups, oaatTypes, compositeControllers)}
			continue
		}
		name := object.GetNamespace() + "/" + object.GetName()
		if err == nil && taken[name] {
			err = errors.New("an earlier object already gives a Parent of this name: rename one, or convert them apart")
		}
		if err == nil {
			results[i].Parent, err = c.parent(spec)
		}
		results[i].Warnings, results[i].Err, results[i].Malformed = c.warnings, err, c.malformed
		taken[name] = taken[name] || err == nil
	}
	for i, object := range objects {
		if kindOf(object) == oaatTypes && !used[object] {
			results[i].Warnings = []string{"is left out, as no OaatGroup here uses it: convert it together with its groups"}
		}
	}
	return results
}

func kindOf(object *unstructured.Unstructured) schema.GroupKind {
	return object.GroupVersionKind().GroupKind()
}

// conversion is that of one object.
type conversion struct {
	source    *unstructured.Unstructured
	now       time.Time
	warnings  []string
	malformed *unstructured.Unstructured
}

func (c *conversion) warnf(format string, args ...any) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
}

// header is what every source has, apart from its spec.
type header struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Status     any               `json:"status"`
}

// decode warns of unknown fields, each after prefix.
func (c *conversion) decode(object *unstructured.Unstructured, prefix string, into any) error {
	unknown, err := strict.Decode("", object.Object, into)
	if err != nil {
		c.malformed = object
	}
	for _, field := range unknown {
		c.warnf("%s%v is not carried over", prefix, field)
	}
	return err
}

func (c *conversion) checkName() error {
	if problems := validation.IsDNS1123Subdomain(c.source.GetName()); len(problems) > 0 {
		return fmt.Errorf("metadata.name: %q is no valid name: use lower-case letters, digits, hyphens and dots", c.source.GetName())
	}
	return nil
}

func (c *conversion) parent(spec v1alpha1.ParentSpec) (*v1alpha1.Parent, error) {
	if err := c.checkName(); err != nil {
		return nil, err
	}
	annotations := c.source.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return key == corev1.LastAppliedConfigAnnotation || key == pauseAnnotation ||
			strings.HasPrefix(key, "kopf.zalando.org/") || strings.HasPrefix(key, oaatGroups.Group+"/")
	})
	if len(c.source.GetOwnerReferences()) > 0 {
		c.warnf("metadata.ownerReferences are not carried over")
	}
	parent := &v1alpha1.Parent{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Parent"},
		ObjectMeta: metav1.ObjectMeta{Name: c.source.GetName(), Namespace: c.source.GetNamespace(), Labels: c.source.GetLabels(), Annotations: annotations},
		Spec:       spec,
	}
	if _, err := render(parent); err != nil {
		return nil, fmt.Errorf("its Parent would not work: %w", err)
	}
	return parent, nil
}

func render(parent *v1alpha1.Parent) ([]inspect.Rendered, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(parent)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: content}
	if object.GetNamespace() == "" {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	return inspect.Render(object, nil, nil)
}

// literal keeps Brood from reading an expression into text.
func literal(text string) string { return strings.ReplaceAll(text, "${=", "$${=") }

// mapStrings returns a copy of a JSON value with every string changed.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		changed := make([]any, len(value))
		for i, item := range value {
			changed[i] = mapStrings(item, change)
		}
		return changed
	case map[string]any:
		changed := make(map[string]any, len(value))
		for key, item := range value {
			changed[key] = mapStrings(item, change)
		}
		return changed
	}
	return value
}

// encode is for values that came from JSON, and so always encode.
func encode(value any) *v1alpha1.Value {
	encoded, _ := v1alpha1.ValueOf(value)
	return encoded
}

// literalValue returns nil for an empty list or map, which live objects are full of.
func literalValue[T []any | map[string]any](value T) *v1alpha1.Value {
	if len(value) == 0 {
		return nil
	}
	return encode(mapStrings(any(value), literal))
}
