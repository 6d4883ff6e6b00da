package v1alpha1

// Hook is an HTTP server that speaks the wire format of Metacontroller's
// CompositeController.
type Hook struct {
	// Sync is called with a parent and its children whenever either changes.
	Sync HookEndpoint `json:"sync"`

	// Finalize is called instead once the parent is being deleted. Brood holds
	// the parent by a finalizer until it answers `finalized: true`.
	// +optional
	Finalize *HookEndpoint `json:"finalize,omitempty"`

	// Timeout bounds one call. The default is 10s.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// CABundle holds the PEM certificates, in base64, that an HTTPS hook's must
	// be signed by. The default is the system's.
	// +optional
	CABundle []byte `json:"caBundle,omitempty"`

	// UpdatePolicies says, by kind, what happens to an existing child when the hook
	// wants it otherwise. Children of other kinds are left alone.
	// +optional
	// +listType=map
	// +listMapKey=kind
	// +kubebuilder:validation:MaxItems=256
	UpdatePolicies []KindUpdatePolicy `json:"updatePolicies,omitempty"`
}

// KindUpdatePolicy is the update policy of one kind of child.
type KindUpdatePolicy struct {
	// Kind is one of the ParentKind's childKinds.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Kind string `json:"kind"`

	// UpdatePolicy is Apply to update a child in place, Recreate to delete it
	// and make it again, or Never.
	// +kubebuilder:validation:Enum=Apply;Recreate;Never
	UpdatePolicy UpdatePolicy `json:"updatePolicy"`
}

// HookEndpoint says where a hook listens.
type HookEndpoint struct {
	// URL receives a JSON POST. Redirects are not followed.
	// +kubebuilder:validation:Pattern=`^https?://`
	URL string `json:"url"`
}
