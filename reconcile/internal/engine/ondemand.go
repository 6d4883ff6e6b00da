package engine

import (
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/demand"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/lookup"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// viewer takes a parent's views, and registers what each wants watched.
func (c *controller) viewer(parent *parentkind.Parent, state *parentState) lookup.Viewer {
	return lookup.Viewer{Reader: c.kube, Record: c.executor.Record, Take: func() *family.View {
		mark := c.demand.Mark()
		view := c.world().View(parent, &state.expected).Relate(state.memory.Relations())
		if stale := c.demand.Want(c.keyOf(parent.NamespacedName), view.Wants, mark); stale {
			c.queue.Hurry(parent.NamespacedName)
		}
		return view
	}}
}

func (c *controller) keyOf(name types.NamespacedName) demand.Key {
	kind := c.kind.Load()
	return demand.Key{Kind: kind.Resource.GroupKind(), ParentKind: kind.Name(), NamespacedName: name}
}

// ingestOnDemand queues the parents whose views have read what an event changes.
func (e *Engine) ingestOnDemand(event index.Event, stateChanged bool) {
	source := event.Source
	if index.IsSelection(source.Use) {
		for _, change := range event.Changes {
			e.count(change)
		}
	}
	if stateChanged {
		e.logOnDemand(event)
	}
	if source == family.ViewRole {
		e.reconfigure()
	}
	touched := e.demand.Touched(event, stateChanged && (event.State != watch.Listing || source.Use != index.ForCauses))
	for _, c := range e.current.Load().controllers {
		var names []types.NamespacedName
		for key := range touched {
			if own := key == c.keyOf(key.NamespacedName); own && stateChanged {
				names = append(names, key.NamespacedName)
			} else if own {
				c.queue.Changed(key.NamespacedName)
			}
		}
		c.enqueue(names)
	}
}

// logOnDemand tells once of a right that Brood can do without.
func (e *Engine) logOnDemand(event index.Event) {
	source := event.Source
	if event.State != watch.Forbidden || source.Use != index.ForCauses && source != family.ViewRole {
		e.logState(event)
		return
	}
	if _, told := e.forbiddenUses.LoadOrStore(source.Use, true); told {
		return
	}
	if source == family.ViewRole {
		e.log.Info("Cannot read the ClusterRole view, so Parents' selectors cover --child-kinds", "cause", event.Cause)
	} else {
		e.log.Info("Cannot read the Pods and Events that explain children, so causes may be missing: grant the right, or set --explain=false", "cause", event.Cause)
	}
}
