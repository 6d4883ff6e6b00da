package index

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/go-memdb"

	"brood.dev/brood/watch"
)

// Row is a [Child], an [Object], a [Warning], a [Controllers] or a [Backoff].
type Row interface {
	Equal(other Row) bool
	table() string
	keyed
}

// Event is a step of one source of rows.
type Event = watch.Event[Row]

// Index is safe for concurrent use.
type Index struct {
	db *memdb.MemDB
}

// New returns an empty index.
func New() *Index {
	db, err := memdb.NewMemDB(newSchema())
	must(err)
	// A snapshot is a database that tracks no watch channels. Nothing waits on
	// them here, and tracking makes a large transaction compare whole trees.
	return &Index{db: db.Snapshot()}
}

// Apply folds one event in. It reports whether the state of the event's source
// changed. An event with no state comes from no watch, and has only changes.
func (ix *Index) Apply(event Event) bool {
	txn := ix.db.Txn(true)
	defer txn.Commit()
	for _, change := range event.Changes {
		if change.Old != nil && change.Old.table() != childTable {
			remove(txn, change.Old.table(), change.Old)
		}
		if change.New != nil && change.New.table() != childTable {
			must(txn.Insert(change.New.table(), change.New))
		}
	}
	applyChildren(txn, event.Changes)
	if event.Source.Use != "" {
		return applyOpened(txn, event)
	}
	return event.State != "" && applyState(txn, event)
}

func remove(txn *memdb.Txn, table string, row keyed) {
	if err := txn.Delete(table, row); err != memdb.ErrNotFound { //nolint:errorlint // memdb does not wrap it.
		must(err)
	}
}

// must stops on an error of memdb's. Those mean a table or index that the
// schema lacks, which no input can cause.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("index: %w", err))
	}
}

// Put returns the event that sets a row which no watch brings.
func Put(row Row) Event {
	return Event{Changes: []watch.Change[Row]{{New: row}}}
}

// Delete returns the event that undoes a [Put].
func Delete(row Row) Event {
	return Event{Changes: []watch.Change[Row]{{Old: row}}}
}

// SameKey reports whether putting one row would replace the other.
func SameKey(a, b Row) bool {
	return a.table() == b.table() && bytes.Equal(a.key(), b.key())
}
