// Package apply carries out the plans for declared children, and what hooks
// ask for. It keeps to the order that package plan relies on:
//
//  1. Before anything is created, changed or deleted, the parent and its history
//     are checked live, since either may have changed unseen.
//  2. The history is stored, guarded by its resource version.
//  3. Children are created, and then released and deleted.
//
// What it remembers between turns only saves and paces requests.
package apply

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

// Reasons of a child that is held up, and of Events.
const (
	reasonForbidden     = "Forbidden"
	reasonInvalid       = "Invalid"
	reasonRequestFailed = "RequestFailed"
	reasonUnknownKind   = "UnknownKind"
	reasonNameTaken     = "NameTaken"
	reasonLabelsRemoved = "LabelsRemoved"
	reasonContested     = "Contested"
	reasonStray         = "StrayFound"
)

// Executor serves the parents of one kind. It is safe for concurrent use, as
// long as no parent is in two turns at once.
type Executor struct {
	writer *kube.Client

	mu       sync.Mutex
	memories map[types.NamespacedName]*memory
}

// New returns an Executor that remembers nothing yet.
func New(writer *kube.Client) *Executor {
	return &Executor{writer: writer, memories: map[types.NamespacedName]*memory{}}
}

// Result is what a turn asks of its caller, even if it also failed.
type Result struct {
	Events []plan.Event
	// Again asks for another turn at once, and Wake for one then at the latest.
	Again bool
	Wake  time.Time
}

func (r *Result) wakeAt(t time.Time) {
	if !t.IsZero() && (r.Wake.IsZero() || t.Before(r.Wake)) {
		r.Wake = t
	}
}

type turn struct {
	writer   *kube.Client
	catalog  *watch.Catalog
	parent   *parentkind.Parent
	declared *family.Declared
	indexed  []*index.Child
	now      time.Time

	// mu guards the memory and the Events while actions run.
	mu sync.Mutex
	*memory
	Result
}

// Turn takes one step for a parent that has declared children, and leaves in
// the view the plan that its status is to be made from.
func (x *Executor) Turn(ctx context.Context, view *family.View, catalog *watch.Catalog) (Result, error) {
	d := view.Declared
	if d.Unreadable {
		return Result{}, nil
	}
	t := x.begin(view, catalog)
	defer x.keep(view.Parent.NamespacedName, t.memory)
	if err := t.checkKinds(); err != nil {
		d.Refuse(err)
	}
	t.forgetOld(t.now, d.History)
	err := t.run(ctx)
	t.wakeAt(d.Plan().Wake)
	t.wakeAt(t.nextExpiry())
	t.announceStrays(d.Plan().Strays)
	return t.Result, err
}

func (x *Executor) begin(view *family.View, catalog *watch.Catalog) *turn {
	d := view.Declared
	return &turn{
		writer: x.writer, catalog: catalog, parent: view.Parent, declared: d,
		indexed: d.Input.Objects, now: d.Input.Now, memory: x.take(view.Parent.Object),
	}
}

func (t *turn) run(ctx context.Context) error {
	planned := t.plan()
	if planned.Changed && t.now.Before(t.nextStore) {
		return nil
	}
	if t.mustCheck(planned) {
		if current, err := t.parentIsCurrent(ctx); !current {
			return err
		}
		// A guarded store is as good as a read.
		if !planned.Changed {
			if err := t.readHistory(ctx); err != nil {
				return err
			}
			planned = t.plan()
		}
	}
	if planned.Changed {
		if stored, err := t.store(ctx, func(history *v1alpha1.RunHistory) { history.Ledger = planned.Ledger }); !stored {
			return err
		}
		t.Events = planned.Events
	}
	t.findings = nil
	t.Again = len(planned.Actions) > 0
	t.act(ctx, planned.Actions)
	// After a restart no refusal is remembered, and the status must not lose it for a turn.
	if t.Again && len(t.troubles) > 0 {
		t.plan()
	}
	return nil
}

// plan adds to the snapshot what the watches have yet to show.
func (t *turn) plan() *plan.Plan {
	in := t.declared.Input
	if t.history != nil {
		t.declared.History = t.history
	}
	if in.Ledger = (v1alpha1.Ledger{}); t.declared.History != nil {
		in.Ledger = t.declared.History.Ledger
	}
	in.Objects, in.Findings, in.Backoffs = t.overlay(t.indexed), t.findings, holdsOf(t.troubles)
	in.CleanupBackoffs = holdsOf(t.untidy)
	return t.declared.Replan(in)
}

// mustCheck spares the live reads where a stale view can do no harm: results are
// true whatever the parent now says, and a store is guarded.
func (t *turn) mustCheck(planned *plan.Plan) bool {
	if planned.Changed && t.declared.History == nil {
		return true
	}
	return slices.ContainsFunc(planned.Actions, func(a plan.Action) bool { return a.Verb != plan.Release || !planned.Changed })
}

// parentIsCurrent is false if the parent has changed in a way that matters. Its
// watch then brings another turn.
func (t *turn) parentIsCurrent(ctx context.Context) (bool, error) {
	obj, err := t.writer.Get(ctx, t.parent.Kind.Resource, t.parent.NamespacedName)
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("reading the parent: %w", err)
	case obj.GetResourceVersion() == t.parent.ResourceVersion:
		return true, nil
	}
	live, err := t.parent.Kind.Read(index.NewObject(obj))
	return err == nil && live.Selected && family.InputDigest(live) == family.InputDigest(t.parent), err
}

// checkKinds finds the kinds that can never be created. One that the server
// lacks is not among them: an earlier step may install it.
func (t *turn) checkKinds() error {
	if t.declared.Input.Declared == nil {
		return nil
	}
	for _, gvk := range t.declared.Input.Declared.Kinds {
		kind := gvk.GroupKind()
		switch resource, served := t.catalog.Preferred(kind); {
		case !served:
		case !resource.Namespaced:
			return fmt.Errorf("spec.children: %s is cluster-scoped, and children are made in the parent's namespace only", kind)
		case !index.CanBeChild(kind):
			return fmt.Errorf("spec.children: %s is never counted as a child, so it cannot be declared", kind)
		case !t.parent.Kind.Watched[kind]:
			return fmt.Errorf("spec.children: %s is not watched: add it to the ParentKind's childKinds, or to Brood's --child-kinds", kind)
		}
	}
	return nil
}

func (t *turn) announceStrays(strays []*index.Child) {
	if len(strays) == 0 {
		t.stray = ""
	} else if first := strays[0]; first.UID != t.stray {
		t.stray = first.UID
		t.Events = append(t.Events, plan.Event{Warning: true, Reason: reasonStray, Message: plan.StrayNote(strays)})
	}
}

// act sends what starts work first, since that is what users wait for.
func (t *turn) act(ctx context.Context, actions []plan.Action) {
	var starting, tidying []plan.Action
	for _, action := range actions {
		if action.Verb == plan.Release || action.Verb == plan.Delete {
			tidying = append(tidying, action)
		} else {
			starting = append(starting, action)
		}
	}
	// What fails goes into a hold, so there is no error to return.
	do := func(ctx context.Context, a plan.Action) error {
		t.do(ctx, a)
		return nil
	}
	_ = inParallel(ctx, starting, do)
	_ = inParallel(ctx, tidying, do)
}
