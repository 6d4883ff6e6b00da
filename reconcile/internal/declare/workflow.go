// Package declare turns a parent's declared children into instances and objects.
//
// [Compile] checks all that does not depend on the parent, and [Workflow.Expand]
// checks the rest by rendering every instance once, so that a fault is known
// before anything runs. A child that reads `steps` or `round` is deferred: it is
// checked as far as it can be, and a [Resolver] renders it once those are known.
// The package has no client and no clock. The same parent
// always gives the same names and objects, and what it returns is never changed.
package declare

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// Limits of one parent. The CRDs repeat those that they can check.
const (
	MaxInstances   = 2000
	maxEntries     = 256
	maxRetries     = 100
	maxObjectBytes = 256 << 10
	maxTotalBytes  = 32 << 20
	// Instances keep their items, whether or not anything renders them.
	maxItemsFootprint = 32 << 20
)

// The kinds that Brood knows to run once, or to wait for a consumer.
var (
	JobKind   = schema.GroupKind{Group: "batch", Kind: "Job"}
	PodKind   = schema.GroupKind{Kind: "Pod"}
	ClaimKind = schema.GroupKind{Kind: "PersistentVolumeClaim"}
)

var (
	parentScope = expr.NewScope("parent")
	childScope  = expr.NewShapedScope(map[string]expr.Shape{"parent": {}, "steps": {Entries: true}, "round": roundShape})
	itemScope   = expr.NewShapedScope(map[string]expr.Shape{"parent": {}, "steps": {Entries: true}, "round": roundShape, "item": {}})
	roundShape  = expr.Shape{Fields: []string{"number", "scheduledAt"}}
)

// Workflow is a compiled declaration. It serves any number of parents at once.
type Workflow struct {
	suspend     bool
	suspendWhen *expr.Expression
	timing      *expr.Template // of schedule and roundTimeout
	nodes       []node
	children    map[string]*child
	kinds       []schema.GroupKind
	readsStatus bool
	footprint   int
}

// compiler holds the scopes of one declaration, which share an allowance.
type compiler struct {
	parent, child, item *expr.Scope
	// itemless has the groups whose defaults are known to need no item, and "" for the outermost.
	itemless map[string]bool
}

type child struct {
	v1alpha1.Child
	field             string
	when, items, seed *expr.Expression
	template, repeat  *expr.Template
	jobs              []*expr.Template // outermost first
	head              head
	reads             reads
	// outputRead is true if another child's expression names this one's output.
	outputRead bool
	// fieldsRead is what other children's expressions may read of this one's object.
	fieldsRead *fieldset.Set
}

// Compile checks a declaration. An error is one line that starts with the field
// at fault.
func Compile(d *v1alpha1.Declaration) (*Workflow, error) {
	w := &Workflow{suspend: d.Suspend, readsStatus: readsStatus(d), children: map[string]*child{}}
	var allowance expr.Allowance
	in := &compiler{
		parent: parentScope.Within(&allowance), child: childScope.Within(&allowance), item: itemScope.Within(&allowance),
		itemless: map[string]bool{},
	}
	g, err := newGraph(d)
	if err != nil {
		return nil, err
	}
	if w.suspendWhen, err = compileOptional(in.parent, "spec.suspendWhen", d.SuspendWhen); err != nil {
		return nil, err
	}
	inherited, err := in.compileDefaults(d)
	if err != nil {
		return nil, err
	}
	for _, declared := range d.Children {
		c, err := in.compileChild(declared, inherited[declared.Group])
		if err != nil {
			return nil, err
		}
		if err := in.checkInherited(c, d); err != nil {
			return nil, err
		}
		w.children[c.Name] = c
		w.kinds = append(w.kinds, c.fixedKinds()...)
	}
	for _, declared := range d.Children {
		if err := w.link(w.children[declared.Name], g); err != nil {
			return nil, err
		}
	}
	if w.nodes, err = g.sort(); err != nil {
		return nil, err
	}
	if w.timing, err = w.compileTiming(in.parent, d); err != nil {
		return nil, err
	}
	w.footprint = allowance.Footprint()
	return w, nil
}

// Footprint estimates the bytes of memory that the compiled expressions take.
func (w *Workflow) Footprint() int { return w.footprint }

// ReadsStatus reports whether a change of the parent's status alone may change its expansion.
func (w *Workflow) ReadsStatus() bool { return w.readsStatus }

// readsStatus may err on the side of yes, which only costs more expansions.
func readsStatus(d *v1alpha1.Declaration) bool {
	source, _ := json.Marshal(d) // one that does not encode does not compile either
	return bytes.Contains(source, []byte("status"))
}

// Kinds lists, perhaps repeatedly, the kinds that must be watched for the
// children, except those that an expression chooses.
func (w *Workflow) Kinds() []schema.GroupKind { return w.kinds }

// KindOf returns the kind of a declared child. It is empty if an expression chooses it.
func (w *Workflow) KindOf(child string) schema.GroupKind {
	return w.children[child].head.kind.GroupKind()
}

func (c *child) fixedKinds() []schema.GroupKind {
	if c.head.kind.Empty() {
		return nil
	}
	return watchedFor(c.head.kind.GroupKind())
}

// watchedFor lists the kinds that must be watched for a child of the given
// kind. A deleted Job holds its slot until its Pods are gone.
func watchedFor(kind schema.GroupKind) []schema.GroupKind {
	if kind == JobKind {
		return []schema.GroupKind{JobKind, PodKind}
	}
	return []schema.GroupKind{kind}
}

