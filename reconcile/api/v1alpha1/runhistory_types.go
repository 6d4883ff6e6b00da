package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// HistoryFormatVersion is the format of a RunHistory that every release of Brood
// can read. Brood leaves a history of a format that it does not know, and its parent, alone.
const HistoryFormatVersion = 1

// HistoryFormatRounds is the format of a RunHistory that holds rounds, outputs or approvals.
const HistoryFormatRounds = 2

// RunHistory is what Brood remembers of one parent, which owns it. If it is
// deleted, finished work whose objects are gone runs again.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.metadata.ownerReferences[0].kind`
// +kubebuilder:printcolumn:name="Parent",type=string,JSONPath=`.metadata.ownerReferences[0].name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RunHistory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// FormatVersion is the version of this object's format.
	FormatVersion int32 `json:"formatVersion"`

	// Parent outlives the owner reference, so that a successor can adopt the history.
	// +optional
	Parent *HistoryParent `json:"parent,omitempty"`

	Ledger `json:",inline"`

	// Result is the final status that keepResult keeps, for a parent whose own
	// status is in other words.
	// +optional
	Result *KeptResult `json:"result,omitempty"`
}

// HistoryParent names the parent that a history was made for.
type HistoryParent struct {
	// APIGroup is its API group.
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`
	// Kind is its kind.
	Kind string `json:"kind"`
	// Name is its name.
	Name string `json:"name"`
	// FirstUID is its UID, from which the names and instance labels of the
	// children are made, whoever has adopted them since.
	FirstUID types.UID `json:"firstUID"`
	// CreatedAt is when the latest parent to have this history was created. It tells
	// the newest of several after a restore, which resets their own dates.
	// +optional
	CreatedAt Timestamp `json:"createdAt,omitzero"`
}

// Ledger is the history of a parent's declared children.
type Ledger struct {
	// Runs has an entry for each instance that has been started or seeded.
	// +optional
	// +listType=atomic
	Runs []Run `json:"runs,omitempty"`

	// Aborted lists the children that an Event has reported as aborted.
	// +optional
	// +listType=atomic
	Aborted []string `json:"aborted,omitempty"`

	// Rounds has the last 20 rounds, oldest first. It is empty while the parent
	// is in its first round and nothing has needed a record of that.
	// +optional
	// +listType=atomic
	Rounds []Round `json:"rounds,omitempty"`
	// LastFailedRound is the number of the latest round that failed, whose objects stay.
	// +optional
	LastFailedRound int32 `json:"lastFailedRound,omitempty"`
	// Schedule is the active schedule.
	// +optional
	Schedule ScheduleRecord `json:"schedule,omitzero"`

	// Approved lists the children that have been approved in this round. A
	// long-lived one is NAME@DIGEST, with a digest of the approved objects.
	// +optional
	// +listType=atomic
	Approved []string `json:"approved,omitempty"`
	// Requests are cleared as Brood acts on them.
	// +optional
	Requests RoundRequests `json:"requests,omitzero"`
}

// Round is one pass over the steps that run once and do not repeat.
type Round struct {
	// Number counts from 1.
	Number int32 `json:"number"`
	// ScheduledAt is when it was due or asked for.
	// +optional
	ScheduledAt Timestamp `json:"scheduledAt,omitzero"`
	// UnmetSince is when the first of the failed rounds just before it was due, if
	// those are no longer kept.
	// +optional
	UnmetSince Timestamp `json:"unmetSince,omitzero"`
	// StartedAt is when it started.
	// +optional
	StartedAt Timestamp `json:"startedAt,omitzero"`
	// EndedAt is when it ended.
	// +optional
	EndedAt Timestamp `json:"endedAt,omitzero"`

	// Result is Succeeded or Failed, once it has ended.
	// +optional
	Result State `json:"result,omitempty"`
	// Reason is StepFailed, Cancelled or TimedOut. The last two are set while its tries are still stopping.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message gives the reason's detail.
	// +optional
	Message string `json:"message,omitempty"`
	// CancelledAgain says that its runOn steps are stopped too.
	// +optional
	CancelledAgain bool `json:"cancelledAgain,omitempty"`

	// TimeoutFrom is the time from which roundTimeout counts. A retry or a suspension moves it.
	// +optional
	TimeoutFrom Timestamp `json:"timeoutFrom,omitzero"`
	// SuspendedAt is set while the parent is suspended during the round.
	// +optional
	SuspendedAt Timestamp `json:"suspendedAt,omitzero"`
}

// The reasons for which a round fails.
const (
	RoundStepFailed = "StepFailed"
	RoundCancelled  = "Cancelled"
	RoundTimedOut   = "TimedOut"
)

// ScheduleRecord keeps a new or edited schedule from firing for the past.
type ScheduleRecord struct {
	// Cron is the cron line, with its time zone.
	Cron string `json:"cron"`
	// Since is when Brood first saw it.
	Since Timestamp `json:"since"`
}

// RoundRequests is what has been asked of a parent's rounds.
type RoundRequests struct {
	// Start asks for a new round as soon as none is under way, and is its scheduledAt.
	// +optional
	Start Timestamp `json:"start,omitzero"`
	// Cancel is how often the round under way has been asked to stop.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Cancel int32 `json:"cancel,omitempty"`
	// Reopen asks for the latest round to go on, though it has ended.
	// +optional
	Reopen bool `json:"reopen,omitempty"`
}

// Run is the history of one instance.
type Run struct {
	// Child is the name under which the instance is declared.
	Child string `json:"child"`
	// Item is the instance's item as text. A long one is cut, and ends in a digest.
	// +optional
	Item string `json:"item,omitempty"`

	// Tries is the number of tries that have ended.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Tries int32 `json:"tries,omitempty"`
	// Current is the try that holds a slot.
	// +optional
	Current *Try `json:"current,omitempty"`

	// LastSuccess is when a try last ended well.
	// +optional
	LastSuccess Timestamp `json:"lastSuccess,omitzero"`
	// LastFailure is when a try last ended badly.
	// +optional
	LastFailure Timestamp `json:"lastFailure,omitzero"`
	// FailuresInARow is the number of failures since the last success.
	// +optional
	// +kubebuilder:validation:Minimum=0
	FailuresInARow int32 `json:"failuresInARow,omitempty"`
	// LastDuration is how long the last try took, such as 1m30s.
	// +optional
	LastDuration string `json:"lastDuration,omitempty"`
	// Reason names the cause of the last try's failure.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message gives its detail. A history with very many failures keeps only some.
	// +optional
	Message string `json:"message,omitempty"`

	// Round is the round of the last try that has ended. None means the first.
	// +optional
	Round int32 `json:"round,omitempty"`
	// Digest identifies the rendered object of that try.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Superseded says that the current try's result will be dropped, because a
	// step that it depends on runs again.
	// +optional
	Superseded bool `json:"superseded,omitempty"`

	// Output is the termination message of the last success, if an expression names it.
	// +optional
	Output string `json:"output,omitempty"`
	// NoOutput says why there is none.
	// +optional
	NoOutput NoOutput `json:"noOutput,omitempty"`

	// RetryRequested asks for one more try of an instance whose last try failed,
	// or that repeats, at once and whatever its `retries`. Brood clears it when that try ends.
	// +optional
	RetryRequested bool `json:"retryRequested,omitempty"`

	// AppliedFields is a digest of the fields that Brood owned when it last
	// applied a long-lived child. Any other set of fields means drift.
	// +optional
	AppliedFields string `json:"appliedFields,omitempty"`
}

// NoOutput says why a try that succeeded has no output.
// +kubebuilder:validation:Enum=Empty;Lost;Cut;NoRoom
type NoOutput string

// The causes of a missing output.
const (
	OutputEmpty  NoOutput = "Empty"  // the container wrote none
	OutputLost   NoOutput = "Lost"   // the Pod was gone before it was read
	OutputCut    NoOutput = "Cut"    // it is as long as the kubelet allows
	OutputNoRoom NoOutput = "NoRoom" // the parent's outputs are at their limit
)

// Try is one object of a run-once instance.
type Try struct {
	// Stage is how far the try has come.
	Stage TryStage `json:"stage"`
	// APIGroup is the object's API group.
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Name is the object's name.
	Name string `json:"name"`
	// UID is the object's UID, once it has been seen.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// Round is the round that it belongs to, where rounds are recorded.
	// +optional
	Round int32 `json:"round,omitempty"`
	// Digest identifies its rendered object, unless it repeats.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Cause is the trouble that its Pod was last seen in. It explains a failure
	// that takes the Pod with it.
	// +optional
	Cause string `json:"cause,omitempty"`
}

// TryStage is how far a try has come.
// +kubebuilder:validation:Enum=Claimed;Created;Started;Stopping
type TryStage string

// The stages of a try.
const (
	TryClaimed  TryStage = "Claimed"  // its object may or may not exist yet
	TryCreated  TryStage = "Created"  // its object has been seen, and is never created again
	TryStarted  TryStage = "Started"  // its object has been seen running
	TryStopping TryStage = "Stopping" // it was deleted or cancelled and has been counted as failed, but its Pods may still run
)

// Timestamp is an RFC 3339 time that may have a fraction of a second.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Format=date-time
// +kubebuilder:object:generate=false
type Timestamp struct {
	time.Time `json:"-"`
}

// DeepCopyInto copies t into out.
func (t *Timestamp) DeepCopyInto(out *Timestamp) { *out = *t }

// KeptResult is a Succeeded or Failed status.
type KeptResult struct {
	// SpecDigest identifies the spec that the parent had.
	SpecDigest string `json:"specDigest"`

	Summary `json:",inline"`
}

// RunHistoryList is a list of RunHistories.
//
// +kubebuilder:object:root=true
type RunHistoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RunHistory `json:"items"`
}
