package engine

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
)

// ownWrites bridges the time by which the watch of parents lags a runner's own
// writes. The next turn starts from the server's answer, and the echo of a write
// is no change, so no status can set itself off.
type ownWrites struct {
	mu       sync.Mutex
	inFlight map[types.NamespacedName]bool
	// stored holds an answer until the index has a later version.
	stored map[types.NamespacedName]*index.Object
}

func newOwnWrites() *ownWrites {
	return &ownWrites{inFlight: map[types.NamespacedName]bool{}, stored: map[types.NamespacedName]*index.Object{}}
}

func (w *ownWrites) begin(name types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inFlight[name] = true
}

// end takes the answer, or nil if the write failed.
func (w *ownWrites) end(name types.NamespacedName, stored *index.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.inFlight, name)
	if w.stored[name] = stored; stored == nil {
		delete(w.stored, name)
	}
}

// isEcho reports whether a version of a parent is no news. During a write none
// is: the writer looks at the index when the write has ended.
func (w *ownWrites) isEcho(seen *index.Object) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	stored := w.stored[seen.NamespacedName]
	if stored != nil && stored.ResourceVersion == seen.ResourceVersion {
		w.stored[seen.NamespacedName] = seen // one copy is enough
	}
	return w.inFlight[seen.NamespacedName] || stored != nil && !seen.NewerThan(stored.ResourceVersion)
}

// newest returns the later of the index's parent and the last one written.
func (w *ownWrites) newest(name types.NamespacedName, seen *index.Object) *index.Object {
	w.mu.Lock()
	defer w.mu.Unlock()
	stored := w.stored[name]
	if stored != nil && seen != nil && stored.UID == seen.UID && !seen.NewerThan(stored.ResourceVersion) {
		return stored
	}
	delete(w.stored, name)
	return seen
}
