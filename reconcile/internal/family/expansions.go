package family

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const (
	keptExpansions = 128
	// One parent within its limits can hold tens of megabytes, so a count is not enough.
	keptBytes = 64 << 20
	// A smaller expansion is cheaper to make again than to keep for every parent.
	fewestKeptInstances = 8
)

// Expansions saves rendering every child of a large parent on each of its
// syncs. It changes no result, and is safe for concurrent use.
type Expansions struct {
	byParent *lru.Cache

	// mu is held to add, and so whenever an entry is evicted.
	mu    sync.Mutex
	bytes int
}

type expanded struct {
	input     string
	expansion *declare.Expansion
	err       error
	bytes     int
}

// NewExpansions returns an empty cache.
func NewExpansions() *Expansions {
	c := &Expansions{}
	c.byParent = lru.NewWithEvictionFunc(keptExpansions, func(_ lru.Key, entry any) { c.bytes -= entry.(expanded).bytes })
	return c
}

// InputDigest changes whenever the parent could declare anything else.
func InputDigest(parent *parentkind.Parent) string {
	return parent.Kind.Label + "/" + declare.InputDigest(parent.Declaration, &unstructured.Unstructured{Object: parent.Content})
}

func (c *Expansions) expand(parent *parentkind.Parent) (*declare.Expansion, error) {
	if c == nil {
		return Expand(parent)
	}
	if entry, ok := c.byParent.Get(parent.UID); ok && entry.(expanded).input == InputDigest(parent) {
		return entry.(expanded).expansion, entry.(expanded).err
	}
	expansion, own, err := expand(parent)
	if err != nil || expansion.Len() >= fewestKeptInstances {
		bytes := 0
		if err == nil {
			bytes = own + expansion.Footprint()
		}
		c.keep(parent.UID, expanded{InputDigest(parent), expansion, err, bytes})
	}
	return expansion, err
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
	expansion, _, err := expand(parent)
	return expansion, err
}

// expand also returns the footprint of a workflow that is the parent's own.
func expand(parent *parentkind.Parent) (expansion *declare.Expansion, own int, err error) {
	workflow := parent.Kind.Workflow
	if workflow == nil {
		if workflow, err = declare.Compile(parent.Declaration); err != nil {
			return nil, 0, err
		}
		own = workflow.Footprint()
	}
	expansion, err = workflow.Expand(&unstructured.Unstructured{Object: parent.Content}, parent.Kind.Label)
	return expansion, own, err
}
