package index

import (
	"time"

	"github.com/hashicorp/go-memdb"

	"brood.dev/brood/watch"
)

// Gap is a source whose rows may be missing or stale.
type Gap struct {
	watch.Source
	// State is Listing, Failing or Forbidden.
	State watch.State
	// Since is when the source was last live or refused, or else when it began.
	Since time.Time
	Cause string
}

func (g *Gap) key() []byte {
	return key(g.Label, g.Kind.Group, g.Kind.Kind, g.Namespace)
}

// follow keeps the start of a gap whose state has changed. A refusal may be tolerated
// for ever, so a failure after it starts afresh, and has its time to pass.
func (g *Gap) follow(old *Gap) {
	if old.State != watch.Live && old.State != watch.Forbidden {
		g.Since = old.Since
	}
}

// applyState keeps rows for gaps only, so that asking what cannot be seen costs
// nothing while all is well, however many watches there are.
func applyState(txn *memdb.Txn, event Event) bool {
	source := event.Source
	old := first[*Gap](txn, gapTable, byKey, source.Label, source.Kind.Group, source.Kind.Kind, source.Namespace)
	if event.State == watch.Live || event.State == watch.Stopped {
		if old != nil {
			remove(txn, gapTable, old)
		}
		return old != nil || event.State == watch.Stopped
	}
	gap := &Gap{Source: source, State: event.State, Since: event.Time, Cause: event.Cause}
	if old != nil {
		if old.State == gap.State {
			return false
		}
		gap.follow(old)
	}
	must(txn.Insert(gapTable, gap))
	return true
}
