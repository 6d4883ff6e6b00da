// Package lease elects the one process that writes.
//
// client-go's election gives no fencing: a leader that was frozen goes on for
// another ten seconds before it notices. So an Elector keeps its own note of the
// last renewal, refuses every write once that is too old, and ends at once.
package lease

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
)

const (
	duration = 15 * time.Second
	// validity is how long a renewal is trusted. The rest of the duration is for
	// requests that were already on their way.
	validity = 12 * time.Second
	// A standby looks every 1 to 2.2 periods, which bounds a hand-over.
	period         = time.Second
	requestTimeout = 4 * time.Second
	// releaseTimeout keeps an outage from delaying an exit.
	releaseTimeout = 2 * time.Second
)

var errNotLeader = errors.New("this process does not hold the Lease")

// Elector competes for one Lease, once.
type Elector struct {
	lock *lock
}

// New returns an Elector whose requests share a rate limit with no others.
func New(config *rest.Config, name types.NamespacedName) (*Elector, error) {
	config = rest.CopyConfig(config)
	config.Timeout, config.QPS, config.Burst, config.RateLimiter = requestTimeout, 10, 10, nil
	client, err := coordinationv1.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	return &Elector{lock: &lock{LeaseLock: resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
		Client:     client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}}}, nil
}

// Run waits for the Lease, calls lead, and holds the Lease until ctx ends or it
// is lost. It then returns, and the caller stops its workers and calls Release.
func (e *Elector) Run(ctx context.Context, lead func()) error {
	// client-go logs a lost race as an error, and an outage once a second.
	e.lock.log = klog.FromContext(ctx)
	electing, stop := context.WithCancel(klog.NewContext(ctx, klog.Logger{}))
	defer stop()
	won := make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: e.lock, LeaseDuration: duration, RenewDeadline: validity, RetryPeriod: period,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(won) },
			OnStoppedLeading: stop,
		},
	})
	if err != nil {
		return err
	}
	var election sync.WaitGroup
	election.Go(func() { elector.Run(electing) })
	select {
	case <-electing.Done():
	case <-won:
		e.lock.log.V(1).Info("Leading", "lease", e.lock.Describe(), "identity", e.lock.Identity())
		lead()
		e.awaitExpiry(electing)
	}
	stop()
	election.Wait()
	if ctx.Err() != nil {
		return nil // being told to stop is no failure
	}
	return fmt.Errorf("lost the Lease %s: another process may lead now, so this one must start again", e.lock.Describe())
}

func (e *Elector) awaitExpiry(ctx context.Context) {
	for left := e.lock.left(); left > 0; left = e.lock.left() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(left, period)):
		}
	}
}

// Release hands the Lease over, if this process holds it. client-go's own
// release would come before the workers have stopped.
func (e *Elector) Release(ctx context.Context) error {
	if e.lock.left() <= 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	e.lock.renewed.Store(nil)
	// A renewal that was cancelled on its way may still arrive.
	err := e.release(ctx)
	for apierrors.IsConflict(err) {
		err = e.release(ctx)
	}
	return err
}

func (e *Elector) release(ctx context.Context) error {
	record, _, err := e.lock.LeaseLock.Get(ctx)
	if err != nil || record.HolderIdentity != e.lock.Identity() {
		return err
	}
	record.HolderIdentity, record.LeaseDurationSeconds = "", 1
	return e.lock.LeaseLock.Update(ctx, *record)
}

// Fence wraps a transport so that it sends writes only while the Lease is held.
func (e *Elector) Fence(next http.RoundTripper) http.RoundTripper {
	return fence{next: next, lock: e.lock}
}

type fence struct {
	next http.RoundTripper
	lock *lock
}

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || f.lock.left() > 0 {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close() // a RoundTripper must, even when it sends nothing
	}
	return nil, errNotLeader
}

// lock notes when each successful claim of the Lease was sent.
type lock struct {
	resourcelock.LeaseLock
	renewed atomic.Pointer[time.Time]

	// These belong to the goroutine that runs the election.
	log                   klog.Logger
	readFails, writeFails bool
}

func (l *lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.tell(ctx, &l.writeFails, l.note(time.Now(), l.LeaseLock.Create(ctx, record)))
}

func (l *lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.tell(ctx, &l.writeFails, l.note(time.Now(), l.LeaseLock.Update(ctx, record)))
}

// Get ends the claim as soon as the Lease is seen in other hands.
func (l *lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.LeaseLock.Get(ctx)
	if err == nil && record.HolderIdentity != l.Identity() {
		l.renewed.Store(nil)
	}
	if apierrors.IsNotFound(err) { // it is about to be created
		return nil, nil, err
	}
	return record, raw, l.tell(ctx, &l.readFails, err)
}

// tell logs the first of a run of failures. Losing a race is no failure.
func (l *lock) tell(ctx context.Context, failing *bool, err error) error {
	failed := err != nil && ctx.Err() == nil && !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err)
	if failed && !*failing {
		l.log.Error(err, "Cannot use the Lease", "lease", l.Describe())
	}
	*failing = failed
	return err
}

func (l *lock) note(sent time.Time, err error) error {
	if err == nil {
		l.renewed.Store(&sent)
	}
	return err
}

// left is how much longer the Lease is certain to be held.
func (l *lock) left() time.Duration {
	if renewed := l.renewed.Load(); renewed != nil {
		return validity - time.Since(*renewed)
	}
	return 0
}
