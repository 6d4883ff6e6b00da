package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/declare"
)

// Verb is a kind of action.
type Verb string

// The verbs. Create and Apply never change an object that Brood did not create.
const (
	Create   Verb = "Create"   // make a claimed try, or find that it exists
	Apply    Verb = "Apply"    // make a long-lived child, or update Object
	Inspect  Verb = "Inspect"  // read a try live, and give it back its labels
	Drain    Verb = "Drain"    // look live for unfinished Pods of the instance
	Read     Verb = "Read"     // look live for the output of a try that has succeeded
	Release  Verb = "Release"  // give Object any TTL that was withheld, and remove its finalizer
	Annotate Verb = "Annotate" // tell the watch which Fields of Object to keep
	Delete   Verb = "Delete"   // delete Object
)

// Action is one thing to ask of the server, for a workflow or for a hook.
type Action struct {
	Verb Verb
	Ref  Ref
	Key  declare.Key
	// Instance is nil for what is not, or no longer, declared.
	Instance *declare.Instance
	// Desired is the object to send, where no Instance gives it.
	Desired *unstructured.Unstructured
	// WhyTaken, if set, says what to do about an object that has Desired's name.
	// It returns nothing for one that may have it, which is then left alone.
	WhyTaken func(holder metav1.Object) string
	// Try and UID are those of the current try; the UID only once it has been seen.
	Try int32
	UID types.UID
	// Round is the try's round, where rounds are recorded.
	Round int32
	// Object is the row to act on, if there is one.
	Object *index.Child
	// Fields is the annotation that an Annotate sets, or empty to remove it.
	Fields string
	// Abandoned marks the Release of a try whose result this parent does not need. It
	// is safe however stale the view, since the try's own controller is read first.
	Abandoned bool
	// Repair marks an Apply that undoes someone else's change or deletion.
	Repair bool
	// Rival is set if it may rather be the child's own when or forEach that is undone, and says so.
	Rival string
	// Optional marks an Apply that may change nothing, so that nothing waits for it.
	Optional bool
}
