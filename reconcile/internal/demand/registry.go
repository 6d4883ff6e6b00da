// Package demand opens sources only while some view wants them: the objects that
// selectors choose from, and the Pods and Events that explain a child. The
// controller and the kubectl plugin both give it the [family.Wants] of each view
// that they take, and add the specs that it returns to their watches.
package demand

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

// Key names the parent whose view wants something.
type Key struct {
	Kind schema.GroupKind
	// ParentKind tells apart those that share a kind.
	ParentKind string
	types.NamespacedName
}

// Mark is a place in the stream of events.
type Mark uint64

// Registry knows what each parent's last view wanted. It is safe for concurrent use.
type Registry struct {
	changed func()
	limit   *watch.Limit

	mu        sync.Mutex
	wants     map[Key]family.Wants
	sources   map[watch.Source]*usage
	followers map[family.Subject]map[Key]struct{}
	// clock counts events, and lastEvent has that of the last under each [stateOf].
	clock     Mark
	lastEvent map[family.Subject]Mark
	// lastStop stands in for the entries that have left lastEvent.
	lastStop Mark
}

type usage struct {
	users int
	// idle is when the last user left.
	idle time.Time
	// answered is true once its first list has ended, well or badly.
	answered bool
}

// NewRegistry takes the function to call when [Registry.Specs] may have changed.
func NewRegistry(changed func()) *Registry {
	return &Registry{
		changed: changed, limit: watch.NewLimit(family.MaxSelectedRows), wants: map[Key]family.Wants{}, sources: map[watch.Source]*usage{},
		followers: map[family.Subject]map[Key]struct{}{}, lastEvent: map[family.Subject]Mark{},
	}
}

// stateOf returns the subject that stands for the states of the sources of a use and a namespace.
func stateOf(use, namespace string) family.Subject {
	return family.Subject{Use: use, Namespace: namespace}
}

func subjectsOf(wants family.Wants) []family.Subject {
	var states []family.Subject
	for _, source := range wants.Sources {
		states = append(states, stateOf(source.Use, source.Namespace))
	}
	return slices.Concat(slices.Compact(states), wants.Subjects)
}

// Mark is to be taken before the snapshot of a view.
func (r *Registry) Mark() Mark {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clock
}

// Want replaces what a parent wants. It reports whether the view may be stale:
// an event since the mark did not touch the parent, but would have now.
func (r *Registry) Want(key Key, wants family.Wants, mark Mark) (stale bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.wants[key]
	if slices.Equal(old.Sources, wants.Sources) && slices.Equal(old.Subjects, wants.Subjects) {
		return false
	}
	subjects := subjectsOf(wants)
	for _, subject := range subjects {
		_, followed := r.followers[subject][key]
		stale = stale || !followed && max(r.lastStop, r.lastEvent[stateOf(subject.Use, subject.Namespace)]) > mark
	}
	r.use(wants.Sources, +1)
	r.drop(key)
	for _, subject := range subjects {
		if r.followers[subject] == nil {
			r.followers[subject] = map[Key]struct{}{}
		}
		r.followers[subject][key] = struct{}{}
	}
	if len(subjects) > 0 {
		r.wants[key] = wants
	}
	return stale
}

// ForgetKind drops the wants of every parent of a kind, under one ParentKind.
func (r *Registry) ForgetKind(kind schema.GroupKind, parentKind string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.wants {
		if key.Kind == kind && key.ParentKind == parentKind {
			r.drop(key)
		}
	}
}

func (r *Registry) drop(key Key) {
	old := r.wants[key]
	delete(r.wants, key)
	r.use(old.Sources, -1)
	for _, subject := range subjectsOf(old) {
		if delete(r.followers[subject], key); len(r.followers[subject]) == 0 {
			delete(r.followers, subject)
		}
	}
}

func (r *Registry) use(sources []watch.Source, by int) {
	for _, source := range sources {
		u := r.sources[source]
		if u == nil {
			u = &usage{}
			r.sources[source] = u
			r.changed()
		}
		if u.users += by; u.users == 0 {
			u.idle = time.Now()
			r.changed()
		}
	}
}

// Touched returns the parents that an event of an on-demand source bears on,
// once it is in the index. A change of state bears on all that want the source.
func (r *Registry) Touched(event index.Event, stateChanged bool) map[Key]struct{} {
	state := stateOf(event.Source.Use, event.Source.Namespace)
	var subjects []family.Subject
	if stateChanged {
		subjects = append(subjects, state)
	}
	for _, change := range event.Changes {
		subjects = append(append(subjects, family.SubjectsOf(change.Old)...), family.SubjectsOf(change.New)...)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.clock++
	if r.lastEvent[state] = r.clock; event.State == watch.Stopped {
		delete(r.lastEvent, state)
		r.lastStop = r.clock
	}
	if u := r.sources[event.Source]; u != nil && event.State != watch.Listing {
		u.answered = true
	}
	touched, seen := map[Key]struct{}{}, map[family.Subject]bool{}
	for _, subject := range subjects {
		if followers := r.followers[subject]; len(followers) > 0 && !seen[subject] {
			seen[subject] = true
			maps.Copy(touched, followers)
		}
	}
	if stateChanged {
		maps.DeleteFunc(touched, func(key Key, _ struct{}) bool { return r.awaitsSelection(key) })
	}
	return touched
}

// awaitsSelection reports whether a parent can see nothing yet. A selector
// covers dozens of kinds, and only the last of their lists is worth a sync.
func (r *Registry) awaitsSelection(key Key) bool {
	return slices.ContainsFunc(r.wants[key].Sources, func(source watch.Source) bool {
		return index.IsSelection(source.Use) && !r.sources[source].answered
	})
}

// explained returns the objects whose Events some view has asked for.
func (r *Registry) explained() map[types.UID]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	uids := map[types.UID]bool{}
	for subject := range r.followers {
		if uid := subject.About(); uid != "" {
			uids[uid] = true
		}
	}
	return uids
}
