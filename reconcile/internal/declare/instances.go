package declare

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// instantiate fills in a step's instances.
func (e *expander) instantiate(c *child, step *Step) error {
	// A when that does not look at the item may be guarding forEach.
	if c.when != nil && !c.when.Uses("item") {
		wanted, err := c.when.Bool(e.budget, e.scope)
		if err != nil {
			return err
		}
		if !wanted {
			step.LeftOut = e.leftOut(c)
			return nil
		}
	}
	var err error
	step.Instances, err = e.instances(c, func(item any) (bool, error) {
		if c.when == nil || !c.when.Uses("item") {
			return true, nil
		}
		return c.when.Bool(e.budget, withItem(e.scope, item))
	})
	if err == nil && c.when != nil && c.when.Uses("item") {
		step.LeftOut = e.leftOut(c)
	}
	return err
}

// leftOut renders an unsteady child regardless of its when, for the sake of
// instances that have started. It is no fault if that fails: when may be a guard.
func (e *expander) leftOut(c *child) []*Instance {
	if !c.reads.unsteady || c.when == nil {
		return nil
	}
	apart := &expander{Expansion: e.Expansion, scope: e.scope, budget: &e.spare, names: map[objectName]Key{}, footprint: e.footprint + e.spareFootprint}
	instances, err := apart.instances(c, func(any) (bool, error) { return true, nil })
	if err != nil {
		return nil
	}
	e.spareFootprint = apart.footprint - e.footprint + len(instances)*bytesPerInstance
	return instances
}

func (e *expander) instances(c *child, wanted func(item any) (bool, error)) ([]*Instance, error) {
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
		var in *Instance
		ok, err := wanted(item)
		if ok {
			in, err = e.instance(c, key, item)
		}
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
		return distinctItems(c.ForEach.Items)
	}
	value, err := c.items.Eval(e.budget, e.scope)
	if err != nil {
		return nil, err
	}
	items, ok := value.([]any)
	if !ok {
		return nil, fmt.Errorf("%s.forEach.expression: must give a list, but gives %.40s", c.field, asText(value))
	}
	return items, nil
}

// distinctItems decodes no item twice, as a decoded one can take fifty times its JSON.
func distinctItems(given []v1alpha1.Value) (items []any, err error) {
	seen := map[string]bool{}
	for _, value := range given {
		if seen[string(value.Raw)] {
			continue
		}
		seen[string(value.Raw)] = true
		var item any
		if err := convert(value, &item); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (e *expander) instance(c *child, key Key, item any) (*Instance, error) {
	e.footprint += expr.Footprint(item)
	if err := checkSize(len(e.names)+1, e.footprint); err != nil {
		return nil, fmt.Errorf("%s: %w", c.field, err)
	}
	in := &Instance{Key: key, ID: key.ID(e.seed), scope: e.scope, item: item}
	object, err := e.render(e.budget, c, in)
	if err != nil {
		return nil, err
	}
	in.Kind, in.RunOnce = object.GroupVersionKind(), c.RunOnce || endsByNature(object)
	if err := c.checkNature(in.Kind.GroupKind(), in.RunOnce); err != nil {
		return nil, err
	}
	if in.Digest, err = e.weigh(c, object); err != nil {
		return nil, err
	}
	e.name(in, object.GetName())
	e.addKind(in.Kind)
	if err := takeName(e.names, in); err != nil {
		return nil, fmt.Errorf("%s: %w", c.field, err)
	}
	return in, e.repeat(c, in)
}

func checkSize(instances, itemsFootprint int) error {
	switch {
	case instances > MaxInstances:
		return fmt.Errorf("the parent has more instances than the limit of %d; split it", MaxInstances)
	case itemsFootprint > maxItemsFootprint:
		return fmt.Errorf("the items of forEach take more than the limit of %d MiB of memory for a parent; give each only what its child needs", maxItemsFootprint>>20)
	}
	return nil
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

// name ties a try to the first parent's UID, so that a predecessor's leftovers are
// never in its way. A long-lived child's name outlasts the parent.
func (x *Expansion) name(in *Instance, given string) {
	identity := x.parent.GroupVersionKind().GroupKind().String()
	if in.RunOnce {
		identity += "/" + string(x.seed)
	}
	if in.name, in.named = given, given != ""; !in.named {
		in.name = generatedName(identity, x.parent.GetName(), in.Child, in.Item)
	}
}

func takeName(names map[objectName]Key, in *Instance) error {
	name := objectName{in.Kind.GroupKind(), in.name}
	if other, taken := names[name]; taken {
		return fmt.Errorf("%s and %s are both %s/%s; give each its own metadata.name, or none", other, in.Key, in.Kind.Kind, in.name)
	}
	names[name] = in.Key
	return nil
}

func (e *expander) addKind(kind schema.GroupVersionKind) {
	if !slices.Contains(e.kinds, kind) {
		e.kinds = append(e.kinds, kind)
	}
}

func (e *expander) repeat(c *child, in *Instance) error {
	if c.repeat == nil {
		return nil
	}
	rendered, err := c.repeat.Render(e.budget, withItem(e.scope, in.item))
	if err != nil {
		return err
	}
	repeat, _ := rendered.(map[string]any)
	if in.Every, err = parseEvery(asText(repeat["every"])); err != nil {
		return fmt.Errorf("%s.repeat.every: %w", c.field, err)
	}
	if given := repeat["failureCoolOff"]; given != nil && given != "" {
		coolOff, err := expr.ParseDuration(asText(given))
		if err != nil {
			return fmt.Errorf("%s.repeat.failureCoolOff: %w", c.field, err)
		}
		in.CoolOff = &coolOff
	}
	return nil
}
