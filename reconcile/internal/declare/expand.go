package declare

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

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

	workflow       *Workflow
	label          string
	parent         *unstructured.Unstructured
	itemsFootprint int
}

// Footprint estimates the bytes of memory that an expansion holds, beside its workflow.
func (x *Expansion) Footprint() int {
	const bytesPerInstance = 400
	return expr.Footprint(x.parent.Object) + x.itemsFootprint + x.Len()*bytesPerInstance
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
	Instances            []*Instance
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

	name string
	// named is true if the template gives the name.
	named bool
	item  any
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
func (w *Workflow) Expand(parent *unstructured.Unstructured, label string) (*Expansion, error) {
	e := &expander{
		Expansion: &Expansion{workflow: w, label: label, parent: visible(parent, w.readsStatus)},
		budget:    expr.NewBudget(),
		owners:    map[objectName]Key{},
	}
	var err error
	if e.Suspended, err = e.suspended(); err != nil {
		return nil, err
	}
	for _, n := range w.nodes {
		step := &Step{Name: n.name, IsGroup: n.isGroup, Needs: n.needs}
		if c := w.children[n.name]; c != nil {
			step.Group, step.Parallelism, step.Retries = c.Group, c.Parallelism, c.Retries
			step.Repeats, step.NeverUpdated = c.Repeat != nil, c.UpdatePolicy == v1alpha1.UpdateNever
			if step.Instances, err = e.instances(c); err != nil {
				return nil, err
			}
		}
		e.Steps = append(e.Steps, step)
	}
	return e.Expansion, nil
}

type objectName struct {
	kind schema.GroupKind
	name string
}

type expander struct {
	*Expansion
	budget *expr.Budget
	owners map[objectName]Key
	bytes  int
}

func (x *Expansion) vars(item any) expr.Vars {
	return expr.Vars{"parent": x.parent.Object, "item": item}
}

func (e *expander) suspended() (bool, error) {
	if e.workflow.suspend || e.parent.GetAnnotations()[v1alpha1.AnnotationSuspend] == "true" {
		return true, nil
	}
	if e.workflow.suspendWhen == nil {
		return false, nil
	}
	suspended, err := e.workflow.suspendWhen.Bool(e.budget, e.vars(nil))
	if expr.IsMissing(err) {
		return false, nil
	}
	return suspended, err
}

func (e *expander) instances(c *child) ([]*Instance, error) {
	// A when that does not look at the item may be guarding forEach.
	if c.when != nil && !c.when.Uses("item") {
		if wanted, err := c.when.Bool(e.budget, e.vars(nil)); err != nil || !wanted {
			return nil, err
		}
	}
	items, err := e.items(c)
	if err != nil {
		return nil, err
	}
	seeds, err := e.seeds(c)
	if err != nil {
		return nil, err
	}
	var instances []*Instance
	seen := map[Key]bool{}
	for _, item := range items {
		key := c.key(item)
		if seen[key] {
			continue
		}
		seen[key] = true
		in, err := e.instance(c, key, item)
		if err != nil && c.ForEach != nil {
			err = fmt.Errorf("%w (item %s)", err, key.Item)
		}
		if err != nil {
			return nil, err
		}
		if in != nil {
			in.Seed = seeds[key]
			instances = append(instances, in)
		}
	}
	return instances, nil
}

func (c *child) key(item any) Key {
	if c.ForEach == nil {
		return Key{Child: c.Name}
	}
	return Key{Child: c.Name, Item: itemText(item)}
}

func (e *expander) items(c *child) (items []any, err error) {
	switch {
	case c.ForEach == nil:
		return []any{nil}, nil
	case c.items == nil:
		return items, convert(c.ForEach.Items, &items)
	}
	value, err := c.items.Eval(e.budget, e.vars(nil))
	if err != nil {
		return nil, err
	}
	items, ok := value.([]any)
	if !ok {
		return nil, fmt.Errorf("%s.forEach.expression: must give a list, but gives %.40s", c.field, asText(value))
	}
	return items, nil
}

// instance returns nil for an item that is left out.
func (e *expander) instance(c *child, key Key, item any) (*Instance, error) {
	if c.when != nil && c.when.Uses("item") {
		if wanted, err := c.when.Bool(e.budget, e.vars(item)); err != nil || !wanted {
			return nil, err
		}
	}
	if len(e.owners) == MaxInstances {
		return nil, fmt.Errorf("%s: the parent has more instances than the limit of %d; split it", c.field, MaxInstances)
	}
	if e.itemsFootprint += expr.Footprint(item); e.itemsFootprint > maxItemsFootprint {
		return nil, fmt.Errorf("%s: the items of forEach take more than the limit of %d MiB of memory for a parent; give each only what its child needs", c.field, maxItemsFootprint>>20)
	}
	object, err := e.render(e.budget, c, item)
	if err != nil {
		return nil, err
	}
	in := &Instance{Key: key, ID: key.ID(e.parent.GetUID()), Kind: object.GroupVersionKind(), item: item}
	in.RunOnce = c.RunOnce || endsByNature(object)
	if !in.RunOnce && (c.Repeat != nil || c.Retries > 0 || c.Seed != nil) {
		return nil, fmt.Errorf("%s: only a run-once child can have repeat, retries or seed; set a Pod's restartPolicy to Never, or runOnce: true", c.field)
	}
	if in.Digest, err = e.weigh(c, object); err != nil {
		return nil, err
	}
	if err := e.name(in, object.GetName()); err != nil {
		return nil, fmt.Errorf("%s: %w", c.field, err)
	}
	return in, e.schedule(c, in)
}

func (e *expander) weigh(c *child, object *unstructured.Unstructured) (string, error) {
	raw, err := json.Marshal(object.Object)
	e.bytes += len(raw)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", c.field, err)
	case len(raw) > maxObjectBytes:
		return "", fmt.Errorf("%s: %w", c.field, tooLarge(len(raw)))
	case e.bytes > maxTotalBytes:
		return "", fmt.Errorf("%s: the children render to more than the limit of %d MiB for a parent", c.field, maxTotalBytes>>20)
	}
	return digest(idLength, string(raw)), nil
}

