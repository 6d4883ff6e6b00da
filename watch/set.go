package watch

import (
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/flowcontrol"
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
	// Label, Namespace and Use are those of the [Source].
	Label, Namespace, Use string
	// Selector and Fields are a label selector and a field selector, for the server.
	Selector, Fields string
	Form             Form
	// Project shrinks an object to its record, or to a nil interface for none. It
	// cannot fail, since the event would be lost, and must not keep the object.
	Project func(Object) R
	// Revision stands for Project. When it changes, the source is listed again.
	Revision string

	// Namespaces, if set, are the only ones whose objects are kept, in order. Each
	// is a source of its own, and a change to them does not restart the watch.
	Namespaces []string
	// Limit and Trim bound what is kept for each of Namespaces. Once one has many
	// records, Trim deletes from them until about size are left that can be spared.
	Limit *Limit
	Trim  func(records map[types.NamespacedName]R, size int)
}

// Source returns the identity of the watch.
func (s Spec[R]) Source() Source {
	source := Source{Kind: s.Resource.GroupKind(), Label: s.Label, Namespace: s.Namespace, Use: s.Use}
	if s.Use != "" {
		source.Version = s.Resource.Version
	}
	return source
}

func (s Spec[R]) query() query {
	q := query{resource: s.Resource, namespace: s.Namespace, form: s.Form}
	if q.namespace == AllNamespaces {
		q.namespace = ""
	}
	return q
}

func (s Spec[R]) narrow(options metav1.ListOptions) metav1.ListOptions {
	options.LabelSelector, options.FieldSelector = strings.Trim(s.Label+","+s.Selector, ","), s.Fields
	return options
}

// sameWatch reports whether a running watch can go on for another spec.
func (s Spec[R]) sameWatch(other Spec[R]) bool {
	return s.query() == other.query() && s.Revision == other.Revision && s.Selector == other.Selector && s.Fields == other.Fields
}

// Set is a changing set of watches. Update and Stop are for one goroutine.
type Set[R Record[R]] struct {
	client    *Client
	sink      func(Event[R])
	lists     *semaphore.Weighted
	backfills flowcontrol.RateLimiter
	streams   map[Source]*stream[R]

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
		backfills: flowcontrol.NewTokenBucketRateLimiter(backfillQPS, backfillQPS),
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
		running := s.streams[source]
		if running == nil || !running.spec.sameWatch(spec) {
			running = s.start(ctx, spec, running)
			s.streams[source] = running
		}
		if parts, ok := running.store.(*partitions[R]); ok {
			parts.keep(spec.Namespaces)
		}
	}
	for source, running := range s.streams {
		if !wanted[source] {
			running.stop()
			running.store.replace(nil, Stopped)
			delete(s.streams, source)
		}
	}
}

// start begins a watch in the place of one that may be running. A single source
// keeps that one's records until its own list is there.
func (s *Set[R]) start(ctx context.Context, spec Spec[R], running *stream[R]) *stream[R] {
	var records keeper[R] = &store[R]{source: spec.Source(), sink: s.sink}
	if running != nil {
		running.stop()
		if _, single := running.store.(*store[R]); single && spec.Namespaces == nil {
			records = running.store
		} else {
			running.store.replace(nil, Stopped)
		}
	}
	if spec.Namespaces != nil {
		parts := newPartitions(ctx, s, spec)
		parts.keep(spec.Namespaces)
		records = parts
	}
	if !records.current().failing() {
		records.report(Listing, "")
	}
	return startStream(ctx, s, spec, records)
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
