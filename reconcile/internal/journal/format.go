// Package journal writes the event stream to a file, and folds such a file into
// the index that the process had. Brood never reads a journal to recover.
//
// A journal is JSON lines. A start line, which has the format's version, empties
// the index; the lines after it set the kinds of parent or apply one event. Each
// file begins with a start line and all that was held then, so it stands alone.
package journal

import (
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// formatVersion changes when a reader of the one before would go wrong.
const formatVersion = 1

// line has exactly one of Start, Kinds and Event.
type line struct {
	Time  time.Time `json:",omitzero"`
	Start *start    `json:",omitempty"`
	Kinds *[]kind   `json:",omitempty"`
	Event *event    `json:",omitempty"`
}

type start struct {
	FormatVersion int
}

type kind struct {
	parentkind.Binding
	// ParentKind is absent for the built-in Parent.
	ParentKind *v1alpha1.ParentKind `json:",omitempty"`
}

type event struct {
	Source watch.Source `json:",omitzero"`
	State  watch.State  `json:",omitempty"`
	Cause  string       `json:",omitempty"`
	// Rows are deleted first and put after, so a row that stays in its place is only put.
	Delete []row `json:",omitempty"`
	Put    []row `json:",omitempty"`
}

// row has exactly one field.
type row struct {
	Child       *index.Child       `json:",omitempty"`
	Object      *index.Object      `json:",omitempty"`
	Warning     *index.Warning     `json:",omitempty"`
	Controllers *index.Controllers `json:",omitempty"`
	Fetched     *index.Fetched     `json:",omitempty"`
	Backoff     *index.Backoff     `json:",omitempty"`
}

func wrap(r index.Row) (wrapped row) {
	switch r := r.(type) {
	case *index.Child:
		wrapped.Child = r
	case *index.Object:
		wrapped.Object = r
	case *index.Warning:
		wrapped.Warning = r
	case *index.Controllers:
		wrapped.Controllers = r
	case *index.Fetched:
		wrapped.Fetched = r
	case *index.Backoff:
		wrapped.Backoff = r
	}
	return wrapped
}

// unwrap returns nil for what is no row.
func (r row) unwrap() index.Row {
	switch {
	case r.Child != nil && r.Child.Resource != nil:
		return r.Child
	case r.Object != nil:
		return r.Object
	case r.Warning != nil:
		return r.Warning
	case r.Controllers != nil:
		return r.Controllers
	case r.Fetched != nil:
		return r.Fetched
	case r.Backoff != nil:
		return r.Backoff
	}
	return nil
}

func eventLine(e index.Event) line {
	recorded := &event{Source: e.Source, State: e.State, Cause: e.Cause}
	for _, change := range e.Changes {
		if change.Old != nil && (change.New == nil || !index.SameKey(change.Old, change.New)) {
			recorded.Delete = append(recorded.Delete, wrap(change.Old))
		}
		if change.New != nil {
			recorded.Put = append(recorded.Put, wrap(change.New))
		}
	}
	return line{Time: e.Time, Event: recorded}
}

func kindsLine(kinds []*parentkind.Kind) line {
	recorded := make([]kind, len(kinds))
	for i, k := range kinds {
		recorded[i] = kind{Binding: k.Binding, ParentKind: k.Source}
	}
	return line{Time: time.Now(), Kinds: &recorded}
}
