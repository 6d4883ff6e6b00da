package inspect

import (
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
)

// Sight is what one user can see of one object at one moment. Its JSON is the
// plugin's, whose names are public. Its text is the objects' own, and may hold
// control characters.
type Sight struct {
	*Node
	// Trouble is what the controller has reported of a ParentKind's parent.
	Trouble *Trouble `json:"trouble,omitempty"`
	// NotParent says why the object is judged by itself, where a ParentKind might have been expected.
	NotParent string `json:"notParent,omitempty"`
	// Memberships are filled in if the query asks for them.
	Memberships []Membership `json:"memberships,omitempty"`
	Unreadable  []Unreadable `json:"unreadable,omitempty"`

	Now      time.Time                   `json:"-"`
	Resource schema.GroupVersionResource `json:"-"`

	// declared and planned are nil unless the object is a parent with declared children.
	declared *family.Declared
	planned  *plan.Plan
}

// Ref names an object.
type Ref struct {
	APIGroup  string `json:"apiGroup"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind + "/" + r.Name }

// GroupKind returns the object's kind.
func (r Ref) GroupKind() schema.GroupKind { return schema.GroupKind{Group: r.APIGroup, Kind: r.Kind} }

// IsPod reports whether the object is a Pod.
func (r Ref) IsPod() bool { return r.APIGroup == "" && r.Kind == "Pod" }

// Node is a parent, a child or a descendant.
type Node struct {
	Ref
	State   v1alpha1.State `json:"state,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Message string         `json:"message,omitempty"`
	// Created is zero for a declared child that has no object at present.
	Created time.Time `json:"created,omitzero"`
	// Ignored says why the object bears on no status.
	Ignored string `json:"ignored,omitempty"`
	// Leftover is true of an ignored object that a later one has replaced.
	Leftover bool `json:"leftover,omitempty"`
	// Override is set if one of its parent's has decided how it counts.
	Override *Override `json:"override,omitempty"`
	// Cause is the object whose trouble the parent's status gives as that of this
	// child: a descendant, or the child itself. It is nil where none stands out.
	Cause *Node `json:"-"`
	// Log is left for a command to fill in.
	Log *Log `json:"log,omitempty"`

	Step   *Step       `json:"step,omitempty"`
	Family *ParentInfo `json:"family,omitempty"`
	// Children are a parent's children, and anything else's descendants.
	Children []*Node `json:"children,omitempty"`

	uid types.UID
}

// Healthy reports whether the node is Ready or Succeeded.
func (n *Node) Healthy() bool {
	return n.State == v1alpha1.StateReady || n.State == v1alpha1.StateSucceeded
}

// Parents returns those that the node stands for: itself, or the parents among the
// objects of a selector or of files.
func (n *Node) Parents() []*Node {
	nodes := []*Node{n}
	if n.uid == standInUID {
		nodes = slices.Clone(n.Children)
	}
	return slices.DeleteFunc(nodes, func(n *Node) bool { return n.Family == nil })
}

// Forbidden reports whether the node is a named object that the user may not read.
func (n *Node) Forbidden() bool {
	return n.uid == "" && n.Step == nil && n.Reason == reasonForbidden && n.State == v1alpha1.StateUnknown
}

// Over reports whether the node is work that has ended, or that will not start.
func (n *Node) Over() bool {
	return n.State == v1alpha1.StateSucceeded || n.State == v1alpha1.StateFailed || n.State == v1alpha1.StateAborted
}

// All returns the node and every node below it, from the top down.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.visit(yield) }
}

// PathTo returns the way from the node down to another, or nil.
func (n *Node) PathTo(other *Node) []*Node {
	return n.find(func(below *Node) bool { return below == other })
}

func (n *Node) find(matches func(*Node) bool) []*Node {
	if matches(n) {
		return []*Node{n}
	}
	for _, child := range n.Children {
		if path := child.find(matches); path != nil {
			return slices.Insert(path, 0, n)
		}
	}
	return nil
}

