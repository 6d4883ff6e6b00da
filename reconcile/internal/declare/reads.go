package declare

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// The fields of steps.NAME, for a child without forEach and for one with it.
var (
	stepFields   = []string{"state", "reason", "message", "name", "output", "object"}
	fanOutFields = []string{"state", "instances"}
)

// Read is a step that a child's expressions name.
type Read struct {
	Step string
	// Output and Object say whether they may read those fields of it.
	Output, Object bool
}

// reads is what a child's expressions take from outside the parent's spec.
type reads struct {
	steps    []Read
	round    bool
	unsteady bool
}

func (r reads) deferred() bool { return r.round || len(r.steps) > 0 }

// head is what a child's object is known to be before it is rendered.
type head struct {
	// kind is empty if an expression gives it.
	kind schema.GroupVersionKind
	// runOnce holds only if certain.
	runOnce, certain bool
}

func headOf(c v1alpha1.Child) head {
	if c.Job != nil {
		return head{kind: JobKind.WithVersion("v1"), runOnce: true, certain: true}
	}
	object := &unstructured.Unstructured{}
	if json.Unmarshal(c.Template.Raw, &object.Object) != nil || object.GetKind() == "" || isExpression(object.GetAPIVersion()+object.GetKind()) {
		return head{runOnce: c.RunOnce, certain: c.RunOnce}
	}
	h := head{kind: object.GroupVersionKind(), runOnce: c.RunOnce || endsByNature(object)}
	h.certain = h.runOnce || h.kind.GroupKind() != PodKind ||
		!isExpression(object.Object["spec"]) && !isExpression(mapAt(object.Object, "spec")["restartPolicy"])
	return h
}

func isExpression(value any) bool {
	s, _ := value.(string)
	return strings.Contains(s, "${=")
}

// paths lists what all of a child's expressions read below a name.
func (c *child) paths(name string) []expr.Path {
	paths := slices.Concat(c.when.Paths(name), c.items.Paths(name), c.seed.Paths(name), c.template.Paths(name), c.repeat.Paths(name))
	for _, job := range c.jobs {
		paths = append(paths, job.Paths(name)...)
	}
	return paths
}

// objectFields is what a child's expressions read of the objects of all the steps that they name.
func (c *child) objectFields() expr.ObjectFields {
	fields := c.when.ObjectFields().Union(c.items.ObjectFields()).Union(c.seed.ObjectFields()).Union(c.template.ObjectFields()).Union(c.repeat.ObjectFields())
	for _, job := range c.jobs {
		fields = fields.Union(job.ObjectFields())
	}
	return fields
}

// FieldsOf returns what other children read of a child's objects, or nil.
func (x *Expansion) FieldsOf(name string) *fieldset.Set {
	if c := x.workflow.children[name]; c != nil {
		return c.fieldsRead
	}
	return nil
}

// link makes a child depend on the steps that it names, and checks what it reads of them.
func (w *Workflow) link(c *child, g *graph) error {
	n := g.nodes[c.Name]
	for _, path := range c.paths("steps") {
		read, err := w.readOf(path, g)
		if err != nil {
			return fmt.Errorf("%s: %w", c.field, err)
		}
		if read.Step == c.Name {
			return fmt.Errorf("%s: reads steps.%s, which is itself; if defaults do that, move it to the children that need it", c.field, c.Name)
		}
		c.reads.add(read)
		n.needs = append(n.needs, read.Step)
		w.children[read.Step].outputRead = w.children[read.Step].outputRead || read.Output
	}
	for _, read := range c.reads.steps {
		if source := w.children[read.Step]; read.Object {
			source.fieldsRead = fieldset.Union(source.fieldsRead, c.objectFields().Of(""))
		}
	}
	c.reads.round, c.reads.unsteady = len(c.paths("round")) > 0, w.choosesByStatus(c)
	switch {
	case c.reads.deferred() && (c.head.kind.Empty() || !c.head.certain):
		return fmt.Errorf("%s.template: reads steps or round, so write out its apiVersion and kind, and a Pod's restartPolicy", c.field)
	case c.RunOn == v1alpha1.RunOnFailure && len(n.needs) == 0:
		return fmt.Errorf("%s: runOn is Failure, but it depends on nothing that could fail; give dependsOn", c.field)
	case c.head.certain && c.reads.deferred(), c.Repeat != nil && c.head.runOnce:
		return c.checkNature(c.head.kind.GroupKind(), c.head.runOnce)
	case c.head.certain && !c.head.runOnce:
		return c.checkOutsideRounds()
	}
	return nil
}

