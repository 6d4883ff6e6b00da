package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RunHistory is what Brood remembers of one parent, which owns it.
//
// +kubebuilder:object:root=true
type RunHistory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// FormatVersion is the version of this object's format.
	FormatVersion int32 `json:"formatVersion"`

	// Result is the final status that keepResult keeps, for a parent whose own
	// status is in other words.
	// +optional
	Result *KeptResult `json:"result,omitempty"`
}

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
