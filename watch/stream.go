package watch

import (
	"context"
	"errors"
	"hash/maphash"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

const (
	firstRetry   = 200 * time.Millisecond
	longestRetry = 8 * time.Second
	// silenceLimit ends a watch that has hung. The server sends a bookmark
	// every minute, and a watch that was merely quiet resumes where it was.
	silenceLimit = 75 * time.Second
	// listSilenceLimit ends a streamed list that brings no further object. Some
	// aggregated servers take it for an ordinary watch, and never mark its end.
	listSilenceLimit = 5 * time.Second
)

var (
	errCut        = errors.New("the connection to the API server was cut")
	errUnanswered = errors.New("the API server does not answer")
	// errListInstead hides from the Reflector the errors that it would retry in
	// silence, and in a sleep that ignores cancellation.
	errListInstead = errors.New("the streamed list failed")
)

// stream runs the Reflector of one source, and sees its errors. Once started,
// its fields belong to the Reflector's goroutine.
type stream[R Record[R]] struct {
	set    *Set[R]
	spec   Spec[R]
	store  keeper[R]
	cancel context.CancelFunc
	done   chan struct{}
	log    klog.Logger

	retry    backoff.BackOff
	failures int
	endList  func()
	silence  *time.Timer

	// arriving is set from the start of a streamed list until its end is marked,
	// or a plain list takes its place.
	arriving *arrivals
	// plainLists is true once the server has shown that it cannot stream a list.
	plainLists bool
}

// arrivals are the objects of a streamed list so far.
type arrivals struct {
	// names holds hashes, which take a quarter of the room.
	names  sets.Set[uint64]
	seed   maphash.Seed
	latest time.Time
}

func startStream[R Record[R]](ctx context.Context, set *Set[R], spec Spec[R], records keeper[R]) *stream[R] {
	ctx, cancel := context.WithCancel(ctx)
	s := &stream[R]{
		set: set, spec: spec, store: records, cancel: cancel, log: klog.FromContext(ctx),
		done: make(chan struct{}), retry: newBackOff(firstRetry, longestRetry),
	}
	go func() {
		defer close(s.done)
		// The Reflector's chatter is for debugging: faults travel as events.
		s.run(klog.NewContext(ctx, s.log.V(3)))
	}()
	return s
}

func (s *stream[R]) stop() {
	s.cancel()
	<-s.done
	s.store.halt()
}

func (s *stream[R]) run(ctx context.Context) {
	reflector := cache.NewReflectorWithOptions(
		&cache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}, nil, receiver[R]{s},
		cache.ReflectorOptions{Name: s.spec.Resource.GroupKind().String(), Backoff: &wait.Backoff{Duration: time.Second, Jitter: 1}})
	for {
		var err error
		if s.endList, err = s.set.listSlot(ctx); err != nil {
			return
		}
		began := time.Now()
		s.store.beginList()
		err = reflector.ListAndWatchWithContext(ctx)
		s.endList()
		if time.Since(began) > longestRetry {
			s.retry.Reset()
		}
		if !s.pause(ctx, err) {
			return
		}
	}
}

// pause reports err, if any, and waits to try again. It is false once ctx ends.
func (s *stream[R]) pause(ctx context.Context, err error) bool {
	if ctx.Err() != nil {
		return false
	}
	if err != nil {
		s.fail(err)
	}
	var recovery <-chan struct{}
	if s.store.current() == Failing {
		recovery = s.set.recovery()
	}
	select {
	case <-ctx.Done():
		return false
	case <-recovery:
	case <-time.After(s.retry.NextBackOff()):
	}
	return true
}

// fail lets one error pass, unless it is of a sort that will not: a source that
// has failed no longer holds up the first statuses.
func (s *stream[R]) fail(err error) {
	s.failures++
	switch {
	case apierrors.IsForbidden(err):
		s.store.report(Forbidden, s.spec.query().permission())
	case s.failures > 1 || errors.Is(err, errUnanswered):
		s.store.report(Failing, causeOf(err))
	}
}

// causeOf leaves out of an error what only says which request it was.
func causeOf(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status.Error()
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return transport.Err.Error()
	}
	return err.Error()
}

func (s *stream[R]) watch(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	options = s.spec.narrow(options)
	if options.SendInitialEvents != nil {
		return s.streamList(ctx, options)
	}
	for {
		w, err := s.open(ctx, options)
		if err == nil {
			s.succeed()
			s.store.report(Live, "")
			return w, nil
		}
		// Listing again would add to the load of a server that has too much.
		if !apierrors.IsTooManyRequests(err) && !utilnet.IsConnectionRefused(err) {
			return nil, err
		}
		if !s.pause(ctx, err) {
			return nil, ctx.Err()
		}
	}
}

// streamList starts a watch that begins with every object. The Reflector would
// ask for ever for a list whose end is not marked, so the second time it is told
// to list instead.
func (s *stream[R]) streamList(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	if s.arriving != nil || s.plainLists {
		return nil, errListInstead
	}
	options.ResourceVersion = "" // a consistent read
	w, err := s.open(ctx, options)
	if errors.Is(err, errUnanswered) {
		s.fail(err)
	}
	if err != nil {
		return nil, errListInstead
	}
	s.arriving = &arrivals{names: sets.New[uint64](), seed: maphash.MakeSeed(), latest: time.Now()}
	s.silence.Reset(listSilenceLimit)
	return w, nil
}

// arrived gives a streamed list more time for each new object. A change to one
// that it has brought already is no sign that it will end.
func (s *stream[R]) arrived(name types.NamespacedName) {
	if hash := maphash.Comparable(s.arriving.seed, name); !s.arriving.names.Has(hash) {
		s.arriving.names.Insert(hash)
		s.arriving.latest = time.Now()
		s.silence.Reset(listSilenceLimit)
	}
}

// abandonStreamedList gives up streaming for good if the list fell silent. One
// that was merely cut off may work the next time.
func (s *stream[R]) abandonStreamedList() {
	if s.arriving != nil && time.Since(s.arriving.latest) >= listSilenceLimit {
		s.plainLists = true
		s.log.Info("The server does not end a streamed list, so plain lists are used", "kind", s.spec.Resource.GroupKind().String())
	}
	s.arriving = nil
}

func (s *stream[R]) succeed() {
	if s.store.current() == Failing {
		s.set.announceRecovery()
	}
	s.failures = 0
}

// open starts a watch that cannot hang for ever, before or after its headers.
func (s *stream[R]) open(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	ctx, cancel := context.WithCancel(ctx)
	deadline := time.AfterFunc(answerTimeout, cancel)
	w, err := s.set.client.watch(ctx, s.spec.query(), options)
	late := !deadline.Stop()
	// For a connection that keeps breaking, the client returns an empty watch.
	if _, streaming := w.(*apiwatch.StreamWatcher); err == nil && !streaming {
		err = errCut
	}
	if err != nil && late {
		err = errUnanswered
	}
	if err != nil {
		cancel()
		return nil, err
	}
	s.silence = time.AfterFunc(silenceLimit, w.Stop)
	return guardedWatch{Interface: w, silence: s.silence, cancel: cancel}, nil
}

func (s *stream[R]) heard() {
	s.silence.Reset(silenceLimit)
}

type guardedWatch struct {
	apiwatch.Interface
	silence *time.Timer
	cancel  context.CancelFunc
}

func (w guardedWatch) Stop() {
	w.silence.Stop()
	w.Interface.Stop()
	w.cancel()
}
