package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// Matches reports whether an object that has the action's name is the one that
// Brood created for it. A controller reference alone does not show that: the
// operator that Brood replaces set the same one.
func (in *Input) Matches(a Action, object *index.Child) bool {
	d, id, parent := declared(object), a.Key.ID(in.Seed), in.Parent
	switch {
	case a.UID != "" && a.UID != object.UID && in.inherited():
		// A restore has given it a new UID.
		return object.ControlledBy(parent) && d.Instance == id && d.Try == a.Try
	case a.UID != "":
		// Users may edit a history, so its word alone is not enough either.
		return object.UID == a.UID && (d.Instance == id || object.ControlledBy(parent) && (d.Held || d.Authored))
	case !object.ControlledBy(parent):
		return false
	case a.Try == 0:
		// Under any instance, so that renaming a child keeps an object that its template names.
		return d.Try == 0 && !d.Held && (d.Authored || d.Instance == id)
	case d.Instance == "" || d.Try == 0:
		return d.Held
	}
	return d.Instance == id && d.Try == a.Try
}

func declared(object *index.Child) index.Declared {
	if object.Declared == nil {
		return index.Declared{}
	}
	return *object.Declared
}

// created reports whether Brood surely created the object for this parent.
func (p *planner) created(object *index.Child) bool {
	d := declared(object)
	return d.Authored && d.Instance != "" && object.ControlledBy(p.Parent)
}

func ended(object *index.Child) bool {
	return object.State == health.Succeeded || object.State == health.Failed
}

// succeeded takes Ready for the end of a try, unless that is a guess.
func succeeded(object *index.Child) bool {
	return object.State == health.Succeeded || object.AsTry().State == health.Ready
}

func (p *planner) sortObjects() {
	p.byRef = make(map[Ref]*index.Child, len(p.Objects))
	p.tries, p.pods = map[string][]*index.Child{}, map[string][]*index.Child{}
	p.lasting = map[string]*index.Child{}
	for _, object := range p.Objects {
		ref, d := RefOf(object), declared(object)
		p.byRef[ref] = object
		if d.Try > 0 && p.created(object) {
			p.tries[d.Instance] = append(p.tries[d.Instance], object)
		}
		if d.Try == 0 && p.created(object) {
			p.lasting[d.Instance] = object
		}
		if d.Instance != "" && ref.Kind == declare.PodKind {
			p.pods[d.Instance] = append(p.pods[d.Instance], object)
		}
	}
	for _, tries := range p.tries {
		slices.SortFunc(tries, func(a, b *index.Child) int { return cmp.Compare(a.Declared.Try, b.Declared.Try) })
	}
}

// find returns the row of the action's object, or nil.
func (p *planner) find(action Action) *index.Child {
	if object := p.byRef[action.Ref]; object != nil && p.Matches(action, object) {
		return object
	}
	return nil
}

// findPredecessors finds what an earlier parent of this name has left. Its
// tries and their Pods do not count, but hold their slots until they end.
func (p *planner) findPredecessors() {
	p.predecessors = map[string][]*index.Child{}
	var own map[string]bool
	holding := map[string]bool{}
	for _, object := range p.Objects {
		d, isPod := declared(object), RefOf(object).Kind == declare.PodKind
		isTry := d.Try > 0 && d.Authored && !object.ControlledBy(p.Parent)
		if d.Instance == "" || len(p.tries[d.Instance]) > 0 || !isTry && (!isPod || d.Try > 0 || d.Applied != "") {
			continue
		}
		if own == nil {
			own = make(map[string]bool, len(p.order))
			for _, key := range p.order {
				own[key.ID(p.Seed)] = true
			}
		}
		if own[d.Instance] {
			continue
		}
		p.Represented[object.UID] = true
		// A Job that is being deleted starts no more Pods.
		if finished := ended(object) || !isPod && (object.Deleting || succeeded(object)); !finished && !holding[d.Instance] {
			holding[d.Instance], p.predecessors[d.Child] = true, append(p.predecessors[d.Child], object)
		}
	}
}

