package debounce

import (
	"slices"
)

// backlogShare gives the backlog one in so many syncs while changes are waiting too.
const backlogShare = 8

// Share says how workers are shared among groups of keys, such as namespaces.
//
// Any group may use the Shared workers. The Spare ones are only for a group that
// has no sync under way, so that a slow group keeps no other waiting. No more than
// Shared groups are served at once.
type Share[K comparable] struct {
	Group         func(K) string
	Shared, Spare int
}

// priority is why a key is due.
type priority uint8

const (
	changed priority = iota
	backlog
)

// lines holds the keys that are due, and takes the groups in turn. The queue's lock guards it.
type lines[K comparable] struct {
	Share[K]
	// turns has, for each priority, the groups that have keys in waiting.
	turns   [2][]string
	waiting [2]map[string][]K
	// running counts the syncs under way by group, and total all of them.
	running      map[string]int
	total, taken int
}

func newLines[K comparable](share Share[K]) *lines[K] {
	return &lines[K]{Share: share, waiting: [2]map[string][]K{{}, {}}, running: map[string]int{}}
}

func (l *lines[K]) add(key K, p priority) {
	group := l.Group(key)
	if len(l.waiting[p][group]) == 0 {
		l.turns[p] = append(l.turns[p], group)
	}
	l.waiting[p][group] = append(l.waiting[p][group], key)
}

// take returns the next key for which there is a worker.
func (l *lines[K]) take() (key K, p priority, ok bool) {
	order := [2]priority{changed, backlog}
	if l.taken%backlogShare == backlogShare-1 {
		order = [2]priority{backlog, changed}
	}
	full := l.total >= l.Shared
	if full && (l.total >= l.Shared+l.Spare || len(l.running) >= l.Shared) {
		return key, 0, false
	}
	for _, p := range order {
		at := slices.IndexFunc(l.turns[p], func(group string) bool { return !full || l.running[group] == 0 })
		if at < 0 {
			continue
		}
		group := l.turns[p][at]
		copy(l.turns[p][1:], l.turns[p][:at])
		l.turns[p] = l.turns[p][1:]
		keys := l.waiting[p][group]
		if l.waiting[p][group] = keys[1:]; len(keys) > 1 {
			l.turns[p] = append(l.turns[p], group)
		} else {
			delete(l.waiting[p], group)
		}
		return keys[0], p, true
	}
	return key, 0, false
}

func (l *lines[K]) begin(key K) {
	l.running[l.Group(key)]++
	l.total++
	l.taken++
}

func (l *lines[K]) end(key K) {
	group := l.Group(key)
	if l.running[group]--; l.running[group] == 0 {
		delete(l.running, group)
	}
	l.total--
}
