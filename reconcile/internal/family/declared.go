package family

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
)

// Declared is the part of a view that concerns declared children and the history.
type Declared struct {
	// Input is what the planner gets.
	Input plan.Input
	// History is nil until the parent has one.
	History *v1alpha1.RunHistory
	// Orphan is the history that the parent is to adopt, if any.
	Orphan *v1alpha1.RunHistory
	// Err says why nothing can be started.
	Err error
	// Unreadable is true if the history cannot be read, and so must be left as it is.
	Unreadable bool
	// NextStore is the earliest time for storing the history again.
	NextStore time.Time
	// Expires is when an expectation, a backoff or a timeout of the expressions ends, or zero.
	Expires time.Time
}

// declared returns nil for a parent that has nothing to do with declared children.
func (v *View) declared(expected *Expectations) *Declared {
	parent := v.Parent
	stored := v.World.storedHistory(parent.Object)
	left := func(row *index.Child) bool {
		return row.Declared != nil && (row.Declared.Held || row.Declared.Instance != "")
	}
	if parent.Namespace == "" ||
		len(parent.Declaration.Children) == 0 && stored == nil && !parent.Kind.KeepsResultInHistory() && !slices.ContainsFunc(v.Rows, left) {
		return nil
	}
	d := &Declared{NextStore: expected.NextStore, Input: plan.Input{Parent: parent.UID, Adopt: parent.Declaration.Adopt, Now: v.World.Now, Findings: expected.Findings}}
	d.Input.Objects, d.Expires = expected.overlay(InNamespace(v.Rows, parent.Namespace), v.World.Now)
	for _, m := range v.Members {
		d.Input.Counted = append(d.Input.Counted, m.Row)
	}
	d.Input.Warnings, d.Input.AwaitsWarnings = v.Warnings(), !v.AwaitsCauses().IsZero()
	history, err := expected.history(stored)
	d.History, d.Input.Seed = history, cmp.Or(firstUID(parent.Name, history), parent.UID)
	d.expand(v)
	d.addBackoffs(v.Backoffs)
	if err != nil {
		d.Err, d.Unreadable, d.Input.Declared = err, true, nil
	} else if d.History != nil {
		d.Input.Ledger = d.History.Ledger
	}
	d.findOrphan(v.World, parent)
	return d
}

func (d *Declared) expand(v *View) {
	if d.Err = v.Parent.Invalid; d.Err != nil {
		return
	}
	result := v.World.Expansions.expand(v.Parent, d.Input.Seed, v.World.Now)
	expansion, err := result.expansion, result.err
	d.Expires = Earliest(d.Expires, result.expires)
	if err == nil {
		err = CheckKinds(&v.Parent.Kind.Binding, expansion.Kinds...)
	}
	if d.Err = err; err == nil {
		d.Input.Declared = expansion
	}
}

// CheckKinds says why a parent may not declare children of some kinds, or returns nil.
func CheckKinds(binding *parentkind.Binding, kinds ...schema.GroupVersionKind) error {
	for _, gvk := range kinds {
		switch kind := gvk.GroupKind(); {
		case binding.ClusterScoped[kind]:
			return fmt.Errorf("spec.children: %s is cluster-scoped, and children are made in the parent's namespace only", kind)
		case !index.CanBeChild(kind):
			return fmt.Errorf("spec.children: %s is never counted as a child, so it cannot be declared", kind)
		case binding.Unwatched[kind]:
			return fmt.Errorf("spec.children: %s is not watched: add it to the ParentKind's childKinds, or to Brood's --child-kinds", kind)
		}
	}
	return nil
}

func (d *Declared) addBackoffs(rows map[index.Subject]*index.Backoff) {
	if len(rows) == 0 {
		return
	}
	d.Input.Backoffs, d.Input.CleanupBackoffs = map[declare.Key]plan.Backoff{}, map[types.UID]plan.Backoff{}
	for subject, row := range rows {
		d.Expires = Earliest(d.Expires, row.Expiry())
		delay := plan.Backoff{Until: row.Until, Reason: row.Reason, Message: row.Message, Digest: row.Digest, Invalid: row.Invalid}
		switch {
		case subject.Child != "":
			d.Input.Backoffs[declare.Key{Child: subject.Child, Item: subject.Item}] = delay
		case subject.Object != "":
			d.Input.CleanupBackoffs[subject.Object] = delay
		case d.Err == nil:
			d.Err = errors.New(row.Message)
		}
	}
}

// kinds returns the kinds that are declared, or that a try under way has.
func (d *Declared) kinds() []schema.GroupKind {
	var kinds []schema.GroupKind
	if d.Input.Declared != nil {
		for _, kind := range d.Input.Declared.Kinds {
			kinds = append(kinds, kind.GroupKind())
		}
	}
	for _, run := range d.Input.Ledger.Runs {
		if try := run.Current; try != nil {
			kinds = append(kinds, schema.GroupKind{Group: try.APIGroup, Kind: try.Kind})
		}
	}
	return kinds
}
