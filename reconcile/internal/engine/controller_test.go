package engine

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/debounce"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// idleController has no workers, so what it queues stays queued.
func idleController(t *testing.T) (*controller, *index.Index) {
	rows := index.New()
	c := &controller{parents: newParentStates(func() {}), queue: debounce.New[types.NamespacedName](0, 0)}
	c.world = func() family.World { return family.World{Snapshot: rows.Snapshot()} }
	program, _ := parentkind.Compile(nil)
	c.kind.Store(&parentkind.Kind{Program: program, Binding: parentkind.Binding{Resource: watch.GuessResource(parentkind.Builtin)}})
	t.Cleanup(c.queue.ShutDown)
	return c, rows
}

func rawParent(name, resourceVersion string) *watch.RawObject {
	obj := &watch.RawObject{}
	obj.ObjectMeta = metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name), ResourceVersion: resourceVersion}
	obj.SetGroupVersionKind(parentkind.Builtin)
	return obj
}

func TestAnswerIsNotKeptBesideAnEchoThatOvertookIt(t *testing.T) {
	for seen, queued := range map[string]int{"2": 0, "3": 1} {
		c, rows := idleController(t)
		base, stub := index.NewObject(rawParent("web", "1")), index.NewObject(rawParent("web", seen)).AsStub()
		state, _ := c.parents.begin(web, base)
		_, _ = c.writeParent(state, base, func() (watch.Object, error) {
			rows.Apply(index.Put(stub))
			c.onObject(c.world(), base, stub)
			return rawParent("web", "2"), nil
		})
		if got := c.parents.newest(state, stub); got != stub || c.queue.Len() != queued {
			t.Errorf("with version %s in the index, %d are queued and the next sync starts from %+v", seen, c.queue.Len(), got)
		}
	}
}

// After a restart the stub need not be the newest parent, which is the one that is Unknown.
func TestDeletingTheLastStubQueuesItsNamespace(t *testing.T) {
	c, rows := idleController(t)
	rows.Apply(index.Put(index.NewObject(rawParent("newest", "2"))))
	c.onObject(c.world(), index.NewObject(rawParent("older", "1")).AsStub(), nil)
	if c.queue.Len() != 2 {
		t.Errorf("%d parents are queued, want the deleted one and the one that now fits", c.queue.Len())
	}
}

func TestChildThatArrivedBeforeItsKindWasBoundQueuesItsParent(t *testing.T) {
	c, rows := idleController(t)
	widgets := watch.Resource{Group: "example.com", Kind: "Widget", Namespaced: true}
	kind := *c.kind.Load()
	kind.Label, kind.Resource.Namespaced, kind.Watched = v1alpha1.LabelParent, true, parentkind.KindSet{widgets.GroupKind(): true}
	rows.Apply(index.Put(index.NewObject(rawParent("web", "1"))))
	rows.Apply(index.Put(index.NewObject(rawParent("unrelated", "1"))))
	rows.Apply(index.Put(&index.Child{Parent: index.ParentRef{Label: kind.Label, Value: "web", Namespace: "ns"}, Resource: &widgets, Namespace: "ns", Name: "a"}))
	if c.rebind(&kind); c.queue.Len() != 1 {
		t.Errorf("%d parents are queued, want the child's", c.queue.Len())
	}
}

func TestPhaseThatWasNotWrittenIsStillToBeAnnounced(t *testing.T) {
	c, _ := idleController(t)
	parent := index.NewObject(rawParent("web", "1"))
	state, _ := c.parents.begin(web, parent)
	state.memory.Phase = v1alpha1.StatePending
	c.conclude(parent, state, &outcome{observation: observation{reported: true, phase: v1alpha1.StateDegraded}}, nil)
	if state.memory.Phase != v1alpha1.StatePending {
		t.Errorf("%s counts as announced", state.memory.Phase)
	}
}
