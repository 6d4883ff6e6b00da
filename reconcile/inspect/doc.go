// Package inspect gives Brood's commands the controller's own decisions, so that
// what they print is what the controller does. Only [Finalizers] changes anything.
//
// It is public only because the commands live outside package reconcile. It is
// no part of the library, and may change in any release.
package inspect
