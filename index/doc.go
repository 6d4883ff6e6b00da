// Package index folds the events of package watch into a table of children,
// keyed by the parent that their labels name.
//
// Invariants:
//   - The same events give the same index. It has no clock and no client.
//   - An event is applied whole, so a [Snapshot] never shows half a list.
//   - Rows are never changed, and may be shared freely.
//   - What cannot be seen is a row too: a [Gap].
//
// It is no part of Brood's library, and may change in any release.
package index
