package engine

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
)

// parentState is all that is remembered of one parent, for as long as its UID
// lasts. It only saves and paces requests: losing it changes no result.
type parentState struct {
	name types.NamespacedName
	uid  types.UID

	// These belong to the worker that syncs the parent.
	expected family.Expectations
	memory   decide.Memory
	warned   []plan.Event

	// The lock of parentStates guards the rest.
	last observation
	// syncing is true from the start of a sync until its observation is kept.
	syncing bool
	// writing is true while a write to the parent is under way. written is the
	// answer to the last, until the index has a later version.
	writing bool
	written *index.Object
}

// parentStates holds the state of each parent of one kind, and what their syncs
// have shown of the kind as a whole. It is safe for concurrent use.
type parentStates struct {
	// changed is called when the summary may have.
	changed func()

	mu     sync.Mutex
	byName map[types.NamespacedName]*parentState
	// unvisited holds the parents that have had no sync since the controller
	// began to lead. It is nil until then.
	unvisited map[types.NamespacedName]bool
	dropped   parentkind.Dropped
	denied    error
}

func newParentStates(changed func()) *parentStates {
	return &parentStates{changed: changed, byName: map[types.NamespacedName]*parentState{}}
}

func (s *parentStates) expect(names []types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unvisited = make(map[types.NamespacedName]bool, len(names))
	for _, name := range names {
		s.unvisited[name] = true
	}
	s.changed()
}

// begin returns the state of the parent that the index shows under a name, or nil
// if it shows none. It also returns the UID of a parent that it has thereby dropped.
func (s *parentStates) begin(name types.NamespacedName, indexed *index.Object) (state *parentState, dropped types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state = s.byName[name]; state != nil && (indexed == nil || indexed.UID != state.uid) {
		state, dropped = nil, state.uid
		delete(s.byName, name)
		s.changed()
	}
	if indexed == nil {
		s.visit(name)
		return nil, dropped
	}
	if state == nil {
		state = &parentState{name: name, uid: indexed.UID}
		s.byName[name] = state
	}
	state.syncing = true
	return state, dropped
}

func (s *parentStates) visit(name types.NamespacedName) {
	if s.unvisited[name] {
		if delete(s.unvisited, name); len(s.unvisited) == 0 {
			s.changed()
		}
	}
}

// observe keeps what a sync found, and returns what the one before found. After a
// sync that failed, or made no report, the earlier phase and problem still stand.
func (s *parentStates) observe(state *parentState, now *observation, failed bool) observation {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := state.last
	if failed || now.partial && !now.reported {
		now.phase, now.problem = previous.phase, cmp.Or(now.problem, previous.problem)
		if !now.reported {
			now.kinds, now.sample = previous.kinds, previous.sample
		}
	}
	state.last, state.syncing = *now, false
	s.visit(state.name)
	if now.problem != previous.problem || now.partial != previous.partial || !slices.Equal(now.kinds, previous.kinds) {
		s.changed()
	}
	return previous
}

// concerned returns the parents whose kinds pass a test, and those whose kinds are not all known.
func (s *parentStates) concerned(test func(dependsOn []schema.GroupKind) bool) (names []types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, state := range s.byName {
		if state.syncing || state.last.partial || state.last.rejected || test(state.last.dependsOn) {
			names = append(names, name)
		}
	}
	return names
}

func (s *parentStates) uids() (uids []types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, state := range s.byName {
		uids = append(uids, state.uid)
	}
	return uids
}

// The watch of parents lags Brood's own writes. The next three methods bridge
// that: a sync starts from the answer to the last write, and the echo of a write
// is no change, so that no status can set itself off.

// setWriting marks the start of a write, or its end with the answer, which is nil if it failed.
func (s *parentStates) setWriting(state *parentState, writing bool, answer *index.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state.writing, state.written = writing, answer
}

// isEcho reports whether a version of a parent is no later than Brood's last write.
// During a write every version counts so, and writeParent checks again afterwards.
func (s *parentStates) isEcho(seen *index.Object) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.byName[seen.NamespacedName]
	if state == nil || state.written == nil {
		return state != nil && state.writing
	}
	if state.written.ResourceVersion == seen.ResourceVersion {
		state.written = seen // the index has the same, or a stub that saves its memory
	}
	return !seen.NewerThan(state.written.ResourceVersion)
}

// newest returns the later of the index's parent and the last one written.
func (s *parentStates) newest(state *parentState, seen *index.Object) *index.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state.written != nil && seen.NewerThan(state.written.ResourceVersion) {
		state.written = nil
	}
	return cmp.Or(state.written, seen)
}
