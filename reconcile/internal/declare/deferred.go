package declare

import (
	"cmp"
	"fmt"
	"maps"
	"sync"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/expr"
)

// Skipped is the state, in expressions, of a step that is left out.
const Skipped health.State = "Skipped"

// How much memory an expansion may spend on keeping resolved steps.
const (
	roomForSteps   = 64 << 10
	roomForFanOuts = 2 << 20
)

// Either takes some milliseconds.
const (
	manyInstances = 20
	muchCost      = 20_000
)

// Facts is what a deferred step's expressions read as round and steps.
type Facts struct {
	Round       int32
	ScheduledAt time.Time
	Steps       map[string]StepResult
}

// StepResult is how a step has ended.
type StepResult struct {
	State     health.State
	Instances []Result
}

// Result is how an instance has ended.
type Result struct {
	Instance *Instance `json:"-"`
	Item     string
	State    health.State
	Reason   string
	Message  string
	// Name is that of its object.
	Name string
	// Output is empty, and Object nil, where there is none or it is not read.
	Output string
	Object map[string]any
}

func (r Result) value() map[string]any {
	value := map[string]any{"state": string(r.State), "reason": r.Reason, "message": r.Message, "name": r.Name}
	if r.Output != "" {
		value["output"] = r.Output
	}
	if r.Object != nil {
		value["object"] = r.Object
	}
	return value
}

func (x *Expansion) scopeOf(facts Facts) expr.Vars {
	steps := make(map[string]any, len(facts.Steps))
	for name, step := range facts.Steps {
		switch {
		case x.workflow.children[name].ForEach != nil:
			instances := make([]any, len(step.Instances))
			for i, result := range step.Instances {
				value := result.value()
				value["item"], instances[i] = result.Instance.item, value
			}
			steps[name] = map[string]any{"state": string(step.State), "instances": instances}
		case len(step.Instances) == 0:
			steps[name] = Result{State: step.State}.value()
		default:
			steps[name] = step.Instances[0].value()
		}
	}
	round := map[string]any{"number": int64(facts.Round), "scheduledAt": facts.ScheduledAt.UTC().Truncate(time.Second)}
	return expr.Vars{"parent": x.parent.Object, "steps": steps, "round": round}
}

func (x *Expansion) unknownScope() expr.Vars {
	return expr.Vars{"parent": x.parent.Object, "steps": expr.Unknown{}, "round": expr.Unknown{}}
}

func readsFacts(e *expr.Expression) bool { return len(e.Paths("steps"))+len(e.Paths("round")) > 0 }

// deferStep checks a step as far as it can be without the facts, and gives it a placeholder.
func (e *expander) deferStep(c *child, step *Step) error {
	guarded := c.when != nil && (readsFacts(c.when) || c.when.Uses("item") || c.reads.unsteady)
	if c.when != nil && !guarded {
		if wanted, err := c.when.Bool(e.budget, e.scope); err != nil || !wanted {
			return err
		}
	}
	in := e.Placeholder(Key{Child: c.Name})
	switch object, err := e.render(e.budget, c, in); {
	case err == nil:
		name, _ := mapAt(in.Known(object.Object), "metadata")["name"].(string)
		e.name(in, name)
	// What a when guards, or no item will use, may be missing.
	case !expr.IsMissing(err) || !guarded && c.ForEach == nil:
		return err
	}
	e.addKind(in.Kind)
	step.Placeholder, step.Reads, step.ReadsRound = in, c.reads.steps, c.reads.round
	e.resolved.room = max(e.resolved.room, roomForSteps)
	for _, other := range e.workflow.children {
		if other.ForEach != nil {
			e.resolved.room = roomForFanOuts
		}
	}
	return nil
}

// Placeholder stands for an instance that cannot be rendered at present. It has
// a history like any other, but must not be created.
func (x *Expansion) Placeholder(key Key) *Instance {
	c := x.workflow.children[key.Child]
	in := &Instance{
		Key: key, ID: key.ID(x.seed), Kind: cmp.Or(c.head.kind, JobKind.WithVersion("v1")), RunOnce: c.head.runOnce || !c.head.certain,
		Placeholder: true, scope: x.unknownScope(), item: expr.Unknown{},
	}
	if c.Repeat != nil {
		in.Every, _ = parseEvery(c.Repeat.Every) // zero if it is an expression
	}
	x.name(in, "")
	return in
}

// Known returns the instance's object without the parts that are still expressions.
func (in *Instance) Known(object map[string]any) map[string]any {
	if !in.Placeholder {
		return object
	}
	known, _ := withoutExpressions(object).(map[string]any)
	return known
}

