package index

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
)

// Standing says where a child's controller stands to the child's family.
type Standing string

// The standings.
const (
	// Outside is not of the family.
	Outside Standing = "Outside"
	// Inside has the family's label, or is selected.
	Inside Standing = "Inside"
	// Between matches the family's selector, which does not cover its kind.
	Between Standing = "Between"
	// Gone was deleted, as its children soon will be.
	Gone Standing = "Gone"
	// Unread could not be read, and is to be read again.
	Unread Standing = "Unread"
)

// Lookup is what a read of one controller found.
type Lookup struct {
	Standing Standing
	// Namespace is where a namespaced controller that is Gone was looked for.
	Namespace string `json:",omitempty"`
	// Controller is the controller's own, if it has one.
	Controller Owner `json:",omitzero"`
	// Cause and Since, in Unix seconds, are those of the first of a run of failed reads.
	Cause string `json:",omitempty"`
	Since int64  `json:",omitempty"`
	// Expires, if set, is when to read it again, in Unix seconds.
	Expires int64 `json:",omitempty"`
}

// Controllers is what was looked up, for one parent, about controllers that the
// index does not hold.
type Controllers struct {
	Parent  types.UID
	Lookups map[types.UID]Lookup
}

// Equal reports whether other is the same record.
func (c *Controllers) Equal(other Row) bool {
	o, ok := other.(*Controllers)
	return ok && c.Parent == o.Parent && maps.Equal(c.Lookups, o.Lookups)
}

func (c *Controllers) table() string { return controllersTable }
func (c *Controllers) key() []byte   { return key(string(c.Parent)) }
