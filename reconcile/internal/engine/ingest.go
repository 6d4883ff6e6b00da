package engine

import (
	"cmp"
	"errors"
	"maps"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

// ingest is where every event enters: index first, queue second.
func (e *Engine) ingest(event index.Event) {
	stateChanged := e.apply(event)
	runners, snapshot := e.current.Load().runners, e.index.Snapshot()
	if !e.leads() {
		runners = nil // nothing drains a standby's queue, and taking over queues every parent
	}
	for _, change := range event.Changes {
		e.count(change)
		for _, r := range runners {
			r.notice(snapshot, change)
		}
	}
	if stateChanged {
		e.logState(event)
		for _, r := range runners {
			r.noticeSource(event.Source)
		}
	}
	if isConfig(event.Source) {
		e.reconfigure()
	} else if stateChanged {
		e.reconsider()
	}
}

func (e *Engine) apply(event index.Event) bool {
	if e.journal != nil {
		return e.journal.Apply(event)
	}
	return e.index.Apply(event)
}

func isConfig(source watch.Source) bool {
	return source.Label == "" && (source.Kind == config.ParentKinds.GroupKind() || source.Kind == config.HealthRules.GroupKind())
}

// notice queues the parents of this kind that a change bears on.
func (r *runner) notice(snapshot index.Snapshot, change watch.Change[index.Row]) {
	oldChild, _ := change.Old.(*index.Child)
	newChild, _ := change.New.(*index.Child)
	if oldChild != nil && (newChild == nil || newChild.Parent != oldChild.Parent) {
		r.touch(snapshot, oldChild.Parent)
	}
	if newChild != nil {
		r.touch(snapshot, newChild.Parent)
	}

	oldObject, _ := change.Old.(*index.Object)
	newObject, _ := change.New.(*index.Object)
	if oldObject != nil || newObject != nil {
		r.noticeObject(snapshot, oldObject, newObject)
	}
	r.noticeDeclared(snapshot, change)
}

func (r *runner) noticeObject(snapshot index.Snapshot, old, obj *index.Object) {
	kind := r.kind.Load()
	// A parent that is a child too comes by two watches. Cycles are found from
	// this one, which may be the later.
	if old != nil && obj != nil && !maps.Equal(old.Labels, obj.Labels) {
		r.touch(snapshot, index.ParentRefOf(old.Namespace, old.Labels, kind.Label))
	}
	switch latest := cmp.Or(obj, old); {
	case latest.Kind != kind.Resource.GroupKind():
	case old == nil || obj == nil || old.UID != obj.UID:
		r.queue.ResetBackoff(latest.NamespacedName)
		r.queue.Changed(latest.NamespacedName)
	case !r.own.isEcho(obj):
		if old.Generation != obj.Generation && kind.Resource.HasStatus {
			r.queue.ResetBackoff(obj.NamespacedName)
		}
		r.queue.Changed(obj.NamespacedName)
	}
}

// touch queues a family's parent. One that is not there yet is queued when it comes.
func (r *runner) touch(snapshot index.Snapshot, ref index.ParentRef) {
	kind := r.kind.Load()
	if ref.Label != kind.Label || ref.Value == "" {
		return
	}
	if parent := (family.World{Snapshot: snapshot}).ParentOf(kind, ref); parent != nil {
		r.queue.Changed(parent.NamespacedName)
	}
}

// noticeSource asks for every parent to be rebuilt, if what it can see may have changed.
func (r *runner) noticeSource(source watch.Source) {
	if source.Label == r.kind.Load().Label || source.Label == "" {
		r.queueAllSoon()
	}
}

func (e *Engine) count(change watch.Change[index.Row]) {
	rows := e.metrics.Objects
	if _, ok := cmp.Or(change.New, change.Old).(*index.Child); ok {
		rows = e.metrics.Children
	}
	switch {
	case change.Old == nil:
		e.metrics.Added.Inc()
		rows.Inc()
	case change.New == nil:
		e.metrics.Deleted.Inc()
		rows.Dec()
	default:
		e.metrics.Changed.Inc()
	}
}

func (e *Engine) logState(event index.Event) {
	source := event.Source
	switch {
	case event.Cause == "" || e.expected(source, event.State):
		e.log.V(2).Info("A watch changed state", "kind", source.Kind.String(), "label", source.Label, "namespace", source.Namespace, "state", event.State)
	case source.Kind.Kind == "":
		e.log.Error(errors.New(event.Cause), "Cannot discover kinds", "group", source.Kind.Group)
	default:
		e.log.Error(errors.New(event.Cause), "Cannot read a kind", "kind", source.Kind.String(), "label", source.Label, "namespace", source.Namespace)
	}
}

// expected is true of a want of cluster-wide rights in a process that was set up
// to do without them. A parent that needs such a kind still says so.
func (e *Engine) expected(source watch.Source, state watch.State) bool {
	confined := len(e.options.Namespaces) > 0
	return state == watch.Forbidden && source.Namespace == "" && (confined || !e.options.ReadsRules && isConfig(source))
}
