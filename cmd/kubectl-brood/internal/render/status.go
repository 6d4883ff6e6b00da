package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/watch"
)

// Cluster is what the documents are taken to be in.
type Cluster struct {
	// Namespace is for the objects that name none.
	Namespace string
	// Known are the kinds that are built in or have their CRD among the documents. Others are guessed.
	Known []watch.Resource
	Now   time.Time
}

// statuses returns the status of each object of a ParentKind's kind. Beside
// children to create, it does so only for those that have children in the input.
func (c Cluster) statuses(ctx context.Context, d manifest.Document, kind *v1alpha1.ParentKind, all []manifest.Document) (results []Result) {
	parent := schema.FromAPIVersionAndKind(kind.Spec.Parent.APIVersion, kind.Spec.Parent.Kind)
	isParent := func(other manifest.Document) bool {
		return other.Object.GroupVersionKind().GroupKind() == parent.GroupKind()
	}
	if kind.Spec.Hook != nil || !slices.ContainsFunc(all, isParent) {
		return nil
	}
	declares := len(kind.Spec.Children) > 0
	named := slices.Clone(kind.Spec.ChildKinds)
	for _, override := range kind.Spec.Overrides {
		named = append(named, override.Kind)
	}
	files := c.files(parent, named, all)
	offline, err := inspect.NewOffline(kind, files)
	if errors.Is(err, inspect.ErrNeedsCluster) {
		return []Result{{Document: d, Note: err.Error()}}
	} else if err != nil {
		return []Result{failed(d, err)}
	}
	seen := map[types.UID]string{}
	for i, other := range all {
		object := files.Objects[i]
		if first, twice := seen[object.GetUID()]; twice && !declares && offline.Reads(object.GroupVersionKind().GroupKind()) {
			return []Result{failed(other, fmt.Errorf("is also at %s: give each object once", first))}
		}
		seen[object.GetUID()] = other.Position
		if !isParent(other) {
			continue
		}
		if err := checkName(object); err != nil {
			if !declares { // else it was reported with the children
				results = append(results, failed(other, err))
			}
			continue
		}
		status, hasChildren, err := offline.Status(ctx, object)
		if declares && !hasChildren {
			continue
		}
		result := Result{Document: other, Parent: object.GetKind() + "/" + object.GetName()}
		if err != nil {
			result.Err = fmt.Errorf("%w (for %s %s at %s)", d.Fault(err), object.GetKind(), object.GetName(), other.Position)
		}
		if status != nil {
			result.Status = withStatus(object, status)
		} else if err == nil {
			result.Note = fmt.Sprintf("gets no status: the when of ParentKind %s leaves it alone", kind.Name)
		}
		results = append(results, result)
	}
	return results
}

func withStatus(object *unstructured.Unstructured, status map[string]any) map[string]any {
	named := &unstructured.Unstructured{Object: map[string]any{"status": status}}
	named.SetGroupVersionKind(object.GroupVersionKind())
	named.SetNamespace(object.GetNamespace())
	named.SetName(object.GetName())
	return named.Object
}

// files returns the documents, in their order, as a server would hold them.
func (c Cluster) files(parent schema.GroupVersionKind, childKinds []string, all []manifest.Document) inspect.Files {
	files := inspect.Files{Catalog: c.catalog(parent, childKinds, all), Now: c.Now}
	uids := map[string]types.UID{}
	for _, d := range all {
		object := defaulted(d.Object, all)
		if resource, _ := files.Catalog.Preferred(object.GroupVersionKind().GroupKind()); !resource.Namespaced {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" {
			object.SetNamespace(c.Namespace)
		}
		if object.GetName() == "" && object.GetGenerateName() != "" {
			object.SetName(fmt.Sprintf("%s%05d", object.GetGenerateName(), len(files.Objects)))
		}
		name := nameOf(object.GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName())
		object.SetUID(cmp.Or(object.GetUID(), types.UID(name)))
		uids[name], files.Objects = object.GetUID(), append(files.Objects, object)

		// A rule that cannot be read has been reported by itself.
		var rule v1alpha1.HealthRule
		if object.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("HealthRule") && d.Into(&rule) == nil {
			files.HealthRules = append(files.HealthRules, rule)
		}
	}
	for _, object := range files.Objects {
		linkOwners(object, uids)
	}
	return files
}

// linkOwners lets a hand-written owner reference do without a UID.
func linkOwners(object *unstructured.Unstructured, uids map[string]types.UID) {
	owners := object.GetOwnerReferences()
	for i, owner := range owners {
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		name := nameOf(kind, object.GetNamespace(), owner.Name)
		found := cmp.Or(uids[name], uids[nameOf(kind, "", owner.Name)], types.UID(name))
		if owner.UID == "" || found == types.UID(name) {
			owners[i].UID = found
		}
	}
	if len(owners) > 0 {
		object.SetOwnerReferences(owners)
	}
}

func nameOf(kind schema.GroupKind, namespace, name string) string {
	return strings.Join([]string{kind.String(), namespace, name}, "/")
}

func (c Cluster) catalog(parent schema.GroupVersionKind, childKinds []string, all []manifest.Document) *watch.Catalog {
	resources := slices.Clone(c.Known)
	guess := func(kind schema.GroupVersionKind) {
		if !slices.ContainsFunc(resources, func(r watch.Resource) bool { return r.GroupVersionKind() == kind }) {
			resources = append(resources, watch.GuessResource(kind))
		}
	}
	guess(parent)
	for _, d := range all {
		guess(d.Object.GroupVersionKind())
	}
	given := watch.CatalogOf(resources...)
	for _, spelling := range childKinds {
		// Every custom resource's group has a dot.
		if _, err := given.Resolve(spelling); err != nil && strings.Count(spelling, ".") > 1 {
			guess(schema.ParseGroupKind(spelling).WithVersion("v1"))
		}
	}
	return watch.CatalogOf(resources...)
}
