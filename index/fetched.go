package index

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
)

// Fetched is what was read, for one parent, of the children whose watch brings
// less than its expressions name: see [Kept.Unread].
type Fetched struct {
	Parent types.UID
	// Fields has the children by their UID. Unread is here the version that each read stands for.
	Fields map[types.UID]Kept
}

// Equal reports whether other is the same record.
func (f *Fetched) Equal(other Row) bool {
	o, ok := other.(*Fetched)
	return ok && f.Parent == o.Parent && maps.Equal(f.Fields, o.Fields)
}

func (f *Fetched) table() string { return fetchedTable }
func (f *Fetched) key() []byte   { return key(string(f.Parent)) }

// Fetched returns what was read of a parent's children.
func (s Snapshot) Fetched(parent types.UID) map[types.UID]Kept {
	if row := first[*Fetched](s.txn, fetchedTable, byKey, string(parent)); row != nil {
		return row.Fields
	}
	return nil
}
