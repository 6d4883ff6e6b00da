package status_test

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/test/harness"
)

// The oracle works out statuses from a plain list of the cluster. It shares no
// code with Brood, and knows only the few shapes of object that the model makes.

// outline is a status without its prose.
type outline struct {
	Phase, Progress string
	Counts          map[string]int
	Kinds           []string
	// Problems holds "State Kind/name", sorted. It is nil when there are too many to list.
	Problems []string
}

const listedProblems = 10

func outlineOf(s harness.Status) outline {
	o := outline{Phase: s.Phase, Progress: s.Progress, Counts: s.Counts, Kinds: s.Kinds}
	if len(s.Problems) < listedProblems {
		for _, p := range s.Problems {
			o.Problems = append(o.Problems, p.State+" "+p.Kind+"/"+p.Name)
		}
	}
	slices.Sort(o.Problems)
	return o
}

func expectedState(child harness.Object) string {
	status := child.Field("status")
	switch kind, phase := child.GetKind(), child.Field("status.phase"); {
	case phase == "Succeeded" || phase == "Failed":
		return phase
	case child.GetDeletionTimestamp() != nil:
		return "Pending"
	case strings.Contains(status, "BackOff"):
		return "Degraded"
	case kind == "Pod":
		return phase
	case kind == "Job" && child.Field("spec.suspend") == "true":
		return "Suspended"
	case kind == "ConfigMap", kind == "Widget" && strings.Contains(status, `"True"`):
		return "Ready"
	}
	return "Pending"
}

// belongs reports whether an object has a parent's label, or meets its selector
// and, if the parent is a Session, has it as an owner.
func belongs(o, parent harness.Object) bool {
	labels, session := o.GetLabels(), parent.GetKind() == "Session"
	if label := labels[harness.ParentLabel]; !session && (label == parent.GetName() || label == string(parent.GetUID())) {
		return true
	}
	var p struct {
		Spec struct{ Selector *metav1.LabelSelector }
	}
	if parent.Into(&p); p.Spec.Selector == nil || o.GetKind() == "Widget" || session && !owns(parent, o) {
		return false
	}
	for key, value := range p.Spec.Selector.MatchLabels {
		if labels[key] != value {
			return false
		}
	}
	return !slices.ContainsFunc(p.Spec.Selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		value, has := labels[r.Key]
		in := has && slices.Contains(r.Values, value)
		return !map[metav1.LabelSelectorOperator]bool{"In": in, "NotIn": !in, "Exists": has, "DoesNotExist": !has}[r.Operator]
	})
}

func owns(owner, o harness.Object) bool {
	return slices.ContainsFunc(o.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() })
}

// podAbove returns the name of the first of an object's owners that is a Pod of the family, or "".
func podAbove(o harness.Object, family []harness.Object) string {
	for _, ref := range o.GetOwnerReferences() {
		if ref.Kind == "Pod" && slices.ContainsFunc(family, func(pod harness.Object) bool { return pod.GetUID() == ref.UID }) {
			return ref.Name
		}
	}
	return ""
}

// stateInFamily lets a Degraded descendant degrade a Pod that has not ended.
func stateInFamily(child harness.Object, family []harness.Object) string {
	state := expectedState(child)
	broken := func(o harness.Object) bool {
		return podAbove(o, family) == child.GetName() && expectedState(o) == "Degraded"
	}
	if (state == "Pending" || state == "Running") && slices.ContainsFunc(family, broken) {
		return "Degraded"
	}
	return state
}

func expectedOutline(parent harness.Object, cluster []harness.Object) outline {
	o := outline{Counts: map[string]int{
		"total": 0, "pending": 0, "running": 0, "ready": 0, "succeeded": 0,
		"degraded": 0, "failed": 0, "suspended": 0, "unknown": 0, "aborted": 0,
	}}
	var unfinished, lasting bool
	family := slices.DeleteFunc(slices.Clone(cluster), func(o harness.Object) bool { return !belongs(o, parent) })
	for _, child := range family {
		if podAbove(child, family) != "" {
			continue
		}
		kind, state := child.GetKind(), stateInFamily(child, family)
		o.Counts["total"]++
		o.Counts[strings.ToLower(state)]++
		o.Kinds = append(o.Kinds, child.GroupVersionKind().GroupKind().String())
		if state != "Ready" && state != "Succeeded" && state != "Running" {
			o.Problems = append(o.Problems, state+" "+kind+"/"+child.GetName())
		}
		unfinished = unfinished || (kind == "Pod" || kind == "Job") && state != "Succeeded" && state != "Failed"
		lasting = lasting || kind == "Widget"
	}
	slices.Sort(o.Kinds)
	o.Kinds = slices.Compact(o.Kinds)
	slices.Sort(o.Problems)
	if len(o.Problems) >= listedProblems {
		o.Problems = nil
	}
	o.Progress = fmt.Sprintf("%d/%d", o.Counts["ready"]+o.Counts["succeeded"], o.Counts["total"])
	o.Phase = expectedPhase(o.Counts, unfinished, lasting)
	return o
}

func expectedPhase(n map[string]int, unfinished, lasting bool) string {
	switch {
	case n["failed"] > 0 && !unfinished:
		return "Failed"
	case n["failed"]+n["degraded"] > 0:
		return "Degraded"
	case n["running"] > 0:
		return "Running"
	case n["pending"] > 0, n["total"] == 0:
		return "Pending"
	case n["suspended"] > 0:
		return "Suspended"
	case n["succeeded"] > 0 && !lasting:
		return "Succeeded"
	}
	return "Ready"
}
