package engine

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// onChange queues the parents of this kind that a change bears on.
func (c *controller) onChange(world family.World, change watch.Change[index.Row]) {
	kind := c.kind.Load()
	oldChild, _ := change.Old.(*index.Child)
	child, _ := change.New.(*index.Child)
	touched := world.Touched(kind, change.New)
	for _, name := range world.Touched(kind, change.Old) {
		if !slices.Contains(touched, name) {
			touched = append(touched, name)
		}
	}
	for _, name := range touched {
		if isUrgent(oldChild, cmp.Or(child, oldChild)) {
			c.queue.Hurry(name)
		} else {
			c.queue.Changed(name)
		}
	}
	// A try whose parent is gone is released by a sync under the name that it gives.
	if len(touched) == 0 && child.Held() && child.Parent.Label == kind.Label && child.Parent.Value != "" && child.Namespace == child.Parent.Namespace {
		c.queue.Changed(types.NamespacedName{Namespace: child.Namespace, Name: child.Parent.Value})
	}
	oldObject, _ := change.Old.(*index.Object)
	object, _ := change.New.(*index.Object)
	if oldObject != nil || object != nil {
		c.onObject(world, oldObject, object)
	}
}

func (c *controller) onObject(world family.World, old, obj *index.Object) {
	kind := c.kind.Load()
	// A parent that is also a child arrives by two watches, and cycles are found from
	// the labels in this one. If it is the later, the old parent has seen a stale cycle.
	if old != nil && obj != nil && !maps.Equal(old.Labels, obj.Labels) {
		if above := world.ParentOf(kind, index.ParentRefOf(old.Namespace, old.Labels, kind.Label)); above != nil {
			c.queue.Changed(above.NamespacedName)
		}
	}
	latest := cmp.Or(obj, old)
	if latest.Kind != kind.Resource.GroupKind() {
		return
	}
	// In a namespace at its limit, a change of size may move other parents across it.
	if old != nil && (obj == nil || obj.Generation != old.Generation) && (old.Stub || world.HasStubs(old.Kind, old.Namespace)) {
		for other := range world.ObjectsIn(old.Kind, old.Namespace) {
			c.queue.Backlog(other.NamespacedName)
		}
	}
	switch {
	case old == nil || obj == nil || old.UID != obj.UID:
		c.queue.ResetBackoff(latest.NamespacedName)
		c.queue.Changed(latest.NamespacedName)
		// Tries that name the old parent by its UID are found only under that.
		if old != nil && slices.ContainsFunc(world.Candidates(kind, types.NamespacedName{Namespace: old.Namespace}, old.UID), (*index.Child).Held) {
			c.queue.Changed(types.NamespacedName{Namespace: old.Namespace, Name: string(old.UID)})
		}
	case !c.parents.isEcho(obj):
		if old.Generation != obj.Generation && kind.Resource.HasStatus {
			c.queue.ResetBackoff(obj.NamespacedName)
		}
		c.queue.Changed(obj.NamespacedName)
	}
}

// isUrgent reports whether a change must not wait for the debounce. Most such
// changes may let another step start.
func isUrgent(old, row *index.Child) bool {
	if row == nil || row.Declared == nil {
		return false
	}
	if !row.Declared.Authored {
		// A killed Pod is gone once its Job has counted it, and only the Job's false success is left.
		return row.Uncounted && (old == nil || !old.Uncounted)
	}
	met := row.State == health.Succeeded || row.State == health.Failed || row.State == health.Ready
	// An update can leave the state as it was, and still be what a step waits for.
	updated := old != nil && old.Declared != nil && old.Declared.Applied != row.Declared.Applied
	// So can a field that an override or another step reads.
	updated = updated || row.Kept != nil && old != nil && (old.Kept == nil || *old.Kept != *row.Kept)
	return updated || met && (old == nil || old.State != row.State)
}

// onSource queues the parents for which a watch that starts, fails or recovers matters.
func (c *controller) onSource(source watch.Source) {
	kind := c.kind.Load()
	c.enqueue(c.parents.concerned(func(dependsOn []schema.GroupKind) bool { return family.Concerns(source, kind, dependsOn) }))
}

// rebind gives the controller its kind as the server now has it, and reports
// whether anything changed.
func (c *controller) rebind(kind *parentkind.Kind) bool {
	old := c.kind.Swap(kind)
	if reflect.DeepEqual(old.Binding, kind.Binding) {
		return false
	}
	all := !slices.Equal(old.Selectable, kind.Selectable) || old.Unselectable != kind.Unselectable ||
		!slices.Equal(old.Needed, kind.Needed) || !slices.Equal(old.Peers, kind.Peers) || old.WithoutRules != kind.WithoutRules
	c.enqueue(c.parents.concerned(func(dependsOn []schema.GroupKind) bool {
		return all || slices.ContainsFunc(dependsOn, func(k schema.GroupKind) bool {
			return old.Watched[k] != kind.Watched[k] || old.Unwatched[k] != kind.Unwatched[k] || old.ClusterScoped[k] != kind.ClusterScoped[k]
		})
	}))
	// The watch of a new kind starts first, and what it has brought so far was passed over.
	if slices.ContainsFunc(slices.Collect(maps.Keys(kind.Watched)), func(k schema.GroupKind) bool { return !old.Watched[k] }) {
		world := c.world()
		for row := range world.WithLabel(kind.Label) {
			if !old.Watched[row.Resource.GroupKind()] {
				c.enqueue(world.Touched(kind, row))
			}
		}
	}
	return true
}

// retryStatuses tries again what the kind's old schema dropped or refused.
func (c *controller) retryStatuses() {
	c.parents.forgetSchema()
	c.enqueue(c.parents.concerned(func([]schema.GroupKind) bool { return true }))
}

func (c *controller) enqueueAll() (names []types.NamespacedName) {
	for parent := range c.world().Objects(c.kind.Load().Resource.GroupKind()) {
		names = append(names, parent.NamespacedName)
	}
	c.enqueue(names)
	return names
}

func (c *controller) enqueue(names []types.NamespacedName) {
	for _, name := range names {
		c.queue.Backlog(name)
	}
}
