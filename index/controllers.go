package index

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
)

// Standing says where a child's controller stands to the child's family.
type Standing string

// The standings.
const (
	// Outside does not have the family's label, so its children count.
	Outside Standing = "Outside"
	// Inside has the label, and its own event has yet to arrive.
	Inside Standing = "Inside"
	// Gone was deleted, and its children will be.
	Gone Standing = "Gone"
)

// Controllers is what was looked up, for one parent, about controllers that the
// index does not hold.
type Controllers struct {
	Parent    types.UID
	Standings map[types.UID]Standing
}

// Standing returns what is known of a controller, or "". c may be nil.
func (c *Controllers) Standing(controller types.UID) Standing {
	if c == nil {
		return ""
	}
	return c.Standings[controller]
}

// Equal reports whether other is the same record.
func (c *Controllers) Equal(other Row) bool {
	o, ok := other.(*Controllers)
	return ok && c.Parent == o.Parent && maps.Equal(c.Standings, o.Standings)
}

func (c *Controllers) table() string { return controllersTable }
func (c *Controllers) key() []byte   { return key(string(c.Parent)) }
