// Package problem is the one form in which Brood tells a user what to fix.
package problem

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/types"
)

// Reasons of conditions, Events and refused children. They are public.
const (
	ReasonAccepted       = "Accepted"
	ReasonAdopted        = "Adopted"
	ReasonChildRefused   = "ChildRefused"
	ReasonConflict       = "Conflict"
	ReasonContested      = "Contested"
	ReasonExpression     = "ExpressionFailed"
	ReasonFieldsDropped  = "FieldsDropped"
	ReasonForbidden      = "Forbidden"
	ReasonFunctionFailed = "FunctionFailed"
	ReasonHookFailed     = "HookFailed"
	ReasonInvalid        = "Invalid"
	ReasonLabelsRemoved  = "LabelsRemoved"
	ReasonNameTaken      = "NameTaken"
	ReasonOrphaned       = "Orphaned"
	ReasonPanicked       = "Panicked"
	ReasonRequestFailed  = "RequestFailed"
	ReasonStatusRefused  = "StatusRefused"
	ReasonStray          = "StrayFound"
	ReasonSyncError      = "SyncError"
	ReasonTooManyWatches = "TooManyWatches"
	ReasonUnknownKind    = "UnknownKind"
	ReasonUnmanaged      = "Unmanaged"
	ReasonUnreadable     = "Unreadable"
)

// IsRefusal reports whether a child's reason tells of a request that failed, and
// not of the child's health.
func IsRefusal(reason string) bool {
	switch reason {
	case ReasonForbidden, ReasonInvalid, ReasonRequestFailed, ReasonUnknownKind, ReasonNameTaken, ReasonLabelsRemoved, ReasonContested:
		return true
	}
	return false
}

// Problem is a reason and a message, as in a condition or an Event.
type Problem struct {
	Reason, Message string
}

// New formats a problem's message.
func New(reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// OfParent returns a parent's problem as its ParentKind shows it, given how many
// other parents have one too.
func (p Problem) OfParent(kind string, name types.NamespacedName, others int) Problem {
	who := kind + " " + strings.TrimPrefix(name.String(), "/")
	if others > 0 {
		who += fmt.Sprintf(" and %d more", others)
	}
	p.Message = who + ": " + p.Message
	return p.Clipped()
}

type reasonError struct {
	error
	reason string
}

func (e reasonError) Unwrap() error { return e.error }

// Wrap marks an error as one that a user must fix.
func Wrap(reason string, err error) error { return reasonError{err, reason} }

// Of returns the problem that an error was marked as, or nil.
func Of(err error) *Problem {
	if marked, ok := errors.AsType[reasonError](err); ok {
		return &Problem{Reason: marked.reason, Message: err.Error()}
	}
	return nil
}

// Clipped returns the problem with a message of one line and bounded length.
// It cuts the middle, since the object comes first and the fix last.
func (p Problem) Clipped() Problem {
	const half = 400
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, p.Message))
	if p.Message = string(runes); len(runes) > 2*half {
		p.Message = string(runes[:half]) + "…" + string(runes[len(runes)-half:])
	}
	return p
}
