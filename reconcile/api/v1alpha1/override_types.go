package v1alpha1

// AnnotationFields is set by Brood on a child that it created. It lists the
// fields of that child which the parent's expressions read.
const AnnotationFields = "brood.dev/fields"

// Override changes how some of one parent's children count. It comes after
// health and causes, and never changes the result of a declared Job or Pod, or
// one that is stored.
//
// +kubebuilder:validation:XValidation:rule="(has(self.ignore) && self.ignore) != (has(self.state) || has(self.reason) || has(self.message))",message="give either ignore: true, or some of state, reason and message"
// +kubebuilder:validation:XValidation:rule="!has(self.state) || self.state != 'Aborted'",message="only a declared child that will not start is Aborted: use Failed"
type Override struct {
	// Kind is the children's kind, as Kind or Kind.group. The default is any.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	Kind string `json:"kind,omitempty"`

	// When is a CEL expression over `parent` and `child`. If it reads a missing
	// field, the override does not match. The default is true.
	// +optional
	When string `json:"when,omitempty"`

	// State replaces the child's state.
	// +optional
	State State `json:"state,omitempty"`

	// Reason replaces the child's reason. It may hold ${= CEL }.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message replaces the child's message. It may hold ${= CEL }.
	// +optional
	Message string `json:"message,omitempty"`

	// Ignore leaves the child uncounted.
	// +optional
	Ignore bool `json:"ignore,omitempty"`
}

// CustomCondition is a condition that an expression decides. Its expressions
// see what those of a statusTemplate do, except `now`.
type CustomCondition struct {
	// Type is the condition's type. It cannot also be in spec.conditions.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=316
	Type string `json:"type"`

	// When is a CEL expression that gives the status. The status is False if it
	// reads a missing field, and Unknown if it fails otherwise.
	// +kubebuilder:validation:MinLength=1
	When string `json:"when"`

	// Reason is one word, and may hold ${= CEL }. The default is Satisfied or NotSatisfied.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message may hold ${= CEL }.
	// +optional
	Message string `json:"message,omitempty"`
}
