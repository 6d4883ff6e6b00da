package v1alpha1

// Hook is an HTTP server that speaks the wire format of Metacontroller's
// CompositeController.
type Hook struct {
	// Compatibility, if Metacontroller, gives a hook and its children the rules of
	// a CompositeController, and takes over the children that one has left.
	// +optional
	// +kubebuilder:validation:Enum=Metacontroller
	Compatibility HookCompatibility `json:"compatibility,omitempty"`

	// Sync is called with a parent and its children whenever either changes.
	Sync HookEndpoint `json:"sync"`

	// Finalize is called instead once the parent is being deleted. Brood holds
	// the parent by a finalizer until it answers `finalized: true`.
	// +optional
	Finalize *HookEndpoint `json:"finalize,omitempty"`

	// Customize names the related objects that the other hooks receive. It needs
	// compatibility.
	// +optional
	Customize *HookEndpoint `json:"customize,omitempty"`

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

	// ResyncPeriod is the longest time between two calls for one parent. The
	// default is to call only when something changes.
	// +optional
	ResyncPeriod Duration `json:"resyncPeriod,omitempty"`

	// IgnoreStatusChanges keeps the status that a hook gives from bringing another call.
	// +optional
	IgnoreStatusChanges bool `json:"ignoreStatusChanges,omitempty"`

	// GenerateSelector selects children by the label controller-uid, which Brood
	// gives them, and not by the parent's spec.selector. It needs compatibility.
	// +optional
	GenerateSelector bool `json:"generateSelector,omitempty"`

	// ChildVersions maps a kind in childKinds to the version, such as v1, at which
	// the hook gets and gives it. The default is the server's preferred one. It
	// needs compatibility.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	ChildVersions map[string]string `json:"childVersions,omitempty"`

	// SecretData sends Secrets whole, children and related ones alike. The default
	// is their metadata. It needs compatibility.
	// +optional
	SecretData bool `json:"secretData,omitempty"`
}

// HookCompatibility names another controller, whose rules a hook was written for.
type HookCompatibility string

// CompatibilityMetacontroller is for the hooks of a CompositeController.
const CompatibilityMetacontroller HookCompatibility = "Metacontroller"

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

	// Rolling updates one child at a time, in the order of the reply, each once
	// those before it are up to date and pass their status checks.
	// +optional
	Rolling bool `json:"rolling,omitempty"`

	// StatusChecks are the conditions that a child must have for a rolling update to go on.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	StatusChecks []StatusCheck `json:"statusChecks,omitempty"`
}

// StatusCheck is a condition that a child must have.
type StatusCheck struct {
	// Type is the condition's type.
	// +kubebuilder:validation:MinLength=1
	Type string `json:"type"`

	// Status is the status that it must have. The default is any.
	// +optional
	Status string `json:"status,omitempty"`

	// Reason is the reason that it must have. The default is any.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// HookEndpoint says where a hook listens.
type HookEndpoint struct {
	// URL receives a JSON POST. Redirects are not followed.
	// +kubebuilder:validation:Pattern=`^https?://`
	URL string `json:"url"`

	// Version is the wire format's version. In v2, every namespaced object of a
	// request is named namespace/name. The default is v1.
	// +optional
	// +kubebuilder:validation:Enum=v1;v2
	Version string `json:"version,omitempty"`

	// Strict refuses a reply that has an unknown field.
	// +optional
	Strict bool `json:"strict,omitempty"`

	// Timeout overrides the hook's timeout.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// CABundle overrides the hook's caBundle.
	// +optional
	CABundle []byte `json:"caBundle,omitempty"`

	// CABundleFrom reads the certificates from a Secret or a ConfigMap instead.
	// +optional
	CABundleFrom *KeyReference `json:"caBundleFrom,omitempty"`

	// Authorization gives the header of that name.
	// +optional
	Authorization *HookAuthorization `json:"authorization,omitempty"`

	// ClientCertificate is presented to an HTTPS hook.
	// +optional
	ClientCertificate *HookClientCertificate `json:"clientCertificate,omitempty"`
}

// HookAuthorization is a token, or a user name and a password.
type HookAuthorization struct {
	// Scheme comes before the token. The default is Bearer.
	// +optional
	Scheme string `json:"scheme,omitempty"`

	// Token is sent without the white space around it.
	// +optional
	Token *KeyReference `json:"token,omitempty"`

	// Username is for basic authentication.
	// +optional
	Username *KeyReference `json:"username,omitempty"`

	// Password goes with username.
	// +optional
	Password *KeyReference `json:"password,omitempty"`
}

// HookClientCertificate is a certificate and its key, both as PEM.
type HookClientCertificate struct {
	// Certificate may be followed by its chain.
	Certificate KeyReference `json:"certificate"`

	// PrivateKey is the certificate's key.
	PrivateKey KeyReference `json:"privateKey"`
}

// KeyReference names one value of a Secret or a ConfigMap.
type KeyReference struct {
	// Kind is the object's kind. The default is Secret.
	// +optional
	// +kubebuilder:validation:Enum=Secret;ConfigMap
	Kind string `json:"kind,omitempty"`

	// Namespace is the object's namespace.
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`

	// Name is the object's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// Key is the key in its data.
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`
}
