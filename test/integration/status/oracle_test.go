package status_test

import (
	"fmt"
	"slices"
	"strings"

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

func expectedOutline(parent harness.Object, cluster []harness.Object) outline {
	o := outline{Counts: map[string]int{
		"total": 0, "pending": 0, "running": 0, "ready": 0, "succeeded": 0,
		"degraded": 0, "failed": 0, "suspended": 0, "unknown": 0, "aborted": 0,
	}}
	var unfinished, lasting bool
	for _, child := range cluster {
		if label := child.GetLabels()[harness.ParentLabel]; label != parent.GetName() && label != string(parent.GetUID()) {
			continue
		}
		kind, state := child.GetKind(), expectedState(child)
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
