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
	// Known are the kinds that are built in, and all that the documents define or are of.
	Known []watch.Resource
	Now   time.Time

	definitions []manifest.Document
}

// statuses returns the status of each object of a ParentKind's kind. Beside
// children to create, it does so only for those that have children in the input.
func (c Cluster) statuses(ctx context.Context, d manifest.Document, kind *v1alpha1.ParentKind, all []input) (results []Result) {
	parent := schema.FromAPIVersionAndKind(kind.Spec.Parent.APIVersion, kind.Spec.Parent.Kind)
	isParent := func(other input) bool {
		return other.Object.GroupVersionKind().GroupKind() == parent.GroupKind()
	}
	if kind.Spec.Hook != nil || !slices.ContainsFunc(all, isParent) {
		return nil
	}
	declares := len(kind.Spec.Children) > 0
	files := c.files(all)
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
			return []Result{failed(other.Document, fmt.Errorf("is also at %s: give each object once", first))}
		}
		seen[object.GetUID()] = other.Position
		if !isParent(other) {
			continue
		}
		if err := checkName(object); err != nil {
			if !declares { // else it was reported with the children
				results = append(results, failed(other.Document, err))
			}
			continue
		}
		status, hasChildren, err := offline.Status(ctx, object)
		if declares && !hasChildren {
			continue
		}
		result := Result{Document: other.Document, Parent: object.GetKind() + "/" + object.GetName()}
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
func (c Cluster) files(all []input) inspect.Files {
	files := inspect.Files{Known: c.Known, Now: c.Now}
	uids := map[string]types.UID{}
	for _, d := range all {
		object := d.filled.DeepCopy()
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
