package index

import (
	"fmt"
	"iter"
	"time"

	"github.com/hashicorp/go-memdb"

	"brood.dev/brood/watch"
)

// The uses of the sources that are opened on demand. None can be a label's key,
// so they also stand in ParentRef.Label, for the rows that no label brings.
const (
	// ForSelection keeps a [Child] with its labels for every object.
	ForSelection = "(selection)"
	// ForWholeSelection also keeps the objects' JSON.
	ForWholeSelection = "(whole selection)"
	// ForSecretData is that for Secrets, with their data, which no other source has.
	ForSecretData = "(secret data)"
	// ForCauses keeps a Child for what may explain a workload, and a [Warning] for an Event.
	ForCauses = "(causes)"
	// ForViewRole keeps the ClusterRole "view" as an [Object].
	ForViewRole = "(view role)"
)

// IsSelection reports whether the sources of a use keep a row for every object.
func IsSelection(use string) bool {
	return use == ForSelection || use == ForWholeSelection || use == ForSecretData
}

// Opened is a source that was opened on demand. Unlike a [Gap], it has a row
// while it is live too: no row means that nothing has been read.
type Opened struct {
	Gap
	// Filled is true once it has been live, so that its rows are at worst stale.
	Filled bool
}

func (o *Opened) key() []byte { return key(openedKey(o.Source)...) }

func openedKey(source watch.Source) []string {
	return []string{source.Use, source.Namespace, source.Kind.Group, source.Kind.Kind, source.Version}
}

// Opened returns the state of an on-demand source, or nil if it is not open.
func (s Snapshot) Opened(source watch.Source) *Opened {
	return first[*Opened](s.txn, openedTable, byKey, openedKey(source)...)
}

// AllOpened returns the on-demand sources: all, those of a use, or those of a use and a namespace.
func (s Snapshot) AllOpened(useAndNamespace ...string) iter.Seq[*Opened] {
	return rows[*Opened](s.txn, openedTable, byKey, useAndNamespace...)
}

func applyOpened(txn *memdb.Txn, event Event) bool {
	old := first[*Opened](txn, openedTable, byKey, openedKey(event.Source)...)
	switch {
	case old != nil && old.State == event.State:
		return false
	case event.State == watch.Stopped:
		if old != nil {
			remove(txn, openedTable, old)
		}
		return true
	}
	opened := &Opened{Gap: Gap{Source: event.Source, State: event.State, Since: event.Time, Cause: event.Cause}, Filled: event.State == watch.Live}
	if old != nil && !opened.Filled {
		opened.Filled = old.Filled
		opened.follow(&old.Gap)
	}
	must(txn.Insert(openedTable, opened))
	return true
}

// events returns what brings an empty index to hold the row.
func (o *Opened) events() []Event {
	at := func(state watch.State, cause string, when time.Time) Event {
		return Event{Source: o.Source, Time: when, State: state, Cause: cause}
	}
	if o.Filled && o.State != watch.Live {
		return []Event{at(watch.Live, "", o.Since), at(o.State, o.Cause, o.Since)}
	}
	return []Event{at(o.State, o.Cause, o.Since)}
}

// OnDemandSpec returns the watch that feeds a source of the projection's kind.
func (p *Projection) OnDemandSpec(source watch.Source) watch.Spec[Row] {
	spec := p.Spec(source.Namespace)
	spec.Use, spec.Revision = source.Use, fmt.Sprint(spec.Revision, p.Resource)
	spec.Project = func(obj watch.Object) Row { return p.selected(obj, source) }
	if source.Use == ForSecretData {
		spec.Form = watch.Whole
	}
	if source.Use == ForCauses {
		spec.Project = p.cause
	}
	return spec
}
