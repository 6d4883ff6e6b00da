package family

import (
	"context"
	"runtime"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const (
	// One parent within its limits can hold tens of megabytes, so a count is no bound.
	keptBytes = 32 << 20
	// An expansion that is quicker is cheaper to make again than to keep for every parent.
	quickExpansion = 2 * time.Millisecond
	// entryBytes is roughly what an entry takes beside its expansion.
	entryBytes = 1 << 10
	// One that ran out of time is tried again, ever less often.
	firstRetry, longestRetry = time.Second, 5 * time.Minute
)

// Expansions saves evaluating a parent's expressions on each of its syncs, and
// keeps one namespace's from taking more than half the cores. It is safe for
// concurrent use.
type Expansions struct {
	byParent *lru.Cache
	cores    *Gate

	// mu is held to add or remove, and so whenever an entry is evicted.
	mu    sync.Mutex
	bytes int
}

type expanded struct {
	input     string
	seed      types.UID
	expansion *declare.Expansion
	err       error
	bytes     int
	// expires is set if err is a timeout, and delay is how long it stands.
	expires time.Time
	delay   time.Duration
}

// NewExpansions returns an empty cache.
func NewExpansions() *Expansions {
	c := &Expansions{cores: NewGate(int64(max(1, runtime.GOMAXPROCS(0)/2)))}
	c.byParent = lru.NewWithEvictionFunc(0, func(_ lru.Key, entry any) { c.bytes -= entry.(expanded).bytes })
	return c
}

// InputDigest changes whenever the parent could declare anything else.
func InputDigest(parent *parentkind.Parent) string {
	return parent.Kind.Label + "/" + declare.InputDigest(parent.Declaration, &unstructured.Unstructured{Object: parent.Content})
}

func (c *Expansions) expand(parent *parentkind.Parent, seed types.UID, now time.Time) expanded {
	if c == nil {
		expansion, _, err := expand(parent, seed)
		return expanded{expansion: expansion, err: err}
	}
	cached, _ := c.byParent.Get(parent.UID)
	last, _ := cached.(expanded)
	if last.input == "" || last.seed != seed || last.input != InputDigest(parent) {
		last = expanded{}
	} else if last.expires.IsZero() || now.Before(last.expires) {
		return last
	}
	// The wait is short, as each expansion has a time limit.
	leave, _ := c.cores.Enter(context.Background(), parent.Namespace, 1)
	defer leave()
	began := time.Now()
	expansion, own, err := expand(parent, seed)
	entry := expanded{seed: seed, expansion: expansion, err: err, bytes: entryBytes}
	if expr.IsTimeout(err) {
		entry.delay = min(max(2*last.delay, firstRetry), longestRetry)
		entry.expires = time.Now().Add(entry.delay)
	}
	keep := func() {
		if entry.input = InputDigest(parent); err == nil {
			entry.bytes += own + expansion.Footprint()
		}
		c.keep(parent.UID, entry)
	}
	if time.Since(began) >= quickExpansion {
		keep()
	} else if err == nil {
		expansion.WhenCostly(keep)
	}
	return entry
}

// Forget drops what is kept for a parent that is gone.
func (c *Expansions) Forget(parent types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byParent.Remove(parent)
}

// keep never evicts the newest entry, whatever its size.
func (c *Expansions) keep(key lru.Key, entry expanded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byParent.Remove(key)
	c.byParent.Add(key, entry)
	for c.bytes += entry.bytes; c.bytes > keptBytes && c.byParent.Len() > 1; {
		c.byParent.RemoveOldest()
	}
}

// Expand returns what a parent declares.
func Expand(parent *parentkind.Parent) (*declare.Expansion, error) {
	expansion, _, err := expand(parent, parent.UID)
	return expansion, err
}

// expand also returns the footprint of a workflow that is the parent's own.
func expand(parent *parentkind.Parent, seed types.UID) (expansion *declare.Expansion, own int, err error) {
	workflow := parent.Kind.Workflow
	if workflow == nil {
		if workflow, err = declare.Compile(parent.Declaration); err != nil {
			return nil, 0, err
		}
		own = workflow.Footprint()
	}
	expansion, err = workflow.Expand(&unstructured.Unstructured{Object: parent.Content}, parent.Kind.Label, seed)
	return expansion, own, err
}
