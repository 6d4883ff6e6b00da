package plan

import (
	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/declare"
)

// The verbs for objects that Brood need not have created for this parent.
const (
	// Adopt makes the parent the controller of Object, unless that has another.
	Adopt Verb = "Adopt"
	// Orphan removes the parent from the owners of Object.
	Orphan Verb = "Orphan"
	// Put creates Desired, or replaces Object with it if that is still at its version.
	Put Verb = "Put"
)

// inherited reports whether the history was an earlier parent's, whose objects
// may have been restored with new UIDs.
func (in *Input) inherited() bool { return in.Seed != in.Parent }

// Adoptable reports whether an object that has the action's name is one that an
// earlier parent has left for this one to take over.
func (in *Input) Adoptable(a Action, object *index.Child) bool {
	d := declared(object)
	if _, controlled := object.Controller(); controlled || !in.Adopt || object.Deleting || d.Instance == "" || d.Child != a.Key.Child || d.Try != a.Try {
		return false
	}
	// With no history to tell the instance by, a long-lived child's name is enough.
	return d.Instance == a.Key.ID(in.Seed) || a.Try == 0 && !d.Held && !in.inherited()
}

// Awaits reports whether the history has yet to get the result of the action's try.
func (in *Input) Awaits(a Action) bool {
	for i := range in.Ledger.Runs {
		if run := &in.Ledger.Runs[i]; keyOf(run) == a.Key {
			return a.Try > run.Tries
		}
	}
	return a.Try > 0
}

// findAdoptions comes after planning, which gives the instances their names.
func (p *planner) findAdoptions() {
	if !p.Adopt {
		return
	}
	adopt := func(in *declare.Instance, object *index.Child) {
		try := declared(object).Try
		action := Action{Verb: Adopt, Ref: Ref{in.Kind.GroupKind(), in.Name(try)}, Instance: in, Try: try, Object: object}
		if action.Ref == RefOf(object) && in.RunOnce == (try > 0) && p.Adoptable(Action{Key: in.Key, Try: try}, object) &&
			len(p.Adoptions) < batch && !p.waitsUntil(p.CleanupBackoffs[object.UID].Until) {
			p.Adoptions = append(p.Adoptions, action)
		}
	}
	byID := make(map[string]*declare.Instance, len(p.instances))
	for _, in := range p.instances {
		byID[in.ID] = in
		if object := p.byRef[Ref{in.Kind.GroupKind(), in.Name(0)}]; object != nil && !in.RunOnce {
			adopt(in, object)
		}
	}
	for _, object := range p.Objects {
		if in := byID[declared(object).Instance]; in != nil && in.RunOnce {
			adopt(in, object)
		}
	}
}
