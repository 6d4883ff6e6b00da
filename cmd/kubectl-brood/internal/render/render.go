// Package render checks Brood's own manifests with no cluster, and pairs each
// ParentKind with the objects of its kind. A fault in one document hides no other.
package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// Result is what one parent would create, or what is wrong with one document.
type Result struct {
	Document manifest.Document
	// Parent is the Kind/name of the children's parent.
	Parent   string
	Children []inspect.Rendered
	// Status is the parent with nothing but its name and the status that it would get, or nil.
	Status map[string]any
	// Note says why there are no children, or none of the user's own, though nothing is wrong.
	Note string
	// Err names the file and the object.
	Err error
}

// All passes over documents that are neither Brood's nor of a ParentKind's kind.
// They may be children, though.
func All(ctx context.Context, documents []manifest.Document, c Cluster) (results []Result) {
	c.definitions = slices.DeleteFunc(slices.Clone(documents), func(d manifest.Document) bool { return !d.IsDefinition() })
	all := c.fillIn(documents)
	for _, in := range all {
		d := in.Document
		kind := d.Object.GroupVersionKind()
		own := slices.Contains([]string{"Parent", "ParentKind", "HealthRule"}, kind.Kind)
		ours := kind.Group == v1alpha1.GroupVersion.Group
		misspelt := own && (kind.Group == "" || strings.Contains(strings.ToLower(kind.Group), "brood"))
		switch {
		case !ours && !misspelt, kind.Kind == "RunHistory":
		case !own:
			results = append(results, failed(d, errors.New("there is no such kind: write Parent, ParentKind or HealthRule")))
		case kind.GroupVersion() != v1alpha1.GroupVersion:
			results = append(results, failed(d, fmt.Errorf("apiVersion is %q, want %s", d.Object.GetAPIVersion(), v1alpha1.GroupVersion)))
		case kind.Kind == "Parent":
			results = append(results, c.parent(d, in.filled))
		case kind.Kind == "ParentKind":
			results = append(results, c.parentKind(ctx, d, all)...)
		default:
			results = append(results, healthRule(d))
		}
	}
	return results
}

func failed(d manifest.Document, err error) Result {
	return Result{Document: d, Err: d.Fault(err)}
}

func (c Cluster) parent(d manifest.Document, filled *unstructured.Unstructured) Result {
	var typed v1alpha1.Parent
	if err := d.Into(&typed); err != nil {
		return Result{Document: d, Err: err}
	}
	if count := typed.Spec.MinChildren; count != nil && *count < 0 {
		return failed(d, errors.New("spec.minChildren must be 0 or more"))
	}
	for _, listed := range typed.Spec.ChildNamespaces {
		if len(validation.IsDNS1123Label(listed)) > 0 {
			return failed(d, fmt.Errorf("spec.childNamespaces: %q is not the name of a namespace", listed))
		}
	}
	return c.children(d, filled, nil, d.Fault)
}

func healthRule(d manifest.Document) Result {
	var typed v1alpha1.HealthRule
	if err := d.Into(&typed); err != nil {
		return Result{Document: d, Err: err}
	}
	if _, err := inspect.HealthRules([]v1alpha1.HealthRule{typed}, nil); err != nil {
		return failed(d, errors.Unwrap(err))
	}
	return Result{Document: d}
}

func (c Cluster) parentKind(ctx context.Context, d manifest.Document, all []input) []Result {
	var typed v1alpha1.ParentKind
	if err := d.Into(&typed); err != nil {
		return []Result{{Document: d, Err: err}}
	}
	if err := errors.Join(checkName(d.Object), inspect.CheckParentKind(&typed, c.Known)); err != nil {
		return []Result{failed(d, err)}
	}
	statuses := c.statuses(ctx, d, &typed, all)
	switch {
	case len(typed.Spec.Children) > 0:
		return append(c.declaredBy(d, &typed, all), statuses...)
	case statuses != nil:
		return statuses
	case typed.Spec.Hook != nil:
		return []Result{{Document: d, Note: noChildren}}
	}
	return []Result{{Document: d, Note: fmt.Sprintf("%s: to see a status, add an object of kind %s and its children with another -f", noChildren, typed.Spec.Parent.Kind)}}
}

// declaredBy renders a ParentKind's children for each object of its kind, or else for an empty one.
func (c Cluster) declaredBy(d manifest.Document, typed *v1alpha1.ParentKind, all []input) (results []Result) {
	kind := schema.FromAPIVersionAndKind(typed.Spec.Parent.APIVersion, typed.Spec.Parent.Kind)
	for _, other := range all {
		if other.Object.GroupVersionKind().GroupKind() == kind.GroupKind() {
			results = append(results, c.children(other.Document, other.filled, typed, func(err error) error {
				return fmt.Errorf("%w (for %s %s at %s)", d.Fault(err), kind.Kind, other.Object.GetName(), other.Position)
			}))
		}
	}
	if results != nil {
		return results
	}
	standIn := &unstructured.Unstructured{}
	standIn.SetGroupVersionKind(kind)
	standIn.SetName("example")
	standIn.SetNamespace(c.Namespace)
	result := c.children(d, c.defaulted(standIn), typed, d.Fault)
	// A value that no expression gives is wrong for every parent.
	if field, ok := errors.AsType[*strict.FieldError](result.Err); ok && !strings.Contains(d.Text(field.Path), "${=") {
		return []Result{result}
	}
	result.Note = fmt.Sprintf("is rendered for an empty %s named example: add a real one with another -f", kind.Kind)
	if len(result.Children) == 0 {
		result.Err, result.Note = nil, fmt.Sprintf("compiles, but its children depend on their parent: add an object of kind %s with another -f to see them", kind.Kind)
	}
	return []Result{result}
}

const noChildren = "is valid, and declares no children to create"

// children renders the parent in d. locate finds a fault in the document that declares them.
func (c Cluster) children(d manifest.Document, object *unstructured.Unstructured, kind *v1alpha1.ParentKind, locate func(error) error) Result {
	if err := checkName(object); err != nil {
		return failed(d, err)
	}
	rendered, err := inspect.Render(object, kind, c.Known)
	if err != nil {
		return Result{Document: d, Err: locate(err)}
	}
	result := Result{Document: d, Parent: object.GetKind() + "/" + object.GetName(), Children: rendered}
	switch {
	case len(rendered) > 0:
	case kind != nil:
		result.Note = fmt.Sprintf("gets no children: a when or forEach of ParentKind %s leaves it out", kind.Name)
	default:
		result.Note = noChildren
	}
	return result
}

func checkName(object *unstructured.Unstructured) error {
	if len(validation.IsDNS1123Subdomain(object.GetName())) > 0 {
		return fmt.Errorf("metadata.name: %q is no valid name: use lower-case letters, digits, hyphens and dots", object.GetName())
	}
	return nil
}
