package engine

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// standing is what the last turn found of one parent.
type standing struct {
	// uid is empty if the parent is gone.
	uid   types.UID
	phase v1alpha1.State
	kinds []string
	// held is true if the turn could not see the whole family.
	held    bool
	failing bool
	trouble config.Fault
}

// tally sums up a runner's turns, for its ParentKind's status and the metrics.
type tally struct {
	// changed is called when a finding may have.
	changed func()

	mu      sync.Mutex
	parents map[types.NamespacedName]standing
	// unvisited holds the parents that have had no turn since the runner began
	// to lead. It is nil until then.
	unvisited map[types.NamespacedName]bool
	dropped   parentkind.Dropped
	denied    error
}

// findings are what the turns say of a kind as a whole.
type findings struct {
	// visited is true once every parent has had a turn, and held while some
	// parent's family cannot be seen whole.
	visited, held bool
	kinds         []string
	dropped       []string
	denied        error
	// trouble is that of the first troubled parent, by name.
	trouble  config.Fault
	first    types.NamespacedName
	troubled int
}

func newTally(changed func()) *tally {
	return &tally{changed: changed, parents: map[types.NamespacedName]standing{}}
}

func (t *tally) expect(parents []types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unvisited = make(map[types.NamespacedName]bool, len(parents))
	for _, name := range parents {
		t.unvisited[name] = true
	}
	t.changed()
}

// update takes a turn's result, and returns that of the one before. The phase
// of a turn that failed or was held has reached no status, so the old one stays.
func (t *tally) update(name types.NamespacedName, now standing, failed bool) standing {
	t.mu.Lock()
	defer t.mu.Unlock()
	previous := t.parents[name]
	if now.uid == previous.uid && (failed || now.held && now.phase == "") {
		now.phase = previous.phase
		now.trouble = cmp.Or(now.trouble, previous.trouble)
	} else if failed {
		now.phase = ""
	}
	if t.parents[name] = now; now.uid == "" {
		delete(t.parents, name)
	}
	last := len(t.unvisited) == 1 && t.unvisited[name]
	delete(t.unvisited, name)
	if last || now.trouble != previous.trouble || now.held != previous.held || !slices.Equal(now.kinds, previous.kinds) {
		t.changed()
	}
	return previous
}

func (t *tally) phaseOf(name types.NamespacedName, uid types.UID) v1alpha1.State {
	t.mu.Lock()
	defer t.mu.Unlock()
	if previous := t.parents[name]; previous.uid == uid {
		return previous.phase
	}
	return ""
}

func (t *tally) addPhases(counts map[v1alpha1.State]int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, parent := range t.parents {
		counts[parent.phase]++
	}
}

func (t *tally) droppedFields() parentkind.Dropped {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.dropped
}

func (t *tally) learnDropped(sent, stored map[string]any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if learnt := t.dropped.Learn(sent, stored); !maps.Equal(learnt, t.dropped) {
		t.dropped = learnt
		t.changed()
	}
}

// metSchema reports whether the kind's schema has dropped or refused anything.
func (t *tally) metSchema() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, parent := range t.parents {
		if parent.trouble.Reason == config.ReasonStatusRefused {
			return true
		}
	}
	return len(t.dropped) > 0
}

// forgetSchema also makes every parent unvisited, so that the ParentKind is not
// called Ready before the new schema has been tried.
func (t *tally) forgetSchema() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropped = nil
	if t.unvisited != nil {
		for name := range t.parents {
			t.unvisited[name] = true
		}
	}
	t.changed()
}

func (t *tally) setDenied(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.denied = err
	t.changed()
}

func (t *tally) findings() findings {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := findings{visited: t.unvisited != nil && len(t.unvisited) == 0, dropped: t.dropped.Fields(), denied: t.denied}
	kinds := map[string]bool{}
	for name, parent := range t.parents {
		f.held = f.held || parent.held
		for _, kind := range parent.kinds {
			kinds[kind] = true
		}
		if parent.trouble != (config.Fault{}) {
			if f.troubled++; f.troubled == 1 || name.String() < f.first.String() {
				f.first, f.trouble = name, parent.trouble
			}
		}
	}
	f.kinds = slices.Sorted(maps.Keys(kinds))
	return f
}
