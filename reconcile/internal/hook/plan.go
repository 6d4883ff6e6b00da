package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

// The names under which actions back off. A delete that undoes drift has its own,
// so that it is the delete that waits, and not the create after it.
const (
	childKey    = declare.HookChild
	recreateKey = "hook/recreate"
)

// Input is a parent, and the rows that it admits.
type Input struct {
	Parent *parentkind.Parent
	Rows   []*index.Child
	// Selector is set if the rules claim children. Every child must match it.
	Selector labels.Selector
	// Served finds a kind at one version.
	Served func(schema.GroupVersionKind) (watch.Resource, bool)
	// Memory is that of the last Outcome.
	Memory Memory
}

// Outcome is what a reply asks for.
type Outcome struct {
	Actions []plan.Action
	// Rollout and Memory are nil if the reply was not followed.
	Rollout *Rollout
	Memory  Memory
}

// Memory holds what earlier syncs have shown of each child that a reply lists.
type Memory map[declare.Key]remembered

type remembered struct {
	// settled is true if Brood has no reason to delete the child. Making it
	// again then undoes someone else's deletion.
	settled bool
	// fields is [index.Declared.Fields] of the child as it should be, or empty if that is not known.
	fields string
}

// NoteApplies takes in the answers to the actions of the Outcome that has this Memory.
func (m Memory) NoteApplies(findings map[declare.Key]plan.Finding) {
	for key, finding := range findings {
		if past, listed := m[key]; listed && finding.Fields != "" {
			m[key] = remembered{past.settled, finding.Fields}
		}
	}
}

// id names a child.
type id struct {
	kind            schema.GroupKind
	namespace, name string
}

func idOf(row *index.Child) id { return id{row.Resource.GroupKind(), row.Namespace, row.Name} }

func (i id) key() declare.Key {
	return declare.Key{Child: childKey, Item: i.kind.Kind + "/" + i.name + " " + i.namespace + " " + i.kind.Group}
}

// child is one entry of a reply.
type child struct {
	id
	remembered
	desired *unstructured.Unstructured
	policy  v1alpha1.KindUpdatePolicy
	// row and observed are nil if it is missing.
	row      *index.Child
	observed *unstructured.Unstructured
	state    state
	// write would make it as desired. For a current child it changes nothing that matters.
	write *plan.Action
}

type state int

const (
	current   state = iota
	missing         // it does not exist
	deleting        // it is on its way out
	unmanaged       // it is not Brood's to change
	outdated        // the hook has changed its mind
	drifted         // someone else has changed it
)

// Plan returns the actions that lead from a family to the desired children. If
// any of those is refused, there are none.
func Plan(in Input, desired []map[string]any) (Outcome, error) {
	r := RulesOf(in.Parent.Kind)
	children, err := in.compareAll(r, desired)
	if err != nil {
		return Outcome{}, err
	}
	out := Outcome{Rollout: &Rollout{}, Memory: make(Memory, len(children))}
	for _, c := range children {
		if action := c.next(); out.Rollout.admits(c) && action != nil {
			out.Actions = append(out.Actions, *action)
		}
		c.settled = c.state == current || c.settled && (c.state == missing || c.state == deleting)
		out.Memory[c.key()] = c.remembered
	}
	for _, row := range in.Rows {
		if _, listed := out.Memory[idOf(row).key()]; !listed && !row.Deleting && r.manages(in, row) {
			out.Actions = append(out.Actions, *(&child{id: idOf(row), row: row}).action(plan.Delete, nil))
		}
	}
	slices.SortStableFunc(out.Actions, func(a, b plan.Action) int { return cmp.Compare(urgency(a), urgency(b)) })
	return out, nil
}

