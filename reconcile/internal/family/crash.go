package family

import (
	"slices"
	"strings"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

const crashLoop = "CrashLoopBackOff"

// AwaitsCrashes reports whether nothing may start yet. Until its Pods are listed,
// a workload that is between crashes seems Ready.
func (v *View) AwaitsCrashes() bool { return !v.AwaitsCauses().IsZero() && v.toldOfCrash() }

// toldOfCrash reports whether the parent's status may tell of a crash loop. After
// a restart, that is all that makes Brood look at the Pods of a Ready workload.
func (v *View) toldOfCrash() bool {
	if source := v.Parent.Kind.Source; source != nil && source.Spec.StatusTemplate != nil {
		return mentionsCrash(v.Parent.Content["status"])
	}
	return slices.ContainsFunc(v.Previous.Problems, func(p v1alpha1.ChildStatus) bool { return p.Reason == crashLoop })
}

// mentionsCrash looks for the reason or the phase anywhere in what a template has
// made. A wrong guess only costs a watch.
func mentionsCrash(value any) bool {
	switch value := value.(type) {
	case string:
		return value == string(v1alpha1.StateDegraded) || strings.Contains(value, crashLoop)
	case []any:
		return slices.ContainsFunc(value, mentionsCrash)
	case map[string]any:
		for name, field := range value {
			// A condition has its type whether it is true or not.
			if name != "type" && mentionsCrash(field) {
				return true
			}
		}
	}
	return false
}
