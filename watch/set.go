package watch

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// concurrentLists spares the server a list of every kind at once.
	concurrentLists = 16
	// listSlotTime is how long one slow list may keep the others waiting.
	listSlotTime = 5 * time.Second
)

// Spec describes one watch.
type Spec[R any] struct {
	Resource Resource
	// Label and Namespace are those of the [Source].
	Label, Namespace string
	Form             Form
	// Project shrinks an object to its record. It cannot fail, since the event
	// would be lost, and must not keep the object.
	Project func(Object) R
	// Revision stands for Project. When it changes, the source is listed again.
	Revision string
}

// Source returns the identity of the watch.
func (s Spec[R]) Source() Source {
	return Source{Kind: s.Resource.GroupKind(), Label: s.Label, Namespace: s.Namespace}
}

func (s Spec[R]) query() query {
	return query{resource: s.Resource, namespace: s.Namespace, form: s.Form}
}

// Set is a changing set of watches. Update and Stop are for one goroutine.
type Set[R Record[R]] struct {
	client  *Client
	sink    func(Event[R])
	lists   *semaphore.Weighted
	streams map[Source]*stream[R]

	mu sync.Mutex
	// recovered is closed, and replaced, when a source that failed works again.
	recovered chan struct{}
}

// NewSet returns an empty set. The sink is called from many goroutines, and a
// source waits while it runs.
func NewSet[R Record[R]](client *Client, sink func(Event[R])) *Set[R] {
	return &Set[R]{
		client:    client,
		sink:      sink,
		lists:     semaphore.NewWeighted(concurrentLists),
		streams:   map[Source]*stream[R]{},
		recovered: make(chan struct{}),
	}
}

// Update makes the watches those given; earlier ones are listed first. When it
// returns, the sink knows of every source that began, changed or stopped.
func (s *Set[R]) Update(ctx context.Context, specs []Spec[R]) {
	wanted := make(map[Source]bool, len(specs))
	for _, spec := range specs {
		source := spec.Source()
		wanted[source] = true
		records := &store[R]{source: source, sink: s.sink}
		if running := s.streams[source]; running != nil {
			if running.spec.query() == spec.query() && running.spec.Revision == spec.Revision {
				continue
			}
			running.stop()
			records = running.store
		}
		if !records.failing() {
			records.report(Listing, "")
		}
		s.streams[source] = startStream(ctx, s, spec, records)
	}
	for source, running := range s.streams {
		if !wanted[source] {
			running.stop()
			running.store.replace(nil, Stopped)
			delete(s.streams, source)
		}
	}
}

// Stop ends every watch, and returns once they have ended. It sends no event:
// the objects have not gone anywhere.
func (s *Set[R]) Stop() {
	for _, running := range s.streams {
		running.cancel()
	}
	for _, running := range s.streams {
		running.stop()
	}
	clear(s.streams)
}

// listSlot waits for a turn to list. The function that it returns gives the
// turn up, and may be called more than once.
func (s *Set[R]) listSlot(ctx context.Context) (func(), error) {
	if err := s.lists.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	release := sync.OnceFunc(func() { s.lists.Release(1) })
	timer := time.AfterFunc(listSlotTime, release)
	return func() {
		timer.Stop()
		release()
	}, nil
}

// recovery returns a channel that is closed when some source works again. That
// mostly means the server is back, so the others need not sit out their delays.
func (s *Set[R]) recovery() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recovered
}

func (s *Set[R]) announceRecovery() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.recovered)
	s.recovered = make(chan struct{})
}
