package family

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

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
	// What is a kind or a namespace.
	What, Cause string
	Since       time.Time
	// Lookup is true if it is not a watch that fails, but the read of a controller.
	Lookup bool
}

// unknownAt is when the parent's phase becomes Unknown.
func (b *Blindness) unknownAt() time.Time {
	return b.Since.Add(blindGrace)
}

// Err says what cannot be read, and why.
func (b *Blindness) Err() error {
	return fmt.Errorf("cannot read %s: %s", b.What, b.Cause)
}

// doubt is the source under which the index holds a group whose discovery fails.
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
	for _, namespace := range v.Parent.ChildNamespaces {
		if len(kind.Namespaces) > 0 && namespace != "*" && !slices.Contains(kind.Namespaces, namespace) {
			return &Blindness{What: "namespace " + namespace, Cause: "add it to Brood's --namespaces"}
		}
	}
	for gap := range v.world.Gaps("") {
		history := gap.Kind == HistoryKind.GroupKind() && v.Declared != nil && (gap.Namespace == "" || gap.Namespace == v.Parent.Namespace)
		if history || gap.Kind == healthRules && v.needsRules() {
			return blindTo(gap.Kind, gap)
		}
	}
	scope := v.world.scope(v.Parent)
	return cmp.Or(v.world.Blindness(kind, scope.Admits, v.Needed), v.unreadController(scope.Lookups))
}

// unreadController returns the longest-standing failure to read a child's
// controller, without which it is not known whether that child counts.
func (v *View) unreadController(lookups map[types.UID]index.Lookup) *Blindness {
	var unread []*Blindness
	for uid, stranger := range v.UnindexedOwners {
		if found := lookups[uid]; found.Standing == index.Unread {
			unread = append(unread, &Blindness{What: stranger.GroupKind().String(), Cause: found.Cause, Since: time.Unix(found.Since, 0), Lookup: true})
		}
	}
	if len(unread) == 0 {
		return nil
	}
	return slices.MinFunc(unread, func(a, b *Blindness) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Cause, b.Cause)) })
}

var healthRules = v1alpha1.GroupVersion.WithKind("HealthRule").GroupKind()

// needsRules spares only a Parent for which judging without the HealthRules can
// neither undo a failure nor start or keep anything. Unknown may hide a failure.
func (v *View) needsRules() bool {
	phase := v.previous.Phase
	return v.Parent.Kind.ReadsRules && (v.Parent.Kind.Source != nil || v.Declared != nil || v.Parent.KeepResult ||
		phase == v1alpha1.StateFailed || phase == v1alpha1.StateUnknown)
}

func blindTo(what schema.GroupKind, gap *index.Gap) *Blindness {
	return &Blindness{What: what.String(), Cause: cmp.Or(gap.Cause, "its list has not finished"), Since: gap.Since}
}

// explainers are the kinds through which a workload can be Degraded though its
// own status looks well. A status does not list them, as they do not count.
var explainers = func() map[schema.GroupKind][]schema.GroupKind {
	pod, job := schema.GroupKind{Kind: "Pod"}, schema.GroupKind{Group: "batch", Kind: "Job"}
	replicaSet := schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	return map[schema.GroupKind][]schema.GroupKind{
		job: {pod}, replicaSet: {pod},
		{Group: "batch", Kind: "CronJob"}:    {job, pod},
		{Group: "apps", Kind: "Deployment"}:  {replicaSet, pod},
		{Group: "apps", Kind: "StatefulSet"}: {pod},
		{Group: "apps", Kind: "DaemonSet"}:   {pod},
	}
}()

// Remembered returns the kinds that a report depends on, for a ParentKind to keep.
func Remembered(report parentkind.Report) []string {
	kinds := slices.Clone(report.Kinds)
	for _, m := range report.Members {
		if m.Via != nil && !slices.Contains(kinds, m.Via.Resource.GroupKind().String()) {
			kinds = append(kinds, m.Via.Resource.GroupKind().String())
		}
	}
	return kinds
}

// Needed returns the kinds that are listed, and those that the parent had or has children of.
func (v *View) Needed() []schema.GroupKind {
	needed := slices.Clone(v.Parent.Kind.Needed)
	for _, name := range v.previous.Kinds {
		kind := schema.ParseGroupKind(name)
		if needed = append(needed, kind); v.previous.Counts.Degraded > 0 {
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

// Blindness returns the longest-standing gap among the needed kinds, in the
// namespaces admitted, or nil. It asks for the kinds only if there is a gap.
func (w World) Blindness(kind *parentkind.Kind, admits func(namespace string) bool, needs func() []schema.GroupKind) *Blindness {
	needed := sync.OnceValue(needs)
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

// blindReport keeps the figures of the last status, since the index may never
// have seen the children that they count.
func (v *View) blindReport(report parentkind.Report) parentkind.Report {
	if v.hasPrevious {
		kinds := slices.Concat(v.previous.Kinds, report.Kinds)
		slices.Sort(kinds)
		report.Summary = v.previous.Summary
		report.Kinds = slices.Compact(kinds)
	}
	report.Uncounted = true
	return unknown(report, v.Blind.Err().Error())
}
