package decide

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// claim finds a parent's children by Metacontroller's rules. It is false while an
// orphan awaits adoption, since a hook that is not shown one would replace it.
func (d *Decision) claim(in Input, f *hookFamily) bool {
	var err error
	if f.Selector, err = in.Parent.ClaimSelector(); err != nil {
		d.Problem = problem.New(problem.ReasonInvalid, "%v", err)
		return false
	}
	children, actions := hook.Claim(in.Parent, f.Selector, in.Rows)
	f.Rows, f.children.Rows = children, children
	earlier := len(d.Actions)
	d.addUnlessBackingOff(in.View, actions)
	return len(d.Actions) == earlier && !slices.ContainsFunc(actions, func(a plan.Action) bool {
		_, controlled := a.Object.Controller()
		return !controlled
	})
}

// relationsLife is how long a customize hook's answer stands while the parent's generation does.
const relationsLife = 20 * time.Minute

// relations are a customize hook's last answer.
type relations struct {
	rules      []*hook.RelatedRule
	list       []family.Relation
	generation int64
	expires    time.Time
}

// Relations returns what the next view is to be related by.
func (m *Memory) Relations() []family.Relation { return m.relations.list }

// relate is false until the view has all that the customize hook asks for.
func (h hookAuthor) relate(ctx context.Context, in Input, d *Decision, f *hookFamily) bool {
	parent, known := in.Parent, &in.Memory.relations
	if parent.Kind.Hook().Customize == nil {
		return true
	}
	if known.generation != parent.Generation || !time.Now().Before(known.expires) {
		reply := h.call(ctx, hook.NewCustomizeRequest(parent), in, d)
		if reply == nil {
			return false
		}
		list, err := hook.Relations(parent, in.World.Catalog, reply.Related)
		if err != nil {
			d.hookFailed(in, fmt.Errorf("the customize hook gave a bad reply: %w", err))
			return false
		}
		changed := !reflect.DeepEqual(known.rules, reply.Related)
		if *known = (relations{reply.Related, list, parent.Generation, time.Now().Add(relationsLife)}); changed {
			d.Again = true
			return false
		}
	}
	related := in.Related
	if related.Blind != nil && !related.Filling {
		d.Problem = problem.New(problem.ReasonUnreadable, "%v", related.Blind.Err())
	}
	f.related = hook.Objects{Kinds: related.Kinds, Rows: related.Rows}
	return related.Blind == nil
}
