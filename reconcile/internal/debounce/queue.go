// Package debounce decides when a parent gets its next sync.
//
// A change to a quiet key is served at once. Changes that follow are gathered
// until they pause, or for the maximum wait. A key whose sync failed waits out
// its delay, whatever else happens to it; no other wake-up is late. No change is
// ever dropped, no key is in two syncs at once, and groups of keys take turns.
// Within a group, changes go before the backlog, each in the order in which it fell due.
package debounce

import (
	"math"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	firstRetry   = 50 * time.Millisecond
	longestRetry = 10 * time.Second
)

// Queue is safe for concurrent use.
type Queue[K comparable] struct {
	pause, maxWait time.Duration

	mu      sync.Mutex
	entries map[K]*entry
	due     *lines[K]
	// ready is signalled when Next may have a key, or the queue is shut down.
	ready    *sync.Cond
	shutDown bool
	// busy counts the entries that are owed a sync or are in one.
	busy int
}

// stage is how far a key is on the way to its next sync.
type stage uint8

const (
	idle      stage = iota // the timer, if set, is a wake-up
	gathering              // the timer ends the gathering, or is a wake-up that comes first
	retrying               // the timer ends the delay
	queued
)

type entry struct {
	stage   stage
	syncing bool
	// hurried is true of a queued key whose changes are still being gathered.
	hurried bool
	// priority is that of a queued key. It is in due once no sync of it is under way.
	priority priority
	timer    *time.Timer
	retry    backoff.BackOff
	// oldest is the first change that no sync has seen; latest is the last of all.
	oldest, latest time.Time
	// wake is when the last sync wanted the next at the latest, or zero.
	wake time.Time
}

func (e *entry) busy() bool { return e.stage != idle || e.syncing }

// Item is the right to work on one key.
type Item[K any] struct {
	Key K
	// Since is the time of the first change that the sync is for, if there is one.
	Since time.Time
	// Early marks an extra sync. The changes so far still get theirs when it is due.
	Early bool
}

// Outcome says when a key wants its next sync.
type Outcome struct {
	// Failed asks for a retry, after a delay that grows and is at least After.
	Failed bool
	// After, if positive, asks for a sync then, unless one comes sooner.
	// It is an early one if changes are still being gathered.
	After time.Duration
	// Gone says that the key names nothing, and need not be remembered.
	Gone bool
}

// New returns a queue that gathers changes until none has come for pause, or for maxWait.
func New[K comparable](pause, maxWait time.Duration) *Queue[K] {
	return NewFair(pause, maxWait, Share[K]{Group: func(K) string { return "" }, Shared: math.MaxInt32})
}

// NewFair is New for keys that fall into groups. Next is to be called by as many
// goroutines as the share has workers, the spare ones included.
func NewFair[K comparable](pause, maxWait time.Duration, share Share[K]) *Queue[K] {
	q := &Queue[K]{pause: pause, maxWait: maxWait, due: newLines(share), entries: map[K]*entry{}}
	q.ready = sync.NewCond(&q.mu)
	return q
}

// Changed asks for a debounced sync.
func (q *Queue[K]) Changed(key K) {
	q.update(key, func(e *entry) { q.change(key, e) })
}

// Hurry is Changed, with an early sync at once if the debounced one must wait.
func (q *Queue[K]) Hurry(key K) {
	q.update(key, func(e *entry) {
		if q.change(key, e); e.stage == gathering {
			q.hurry(key, e)
		}
	})
}

func (q *Queue[K]) change(key K, e *entry) {
	now := time.Now()
	quiet := now.Sub(e.latest) >= q.pause
	e.latest = now
	if e.oldest.IsZero() {
		e.oldest = now
	}
	switch {
	case e.stage == idle && quiet, e.stage == queued && e.priority == backlog:
		q.enqueue(key, e)
	case e.stage == idle, e.stage == gathering:
		q.gather(key, e)
	}
}

// gather sets the timer to the end of the gathering, or to a wake-up that is sooner.
func (q *Queue[K]) gather(key K, e *entry) {
	left := q.gatheringLeft(e)
	if wake := time.Until(e.wake); !e.wake.IsZero() && wake < left {
		q.schedule(key, e, gathering, wake, q.hurry)
	} else {
		q.schedule(key, e, gathering, left, q.enqueue)
	}
}

func (q *Queue[K]) gatheringLeft(e *entry) time.Duration {
	return min(time.Until(e.latest.Add(q.pause)), time.Until(e.oldest.Add(q.maxWait)))
}

// Now asks for a sync with no debounce. It does not cut a retry's delay short.
func (q *Queue[K]) Now(key K) {
	q.update(key, func(e *entry) {
		if e.stage != retrying {
			q.enqueue(key, e)
		}
	})
}

