package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

const unknownRival = "something else keeps changing or deleting it"

var errLabelsRemoved = problem.Wrap(problem.ReasonLabelsRemoved,
	errors.New("the server drops Brood's labels from it: let admission keep the labels of brood.dev"))

// A sender gives the server a child, in the request that one verb stands for.
type sender func(context.Context, watch.Resource, *unstructured.Unstructured) result

// write makes or updates a child.
func (r request) write(ctx context.Context, send sender) result {
	resource, obj, err := r.render()
	sent := result{err: err}
	if err == nil {
		sent = send(ctx, resource, obj).checkLabels(obj)
	}
	switch {
	case r.Object == nil && (apierrors.IsAlreadyExists(sent.err) || apierrors.IsConflict(sent.err)):
		return r.findInstead(ctx, sent.err)
	case r.Verb == plan.Create && refused(sent.err):
		// Admission comes before the name is looked at, so even a refusal may be
		// due to an earlier create of this try.
		found := r.inspect(ctx)
		if !found.exists {
			found.err = sent.err
		}
		return found
	}
	return sent
}

// checkLabels fails a write that was stored without the labels by which Brood would know it again.
func (r result) checkLabels(sent metav1.Object) result {
	if r.row == nil {
		return r
	}
	if stored, want := r.row.Declared, index.DeclaredOf(sent); stored.Child != want.Child || stored.Instance != want.Instance || stored.Applied != want.Applied {
		return result{row: r.row, exists: true, err: errLabelsRemoved}
	}
	return r
}

// findInstead follows a create that met a conflict, and fails unless the object
// that has the name is the one that is wanted. A busy quota gives conflicts too.
func (r request) findInstead(ctx context.Context, conflict error) result {
	found := r.inspect(ctx)
	if found.other != nil {
		found.err = problem.Wrap(problem.ReasonNameTaken, errors.New(r.whyTaken(found.other)))
	} else if found.found.Absent {
		found.err = conflict
	}
	return found
}

func (r request) render() (watch.Resource, *unstructured.Unstructured, error) {
	obj := r.Desired
	if obj == nil {
		var err error
		if obj, err = r.view.Declared.Input.Declared.Object(r.Instance, r.Try); err != nil {
			return watch.Resource{}, nil, err
		}
		if r.Round > 0 {
			declare.SetRound(obj, r.Round)
		}
	}
	kind := obj.GroupVersionKind()
	resource, served := r.view.World.Catalog.Version(kind)
	if !served {
		return resource, nil, problem.Wrap(problem.ReasonUnknownKind,
			fmt.Errorf("the server has no kind %s in %s: install its CRD, or correct the template", kind.Kind, kind.GroupVersion()))
	}
	return resource, obj, nil
}

func (r request) create(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured) result {
	stored, err := r.server.Create(ctx, resource, obj)
	if err != nil {
		return result{err: err}
	}
	return result{row: rowOf(resource, stored), exists: true}
}

func (r request) apply(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured) result {
	var uid types.UID
	if r.Object != nil {
		uid = r.Object.UID
	}
	// An apply that does not force is how the server names the other writer.
	stored, err := r.server.Apply(ctx, resource, obj, uid, false)
	rival := unknownRival
	if conflict, ok := apierrors.StatusCause(err, metav1.CauseTypeFieldManagerConflict); ok && uid != "" {
		rival = conflict.Field + " has a " + conflict.Message
		stored, err = r.server.Apply(ctx, resource, obj, uid, true)
	}
	if err != nil {
		return result{err: err}
	}
	row := rowOf(resource, stored)
	applied := result{row: row, exists: true, found: plan.Finding{Fields: row.Declared.Fields}, rival: rival}
	// The version also moves with the child's own status. Only a field that was won back shows a repair.
	if !r.Optional || rival != unknownRival || row.Declared.Fields != r.Object.Declared.Fields {
		applied.version = stored.GetResourceVersion()
	}
	return applied
}

// put sends an object that was worked out from its row.
func (r request) put(ctx context.Context, resource watch.Resource, obj *unstructured.Unstructured) result {
	var observed *unstructured.Unstructured
	if r.Object != nil {
		observed = &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(r.Object.JSON, &observed.Object); err != nil {
			return result{err: err}
		}
	}
	return r.replace(ctx, resource, observed, obj)
}

// replace changes an object from one version, or creates it if observed is nil. If
// the version is that of a stale row the server refuses, and the watch brings another sync.
func (r request) replace(ctx context.Context, resource watch.Resource, observed, desired *unstructured.Unstructured) result {
	stored, err := r.server.Put(ctx, resource, observed, desired)
	switch {
	case r.Object != nil && r.Object.JSON != nil && (apierrors.IsConflict(err) || apierrors.IsNotFound(err)):
		return result{}
	case err != nil:
		return result{err: err}
	}
	replaced := result{row: rowOf(resource, stored), exists: true, rival: unknownRival}
	if observed == nil || stored.GetResourceVersion() != observed.GetResourceVersion() {
		replaced.version = stored.GetResourceVersion()
	}
	return replaced
}
