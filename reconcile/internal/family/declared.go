package family

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/rollup"
)

// HistoryKind is the kind RunHistory.
var HistoryKind = v1alpha1.GroupVersion.WithKind("RunHistory")

// Declared is the part of a view that concerns declared children and the history.
type Declared struct {
	// Input is what the snapshot gives the planner.
	Input plan.Input
	// History is nil until the parent has one.
	History *v1alpha1.RunHistory
	// Fault says why nothing can be started.
	Fault error
	// Unreadable is true if the fault is the history's, which must be left as it is.
	Unreadable bool

	plan *plan.Plan
}

// Plan returns the plan that the status is made from.
func (d *Declared) Plan() *plan.Plan {
	if d.plan == nil {
		d.plan = new(plan.Make(d.Input))
	}
	return d.plan
}

// Replan plans from more than the snapshot shows.
func (d *Declared) Replan(in plan.Input) *plan.Plan {
	d.Input, d.plan = in, nil
	return d.Plan()
}

// Refuse sets a fault, after which nothing is created, changed or deleted.
func (d *Declared) Refuse(fault error) {
	d.Fault, d.Input.Declared, d.plan = fault, nil, nil
}

// HistoryName returns where a parent's RunHistory is.
func HistoryName(parent *index.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: parent.Namespace, Name: declare.HistoryName(parent.Name, parent.UID)}
}

// NewHistory returns the empty RunHistory of a parent.
func NewHistory(parent *parentkind.Parent) *v1alpha1.RunHistory {
	name, resource := HistoryName(parent.Object), parent.Kind.Resource
	return &v1alpha1.RunHistory{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: HistoryKind.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: name.Namespace, Name: name.Name,
			Labels: map[string]string{v1alpha1.LabelHistoryOf: string(parent.UID)},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: resource.APIVersion(), Kind: resource.Kind, Name: parent.Name, UID: parent.UID, Controller: new(true),
			}},
		},
		FormatVersion: v1alpha1.HistoryFormatVersion,
	}
}

// ReadHistory decodes a RunHistory of the format that this release knows.
func ReadHistory(row *index.Object) (*v1alpha1.RunHistory, error) {
	history := &v1alpha1.RunHistory{}
	err := row.Decode(history)
	if history.FormatVersion != v1alpha1.HistoryFormatVersion {
		err = fmt.Errorf("its formatVersion is %d, and this release of Brood knows only %d", history.FormatVersion, v1alpha1.HistoryFormatVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("RunHistory %s cannot be read, so nothing is started: %w", row.Name, err)
	}
	return history, nil
}

func (v *View) declared() *Declared {
	parent := v.Parent
	if parent.Namespace == "" {
		return nil
	}
	stored := v.world.Object(HistoryKind.GroupKind(), HistoryName(parent.Object))
	left := func(row *index.Child) bool {
		return row.Declared != nil && (row.Declared.Held || row.Declared.Instance != "")
	}
	if len(parent.Declaration.Children) == 0 && stored == nil && !parent.Kind.KeepsResultInHistory() && !slices.ContainsFunc(v.Rows, left) {
		return nil
	}

	d := &Declared{Input: plan.Input{Parent: parent.UID, Now: v.world.Now}}
	for _, row := range v.Rows {
		if row.Namespace == parent.Namespace {
			d.Input.Objects = append(d.Input.Objects, row)
		}
	}
	for _, m := range v.Members {
		d.Input.Counted = append(d.Input.Counted, m.Row)
	}
	if d.Fault = parent.Invalid; d.Fault == nil {
		d.Input.Declared, d.Fault = v.world.Expansions.expand(parent)
	}
	if stored != nil {
		var err error
		if d.History, err = ReadHistory(stored); err != nil {
			d.Refuse(err)
			d.Unreadable = true
		} else {
			d.Input.Ledger = d.History.Ledger
		}
	}
	return d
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

// Counted returns the children that the status counts: each declared instance
// once, whether or not it has an object, and every other member.
func (v *View) Counted() []rollup.Member {
	if v.Declared == nil {
		return v.Members
	}
	planned := v.Declared.Plan()
	counted := make([]rollup.Member, 0, len(planned.Members))
	// These count otherwise than their rows say: by a descendant, or on probation.
	explained := map[types.UID]rollup.Member{}
	for _, m := range v.Members {
		if !planned.Represented[m.Row.UID] {
			counted = append(counted, m)
		} else if m.State != m.Row.State {
			explained[m.Row.UID] = m
		}
	}
	for _, instance := range planned.Members {
		m := rollup.Member{
			Kind: instance.Ref.Kind, Namespace: v.Parent.Namespace, Name: instance.Ref.Name,
			State: instance.State, Reason: instance.Reason, Message: instance.Message, Nature: instance.Nature, Row: instance.Object,
		}
		if m.Row != nil {
			if cause, ok := explained[m.Row.UID]; ok {
				m.State, m.Reason, m.Message, m.Via = cause.State, cause.Reason, cause.Message, cause.Via
			}
		}
		counted = append(counted, m)
	}
	return counted
}

func (d *Declared) annotate(summary v1alpha1.Summary) string {
	return d.Plan().Annotate(summary.Message, summary.Phase == v1alpha1.StateReady || summary.Phase == v1alpha1.StateRunning)
}
