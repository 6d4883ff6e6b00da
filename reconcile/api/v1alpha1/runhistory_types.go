package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// HistoryFormatVersion is the format of RunHistory that this package describes.
// Brood leaves a history of any other format, and its parent, alone.
const HistoryFormatVersion = 1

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

	Ledger `json:",inline"`

	// Result is the final status that keepResult keeps, for a parent whose own
	// status is in other words.
	// +optional
	Result *KeptResult `json:"result,omitempty"`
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

	// RetryRequested asks for one more try of an instance whose last try failed,
	// at once and whatever its `retries`. Brood clears it when that try ends.
	// +optional
	RetryRequested bool `json:"retryRequested,omitempty"`

	// AppliedFields is a digest of the fields that Brood owned when it last
	// applied a long-lived child. Any other set of fields means drift.
	// +optional
	AppliedFields string `json:"appliedFields,omitempty"`
}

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
}

// TryStage is how far a try has come.
// +kubebuilder:validation:Enum=Claimed;Created;Started;Stopping
type TryStage string

// The stages of a try.
const (
	TryClaimed  TryStage = "Claimed"  // its object may or may not exist yet
	TryCreated  TryStage = "Created"  // its object has been seen, and is never created again
	TryStarted  TryStage = "Started"  // its object has been seen running
	TryStopping TryStage = "Stopping" // it was deleted and has been counted as failed, but its Pods may still run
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
