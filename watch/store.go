package watch

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// keeper is where a stream puts what it reads: a store, or partitions.
type keeper[R any] interface {
	// beginList comes before each list, and replace at its end.
	beginList()
	replace(listed map[types.NamespacedName]R, state State)
	// admits is asked of each object, before it is made a record.
	admits(namespace string) bool
	// put takes no record for an object that is not worth one.
	put(name types.NamespacedName, record R)
	remove(name types.NamespacedName)
	report(state State, cause string)
	current() State
	halt()
}

// isNone reports whether a record is a nil interface.
func isNone[R any](record R) bool { return any(record) == nil }

// store holds the records of one source and turns news of them into events. It
// shares the records with whoever keeps the events, and so costs only its keys.
// One goroutine uses it at a time.
type store[R Record[R]] struct {
	source  Source
	sink    func(Event[R])
	records map[types.NamespacedName]R
	state   State
	cause   string
}

func (s *store[R]) put(name types.NamespacedName, record R) {
	if isNone(record) {
		s.remove(name)
		return
	}
	old, held := s.records[name]
	if held && record.Equal(old) {
		return
	}
	s.records[name] = record
	s.emit([]Change[R]{{Old: old, New: record}})
}

// remove trusts the held record over the object that came with the deletion:
// only the record is known downstream.
func (s *store[R]) remove(name types.NamespacedName) {
	if old, held := s.records[name]; held {
		delete(s.records, name)
		s.emit([]Change[R]{{Old: old}})
	}
}

// replace takes a list, and reports how it differs from what was held.
func (s *store[R]) replace(listed map[types.NamespacedName]R, state State) {
	changes := slices.Grow([]Change[R](nil), max(0, len(listed)-len(s.records)))
	for name, old := range s.records {
		if _, ok := listed[name]; !ok {
			changes = append(changes, Change[R]{Old: old})
		}
	}
	for name, record := range listed {
		if old, held := s.records[name]; held && record.Equal(old) {
			listed[name] = old
		} else {
			changes = append(changes, Change[R]{Old: old, New: record})
		}
	}
	s.records = listed
	if state != s.state {
		s.state, s.cause = state, ""
	} else if len(changes) == 0 {
		return
	}
	s.emit(changes)
}

// report tells of a change of state. The first cause stands for as long as the
// state does, so that a fault whose wording varies is reported once.
func (s *store[R]) report(state State, cause string) {
	if state != s.state {
		s.state, s.cause = state, cause
		s.emit(nil)
	}
}

func (s *store[R]) current() State   { return s.state } //nolint:unused // It is called through keeper, which the linter cannot follow.
func (*store[R]) admits(string) bool { return true }    //nolint:unused // It is called through keeper, which the linter cannot follow.
func (*store[R]) beginList()         {}                 //nolint:unused // It is called through keeper, which the linter cannot follow.
func (*store[R]) halt()              {}                 //nolint:unused // It is called through keeper, which the linter cannot follow.

func (s *store[R]) emit(changes []Change[R]) {
	s.sink(Event[R]{Source: s.source, Time: time.Now(), Changes: changes, State: s.state, Cause: s.cause})
}
