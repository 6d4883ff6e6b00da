package engine

import (
	"cmp"
	"context"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// turn is one rebuild of one parent.
type turn struct {
	*runner
	parentTurn
	// object is nil if the parent does not exist.
	object *index.Object
	// again is when the parent wants its next turn at the latest, or 0.
	again time.Duration
	// notBefore, if set, is the earliest time for a retry.
	notBefore time.Time
	// standing is what the turn has found, for the runner's tally.
	standing standing
}

func (t *turn) run(ctx context.Context) error {
	kind, world := t.kind.Load(), t.world()
	t.object = t.own.newest(t.Key, world.Object(kind.Resource.GroupKind(), t.Key))
	if t.object == nil {
		t.hookPaces.Delete(t.Key)
		return t.abandon(ctx, world)
	}
	parent, err := kind.Read(t.object)
	if err != nil {
		t.note(config.ReasonExpression, err)
		return t.abandon(ctx, world)
	}
	if changed, err := t.adjustHold(ctx, parent); changed {
		return err
	}
	if !parent.Selected {
		return t.abandon(ctx, world)
	}
	view, err := t.settle(ctx, world, parent)
	if view == nil {
		t.standing.held = true
		return err
	}
	// Trouble with the children is no reason to let the status go stale.
	err = cmp.Or(err, t.runDeclared(ctx, world, view))
	if t.Early {
		return err
	}
	return cmp.Or(t.rebuild(ctx, view), err)
}

// world takes a snapshot. The kinds are read first: the supervisor has put the
// gaps of a kind in the index by the time that anyone can learn of the kind.
func (t *turn) world() family.World {
	return family.World{Kinds: t.current.Load().Kinds, Snapshot: t.index.Snapshot(), Now: time.Now(), Expansions: t.expansions}
}

func (t *turn) rebuild(ctx context.Context, view *family.View) error {
	report, writable := view.Report()
	t.standing.held = view.Blind != nil
	t.wakeAt(view.Due())
	if !writable {
		return nil
	}
	t.standing.phase, t.standing.kinds = report.Phase, family.Remembered(report)
	if kept, err := t.keepResult(ctx, view, report); !kept {
		return err
	}
	if _, err := view.Parent.Observed(); err != nil {
		t.note(config.ReasonStatusRefused, err)
		return nil // no retry would help
	}
	// Users' code is never shown a family that may be incomplete.
	if view.Blind != nil && (t.hooks != nil || t.options.Function != nil) {
		t.note(config.ReasonUnreadable, view.Blind.Err())
		return nil
	}
	if t.hooks != nil {
		return t.runHook(ctx, view)
	}
	status, err := t.decide(ctx, view, report)
	if status == nil {
		return err
	}
	written, err := t.writeStatus(ctx, view.Parent, status)
	if written {
		t.announce(view, report)
	}
	return err
}

// decide returns the status to write, or nil for none.
func (t *turn) decide(ctx context.Context, view *family.View, report parentkind.Report) (map[string]any, error) {
	if t.options.Function != nil {
		return t.callFunction(ctx, view)
	}
	// A template may leave out the message that would say so.
	if view.Parent.Invalid != nil && view.Parent.Kind.Source != nil {
		t.note(config.ReasonExpression, view.Parent.Invalid)
	}
	status, err := view.Parent.Status(report, time.Now())
	if err != nil {
		t.note(config.ReasonExpression, err)
	}
	return status, nil
}

// wakeIn asks for a turn after d at the latest.
func (t *turn) wakeIn(d time.Duration) {
	if d > 0 && (t.again == 0 || d < t.again) {
		t.again = d
	}
}

// wakeAt takes zero for never. A moment that has passed during the turn still counts.
func (t *turn) wakeAt(when time.Time) {
	if !when.IsZero() {
		t.wakeIn(max(time.Until(when), time.Millisecond))
	}
}
