package index

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

// ParentRef is the parent that a child's labels name. It need not exist.
type ParentRef struct {
	// Label is the key of the label, and Value the parent's name or UID. A row
	// of an on-demand source has that source's use for a Label: see [Child.Labelled].
	Label, Value string
	// Namespace is the parent's: the child's own, unless a label gives another.
	Namespace string
}

// Child is all that is kept of a labelled object. It leaves out whatever
// changes without bearing on a status, so that most updates end at the watch.
type Child struct {
	// Parent keeps its first name in JSON, which journals store.
	Parent ParentRef `json:"Family"`
	// Resource is shared by all the children of one watch.
	Resource        *watch.Resource
	Namespace, Name string
	UID             types.UID
	// Created is in Unix seconds.
	Created  int64
	Deleting bool `json:",omitempty"`
	// Owners has the controller first, if there is one.
	Owners []Owner `json:",omitempty"`

	health.Verdict

	// Clues is nil while there is nothing to explain.
	Clues *Clues `json:",omitempty"`
	// Labels are kept only by a source for selection.
	Labels Labels `json:",omitempty"`

	// Declared is set if the object says that Brood created it.
	Declared *Declared `json:",omitempty"`
	// Kept is set if expressions read some of the object's fields.
	Kept *Kept `json:",omitempty"`
	// JSON is the whole object, where a hook or a function has asked for it.
	JSON []byte `json:"-"`
}

// Owner is an owner reference.
type Owner struct {
	Group, Kind, Name string
	UID               types.UID
	Controller        bool `json:",omitempty"`
}

// GroupKind returns the owner's kind.
func (o Owner) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: o.Group, Kind: o.Kind}
}

// Controller returns the child's controller, if it has one.
func (c *Child) Controller() (Owner, bool) {
	if len(c.Owners) > 0 && c.Owners[0].Controller {
		return c.Owners[0], true
	}
	return Owner{}, false
}

// ControlledBy reports whether the child's controller has a UID.
func (c *Child) ControlledBy(uid types.UID) bool {
	controller, controlled := c.Controller()
	return controlled && controller.UID == uid
}

// Equal reports whether other is the same record.
func (c *Child) Equal(other Row) bool {
	o, ok := other.(*Child)
	return ok && c.Parent == o.Parent && equalValues(c.Resource, o.Resource) &&
		c.Namespace == o.Namespace && c.Name == o.Name && c.UID == o.UID &&
		c.Created == o.Created && c.Deleting == o.Deleting && slices.Equal(c.Owners, o.Owners) &&
		c.Verdict == o.Verdict && c.Clues.equal(o.Clues) && c.Labels == o.Labels &&
		equalValues(c.Declared, o.Declared) && equalValues(c.Kept, o.Kept) && bytes.Equal(c.JSON, o.JSON)
}

func equalValues[T comparable](a, b *T) bool {
	return a == b || a != nil && b != nil && *a == *b
}

func (c *Child) table() string { return childTable }

func (c *Child) key() []byte {
	return key(c.Parent.Label, c.Parent.Value, c.Parent.Namespace, c.Resource.Group, c.Resource.Kind, c.Namespace, c.Name)
}
