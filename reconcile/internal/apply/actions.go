package apply

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

// request is one action on its way to the server. It shares nothing that changes.
type request struct {
	server   Server
	view     *family.View
	releaser *releaser
	plan.Action
}

// result is what the server answered to one action.
type result struct {
	// row is the object as it now is, and exists says that it is surely there.
	row    *index.Child
	exists bool
	found  plan.Finding
	// other is the object that has the name instead.
	other *liveObject
	// handed is Adopt or Orphan if the object has just changed hands.
	handed plan.Verb
	// busy asks for a later look, though nothing failed.
	busy bool
	// version stands for the change that was made, if any, and rival names whoever had changed it.
	version, rival string
	err            error
}

func (r result) expect(a plan.Action, expected *family.Expectations) {
	if r.row != nil {
		expected.ExpectObject(r.row, r.exists, time.Now())
	}
	if r.found != (plan.Finding{}) {
		if expected.Findings == nil {
			expected.Findings = map[declare.Key]plan.Finding{}
		}
		r.found.Ref = a.Ref
		expected.Findings[a.Key] = r.found
	}
}

func (r request) send(ctx context.Context) result {
	if r.Abandoned {
		return result{err: r.releaser.release(ctx, r.Object)}
	}
	if r.mayBeOrphaned() {
		if live, err := r.read(ctx); live == nil || !r.matches(live) && (live.UID != r.Object.UID || !live.row.ControlledBy(r.view.Parent.UID)) {
			return result{busy: true, err: err}
		}
	}
	switch r.Verb {
	case plan.Create:
		return r.write(ctx, r.create)
	case plan.Apply:
		return r.write(ctx, r.apply)
	case plan.Put:
		return r.write(ctx, r.put)
	case plan.Adopt, plan.Orphan:
		return r.handOver(ctx)
	case plan.Annotate:
		return result{err: r.server.Annotate(ctx, targetOf(r.Object), v1alpha1.AnnotationFields, r.Fields)}
	case plan.Drain:
		return r.drain(ctx)
	case plan.Read:
		return r.readOutput(ctx)
	case plan.Release, plan.Delete:
		return r.cleanUp(ctx)
	default:
		return r.inspect(ctx)
	}
}

// mayBeOrphaned reports whether the object must first be shown to be the parent's still.
func (r request) mayBeOrphaned() bool {
	if r.Object == nil {
		return false
	}
	// The garbage collector orphans the children before it says so on the parent, but their
	// watch may be the slower one. And a user may have just orphaned a child to keep its data.
	longLived := ptr.Deref(r.Object.Declared, index.Declared{}).Try == 0 && r.Object.ControlledBy(r.view.Parent.UID)
	return r.view.Parent.Deleting || r.Verb == plan.Delete && longLived
}

// liveObject is the metadata of an object at one resource version.
type liveObject struct {
	*metav1.PartialObjectMetadata
	row *index.Child
}

// read returns the object that has the action's name, or nil.
func (r request) read(ctx context.Context) (*liveObject, error) {
	// Users may edit a history, so the kind that it names is not taken on trust.
	resource, served := r.view.World.Catalog.Preferred(r.Ref.Kind)
	namespace := r.view.Parent.Namespace
	switch {
	case !served || !resource.Namespaced && namespace != "":
		return nil, nil
	case namespace == "" && r.Desired != nil:
		namespace = r.Desired.GetNamespace()
	case namespace == "" && r.Object != nil:
		namespace = r.Object.Namespace
	}
	live, err := r.server.Metadata(ctx, resource, types.NamespacedName{Namespace: namespace, Name: r.Ref.Name})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &liveObject{live, rowOf(resource, live)}, nil
}

// inspect reads the action's object live. If it is Brood's own, it gets back any
// label that it has lost, and with that returns to the index.
func (r request) inspect(ctx context.Context) result {
	live, err := r.read(ctx)
	switch {
	case err != nil:
		return result{err: err}
	case live != nil && r.WhyTaken != nil && r.WhyTaken(live) == "":
		return result{}
	case live != nil && !r.matches(live) && r.adoptable(live):
		return r.setOwner(ctx, plan.Adopt, live, r.identity())
	case live == nil || !r.matches(live):
		return result{found: plan.Finding{Absent: true}, other: live}
	}
	identity := r.identity()
	known := labels.SelectorFromValidatedSet(identity)
	if known.Matches(labels.Set(live.GetLabels())) {
		return result{row: live.row, exists: true}
	}
	labelled, err := r.server.Label(ctx, targetOf(live.row), identity)
	if err != nil {
		return result{err: err}
	}
	if !known.Matches(labels.Set(labelled.GetLabels())) {
		err = errLabelsRemoved
	}
	return result{row: rowOf(*live.row.Resource, labelled), exists: true, err: err}
}

// identity returns the labels by which the action's object is known.
func (r request) identity() map[string]string {
	parent := r.view.Parent
	if r.Desired == nil {
		return r.Key.Labels(parent.Kind.Label, declare.LabelValue(parent.Name, parent.UID), r.input().Seed, r.Try)
	}
	return map[string]string{parent.Kind.Label: r.Desired.GetLabels()[parent.Kind.Label], v1alpha1.LabelChild: declare.HookChild}
}

func (r request) drain(ctx context.Context) result {
	pods, _ := r.view.World.Catalog.Preferred(declare.PodKind)
	busy, err := r.server.Exists(ctx, pods, r.view.Parent.Namespace,
		v1alpha1.LabelInstance+"="+r.Key.ID(r.input().Seed), "status.phase!=Succeeded,status.phase!=Failed")
	return result{busy: busy, found: plan.Finding{Drained: !busy && err == nil}, err: err}
}

func (r request) cleanUp(ctx context.Context) result {
	row, declared := *r.Object, ptr.Deref(r.Object.Declared, index.Declared{})
	row.Declared = &declared
	var err error
	if r.Verb == plan.Release {
		declared.Held, declared.WithheldTTL, err = false, "", release(ctx, r.server, r.Object)
	} else {
		row.Deleting, err = true, r.server.Delete(ctx, targetOf(&row))
	}
	if err != nil {
		return result{err: err}
	}
	return result{row: &row, version: string(row.UID), rival: unknownRival}
}

func targetOf(row *index.Child) kube.Target {
	return kube.Target{Resource: *row.Resource, NamespacedName: types.NamespacedName{Namespace: row.Namespace, Name: row.Name}, UID: row.UID}
}

// rowOf returns the row of an answer. It has no verdict, and is never Deleting:
// a try that ended and was then deleted would look deleted before its end.
func rowOf(resource watch.Resource, obj metav1.Object) *index.Child {
	return &index.Child{
		Resource: &resource, Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(),
		Created: obj.GetCreationTimestamp().Unix(), Owners: index.OwnersOf(obj), Declared: index.DeclaredOf(obj),
		Verdict: health.Verdict{State: health.Pending, Reason: "Creating", Message: "being created", Nature: health.LongLived},
	}
}
