package v1alpha1

// Declaration holds the children that Brood creates for a parent.
type Declaration struct {
	// Suspend starts nothing new, and leaves what runs.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}
