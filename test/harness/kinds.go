package harness

import (
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Kind is a custom kind in an API group that belongs to one test, so that
// tests in parallel can install and remove theirs freely.
type Kind struct{ Group, Kind string }

// Kind names a custom kind of the test's own. Create its [Kind.CRD] to install it.
func (e *Env) Kind(kind string) Kind { return Kind{Group: e.Namespace + ".example.com", Kind: kind} }

// InstallKind installs a kind of the test's own with the default [Kind.CRD].
func (e *Env) InstallKind(kind string) Kind {
	e.t.Helper()
	k := e.Kind(kind)
	e.Create(k.CRD())
	return k
}

var deletionFailed = regexp.MustCompile(`InstanceDeletion(Failed|Check)`)

// RemoveKind deletes a kind's CRD, and waits until it is gone.
//
// When the API server fails to delete a CRD's objects, as it does while their
// cache is starting, it can lose its own retry for five minutes. Any change to
// the CRD makes it try again.
func (e *Env) RemoveKind(k Kind) {
	e.t.Helper()
	ref := k.CRD().Ref()
	e.Delete(ref)
	crds, name, err := e.resolve(ref)
	e.Must(err)
	e.Until(ref+" is gone", func() bool {
		crd, err := e.TryGet(ref)
		if err == nil && deletionFailed.MatchString(crd.Field("status.conditions")) {
			nudge := fmt.Appendf(nil, `{"metadata": {"annotations": {"failed-at": %q}}}`, crd.GetResourceVersion())
			_, err = crds.Patch(e.ctx(), name, types.MergePatchType, nudge, metav1.PatchOptions{})
		}
		return apierrors.IsNotFound(err)
	})
}

// String returns "Kind.group".
func (k Kind) String() string { return k.Kind + "." + k.Group }

// Plural returns the resource's name.
func (k Kind) Plural() string { return strings.ToLower(k.Kind) + "s" }

// New returns an object of the kind.
func (k Kind) New(name string) Object { return NewObject(k.Group+"/v1", k.Kind, name) }

// Ref returns the name by which an [Env] finds an object of the kind.
func (k Kind) Ref(name string) string { return k.String() + "/" + name }

// CRD returns a namespaced definition that accepts any fields and has a status subresource.
func (k Kind) CRD() Object { return k.crd("{status: {}}") }

// PlainCRD is [Kind.CRD] with no status subresource, so that a create stores the status too.
func (k Kind) PlainCRD() Object { return k.crd("{}") }

func (k Kind) crd(subresources string) Object {
	return NewObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", k.Plural()+"."+k.Group).With(`
spec:
  group: %s
  scope: Namespaced
  names: {kind: %s, plural: %s}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: %s
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`, k.Group, k.Kind, k.Plural(), subresources)
}

// awaitServed returns once a CRD's kind is in discovery and can be listed.
func (e *Env) awaitServed(crd Object) error {
	return poll(func() error {
		client, err := e.client(schema.GroupVersionResource{Group: crd.Field("spec.group"), Resource: crd.Field("spec.names.plural")})
		if err == nil {
			_, err = client.List(e.ctx(), metav1.ListOptions{Limit: 1})
		}
		return err
	})
}
