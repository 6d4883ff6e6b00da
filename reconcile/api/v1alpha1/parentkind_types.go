package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// ParentKind makes the objects of an existing kind parents, with no change to
// their CRD. Of two ParentKinds for one kind, the older wins.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=brood
// +kubebuilder:printcolumn:name="Parent",type=string,JSONPath=`.spec.parent.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ParentKind struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the kind, its children, and the status to keep.
	Spec ParentKindSpec `json:"spec"`

	// Status says whether the ParentKind works.
	// +optional
	// +kubebuilder:default={observedGeneration: 0}
	Status ParentKindStatus `json:"status,omitzero"`
}

// ParentKindSpec names a kind, its children, and the status to keep.
//
// +kubebuilder:validation:XValidation:rule="has(self.label) == has(oldSelf.label) && (!has(self.label) || self.label == oldSelf.label)",message="label is immutable: delete this ParentKind and create another"
// +kubebuilder:validation:XValidation:rule="!has(self.hook) || has(self.childKinds) || has(self.hook.compatibility)",message="a hook needs childKinds: list the kinds that it receives"
// +kubebuilder:validation:XValidation:rule="has(self.childKinds) || !('selector' in dyn(self)) && !(has(self.owned) && self.owned)",message="selector and owned need childKinds: list the kinds to look among"
type ParentKindSpec struct {
	// Parent is the kind whose objects become parents. It is immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="parent is immutable: delete this ParentKind and create another"
	Parent TypeReference `json:"parent"`

	// Label is the key of the label in which children hold their parent's name
	// or UID. The default is parent.brood.dev/ and this ParentKind's name. It is
	// immutable.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
	Label string `json:"label,omitempty"`

	// ChildKinds lists the kinds to watch, as Kind.group or in any of kubectl's
	// spellings. The default is every kind.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=317
	ChildKinds []string `json:"childKinds,omitempty"`

	// Selector makes children of the objects of childKinds that it matches, besides
	// those with the label. It is a LabelSelector whose values may hold ${= CEL }
	// over `parent`, or one expression that gives a LabelSelector or a map of labels.
	// Only a literal {} selects everything. With owned, a child must meet both.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Selector *runtime.RawExtension `json:"selector,omitempty"`

	// Owned makes children of the objects of childKinds that have an owner
	// reference to the parent, besides those with the label.
	// +optional
	Owned bool `json:"owned,omitempty"`

	// When is a CEL expression over `parent`. Where it is false, or reads a
	// missing field, the object is left alone. The default is all objects.
	// +optional
	When string `json:"when,omitempty"`

	// MinChildren keeps a parent Pending while it has fewer children. It is a
	// number, or an expression such as "${= parent.spec.replicas }". The default
	// is 1, or 0 when children are declared.
	// +optional
	MinChildren *intstr.IntOrString `json:"minChildren,omitempty"`

	// ChildNamespaces lists the namespaces, other than a parent's own, whose
	// objects may be children; "*" is all of them. A cluster-scoped parent has
	// namespaced children from these only.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	ChildNamespaces []string `json:"childNamespaces,omitempty"`

	// KeepResult keeps a Succeeded or Failed status when the children are
	// cleaned up, until the parent's spec changes or unfinished work appears.
	// +optional
	KeepResult bool `json:"keepResult,omitempty"`

	// StatusTemplate gives the fields of status that Brood keeps. Its strings may
	// hold ${= CEL } over parent, phase, progress, message, counts, problems,
	// children and now. The default is a Parent's whole status, under status.brood.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	StatusTemplate *runtime.RawExtension `json:"statusTemplate,omitempty"`

	// Conditions lists the conditions to keep in status.conditions, besides
	// those of other writers.
	// +optional
	// +listType=set
	// +kubebuilder:validation:items:Enum=Ready;Complete;Stalled
	Conditions []string `json:"conditions,omitempty"`

	// CustomConditions are further conditions to keep in status.conditions, each
	// decided by an expression.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	CustomConditions []CustomCondition `json:"customConditions,omitempty"`

	// Overrides change how some children count, for this parent only. For each
	// child, the first that matches wins.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Overrides []Override `json:"overrides,omitempty"`

	// Hook hands the status and the children to an HTTP server of yours.
	// +optional
	Hook *Hook `json:"hook,omitempty"`

	Declaration `json:",inline"`
}

// TypeReference names a kind at one version.
type TypeReference struct {
	// APIVersion is the group and version, such as example.com/v1.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`
	// Kind is the kind, as in its manifests.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
}

// ParentKindStatus says whether a ParentKind works.
type ParentKindStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Kinds lists the kinds that its parents have children of. While one of
	// them cannot be read, those children are not taken for deleted.
	// +optional
	// +listType=atomic
	Kinds []string `json:"kinds,omitempty"`

	// Conditions holds Ready, whose message says what is wrong.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ParentKindList is a list of ParentKinds.
//
// +kubebuilder:object:root=true
type ParentKindList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ParentKind `json:"items"`
}
