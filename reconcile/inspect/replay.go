package inspect

import (
	"context"
	"errors"
	"io"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/journal"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// Replayed is one parent as a journal leaves it.
type Replayed struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	// Status is what the controller would write, or else leave.
	Status map[string]any `json:"status"`
	// Note says why the status was left as it was, in whole or in part.
	Note    string           `json:"note,omitempty"`
	Summary v1alpha1.Summary `json:"-"`
}

// Replay folds a journal, and rebuilds every status as of its last line.
func Replay(from io.Reader) ([]Replayed, error) {
	world, err := journal.Read(from)
	if err != nil {
		return nil, err
	}
	var all []Replayed
	for _, kind := range world.Kinds {
		for obj := range world.Objects(kind.Resource.GroupKind()) {
			replayed := Replayed{APIVersion: kind.Resource.APIVersion(), Kind: kind.Resource.Kind, Namespace: obj.Namespace, Name: obj.Name}
			parent, err := world.Read(kind, obj)
			if err == nil && !parent.Selected {
				continue
			}
			if err == nil {
				err = replayed.decide(world, parent)
			}
			if err != nil {
				replayed.Note = err.Error()
			}
			all = append(all, replayed)
		}
	}
	return all, nil
}

func (r *Replayed) decide(world family.World, parent *parentkind.Parent) error {
	view := world.View(parent, nil)
	decider := decide.New(parent.Kind, decide.Options{Hook: noHook{}, StatusOnly: true})
	decision := decider.Decide(context.Background(), decide.Input{View: view, Memory: &decide.Memory{}})
	report, _ := decide.Report(view, decision.Plan)
	r.Summary, r.Status = report.Summary, decision.Status
	if r.Status == nil {
		r.Status, _ = parent.Observed()
	}
	switch {
	case decision.Problem != nil:
		return errors.New(decision.Problem.Message)
	case decision.Report == nil && view.Blind != nil:
		return view.Blind.Err()
	case decision.Report == nil:
		return errors.New("the Pods and Events that may explain it are still being listed")
	}
	return decision.Err
}

// noHook stands in for hooks, which a replay does not call.
type noHook struct{}

func (noHook) Call(context.Context, hook.Request) (*hook.Reply, *hook.Error) {
	return nil, &hook.Error{Message: "a hook decides this status"}
}