// Backlog is Now for work that nobody is waiting for, such as that after a start.
func (q *Queue[K]) Backlog(key K) {
	q.update(key, func(e *entry) {
		if e.stage == idle {
			q.line(key, e, backlog)
		} else if e.stage != retrying && (e.stage != queued || e.priority != backlog) {
			q.enqueue(key, e)
		}
	})
}

// ResetBackoff ends a retry's delay, for when the cause of the failures may be gone.
func (q *Queue[K]) ResetBackoff(key K) {
	q.update(key, func(e *entry) {
		e.retry = nil
		if e.stage == retrying {
			q.enqueue(key, e)
		}
	})
}

// Next waits for a sync, which must be ended by Done. It is false after ShutDown.
func (q *Queue[K]) Next() (Item[K], bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.shutDown {
		key, p, ok := q.due.take()
		if !ok {
			q.ready.Wait()
			continue
		}
		// A key that a change moved out of the backlog is still in its old line too.
		e := q.entries[key]
		if e == nil || e.stage != queued || e.syncing || e.priority != p {
			continue
		}
		item := Item[K]{Key: key, Since: e.oldest, Early: e.hurried && q.gatheringLeft(e) > 0}
		if e.syncing, e.wake = true, (time.Time{}); item.Early {
			q.gather(key, e)
		} else {
			e.stage, e.oldest = idle, time.Time{}
		}
		q.due.begin(key)
		q.ready.Signal() // there may be a worker for another
		return item, true
	}
	return Item[K]{}, false
}

// Done ends a sync.
func (q *Queue[K]) Done(item Item[K], outcome Outcome) {
	q.update(item.Key, func(e *entry) {
		e.syncing = false
		q.due.end(item.Key)
		q.ready.Signal()
		if outcome.Failed {
			if !item.Since.IsZero() {
				e.oldest = item.Since
			}
			q.schedule(item.Key, e, retrying, max(e.nextDelay(), outcome.After), q.enqueue)
			return
		}
		e.retry = nil
		if outcome.After > 0 {
			e.wake = time.Now().Add(outcome.After)
		}
		switch {
		case e.stage == gathering:
			q.gather(item.Key, e)
		case e.stage == queued:
			q.due.add(item.Key, e.priority)
		case outcome.After > 0:
			q.schedule(item.Key, e, idle, outcome.After, q.enqueue)
		case outcome.Gone:
			delete(q.entries, item.Key)
		}
	})
}

func (e *entry) nextDelay() time.Duration {
	if e.retry == nil {
		e.retry = backoff.NewExponentialBackOff(
			backoff.WithInitialInterval(firstRetry),
			backoff.WithMaxInterval(longestRetry),
			backoff.WithMultiplier(2),
			backoff.WithMaxElapsedTime(0), // never give up
		)
	}
	return e.retry.NextBackOff()
}

// Len returns the number of keys that are owed a sync or are in one.
func (q *Queue[K]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.busy
}

// ShutDown drops what is queued and ends every Next.
func (q *Queue[K]) ShutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shutDown = true
	q.ready.Broadcast()
	for _, e := range q.entries {
		e.stopTimer()
	}
}

// update changes an entry under the lock, and keeps the count of busy ones.
func (q *Queue[K]) update(key K, change func(*entry)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e := q.entries[key]
	if e == nil {
		e = &entry{}
		q.entries[key] = e
	}
	if e.busy() {
		q.busy--
	}
	change(e)
	if e.busy() {
		q.busy++
	}
}

func (q *Queue[K]) enqueue(key K, e *entry) { q.line(key, e, changed) }

func (q *Queue[K]) line(key K, e *entry, p priority) {
	if !e.syncing && (e.stage != queued || e.priority != p) {
		q.due.add(key, p)
		q.ready.Signal()
	}
	e.stopTimer()
	e.stage, e.priority, e.hurried = queued, p, false
}

func (q *Queue[K]) hurry(key K, e *entry) {
	q.enqueue(key, e)
	e.hurried = true
}

func (q *Queue[K]) schedule(key K, e *entry, stage stage, after time.Duration, then func(K, *entry)) {
	e.stopTimer()
	e.stage = stage
	var timer *time.Timer
	timer = time.AfterFunc(after, func() {
		q.update(key, func(e *entry) {
			if e.timer == timer { // else it was stopped too late
				then(key, e)
			}
		})
	})
	e.timer = timer
}

func (e *entry) stopTimer() {
	if e.timer != nil {
		e.timer.Stop()
		e.timer = nil
	}
}