func tooLarge(bytes int) error {
	return fmt.Errorf("renders to %d bytes; the limit is %d KiB for a child", bytes, maxObjectBytes>>10)
}

// name ties a try to the parent's UID, so that a predecessor's leftovers are
// never in its way. A long-lived child's name outlasts the parent.
func (e *expander) name(in *Instance, given string) error {
	identity := e.parent.GroupVersionKind().GroupKind().String()
	if in.RunOnce {
		identity += "/" + string(e.parent.GetUID())
	}
	if in.name, in.named = given, given != ""; !in.named {
		in.name = generatedName(identity, e.parent.GetName(), in.Child, in.Item)
	}
	name := objectName{in.Kind.GroupKind(), in.name}
	if other, taken := e.owners[name]; taken {
		return fmt.Errorf("%s and %s are both %s/%s; give each its own metadata.name, or none", other, in.Key, in.Kind.Kind, in.name)
	}
	e.owners[name] = in.Key
	if !slices.Contains(e.Kinds, in.Kind) {
		e.Kinds = append(e.Kinds, in.Kind)
	}
	return nil
}

func (e *expander) schedule(c *child, in *Instance) error {
	if c.repeat == nil {
		return nil
	}
	rendered, err := c.repeat.Render(e.budget, e.vars(in.item))
	if err != nil {
		return err
	}
	repeat, _ := rendered.(map[string]any)
	if in.Every, err = parseEvery(asText(repeat["every"])); err != nil {
		return fmt.Errorf("%s.repeat.every: %w", c.field, err)
	}
	if given := repeat["failureCoolOff"]; given != nil && given != "" {
		coolOff, err := ParseDuration(asText(given))
		if err != nil {
			return fmt.Errorf("%s.repeat.failureCoolOff: %w", c.field, err)
		}
		in.CoolOff = &coolOff
	}
	return nil
}
