package execute

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/rebuild"
	"brood.dev/brood/watch"
)

// pausePerRun spaces the stores of a history by its size, to twice a second for
// the largest. etcd keeps every version whole until it next compacts.
const pausePerRun = 250 * time.Microsecond

var errNoHistoryKind = errors.New("the server has no kind RunHistory, so nothing is started: apply Brood's CRDs")

func (t *turn) historyResource() (watch.Resource, error) {
	resource, served := t.catalog.Version(rebuild.HistoryKind)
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
	obj, err := t.writer.Get(ctx, resource, rebuild.HistoryName(t.parent.Object))
	if apierrors.IsNotFound(err) {
		t.history, t.declared.History = nil, nil
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the history: %w", err)
	}
	t.history, err = rebuild.ReadHistory(index.NewObject(obj))
	return err
}

// store reports whether the ledger is now the history's. If the history had
// changed unseen, it reads it for the next turn.
func (t *turn) store(ctx context.Context, ledger v1alpha1.Ledger) (bool, error) {
	resource, err := t.historyResource()
	if err != nil {
		return false, err
	}
	history, send := rebuild.NewHistory(t.parent), t.writer.Create
	if t.declared.History != nil {
		history, send = new(*t.declared.History), t.writer.Update
	}
	history.Ledger = ledger
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(history)
	if err != nil {
		return false, err
	}
	stored, err := send(ctx, resource, &unstructured.Unstructured{Object: content})
	switch {
	case err == nil:
		history.UID, history.ResourceVersion = stored.GetUID(), stored.GetResourceVersion()
		t.history, t.nextStore = history, time.Now().Add(time.Duration(len(ledger.Runs))*pausePerRun)
		return true, nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err) && t.declared.History != nil:
		t.Again = true
		if err := t.readHistory(ctx); err != nil {
			return false, err
		}
		t.plan()
		return false, nil
	}
	err = fmt.Errorf("RunHistory %s cannot be stored, so nothing is started: %w", history.Name, err)
	if refused(err) {
		t.declared.Fault = err
	}
	return false, err
}
