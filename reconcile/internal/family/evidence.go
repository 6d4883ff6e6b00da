package family

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

var (
	pods         = schema.GroupKind{Kind: "Pod"}
	claims       = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	jobs         = schema.GroupKind{Group: "batch", Kind: "Job"}
	replicaSets  = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	deployments  = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSets = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	daemonSets   = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}

	// explainers maps a workload to the kinds of its descendants. One of those may be
	// why the workload is Degraded, and yet they are not in status.kinds.
	explainers = map[schema.GroupKind][]schema.GroupKind{
		jobs: {pods}, replicaSets: {pods}, statefulSets: {pods}, daemonSets: {pods}, {Kind: "ReplicationController"}: {pods},
		deployments:                       {replicaSets, pods},
		{Group: "batch", Kind: "CronJob"}: {jobs, pods},
	}
	// CauseKinds are those through which a custom resource may control Pods, and the claims of Pods.
	CauseKinds = []schema.GroupKind{pods, replicaSets, deployments, statefulSets, daemonSets, jobs, claims}
)

// KindsBelow returns the kinds of a built-in workload's descendants, and nil for any other kind.
func KindsBelow(kind schema.GroupKind) []schema.GroupKind { return explainers[kind] }

// evidence answers [rollup.Evidence] from the sources for causes, and notes in
// the view's wants what it was asked.
type evidence struct {
	*View
	crashed bool
}

func newEvidence(v *View) evidence { return evidence{View: v, crashed: v.toldOfCrash()} }

func causeSource(kind schema.GroupKind, namespace string) watch.Source {
	return watch.Source{Kind: kind, Version: "v1", Namespace: namespace, Use: index.ForCauses}
}

// kindsBelow returns the kinds of the descendants that a row may have beyond the family's own.
func (e evidence) kindsBelow(row *index.Child) []schema.GroupKind {
	kind := row.Resource.GroupKind()
	switch below, known := explainers[kind]; {
	case row.Namespace == "":
		return nil
	case kind == jobs && row.Declared != nil && row.Declared.Authored && e.Parent.Kind.Watched[pods]:
		return nil // Brood has labelled its Pods
	case known, !isCustom(kind), row.Nature == health.Passive && row.Reason != "NoStatus":
		return below
	}
	return CauseKinds[:len(CauseKinds)-1]
}

func (e evidence) Dependents(row *index.Child) (found []*index.Child) {
	read := func(term string) {
		e.Wants.follow(index.ForCauses, row.Namespace, term)
		found = slices.AppendSeq(found, e.World.Causes(row.Namespace, term))
	}
	if row.Clues != nil && row.Reason == "Unschedulable" {
		for _, claim := range row.Clues.Claims {
			e.Wants.open(causeSource(claims, row.Namespace))
			read(index.ClaimTerm(claim))
		}
		return found
	}
	kinds := e.kindsBelow(row)
	if len(kinds) == 0 {
		return nil
	}
	read(index.OwnerTerm(row.UID))
	// Rows that are there for another parent's sake would be missing after a restart.
	found = slices.DeleteFunc(found, func(below *index.Child) bool { return !slices.Contains(kinds, below.Resource.GroupKind()) })
	if row.Clues != nil || e.crashed {
		for _, kind := range kinds {
			e.Wants.open(causeSource(kind, row.Namespace))
		}
	}
	return found
}

// Crashing needs no memory of a crash while the Pods are watched anyway, as they
// are for some minutes after one. That serves a status whose words hide the reason.
func (e evidence) Crashing(row *index.Child) bool {
	return len(e.kindsBelow(row)) > 0 && (e.crashed || e.World.Opened(causeSource(pods, row.Namespace)) != nil)
}

func (e evidence) Warnings(row *index.Child) []*index.Warning {
	namespace := cmp.Or(row.Namespace, metav1.NamespaceDefault)
	if watched := e.Parent.Kind.Namespaces; len(watched) > 0 && !slices.Contains(watched, namespace) {
		return nil
	}
	e.Wants.open(causeSource(index.EventKind, namespace))
	e.Wants.follow(index.ForCauses, namespace, aboutPrefix+string(row.UID))
	return slices.Collect(e.World.Warnings(namespace, row.UID))
}

// deferEvents opens the Events only once the Pods are known. Of a namespace that
// has very many, only those about known objects are sure to be kept.
func (v *View) deferEvents() {
	unopenedEvents := func(source watch.Source) bool {
		return source.Kind == index.EventKind && source.Use == index.ForCauses && v.World.Opened(source) == nil
	}
	if slices.ContainsFunc(v.Wants.Sources, unopenedEvents) {
		if others := slices.DeleteFunc(slices.Clone(v.Wants.Sources), unopenedEvents); v.World.Filling(Wants{Sources: others}) {
			v.Wants.Sources = others
		}
	}
}

// AwaitsCauses returns until when the status must stay as it is, or zero. It may
// name a cause, which a restart must not take away while the sources fill again.
// One that cannot be read in time, or at all, is done without.
func (v *View) AwaitsCauses() (until time.Time) {
	if !v.mayNameCause() {
		return until
	}
	for _, source := range v.Wants.Sources {
		if source.Use != index.ForCauses {
			continue
		}
		opened := v.World.opened(source)
		if end := opened.Since.Add(patience); !opened.Filled && opened.State != watch.Forbidden && end.After(v.World.Now) {
			until = Earliest(until, end)
		}
	}
	return until
}

func (v *View) mayNameCause() bool {
	if !v.HasPrevious {
		status, _ := v.Parent.Observed()
		source := v.Parent.Kind.Source
		return source != nil && len(status) > 0
	}
	counts := v.Previous.Counts
	return counts.Pending+counts.Degraded+counts.Running > 0 || len(v.Parent.Overrides) > 0
}
