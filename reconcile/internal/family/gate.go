package family

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Gate bounds how much of a resource each namespace uses at once. It is safe for concurrent use.
type Gate struct {
	each int64

	mu         sync.Mutex
	namespaces map[string]*allotment
}

type allotment struct {
	*semaphore.Weighted
	users int
}

// NewGate returns a gate that lets each namespace use the given amount.
func NewGate(each int64) *Gate {
	return &Gate{each: each, namespaces: map[string]*allotment{}}
}

// Enter waits until a namespace has room for an amount, which counts as no more
// than all that it may use. The function that it returns gives the room back.
func (g *Gate) Enter(ctx context.Context, namespace string, amount int64) (leave func(), err error) {
	g.mu.Lock()
	a := g.namespaces[namespace]
	if a == nil {
		a = &allotment{Weighted: semaphore.NewWeighted(g.each)}
		g.namespaces[namespace] = a
	}
	a.users++
	g.mu.Unlock()

	forget := func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if a.users--; a.users == 0 {
			delete(g.namespaces, namespace)
		}
	}
	amount = min(amount, g.each)
	if err := a.Acquire(ctx, amount); err != nil {
		forget()
		return nil, err
	}
	return func() {
		a.Release(amount)
		forget()
	}, nil
}
