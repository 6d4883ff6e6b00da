package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// HealthRule says how to judge the children of one kind. Of two HealthRules
// for one kind, the older wins.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=brood
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type HealthRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the kind and gives its rules.
	Spec HealthRuleSpec `json:"spec"`

	// Status says whether the HealthRule is active.
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status HealthRuleStatus `json:"status,omitzero"`
}

// HealthRuleSpec names a kind and gives its rules.
type HealthRuleSpec struct {
	// Kind is the kind to judge, as Kind.group or in any of kubectl's spellings.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Kind string `json:"kind"`

	// Rules are tried in order, and the first match wins. With no match, the
	// built-in rules decide.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Rules []Rule `json:"rules"`
}

// Rule gives a state to the objects that match it.
type Rule struct {
	// When is a CEL expression over `object`. A missing field is no match.
	// A rule without it matches every object.
	// +optional
	When string `json:"when,omitempty"`

	// State is the state of an object that matches.
	// +kubebuilder:validation:XValidation:rule="self != 'Aborted'",message="only a declared child can be Aborted: use Failed"
	State State `json:"state"`

	// Reason names what decided the state, and may hold ${= CEL }. The default
	// is HealthRule.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message gives the detail, and may hold ${= CEL }.
	// +optional
	Message string `json:"message,omitempty"`
}

// HealthRuleStatus says whether a HealthRule is active.
type HealthRuleStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready, whose message says what is wrong.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// HealthRuleList is a list of HealthRules.
//
// +kubebuilder:object:root=true
type HealthRuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []HealthRule `json:"items"`
}
