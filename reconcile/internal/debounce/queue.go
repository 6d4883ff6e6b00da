// Package debounce decides when a parent gets its next sync.
//
// A change to a quiet key is served at once. Changes that follow are gathered
// until they pause, or for the maximum wait. A key whose sync failed waits out
// its delay, whatever else happens to it; no other wake-up is late. No change is
// ever dropped, no key is in two syncs at once, and keys are served in the order
// in which they fell due.
package debounce

import (
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
	"k8s.io/client-go/util/workqueue"
)

const (
	firstRetry   = 50 * time.Millisecond
	longestRetry = 10 * time.Second
)

// Queue is safe for concurrent use.
type Queue[K comparable] struct {
	pause, maxWait time.Duration
	due            workqueue.TypedInterface[K]

	mu      sync.Mutex
	entries map[K]*entry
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
	timer   *time.Timer
	retry   backoff.BackOff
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
	return &Queue[K]{pause: pause, maxWait: maxWait, due: workqueue.NewTyped[K](), entries: map[K]*entry{}}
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
	case e.stage == idle && quiet:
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
	for {
		key, shutDown := q.due.Get()
		if shutDown || q.due.ShuttingDown() {
			return Item[K]{}, false
		}
		item, begun := Item[K]{Key: key}, false
		q.update(key, func(e *entry) {
			// The key may have been queued during a sync that then failed.
			if begun = e.stage == queued; !begun {
				return
			}
			item.Since, e.syncing, e.wake = e.oldest, true, time.Time{}
			if item.Early = e.hurried && q.gatheringLeft(e) > 0; item.Early {
				q.gather(key, e)
			} else {
				e.stage, e.oldest = idle, time.Time{}
			}
		})
		if begun {
			return item, true
		}
		q.due.Done(key)
	}
}

// Done ends a sync.
func (q *Queue[K]) Done(item Item[K], outcome Outcome) {
	defer q.due.Done(item.Key)
	q.update(item.Key, func(e *entry) {
		e.syncing = false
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
		case e.stage != idle:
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
	q.due.ShutDown()
	q.mu.Lock()
	defer q.mu.Unlock()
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

func (q *Queue[K]) enqueue(key K, e *entry) {
	e.stopTimer()
	e.stage, e.hurried = queued, false
	q.due.Add(key)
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
