package plan

// The verbs for objects that Brood need not have created.
const (
	// Adopt makes the parent the controller of Object, unless that has another.
	Adopt Verb = "Adopt"
	// Orphan removes the parent from the owners of Object.
	Orphan Verb = "Orphan"
	// Put creates Desired, or replaces Object with it if that is still at its version.
	Put Verb = "Put"
)
