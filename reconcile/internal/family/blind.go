package family

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// blindGrace is how long a status stands while a needed kind cannot be read. It
// outlasts a restart of the API server, so that one writes to no parent.
const blindGrace = time.Minute

// Blindness is something that a parent needs and that cannot be read.
type Blindness struct {
	// What is a kind or a namespace. It is empty if Cause says it all.
	What, Cause string
	Since       time.Time
	// Passing is true of a watch that fails or is listing, and so may yet bring what it lacks.
	Passing bool
}

// UnknownAt is when the parent's phase becomes Unknown.
func (b *Blindness) UnknownAt() time.Time {
	return b.Since.Add(blindGrace)
}

// Err says what cannot be read, and why.
func (b *Blindness) Err() error {
	if b.What == "" {
		return errors.New(b.Cause)
	}
	return fmt.Errorf("cannot read %s: %s", b.What, b.Cause)
}

// doubt returns the source whose gap says that the discovery of an API group fails.
func doubt(group string) watch.Source {
	return watch.Source{Kind: schema.GroupKind{Group: group}}
}

// DoubtEvents returns the events that make the index hold a catalog's doubts, and no others.
func DoubtEvents(snapshot index.Snapshot, catalog *watch.Catalog, now time.Time) (events []index.Event) {
	doubts := catalog.Doubts()
	for group, cause := range doubts {
		events = append(events, index.Event{Source: doubt(group), Time: now, State: watch.Failing, Cause: cause})
	}
	for gap := range snapshot.Gaps("") {
		if gap.Source == doubt(gap.Kind.Group) && doubts[gap.Kind.Group] == "" {
			events = append(events, index.Event{Source: gap.Source, Time: now, State: watch.Live})
		}
	}
	return events
}

func (v *View) blindness() *Blindness {
	kind := v.Parent.Kind
	if err := v.Parent.BadSelector; err != nil {
		return &Blindness{Cause: err.Error()}
	}
	for _, namespace := range v.Parent.ChildNamespaces {
		if len(kind.Namespaces) > 0 && namespace != "*" && !slices.Contains(kind.Namespaces, namespace) {
			return &Blindness{What: "namespace " + namespace, Cause: "add it to Brood's --namespaces"}
		}
	}
	for gap := range v.World.Gaps("") {
		history := gap.Kind == HistoryKind.GroupKind() && v.Declared != nil && (gap.Namespace == "" || gap.Namespace == v.Parent.Namespace)
		if history || kind.MissesRules(gap) && v.needsRules() {
			return blindTo(gap.Kind, gap)
		}
	}
	// The rules have arrived, and the watches of children are yet to start again with them.
	if kind.WithoutRules && v.needsRules() {
		return blindTo(parentkind.HealthRules, &index.Gap{State: watch.Listing, Since: v.World.Now})
	}
	return cmp.Or(v.unreadSelection(), v.unreadKind(), v.unreadController())
}

func (v *View) unreadSelection() *Blindness {
	kind := v.Parent.Kind
	if v.Parent.Selector != nil && kind.ByViewRole && len(kind.Selectable) == 0 {
		return blindTo(ViewRole.Kind, &v.World.opened(ViewRole).Gap)
	}
	return v.World.Unseen(v.Wants, func(kind schema.GroupKind) bool { return slices.Contains(v.Needed(), kind) })
}

// unreadController returns the longest-standing failure to read a child's
// controller, without which it is not known whether that child counts.
func (v *View) unreadController() *Blindness {
	var unread []*Blindness
	for uid, owner := range v.UnindexedOwners {
		if found := v.World.Lookups(v.Parent.UID)[uid]; found.Standing == index.Unread {
			unread = append(unread, &Blindness{What: owner.GroupKind().String(), Cause: found.Cause, Since: time.Unix(found.Since, 0)})
		}
	}
	if len(unread) == 0 {
		return nil
	}
	return slices.MinFunc(unread, func(a, b *Blindness) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Cause, b.Cause)) })
}

// needsRules reports whether the parent must wait while the HealthRules cannot be
// read. Without them a child may look better than it is. That is tolerated only
// for a plain Parent that starts nothing, keeps no result and shows no failure.
func (v *View) needsRules() bool {
	phase := v.Previous.Phase
	return v.Parent.Kind.Source != nil || v.Declared != nil || v.Parent.KeepResult || phase == v1alpha1.StateFailed || phase == v1alpha1.StateUnknown
}

func blindTo(what schema.GroupKind, gap *index.Gap) *Blindness {
	passing := gap.State == watch.Failing || gap.State == watch.Listing
	return &Blindness{What: what.String(), Cause: cmp.Or(gap.Cause, "its list has not finished"), Since: gap.Since, Passing: passing}
}

// Remembered returns the kinds that a report depends on, for a ParentKind to keep.
func Remembered(report parentkind.Report) []string {
	kinds := slices.Clone(report.Kinds)
	for _, m := range report.Members {
		if m.Via != nil && m.Via.Parent.Label != index.ForCauses && !slices.Contains(kinds, m.Via.Resource.GroupKind().String()) {
			kinds = append(kinds, m.Via.Resource.GroupKind().String())
		}
	}
	return kinds
}

// Needed returns the kinds that are listed, and those that the parent had or has children of.
func (v *View) Needed() []schema.GroupKind {
	needed := slices.Clone(v.Parent.Kind.Needed)
	for _, name := range v.Previous.Kinds {
		kind := schema.ParseGroupKind(name)
		if needed = append(needed, kind); v.Previous.Counts.Degraded > 0 {
			needed = append(needed, explainers[kind]...)
		}
	}
	if v.Declared != nil {
		needed = append(needed, v.Declared.kinds()...)
	}
	for _, m := range v.Members {
		if !slices.Contains(needed, m.Kind) {
			needed = append(needed, m.Kind)
		}
	}
	return needed
}

// unreadKind returns the longest-standing gap among the kinds that the parent needs, or nil.
func (v *View) unreadKind() *Blindness {
	w, kind, admits := v.World, v.Parent.Kind, v.World.scope(v.Parent).Admits
	needed := sync.OnceValue(v.Needed)
	var worst *Blindness
	note := func(what schema.GroupKind, gap *index.Gap) {
		if worst == nil || gap.Since.Before(worst.Since) {
			worst = blindTo(what, gap)
		}
	}
	for gap := range w.Gaps(kind.Label) {
		if kind.Watched[gap.Kind] && admits(gap.Namespace) && slices.Contains(needed(), gap.Kind) {
			note(gap.Kind, gap)
		}
	}
	for gap := range w.Gaps("") {
		if gap.Source != doubt(gap.Kind.Group) {
			continue
		}
		for _, need := range needed() {
			if !kind.Watched[need] && (gap.Kind.Group == need.Group || gap.Kind.Group == watch.AllGroups) {
				note(need, gap)
			}
		}
	}
	return worst
}
