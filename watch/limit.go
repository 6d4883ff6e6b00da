package watch

import "sync"

// trimFrom is the number of one namespace's records from which [Spec.Trim] is called.
const trimFrom = 4000

// Limit bounds the records that some watches together hold for each namespace.
// It is safe for concurrent use, and nil is no limit.
type Limit struct {
	most int

	mu   sync.Mutex
	used map[string]int
}

// NewLimit returns a limit of so many records for each namespace.
func NewLimit(most int) *Limit {
	return &Limit{most: most, used: map[string]int{}}
}

// allows reports whether one watch alone could hold so many.
func (l *Limit) allows(size int) bool {
	return l == nil || size <= l.most
}

func (l *Limit) hasRoom(namespace string, size int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.used[namespace]+size <= l.most
}

// resize changes one watch's share, and reports whether that fits.
func (l *Limit) resize(namespace string, from, to int) bool {
	if l == nil || from == to {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	used := l.used[namespace] - from + to
	if used > l.most {
		return false
	}
	if l.used[namespace] = used; used == 0 {
		delete(l.used, namespace)
	}
	return true
}