func withoutExpressions(value any) any {
	switch value := value.(type) {
	case map[string]any:
		known := map[string]any{}
		for key, element := range value {
			if !isExpression(key) && !isExpression(element) {
				known[key] = withoutExpressions(element)
			}
		}
		return known
	case []any:
		known := []any{}
		for _, element := range value {
			if !isExpression(element) {
				known = append(known, withoutExpressions(element))
			}
		}
		return known
	}
	return value
}

// resolution is a deferred step as some facts make it.
type resolution struct {
	step  *Step
	err   error
	spent *expr.Budget
	// facts is a digest of those.
	facts        string
	items, bytes int
}

// resolutions saves rendering a deferred step at every sync. It changes no result.
type resolutions struct {
	room int
	// costly may be nil.
	costly func()

	mu     sync.Mutex
	latest map[resolutionKey]resolution
	bytes  int
}

// WhenCostly has a function called, once, if resolving a step takes enough work
// to make the expansion worth keeping. It must be set before the expansion is shared.
func (x *Expansion) WhenCostly(keep func()) { x.resolved.costly = sync.OnceFunc(keep) }

// A step has two entries, as it may be rendered for this round and compared as of an earlier one.
type resolutionKey struct {
	step    string
	earlier bool
}

func (x *Expansion) resolve(step *Step, facts Facts, earlier bool) resolution {
	kept, key, raw := &x.resolved, resolutionKey{step.Name, earlier}, asText(facts)
	kept.mu.Lock()
	defer kept.mu.Unlock()
	r := kept.latest[key]
	if r.facts == digest(idLength, raw) {
		return r
	}
	kept.bytes -= r.bytes
	delete(kept.latest, key)

	e := &expander{Expansion: x, scope: x.scopeOf(facts), budget: expr.NewBudget(), names: map[objectName]Key{}}
	r = resolution{step: new(*step), spent: e.budget, facts: digest(idLength, raw)}
	r.step.Placeholder, r.step.Instances, r.step.LeftOut = nil, nil, nil
	r.err = e.instantiate(x.workflow.children[step.Name], r.step)
	if kept.costly != nil && (len(e.names) >= manyInstances || e.budget.Cost() >= muchCost) {
		kept.costly()
	}
	r.items = e.footprint
	r.bytes = r.items + e.spareFootprint + (len(e.names)+1)*bytesPerInstance + expr.Footprint(e.scope["steps"])
	if kept.bytes+r.bytes <= kept.room && !expr.IsTimeout(r.err) {
		if kept.latest == nil {
			kept.latest = map[resolutionKey]resolution{}
		}
		kept.latest[key] = r
		kept.bytes += r.bytes
	}
	return r
}

// Resolver renders the deferred steps of one plan, within the limits of a parent.
type Resolver struct {
	x         *Expansion
	names     map[objectName]Key
	items     int
	spent     expr.Budget
	exhausted error
}

// NewResolver returns a Resolver that has resolved nothing yet.
func (x *Expansion) NewResolver() *Resolver {
	return &Resolver{x: x, names: maps.Clone(x.owners), items: x.itemsFootprint}
}

// Resolve returns a deferred step with its instances. An error is one line that
// starts with the field at fault.
func (r *Resolver) Resolve(step *Step, facts Facts) (*Step, error) {
	resolved, err := r.resolve(step, facts, false)
	if err != nil {
		return nil, err
	}
	if err := checkSize(len(r.names)+len(resolved.step.Instances), r.items+resolved.items); err != nil {
		return nil, fmt.Errorf("%s: %w", childField(step.Name), err)
	}
	r.items += resolved.items
	for _, in := range resolved.step.Instances {
		if err := takeName(r.names, in); err != nil {
			return nil, fmt.Errorf("%s: %w", childField(step.Name), err)
		}
	}
	return resolved.step, nil
}

// Digests returns the digests that a deferred step's instances have under the
// facts of an earlier round, or none if it cannot be rendered so.
func (r *Resolver) Digests(step *Step, facts Facts) map[Key]string {
	digests := map[Key]string{}
	if resolved, err := r.resolve(step, facts, true); err == nil {
		for _, in := range resolved.step.Instances {
			digests[in.Key] = in.Digest
		}
	}
	return digests
}

func (r *Resolver) resolve(step *Step, facts Facts, earlier bool) (resolved resolution, err error) {
	if r.exhausted == nil {
		resolved = r.x.resolve(step, facts, earlier)
		r.exhausted = r.spent.Add(resolved.spent)
	}
	if r.exhausted != nil {
		return resolved, fmt.Errorf("%s: %w", childField(step.Name), r.exhausted)
	}
	return resolved, resolved.err
}
