// Package watch turns what an API server holds into one stream of events.
//
// A [Discovery] says which kinds exist. A [Set] keeps one watch for each
// [Source] that it is given, shrinks every object to a record on receipt, and
// reports changes of records as [Event]s.
//
// Invariants:
//   - A list, first or repeated, is compared with the records held and becomes
//     one event. Nobody downstream sees half a list, or can tell it from changes.
//   - The events of one source are in order, and the Old of a change is the New
//     of the one before it.
//   - A source that cannot be read says so and keeps its records. Only the
//     server's word, or the end of the source, removes them.
//
// It is no part of Brood's library, and may change in any release.
package watch
