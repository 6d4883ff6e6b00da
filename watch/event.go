package watch

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AllNamespaces is the namespace of an on-demand source that has every object of
// a namespaced kind, whatever other sources have of single namespaces.
const AllNamespaces = "*"

// Source identifies one watch.
type Source struct {
	Kind schema.GroupKind
	// Label is a key that the objects must carry. Empty selects all.
	Label string
	// Namespace is empty for all namespaces, and for cluster-scoped kinds.
	Namespace string
	// Use is set for a source that is opened on demand, and tells it from others
	// of its kind. Such a source is for one Version of the kind.
	Use     string `json:",omitempty"`
	Version string `json:",omitempty"`
}

// State says how far the records of a source can be trusted.
type State string

// The states of a source.
const (
	// Listing has not yet finished its first list.
	Listing State = "Listing"
	// Live follows the server.
	Live State = "Live"
	// Failing cannot read the server, and holds what it last saw.
	Failing State = "Failing"
	// Forbidden is Failing for want of a permission.
	Forbidden State = "Forbidden"
	// OverLimit has more objects than its [Limit] leaves room for, and holds nothing.
	OverLimit State = "OverLimit"
	// Stopped is no longer wanted, and holds nothing.
	Stopped State = "Stopped"
)

func (s State) failing() bool { return s == Failing || s == Forbidden }

// Record is what a projection keeps of an object. It is never changed.
type Record[R any] interface {
	// Equal reports whether a change from the other record is no news.
	Equal(other R) bool
}

// Change replaces a record. Old is zero for a new object, New for a deleted one.
type Change[R any] struct {
	Old, New R
}

// Event is a step of one source, to be applied whole.
type Event[R any] struct {
	Source  Source
	Time    time.Time
	Changes []Change[R]
	// State is that of the source after this event.
	State State
	// Cause says why the source is Failing or Forbidden, and how to fix it.
	Cause string
}
