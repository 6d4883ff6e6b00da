package engine

import (
	"cmp"
	"errors"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// ingest is where every event enters: index first, queue second.
func (e *Engine) ingest(event index.Event) {
	stateChanged := e.commit(event)
	if event.Source.Use != "" {
		e.ingestOnDemand(event, stateChanged)
		return
	}
	controllers, world := e.current.Load().controllers, family.World{Snapshot: e.index.Snapshot()}
	if !e.leads() {
		controllers = nil // nothing drains a standby's queue, and taking over queues every parent
	}
	for _, change := range event.Changes {
		e.count(change)
		if gone, ok := change.Old.(*index.Object); ok && change.New == nil && gone.Kind == parentkind.Builtin.GroupKind() {
			e.options.Quota.Release(gone.NamespacedName)
		}
		for _, c := range controllers {
			c.onChange(world, change)
		}
	}
	if stateChanged {
		e.logState(event)
		for _, c := range controllers {
			c.onSource(event.Source)
		}
	}
	if config.IsConfig(event.Source) {
		e.reconfigure()
	} else if stateChanged {
		e.reconsider()
	}
}

func (e *Engine) commit(event index.Event) bool {
	if e.journal != nil {
		return e.journal.Apply(event)
	}
	return e.index.Apply(event)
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

// expected reports whether a watch is forbidden only because the process was set
// up without cluster-wide rights. That is not worth a log line or a metric, though
// a parent that needs the kind still says so.
func (e *Engine) expected(source watch.Source, state watch.State) bool {
	confined := len(e.options.Namespaces) > 0
	return state == watch.Forbidden && source.Namespace == "" && (confined || !e.options.ReadsRules && config.IsConfig(source))
}
