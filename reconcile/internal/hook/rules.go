package hook

import (
	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
)

// Rules are what differs between Brood's hooks and Metacontroller's.
type Rules struct {
	// Claims finds the children by [Claim], and not by the parent's label.
	Claims bool
	// KeepsFinalizing goes on calling the finalize hook, for the status, once it has let the parent go.
	KeepsFinalizing bool
	// FailureReason, if set, is that of a second Event about a failure, for existing alerts to find.
	FailureReason string
	// Ignores reports whether a reply moves no child. The last is the one that lets a deleted parent go.
	Ignores func(reply *Reply, last bool) bool

	clearsStatus  bool // a reply with no status has an empty one
	allowsRepeats bool // of a child that is listed twice, the last counts
	hidesMark     bool // the hook is not shown Brood's child label

	// controller returns that field of a request.
	controller func(*parentkind.Kind) any
	// manages reports whether an object may be changed and deleted.
	manages func(Input, *index.Child) bool
	// compare checks a child that is missing or current, and sets its write and its state.
	compare func(Input, *child) error
}

// ownRules manage what Brood has created for the hook, by server-side apply.
var ownRules = Rules{
	Ignores:    func(reply *Reply, _ bool) bool { return !reply.HasChildren },
	controller: parentKind, manages: Input.created, compare: Input.compareApplied,
}

// metacontrollerRules manage whatever the parent controls, by a three-way merge.
var metacontrollerRules = Rules{
	Claims: true, KeepsFinalizing: true, FailureReason: problem.ReasonSyncError,
	Ignores:      func(_ *Reply, last bool) bool { return last },
	clearsStatus: true, allowsRepeats: true, hidesMark: true,
	controller: compositeController, manages: Input.controls, compare: Input.compareMerged,
}

// RulesOf returns the rules of a kind's hook.
func RulesOf(kind *parentkind.Kind) *Rules {
	if kind.Compatible() {
		return &metacontrollerRules
	}
	return &ownRules
}
