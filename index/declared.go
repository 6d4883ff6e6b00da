package index

import (
	"slices"

	"brood.dev/brood/watch"
)

const (
	childLabel      = "brood.dev/child"
	resultFinalizer = "brood.dev/result"
)

// Declared is what an object that Brood created says of itself.
type Declared struct {
	// Child is the name under which it was declared.
	Child string
	// Held is true while a finalizer keeps it until its result is stored.
	Held bool
}

func projectDeclared(obj watch.Object) *Declared {
	name, ok := obj.GetLabels()[childLabel]
	if !ok {
		return nil
	}
	return &Declared{Child: name, Held: slices.Contains(obj.GetFinalizers(), resultFinalizer)}
}