func (r *reads) add(read Read) {
	at := slices.IndexFunc(r.steps, func(other Read) bool { return other.Step == read.Step })
	if at < 0 {
		r.steps = append(r.steps, read)
		return
	}
	r.steps[at].Output, r.steps[at].Object = r.steps[at].Output || read.Output, r.steps[at].Object || read.Object
}

func (w *Workflow) readOf(path expr.Path, g *graph) (Read, error) {
	if len(path) == 0 {
		return Read{}, fmt.Errorf("uses steps whole, or with a computed name; write steps.NAME or steps[%q]", "NAME")
	}
	name, fields := path[0], path[1:]
	source := w.children[name]
	switch {
	case g.nodes[name] == nil:
		return Read{}, fmt.Errorf("reads steps.%.64s, but no child has that name; for a name with a hyphen write steps[%q]", name, "a-b")
	case source == nil:
		return Read{}, fmt.Errorf("reads steps.%s, which is a group; name one of its children", name)
	}
	known, output, object := stepFields, "output", "object"
	if source.ForEach != nil {
		known, output, object = fanOutFields, "instances", "instances"
	}
	h := source.head
	hasOutput := !h.certain || h.runOnce && (h.kind.Empty() || writesOutput(h.kind.GroupKind()))
	hasObject := !h.certain || !h.runOnce
	field := "state"
	if len(fields) > 0 {
		field = fields[0]
	}
	switch {
	case !slices.Contains(known, field):
		return Read{}, fmt.Errorf("steps.%s has no field %.32q: use one of %s", name, field, strings.Join(known, ", "))
	case field == "output" && !hasOutput:
		return Read{}, fmt.Errorf("steps.%s has no output, as it is no Job or Pod that runs once", name)
	case field == "object" && !hasObject:
		return Read{}, fmt.Errorf("steps.%s has no object, as it runs once; read its output", name)
	}
	return Read{Step: name, Output: hasOutput && fields.Reaches(output), Object: hasObject && fields.Reaches(object)}, nil
}

func writesOutput(kind schema.GroupKind) bool { return kind == JobKind || kind == PodKind }

// HasOutput reports whether the instance's tries leave an output.
func (in *Instance) HasOutput() bool { return in.RunOnce && writesOutput(in.Kind.GroupKind()) }

// choosesByStatus reports whether a child's when or forEach reads the parent's
// status, or a child whose state can change back and forth.
func (w *Workflow) choosesByStatus(c *child) bool {
	for _, e := range []*expr.Expression{c.when, c.items} {
		if slices.ContainsFunc(e.Paths("parent"), func(path expr.Path) bool { return path.Reaches("status") }) ||
			slices.ContainsFunc(e.Paths("steps"), func(path expr.Path) bool { return !w.children[path[0]].inRounds() }) {
			return true
		}
	}
	return false
}

func (c *child) inRounds() bool { return c.head.runOnce && c.Repeat == nil }

// checkNature refuses the fields that make no sense for what a child has turned out to be.
func (c *child) checkNature(kind schema.GroupKind, runOnce bool) error {
	switch {
	case !runOnce && (c.Repeat != nil || c.Retries > 0 || c.Seed != nil):
		return fmt.Errorf("%s: only a run-once child can have repeat, retries or seed; set a Pod's restartPolicy to Never, or runOnce: true", c.field)
	case c.reads.deferred() && (runOnce != c.head.runOnce || kind != c.head.kind.GroupKind()):
		return fmt.Errorf("%s.template: reads steps or round, so no expression may change its kind or restartPolicy", c.field)
	case !runOnce || c.Repeat != nil:
		return c.checkOutsideRounds()
	}
	return nil
}

// checkOutsideRounds checks a child that is long-lived or repeats.
func (c *child) checkOutsideRounds() error {
	var what string
	switch {
	case c.RunOn != "" && c.RunOn != v1alpha1.RunOnSuccess:
		what = "have runOn"
	case c.Rerun != "":
		what = "have rerun"
	case c.reads.round:
		what = "read round"
	default:
		return nil
	}
	return fmt.Errorf("%s: only a step that runs once and does not repeat can %s", c.field, what)
}
