package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m))+$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// HookEndpoint says where a hook listens.
type HookEndpoint struct {
	// URL receives a JSON POST. Redirects are not followed.
	// +kubebuilder:validation:Pattern=`^https?://`
	URL string `json:"url"`
}
