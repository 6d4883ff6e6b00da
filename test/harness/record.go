package harness

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// A Change is one version of an object, as a watch delivered it.
type Change struct {
	Type watch.EventType
	Object
}

// A Recorder watches a kind independently of Brood, and so sees states that polling would miss.
type Recorder struct {
	e    *Env
	kind string

	mu      sync.Mutex
	changes []Change
	broken  bool
}

// Record keeps every change to a kind in this namespace from now on. It does not outlive an API server's restart.
func (e *Env) Record(kind string) *Recorder {
	e.t.Helper()
	client := e.Resource(kind)
	// With a selector the list waits for the server's watch cache, which might otherwise start at a later version.
	list, err := client.List(e.ctx(), metav1.ListOptions{LabelSelector: "no-such-label"})
	e.Must(err)
	w, err := watchtools.NewRetryWatcherWithContext(e.t.Context(), list.GetResourceVersion(), &cache.ListWatch{WatchFuncWithContext: client.Watch})
	e.Must(err)

	r := &Recorder{e: e, kind: kind}
	go func() {
		for event := range w.ResultChan() {
			r.mu.Lock()
			if u, ok := event.Object.(*unstructured.Unstructured); ok {
				r.changes = append(r.changes, Change{event.Type, Object{u}})
			} else {
				r.broken = true
			}
			r.mu.Unlock()
		}
	}()
	return r
}

// Changes returns the changes received so far, oldest first.
func (r *Recorder) Changes() []Change {
	r.e.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken {
		r.e.t.Fatalf("the watch of %s lost its place, so its record has a gap", r.kind)
	}
	return slices.Clone(r.changes)
}

// Statuses returns each status that the named Parent has had, up to the one
// that it has now. The Parent must have changed since recording began.
func (r *Recorder) Statuses(parent string) []Status {
	r.e.t.Helper()
	now := r.e.Get(r.kind + "/" + parent).GetResourceVersion()
	r.e.Until("the record has caught up with "+parent, func() bool {
		return slices.ContainsFunc(r.Changes(), func(c Change) bool { return c.GetResourceVersion() == now })
	})
	var statuses []Status
	for _, c := range r.Changes() {
		// A new Parent's status holds defaults only, and no phase.
		if c.GetName() == parent && c.Type != watch.Deleted && c.Field("status.phase") != "" {
			statuses = append(statuses, c.Status())
		}
	}
	return statuses
}