// isClaimed reports whether an object is some run's current try.
func (p *planner) isClaimed(object *index.Child) bool {
	return slices.ContainsFunc(p.runsOf[declared(object).Child], func(run *v1alpha1.Run) bool {
		return run.Current != nil && p.find(p.actionFor(Inspect, run)) == object
	})
}

func (p *planner) findStrays() []*index.Child {
	var strays []*index.Child
	for _, child := range p.Counted {
		ref := RefOf(child)
		if ref.Kind != declare.JobKind && ref.Kind != declare.PodKind || ended(child) {
			continue
		}
		// One in another namespace is not among the objects.
		if object := p.byRef[ref]; object != nil && object.UID == child.UID && !p.created(object) && !p.Represented[object.UID] && !p.isClaimed(object) {
			strays = append(strays, child)
		}
	}
	return strays
}

// cleanUp releases the tries that need no holding, and removes those of old
// rounds, and the long-lived children that are no longer declared.
func (p *planner) cleanUp() {
	for _, object := range p.Objects {
		d := declared(object)
		switch {
		case d.Held && p.releasable(object):
			p.cleanUpObject(Release, object)
		case d.Try == 0 && !d.Held && p.created(object) && !p.Represented[object.UID] && !object.Deleting && p.mayStart() && !p.converging:
			p.cleanUpObject(Delete, object)
		case d.Try > 0 && !d.Held && p.created(object) && !p.current[object.UID] && !object.Deleting && p.outlived(d):
			p.cleanUpObject(Delete, object)
		}
		if p.Declared != nil && d.Try > 0 && p.created(object) && !p.current[object.UID] {
			p.Represented[object.UID] = true
		}
	}
}

// cleanUpObject releases or deletes an object, unless that has just been refused.
func (p *planner) cleanUpObject(verb Verb, object *index.Child) {
	backoff := p.CleanupBackoffs[object.UID]
	if backoff.Reason != "" {
		p.cleanupErrors = append(p.cleanupErrors, backoff.Message)
	}
	if !p.waitsUntil(backoff.Until) {
		p.act(Action{Verb: verb, Ref: RefOf(object), Object: object})
	}
}

// representPods lets an instance stand for the Pods of its tries, which would
// count beside it once their Job is deleted without them.
func (p *planner) representPods() {
	for _, in := range p.instances {
		for _, pod := range p.pods[in.ID] {
			if in.RunOnce && !p.current[pod.UID] {
				p.Represented[pod.UID] = true
			}
		}
	}
}

// releasable leaves alone a try that has another controller, whose result may
// still be awaited there.
func (p *planner) releasable(object *index.Child) bool {
	controller, controlled := object.Controller()
	if p.current[object.UID] || controlled && controller.UID != p.Parent {
		return false
	}
	// An output is stored only once its instance is known, and a TTL would take it.
	if d := declared(object); d.WithheldTTL != "" && controlled && !object.Deleting && succeeded(object) {
		return p.Declared != nil && !p.stages[d.Child].itemsUnknown()
	}
	// Without the declaration, a try that the history lacks cannot be placed.
	return p.Declared != nil || !controlled || object.Deleting || p.recorded(object)
}

func (p *planner) recorded(object *index.Child) bool {
	d := declared(object)
	return slices.ContainsFunc(p.order, func(key declare.Key) bool {
		return key.Child == d.Child && p.runs[key].Tries >= d.Try && key.ID(p.Seed) == d.Instance
	})
}

// thin deletes the finished tries of a child that repeats, but for the latest
// success and failure of each item that it still has, or leaves out only for now.
func (p *planner) thin(step *declare.Step) {
	kept := map[types.UID]bool{}
	for _, in := range slices.Concat(step.Instances, step.LeftOut) {
		latest := map[bool]types.UID{}
		for _, try := range p.tries[in.ID] {
			if ended(try) || succeeded(try) {
				latest[succeeded(try)] = try.UID
			}
		}
		kept[latest[true]], kept[latest[false]] = true, true
	}
	for _, object := range p.Objects {
		d := declared(object)
		if d.Child == step.Name && d.Try > 0 && p.created(object) && (ended(object) || succeeded(object)) &&
			!d.Held && !object.Deleting && !kept[object.UID] && !p.current[object.UID] {
			p.cleanUpObject(Delete, object)
		}
	}
}