func (in Input) compareAll(r *Rules, desired []map[string]any) (children []*child, _ error) {
	rows := make(map[id]*index.Child, len(in.Rows))
	for _, row := range in.Rows {
		rows[idOf(row)] = row
	}
	type place struct{ inReply, inChildren int }
	listed := make(map[id]place, len(desired))
	for i, content := range desired {
		if content == nil {
			continue
		}
		c := in.newChild(r, content, rows)
		first, repeated := listed[c.id]
		switch {
		case !repeated:
			listed[c.id], children = place{i, len(children)}, append(children, c)
		case r.allowsRepeats:
			children[first.inChildren] = c
		default:
			return nil, fmt.Errorf("children[%d] and children[%d] are both %s/%.64s: list it once", first.inReply, i, c.kind.Kind, c.name)
		}
		if c.state != missing && c.state != current {
			continue
		}
		if err := r.compare(in, c); err != nil {
			return nil, fmt.Errorf("children[%d]: %w", i, err)
		} else if c.name == "" {
			return nil, fmt.Errorf("children[%d]: metadata.name is missing; a generated name could not be found again", i)
		}
	}
	return children, nil
}

func (in Input) newChild(r *Rules, content map[string]any, rows map[id]*index.Child) *child {
	desired := &unstructured.Unstructured{Object: content}
	c := &child{desired: desired, id: id{desired.GroupVersionKind().GroupKind(), cmp.Or(desired.GetNamespace(), in.Parent.Namespace), desired.GetName()}}
	if resource, served := in.Served(desired.GroupVersionKind()); served && !resource.Namespaced && in.Parent.Namespace == "" {
		c.namespace = ""
	}
	c.policy, c.row, c.remembered = in.Parent.Kind.HookPolicies[c.kind], rows[c.id], in.Memory[c.key()]
	switch {
	case c.row == nil:
		c.state = missing
	case !r.manages(in, c.row):
		c.state = unmanaged
	case c.row.Deleting:
		c.state = deleting
	default:
		c.observed = decode(c.row)
	}
	return c
}

// next returns what the child's policy allows, or nil.
func (c *child) next() *plan.Action {
	var action *plan.Action
	switch policy := c.policy.UpdatePolicy; {
	case c.state == missing:
		action, c.write.Repair = c.write, c.settled
	case policy != v1alpha1.UpdateApply && policy != v1alpha1.UpdateRecreate:
	case c.state == current || policy == v1alpha1.UpdateApply:
		action = c.write
	case c.state == outdated:
		action = c.action(plan.Delete, nil)
	case c.state == drifted:
		action = c.action(plan.Delete, nil)
		action.Key.Child, action.Repair = recreateKey, true
	}
	return action
}

func (c *child) action(verb plan.Verb, desired *unstructured.Unstructured) *plan.Action {
	return &plan.Action{Verb: verb, Ref: plan.Ref{Kind: c.kind, Name: c.name}, Key: c.key(), Object: c.row, Desired: desired}
}

// Subject returns, as Kind/name, the child of a hook's that a backoff is about, if any.
func Subject(backoff index.Subject) (string, bool) {
	ref, _, _ := strings.Cut(backoff.Item, " ")
	return ref, backoff.Child == childKey || backoff.Child == recreateKey
}

// urgency orders actions: creates, updates, deletes, and last what may change nothing.
func urgency(a plan.Action) int {
	switch {
	case a.Object == nil:
		return 0
	case a.Verb == plan.Delete:
		return 2
	case a.Optional:
		return 3
	}
	return 1
}

// Describe returns the verb by which users know an action of a hook's.
func Describe(a plan.Action) string {
	if a.Verb == plan.Adopt || a.Verb == plan.Orphan {
		return strings.ToLower(string(a.Verb))
	}
	return [...]string{"create", "update", "delete", "update"}[urgency(a)]
}

func (in Input) resourceOf(object *unstructured.Unstructured) (watch.Resource, error) {
	gvk := object.GroupVersionKind()
	resource, served := in.Served(gvk)
	switch {
	case !served:
		return resource, fmt.Errorf("the server has no kind %.64s in %.64s", gvk.Kind, gvk.GroupVersion())
	case !in.Parent.Kind.Watched[gvk.GroupKind()]:
		return resource, fmt.Errorf("%s is not among the ParentKind's childKinds: add it", gvk.GroupKind())
	}
	return resource, nil
}
