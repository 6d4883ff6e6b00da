package index

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Backoff delays the next request about something that a parent manages. It is
// a row because a refusal shows in the parent's status.
type Backoff struct {
	Parent  types.UID
	Subject Subject `json:",omitzero"`
	Until   time.Time
	// Reason and Message are set once the delay is worth reporting.
	Reason  string `json:",omitempty"`
	Message string `json:",omitempty"`
	// Digest stands for what was wanted. Once that changes, the backoff is void.
	Digest string `json:",omitempty"`
	// Invalid says that the server will refuse this object until it is edited.
	Invalid bool `json:",omitempty"`
	// Delays counts the waits so far, Failures the failed requests in a row,
	// and Repairs the times that someone else's change was undone.
	Delays, Failures, Repairs int32 `json:",omitempty"`
	// Version is the object's resource version after the last repair.
	Version string `json:",omitempty"`
}

// Subject is a child that is wanted, an Object that is to be cleaned up, or, if
// it is zero, the parent's history.
type Subject struct {
	Child, Item string    `json:",omitempty"`
	Object      types.UID `json:",omitempty"`
}

// Expiry is when the backoff is forgotten, so that the next failure is a first one.
func (b *Backoff) Expiry() time.Time { return b.Until.Add(time.Minute) }

// Equal reports whether other is the same record.
func (b *Backoff) Equal(other Row) bool {
	o, ok := other.(*Backoff)
	return ok && *b == *o
}

func (b *Backoff) table() string { return backoffTable }

func (b *Backoff) key() []byte {
	return key(string(b.Parent), b.Subject.Child, b.Subject.Item, string(b.Subject.Object))
}