// compileDefaults returns what the members of each group inherit, and under ""
// what all other children do.
func (in *compiler) compileDefaults(d *v1alpha1.Declaration) (map[string][]*expr.Template, error) {
	outermost, err := appendJob(nil, in.item, "spec.defaults", d.Defaults)
	if err != nil {
		return nil, err
	}
	inherited := map[string][]*expr.Template{"": outermost}
	for _, group := range d.Groups {
		if inherited[group.Name], err = appendJob(outermost, in.item, groupField(group.Name)+".defaults", group.Defaults); err != nil {
			return nil, err
		}
	}
	return inherited, nil
}

func appendJob(outer []*expr.Template, scope *expr.Scope, field string, job *v1alpha1.Job) ([]*expr.Template, error) {
	if job == nil {
		return outer, nil
	}
	if err := checkLiteral(field+".timeout", job.Timeout, expr.ParseDuration); err != nil {
		return nil, err
	}
	template, err := compileTemplate(scope, field, job)
	return append(outer[:len(outer):len(outer)], template), err
}

func (in *compiler) compileChild(declared v1alpha1.Child, inherited []*expr.Template) (*child, error) {
	c := &child{Child: declared, field: childField(declared.Name)}
	if err := c.check(); err != nil {
		return nil, err
	}
	c.head = headOf(declared)
	scope := in.child
	var errs [5]error
	if c.ForEach != nil {
		scope = in.item
		c.items, errs[0] = compileOptional(in.child, c.field+".forEach.expression", c.ForEach.Expression)
	}
	c.when, errs[1] = compileOptional(scope, c.field+".when", c.When)
	if c.Job != nil {
		c.jobs, errs[2] = appendJob(inherited, scope, c.field+".job", c.Job)
	} else {
		c.template, errs[2] = compileTemplate(scope, c.field+".template", c.Template)
	}
	if c.Repeat != nil {
		c.repeat, errs[3] = compileTemplate(scope, c.field+".repeat", c.Repeat)
	}
	if c.Seed != nil {
		c.seed, errs[4] = compileOptional(in.child, c.field+".seed.expression", c.Seed.Expression)
	}
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// checkInherited refuses defaults that need an item for a child that has none.
// Only compiling them again tells that item from a macro's variable of the same name.
func (in *compiler) checkInherited(c *child, d *v1alpha1.Declaration) error {
	if c.ForEach != nil || !slices.ContainsFunc(c.jobs, func(job *expr.Template) bool { return job.Uses("item") }) {
		return nil
	}
	err := in.checkItemless("", "spec.defaults", d.Defaults)
	for _, group := range d.Groups {
		if err == nil && group.Name == c.Group {
			err = in.checkItemless(group.Name, groupField(group.Name)+".defaults", group.Defaults)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: has no forEach, but inherits a use of item; move that to the children that have one: %w", c.field, err)
	}
	return nil
}

func (in *compiler) checkItemless(group, field string, defaults *v1alpha1.Job) error {
	if in.itemless[group] {
		return nil
	}
	_, err := appendJob(nil, in.child, field, defaults)
	in.itemless[group] = err == nil
	return err
}

// check repeats the CRD's rules, for declarations that come from a file.
func (c *child) check() error {
	var err error
	switch {
	case (c.Job == nil) == (c.Template == nil):
		err = errors.New("give either job or template")
	case c.Retries < 0 || c.Retries > maxRetries:
		err = fmt.Errorf("retries is %d; the limit is 0 to %d", c.Retries, maxRetries)
	case c.Parallelism < 0:
		err = errors.New("parallelism must be at least 1")
	case c.ForEach != nil && (c.ForEach.Items == nil) == (c.ForEach.Expression == ""):
		err = errors.New("give forEach either items or expression")
	case c.Seed != nil && c.Seed.Runs != nil && c.Seed.Expression != "":
		err = errors.New("give seed either runs or expression")
	case c.UpdatePolicy != "" && c.UpdatePolicy != v1alpha1.UpdateApply && c.UpdatePolicy != v1alpha1.UpdateNever:
		err = fmt.Errorf("updatePolicy is %q; write Apply or Never", c.UpdatePolicy)
	case !slices.Contains([]v1alpha1.RunOn{"", v1alpha1.RunOnSuccess, v1alpha1.RunOnFailure, v1alpha1.RunOnAlways}, c.RunOn):
		err = fmt.Errorf("runOn is %q; write Success, Failure or Always", c.RunOn)
	case c.Rerun != "" && c.Rerun != v1alpha1.RerunOnChange:
		err = fmt.Errorf("rerun is %q; write OnChange", c.Rerun)
	case c.Repeat != nil:
		if err := checkLiteral(c.field+".repeat.every", c.Repeat.Every, parseEvery); err != nil {
			return err
		}
		return checkLiteral(c.field+".repeat.failureCoolOff", c.Repeat.FailureCoolOff, expr.ParseDuration)
	default:
		return nil
	}
	return fmt.Errorf("%s: %w", c.field, err)
}

func compileOptional(scope *expr.Scope, field, source string) (*expr.Expression, error) {
	if source == "" {
		return nil, nil
	}
	return scope.Compile(field, source)
}

func compileTemplate(scope *expr.Scope, field string, typed any) (*expr.Template, error) {
	var tree any
	if err := convert(typed, &tree); err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return scope.Template(field, tree)
}

// convert goes through JSON, and keeps whole numbers as int64.
func convert(from, to any) error {
	raw, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return kjson.Unmarshal(raw, to)
}

func childField(name string) string { return "spec.children[" + name + "]" }
func groupField(name string) string { return "spec.groups[" + name + "]" }