func (n *Node) visit(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

// Log is the end of the log of a Pod's failed container.
type Log struct {
	Container string   `json:"container,omitempty"`
	Lines     []string `json:"lines,omitempty"`
	// Error says why it cannot be read.
	Error string `json:"error,omitempty"`
}

// ParentInfo is what only a parent has.
type ParentInfo struct {
	Progress string `json:"progress"`
	// Written is the phase that the parent's status shows for its present spec, if any.
	Written v1alpha1.State `json:"written,omitempty"`
	// Lagging is true while the status has yet to catch up with what is seen here.
	Lagging   bool `json:"lagging,omitempty"`
	Suspended bool `json:"suspended,omitempty"`
	// SuspendedBy names the setting that would hold the parent though it were resumed.
	SuspendedBy string `json:"suspendedBy,omitempty"`
	// Worst is the child that the parent's message tells of.
	Worst Ref `json:"-"`
	// Selection completes "an object without the label is a child if it", and NotLookedAt has the kinds that it leaves out.
	Selection   string   `json:"selection,omitempty"`
	NotLookedAt []string `json:"notLookedAt,omitempty"`
	// Graph has every declared child and group, each after those that it needs.
	Graph []Stage `json:"graph,omitempty"`

	// Round is the latest. It is nil while a parent has only its first, and no record of that.
	Round *v1alpha1.Round `json:"round,omitempty"`
	// RoundRequested is true while one has been asked to start or to go on, and has yet to.
	RoundRequested bool `json:"roundRequested,omitempty"`
	// NextRound is the schedule's next firing.
	NextRound time.Time `json:"nextRound,omitzero"`

	// specErr is the fault that only an edit of the parent can fix, if any.
	specErr error
}

// StateSkipped is the state of a declared child that has no instance, and so no node.
const StateSkipped v1alpha1.State = "Skipped"

// Stage is a declared child or group.
type Stage struct {
	Name    string `json:"name"`
	IsGroup bool   `json:"isGroup,omitempty"`
	Group   string `json:"group,omitempty"`
	// Needs has a child's own dependencies and its group's, or a group's members.
	Needs []string `json:"needs,omitempty"`
	// RunOn is empty for Success.
	RunOn    v1alpha1.RunOn `json:"runOn,omitempty"`
	Approval bool           `json:"approval,omitempty"`
	// State is [StateSkipped], or else empty.
	State v1alpha1.State `json:"state,omitempty"`
}

// Step is an instance of a declared child.
type Step struct {
	Child   string `json:"child"`
	Item    string `json:"item,omitempty"`
	Group   string `json:"group,omitempty"`
	Repeats bool   `json:"repeats,omitempty"`
	// UnderWay is true while it has a try whose result is not yet known.
	UnderWay bool `json:"underWay,omitempty"`
	// AwaitsApproval is true while nothing else keeps it from going on.
	AwaitsApproval bool `json:"awaitsApproval,omitempty"`
	// Edited is true if it was edited after it ran, and will not run again in this round.
	Edited bool `json:"edited,omitempty"`

	// WaitsFor lists the children and groups that keep it from starting.
	WaitsFor []string `json:"waitsFor,omitempty"`
	// NotBefore is when it is next due, if time is what it waits for.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Place is its place in the line for a slot, from 1, if that is what it waits for.
	Place int `json:"place,omitempty"`

	LastSuccess    time.Time `json:"lastSuccess,omitzero"`
	FailuresInARow int32     `json:"failuresInARow,omitempty"`
	// Failure is the cause of the last try's failure.
	Failure string `json:"failure,omitempty"`
}

// String returns the form "child" or "child[item]".
func (s *Step) String() string { return s.key().String() }

// Membership says whether an object counts for one parent.
type Membership struct {
	// Parent is nil if the object names none.
	Parent  *Ref `json:"parent,omitempty"`
	Counted bool `json:"counted"`
	// Because completes the sentence "it is counted (or not), because".
	Because string `json:"because"`
}

// Unreadable is a kind that the user cannot list.
type Unreadable struct {
	Kind string `json:"kind"`
	// Namespace is empty where the list would span the cluster.
	Namespace string `json:"namespace,omitempty"`
	Forbidden bool   `json:"forbidden"`
	Cause     string `json:"cause"`
	// Needed is true if a parent in sight is known to depend on the kind.
	Needed bool `json:"needed,omitempty"`
}
