package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// pausePerRun spaces the stores of a history by its size, to twice a second for
// the largest. etcd keeps every version whole until it next compacts.
const pausePerRun = 250 * time.Microsecond

var (
	errNoHistoryKind  = errors.New("the server has no kind RunHistory: apply Brood's CRDs")
	errNoHistoryRight = errors.New("an administrator must grant Brood create and update on it")
)

// StoreHistory checks that a decision is still current, and stores its history
// if it has one. Only if it is Done may the decision's actions follow.
func (x Executor) StoreHistory(ctx context.Context, view *family.View, d *decide.Decision, expected *family.Expectations) (Progress, error) {
	progress, err := x.checkLive(ctx, view, d, expected)
	if progress == Done && d.History != nil {
		progress, err = x.store(ctx, view, d, expected)
	}
	if progress == Incomplete && (d.KeepsResult || d.ReadsStatus) {
		progress = Stale // its status would tell of what has not happened
	}
	return progress, err
}

// checkLive spares the reads where a stale view can do no harm: results are true
// whatever the parent now says, and a store is guarded.
func (x Executor) checkLive(ctx context.Context, view *family.View, d *decide.Decision, expected *family.Expectations) (Progress, error) {
	storing := d.History != nil
	first := storing && (d.History.ResourceVersion == "" || view.Declared.Orphan != nil)
	if !first && !slices.ContainsFunc(d.Actions, func(a plan.Action) bool { return !a.Abandoned && (a.Verb != plan.Release || !storing) }) {
		return Done, nil
	}
	switch current, err := x.parentIsCurrent(ctx, view.Parent, d); {
	case err != nil:
		return Incomplete, err
	case !current:
		return Stale, nil
	case view.Declared == nil:
		return Done, nil
	}
	if view.Declared.History == nil && view.Declared.Orphan == nil && view.Declared.Input.Adopt {
		if err := x.checkNoOrphan(ctx, view); err != nil {
			return Stale, err
		}
	}
	if storing {
		return Done, nil
	}
	return x.readHistory(ctx, view, expected)
}

// checkNoOrphan keeps a parent from starting afresh only because the watch of
// histories is behind that of parents.
func (x Executor) checkNoOrphan(ctx context.Context, view *family.View) error {
	resource, served := view.World.Catalog.Version(family.HistoryKind)
	if !served {
		return nil
	}
	var unseen error
	err := x.Server.Each(ctx, resource, view.Parent.Namespace, v1alpha1.LabelHistoryOf, func(live *metav1.PartialObjectMetadata) {
		seen := view.World.Object(resource.GroupKind(), types.NamespacedName{Namespace: live.Namespace, Name: live.Name})
		if family.MayBeHistoryOf(view.Parent.Name, live.Name) && (seen == nil || seen.ResourceVersion != live.ResourceVersion) {
			unseen = apierrors.NewConflict(resource.GroupResource(), live.Name, errors.New("its watch is behind"))
		}
	})
	return cmp.Or(err, unseen)
}

func (x Executor) parentIsCurrent(ctx context.Context, parent *parentkind.Parent, d *decide.Decision) (bool, error) {
	obj, err := x.Server.Get(ctx, parent.Kind.Resource, parent.NamespacedName)
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("reading the parent: %w", err)
	case obj.GetResourceVersion() == parent.ResourceVersion:
		return true, nil
	case d.ReadsStatus:
		return false, nil
	}
	live, err := parent.Kind.Read(index.NewObject(obj))
	return err == nil && live.Selected && family.InputDigest(live) == family.InputDigest(parent), err
}

// readHistory is Outdated if the server's history is not the view's.
func (x Executor) readHistory(ctx context.Context, view *family.View, expected *family.Expectations) (Progress, error) {
	resource, served := view.World.Catalog.Version(family.HistoryKind)
	if !served {
		return x.historyFailed(view, errNoHistoryKind)
	}
	seen, name := view.Declared.History, family.HistoryName(view.Parent.Object)
	if seen != nil {
		name.Name = seen.Name
	}
	obj, err := x.Server.Get(ctx, resource, name)
	switch {
	case apierrors.IsNotFound(err) && seen == nil, err == nil && seen != nil && obj.GetResourceVersion() == seen.ResourceVersion:
		return Done, nil
	case apierrors.IsNotFound(err):
		expected.ExpectNoHistory(seen.UID)
		return Outdated, nil
	case err != nil:
		return Incomplete, fmt.Errorf("reading the history: %w", err)
	}
	live, err := family.ReadHistory(index.NewObject(obj))
	if err != nil {
		return Incomplete, err
	}
	expected.ExpectHistory(live)
	return Outdated, nil
}

func (x Executor) store(ctx context.Context, view *family.View, d *decide.Decision, expected *family.Expectations) (Progress, error) {
	history, send := *d.History, x.Server.Update
	if history.ResourceVersion == "" {
		send = x.Server.Create
	}
	var stored *unstructured.Unstructured
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&history)
	if resource, served := view.World.Catalog.Version(family.HistoryKind); !served {
		err = errNoHistoryKind
	} else if err == nil {
		stored, err = send(ctx, resource, &unstructured.Unstructured{Object: content})
	}
	switch {
	case err == nil:
		history.UID, history.ResourceVersion = stored.GetUID(), stored.GetResourceVersion()
		expected.ExpectHistory(&history)
		expected.NextStore = time.Now().Add(time.Duration(len(history.Runs)) * pausePerRun)
		return Done, nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err) && history.ResourceVersion != "":
		progress, readErr := x.readHistory(ctx, view, expected)
		return cmp.Or(progress, Outdated), readErr
	case apierrors.IsForbidden(err) && view.Declared.Orphan != nil:
		err = fmt.Errorf("to adopt it, Brood needs update and delete on runhistories: %w", err)
	case lacksRight(err):
		err = apierrors.NewForbidden(v1alpha1.GroupVersion.WithResource("runhistories").GroupResource(), "", errNoHistoryRight)
	}
	err = fmt.Errorf("RunHistory %s cannot be stored: %w", history.Name, err)
	if d.Plan.Changed || view.Declared.Orphan != nil {
		return x.historyFailed(view, err)
	}
	if err = fmt.Errorf("spec.keepResult: %w", err); apierrors.IsForbidden(err) {
		err = problem.Wrap(problem.ReasonForbidden, err)
	} else if refused(err) || errors.Is(err, errNoHistoryKind) {
		err = problem.Wrap(problem.ReasonStatusRefused, err)
	}
	return Incomplete, err
}

// historyFailed makes a refusal a row, by which the parent says why nothing starts.
func (x Executor) historyFailed(view *family.View, err error) (Progress, error) {
	progress := Incomplete
	if refused(err) || errors.Is(err, errNoHistoryKind) {
		x.Record(index.Put(&index.Backoff{
			Parent: view.Parent.UID, Until: time.Now(), Reason: problem.ReasonRequestFailed, Message: "nothing is started, as " + err.Error(),
		}))
		if view.Backoffs[index.Subject{}] == nil {
			progress = Outdated
		}
	}
	if apierrors.IsForbidden(err) {
		err = problem.Wrap(problem.ReasonForbidden, err)
	}
	return progress, err
}
