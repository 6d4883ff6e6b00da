package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Parent shows how a family of objects is doing. Any object with the label
// brood.dev/parent, set to this Parent's name or UID, is its child, and so is
// what its selector matches.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=brood
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Progress",type=string,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.counts.failed`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Parent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which children count, and which Brood creates. Every field is optional.
	// +optional
	Spec ParentSpec `json:"spec,omitzero"`

	// Status is rebuilt by Brood from the children. Until then its
	// observedGeneration is 0, which tells deployment tools to wait.
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status ParentStatus `json:"status,omitzero"`
}

// ParentSpec says which children count, and which Brood creates.
type ParentSpec struct {
	// Selector makes children of the objects in this namespace that it matches,
	// besides those with the label. It covers the kinds that the ClusterRole view
	// can list. Brood never changes an object because it is selected.
	// +optional
	Selector *LabelSelector `json:"selector,omitempty"`

	// MinChildren keeps the parent Pending while it has fewer children.
	// The default is 1, or 0 when children are declared.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinChildren *int32 `json:"minChildren,omitempty"`

	// ChildNamespaces lists the other namespaces whose objects may be children.
	// Such a child also needs the label brood.dev/parent-namespace. Whoever
	// reads the parent reads its children's names and messages.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	ChildNamespaces []string `json:"childNamespaces,omitempty"`

	// KeepResult keeps a Succeeded or Failed status when the children are
	// cleaned up, until the parent's spec changes or unfinished work appears.
	// A failed Job that is cleaned up before the others end is forgotten.
	// +optional
	KeepResult bool `json:"keepResult,omitempty"`

	// Overrides change how some children count, for this parent only. For each
	// child, the first that matches wins.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Overrides []Override `json:"overrides,omitempty"`

	Declaration `json:",inline"`
}

// State is the state of a child, or the phase of a parent.
// +kubebuilder:validation:Enum=Pending;Running;Ready;Succeeded;Degraded;Failed;Suspended;Unknown;Aborted
type State string

// The states. A parent is never Aborted.
const (
	StatePending   State = "Pending"   // not yet as desired
	StateRunning   State = "Running"   // work that will end is under way
	StateReady     State = "Ready"     // long-lived and as desired
	StateSucceeded State = "Succeeded" // ended well
	StateDegraded  State = "Degraded"  // broken now, may recover
	StateFailed    State = "Failed"    // ended badly
	StateSuspended State = "Suspended" // paused on purpose
	StateUnknown   State = "Unknown"   // cannot tell
	StateAborted   State = "Aborted"   // declared, and will not start
)

// ParentStatus sums up a parent's children. It does not grow with their number.
type ParentStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	Summary `json:",inline"`

	// Conditions are Ready (the phase is Ready or Succeeded), Complete
	// (Succeeded) and Stalled (Failed).
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Summary is what a family of children comes to.
type Summary struct {
	// Phase is the state of the family as a whole.
	// +optional
	Phase State `json:"phase,omitempty"`

	// Progress is the number of Ready and Succeeded children, out of all.
	// +optional
	Progress string `json:"progress,omitempty"`

	// Message gives the main reason for the phase.
	// +optional
	Message string `json:"message,omitempty"`

	// Counts gives the number of children in each state.
	// +optional
	Counts Counts `json:"counts"`

	// Kinds lists the kinds of the children, as Kind.group. While one of them
	// cannot be read, its children are not taken for deleted.
	// +optional
	// +listType=atomic
	Kinds []string `json:"kinds,omitempty"`

	// Problems lists at most 10 children that are not Ready, Succeeded or
	// Running, the worst first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Problems []ChildStatus `json:"problems,omitempty"`
}

// Counts gives the number of children in each state.
type Counts struct {
	// Total is the number of children that count.
	Total int32 `json:"total"`
	// Pending children are not yet as desired.
	Pending int32 `json:"pending"`
	// Running children do work that will end.
	Running int32 `json:"running"`
	// Ready children are long-lived and as desired.
	Ready int32 `json:"ready"`
	// Succeeded children ended well.
	Succeeded int32 `json:"succeeded"`
	// Degraded children are broken now, and may recover.
	Degraded int32 `json:"degraded"`
	// Failed children ended badly.
	Failed int32 `json:"failed"`
	// Suspended children are paused on purpose.
	Suspended int32 `json:"suspended"`
	// Unknown children cannot be judged.
	Unknown int32 `json:"unknown"`
	// Aborted children are declared, and will not start.
	Aborted int32 `json:"aborted"`
}

// ChildStatus names a child and says how it is doing.
type ChildStatus struct {
	// APIGroup is the child's API group, empty for the core group.
	// +optional
	APIGroup string `json:"apiGroup"`
	// Kind is the child's kind.
	Kind string `json:"kind"`
	// Namespace is the child's namespace, empty for a cluster-scoped child.
	// +optional
	Namespace string `json:"namespace"`
	// Name is the child's name.
	Name string `json:"name"`
	// State is the child's state.
	State State `json:"state"`
	// Reason names what decided the state.
	// +optional
	Reason string `json:"reason"`
	// Message gives the detail.
	// +optional
	Message string `json:"message"`
}

// ParentList is a list of Parents.
//
// +kubebuilder:object:root=true
type ParentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Parent `json:"items"`
}
