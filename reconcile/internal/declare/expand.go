package declare

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// Expansion is what one parent declares. It holds no rendered object.
type Expansion struct {
	Suspended bool
	// Steps has every child and group, each after those that it needs.
	Steps []*Step
	// Kinds lists the kinds of the instances.
	Kinds []schema.GroupVersionKind
	// Schedule is nil unless rounds start by the clock. RoundTimeout is 0 for none.
	Schedule     *Schedule
	RoundTimeout time.Duration
	// Created is when the parent was.
	Created time.Time

	workflow       *Workflow
	label          string
	seed           types.UID
	parent         *unstructured.Unstructured
	itemsFootprint int
	owners         map[objectName]Key // kept only if some step is deferred
	resolved       resolutions
}

const bytesPerInstance = 400

// Footprint estimates the bytes of memory that an expansion holds, beside its workflow.
func (x *Expansion) Footprint() int {
	return expr.Footprint(x.parent.Object) + x.itemsFootprint + x.Len()*bytesPerInstance + x.resolved.room
}

// Len returns the number of instances.
func (x *Expansion) Len() (n int) {
	for _, step := range x.Steps {
		n += len(step.Instances)
	}
	return n
}

// Step is a child or a group. One that has no instances, as a group or a child
// that is left out, passes on the outcome of what it needs.
type Step struct {
	Name    string
	IsGroup bool
	// Group is the group that a child belongs to, if any.
	Group string
	// Needs has a child's own dependencies and its group's, or a group's members.
	Needs []string
	// Parallelism is 0 for no limit.
	Parallelism, Retries int32
	Repeats              bool
	NeverUpdated         bool
	ForEach              bool
	Approval             bool
	// RunOn is empty for Success.
	RunOn         v1alpha1.RunOn
	RerunOnChange bool
	// OutputRead is true if an expression names the step's output.
	OutputRead bool
	Instances  []*Instance

	// Unsteady is true if its when or forEach reads a status, which the step's own
	// progress may change. LeftOut then has the instances for which when is false.
	Unsteady bool
	LeftOut  []*Instance

	// Placeholder is set, instead of Instances, for a deferred step. Its object
	// shows each expression that cannot be evaluated yet as it was written.
	Placeholder *Instance
	// Reads lists the steps that a deferred step's expressions name.
	Reads      []Read
	ReadsRound bool
}

// Approves returns what an approval of the step is stored as. For a long-lived
// child that includes a digest of its objects, so that an edit needs another.
func (s *Step) Approves() string {
	var objects []string
	for _, in := range s.Instances {
		if !in.RunOnce {
			objects = append(objects, in.Digest)
		}
	}
	if len(objects) == 0 {
		return s.Name
	}
	slices.Sort(objects)
	return s.Name + "@" + digest(idLength, objects...)
}

// ApprovedStep returns the name of the step that a stored approval is of.
func ApprovedStep(approval string) string {
	name, _, _ := strings.Cut(approval, "@")
	return name
}

// Instance is a child with one of its items.
type Instance struct {
	Key
	// ID is the value of the instance label.
	ID      string
	Kind    schema.GroupVersionKind
	RunOnce bool
	// Digest changes whenever the rendered object does.
	Digest string
	// Every and CoolOff are those of repeat. CoolOff is nil unless it was given.
	Every   time.Duration
	CoolOff *time.Duration
	// Seed is the history to start from, if any.
	Seed *v1alpha1.Run
	// Placeholder is true if parts of its object are still expressions.
	Placeholder bool

	name string
	// named is true if the template gives the name.
	named bool
	scope expr.Vars
	item  any
}

func withItem(scope expr.Vars, item any) expr.Vars {
	vars := maps.Clone(scope)
	vars["item"] = item
	return vars
}

// Name returns the name of a try, or for try 0 of a long-lived child.
func (in *Instance) Name(try int32) string { return tryName(in.name, in.named, try) }

// visible returns the parent as expressions see it. What changes with every
// write is left out, or writing a status would change the children.
func visible(parent *unstructured.Unstructured, withStatus bool) *unstructured.Unstructured {
	object := maps.Clone(parent.Object)
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata = maps.Clone(metadata)
		delete(metadata, "resourceVersion")
		delete(metadata, "managedFields")
		object["metadata"] = metadata
	}
	if !withStatus {
		delete(object, "status")
	}
	return &unstructured.Unstructured{Object: object}
}

// InputDigest changes whenever Expand could give another answer for the parent.
func InputDigest(d *v1alpha1.Declaration, parent *unstructured.Unstructured) string {
	return digest(idLength, asText(d), asText(visible(parent, readsStatus(d)).Object))
}

// Expand evaluates forEach and when, and checks every instance's object. The
// children hold the parent's name in label. An error is one line that starts
// with the field at fault. The parent must not change afterwards.
// Names and instance labels are those of the parent that had the UID seed.
func (w *Workflow) Expand(parent *unstructured.Unstructured, label string, seed types.UID) (*Expansion, error) {
	e := &expander{
		Expansion: &Expansion{workflow: w, label: label, seed: seed, parent: visible(parent, w.readsStatus)},
		budget:    expr.NewBudget(),
		names:     map[objectName]Key{},
	}
	e.Created, e.scope = parent.GetCreationTimestamp().UTC(), e.unknownScope()
	var err error
	if e.Suspended, err = e.suspended(); err != nil {
		return nil, err
	}
	if err := e.timing(); err != nil {
		return nil, err
	}
	for _, n := range w.nodes {
		step := &Step{Name: n.name, IsGroup: n.isGroup, Needs: n.needs}
		if c := w.children[n.name]; c != nil {
			if err := e.expand(c, step); err != nil {
				return nil, err
			}
		}
		e.Steps = append(e.Steps, step)
	}
	e.Kinds, e.itemsFootprint = e.kinds, e.footprint+e.spareFootprint
	if e.resolved.room > 0 {
		e.owners = e.names
	}
	return e.Expansion, nil
}

type objectName struct {
	kind schema.GroupKind
	name string
}

// expander makes the instances of a whole parent, or of one deferred step.
type expander struct {
	*Expansion
	// scope has every name but item.
	scope            expr.Vars
	budget           *expr.Budget
	names            map[objectName]Key
	kinds            []schema.GroupVersionKind
	bytes, footprint int
	// What is left out has a budget of its own, so that it breaks no limit.
	spare          expr.Budget
	spareFootprint int
}

func (e *expander) expand(c *child, step *Step) error {
	step.Group, step.Parallelism, step.Retries = c.Group, c.Parallelism, c.Retries
	step.Repeats, step.NeverUpdated, step.ForEach = c.Repeat != nil, c.UpdatePolicy == v1alpha1.UpdateNever, c.ForEach != nil
	step.Approval, step.RerunOnChange, step.OutputRead = c.Approval, c.Rerun != "", c.outputRead
	step.Unsteady = c.reads.unsteady
	if c.RunOn != v1alpha1.RunOnSuccess {
		step.RunOn = c.RunOn
	}
	if c.reads.deferred() {
		return e.deferStep(c, step)
	}
	return e.instantiate(c, step)
}

func (e *expander) suspended() (bool, error) {
	if e.workflow.suspend || e.parent.GetAnnotations()[v1alpha1.AnnotationSuspend] == "true" {
		return true, nil
	}
	if e.workflow.suspendWhen == nil {
		return false, nil
	}
	suspended, err := e.workflow.suspendWhen.Bool(e.budget, e.scope)
	if expr.IsMissing(err) {
		return false, nil
	}
	return suspended, err
}
