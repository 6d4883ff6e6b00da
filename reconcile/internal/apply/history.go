package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

// pausePerRun spaces the stores of a history by its size, to twice a second for
// the largest. etcd keeps every version whole until it next compacts.
const pausePerRun = 250 * time.Microsecond

var (
	errNoHistoryKind  = errors.New("the server has no kind RunHistory, so nothing is started: apply Brood's CRDs")
	errNoHistoryRight = errors.New("an administrator must grant Brood create and update on it")
)

func (t *turn) historyResource() (watch.Resource, error) {
	resource, served := t.catalog.Version(family.HistoryKind)
	if !served {
		t.declared.Fault = errNoHistoryKind
		return resource, errNoHistoryKind
	}
	return resource, nil
}

// readHistory replaces the view's history with the server's.
func (t *turn) readHistory(ctx context.Context) error {
	resource, err := t.historyResource()
	if err != nil {
		return err
	}
	obj, err := t.writer.Get(ctx, resource, family.HistoryName(t.parent.Object))
	if apierrors.IsNotFound(err) {
		t.history, t.declared.History = nil, nil
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the history: %w", err)
	}
	t.history, err = family.ReadHistory(index.NewObject(obj))
	return err
}

// Keep reports whether the parent's history now holds a result, or none for nil.
// If it is false with no error, the view was stale and another turn is due.
func (x *Executor) Keep(ctx context.Context, view *family.View, catalog *watch.Catalog, result *v1alpha1.KeptResult) (bool, error) {
	t := x.begin(view, catalog)
	defer x.keep(view.Parent.NamespacedName, t.memory)
	if t.history != nil {
		t.declared.History = t.history
	}
	var held *v1alpha1.KeptResult
	if history := t.declared.History; history != nil {
		held = history.Result
	}
	if equality.Semantic.DeepEqual(held, result) {
		return true, nil
	}
	return t.store(ctx, func(history *v1alpha1.RunHistory) { history.Result = result })
}

// store reports whether a change is now in the history. If the history had
// changed unseen, it reads it for the next turn.
func (t *turn) store(ctx context.Context, change func(*v1alpha1.RunHistory)) (bool, error) {
	resource, err := t.historyResource()
	if err != nil {
		return false, err
	}
	history, send := family.NewHistory(t.parent), t.writer.Create
	if t.declared.History != nil {
		history, send = new(*t.declared.History), t.writer.Update
	}
	change(history)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(history)
	if err != nil {
		return false, err
	}
	stored, err := send(ctx, resource, &unstructured.Unstructured{Object: content})
	switch {
	case err == nil:
		history.UID, history.ResourceVersion = stored.GetUID(), stored.GetResourceVersion()
		t.history, t.nextStore = history, time.Now().Add(time.Duration(len(history.Runs))*pausePerRun)
		return true, nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err) && t.declared.History != nil:
		t.Again = true
		if err := t.readHistory(ctx); err != nil {
			return false, err
		}
		t.plan()
		return false, nil
	}
	if lacksRight(err) {
		err = apierrors.NewForbidden(resource.GroupResource(), "", errNoHistoryRight)
	}
	if refused(err) {
		t.declared.Fault = fmt.Errorf("nothing is started, as RunHistory %s cannot be stored: %w", history.Name, err)
	}
	return false, fmt.Errorf("RunHistory %s cannot be stored: %w", history.Name, err)
}
