package inspect

import (
	"errors"
	"io"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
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
			parent, err := kind.Read(obj)
			if err == nil && !parent.Selected {
				continue
			}
			if err == nil {
				err = replayed.rebuild(world, parent)
			}
			if err != nil {
				replayed.Note = err.Error()
			}
			all = append(all, replayed)
		}
	}
	return all, nil
}

func (r *Replayed) rebuild(world family.World, parent *parentkind.Parent) (err error) {
	view := world.Look(parent)
	report, writable := view.Report()
	r.Summary = report.Summary
	if r.Status, err = parent.Observed(); err != nil {
		return err
	}
	switch {
	case !writable:
		return view.Blind.Err()
	case parent.Kind.Source != nil && parent.Kind.Source.Spec.Hook != nil:
		return errors.New("a hook decides this status")
	}
	r.Status, err = parent.Status(report, world.Now)
	return err
}
