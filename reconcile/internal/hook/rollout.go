package hook

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const conditionUpdated = "Updated"

// Rollout follows the children that have rolling updates, in the order of a
// reply. It is worked out afresh from them each time, so a crash loses nothing.
type Rollout struct {
	// obstacle is the first child that keeps later ones from being updated, and why.
	obstacle string
	// reason and message are set at the first child that is not up to date.
	reason, message string
	// replaced is a child that is being deleted, and is to be made again.
	replaced string
}

// admits is called with each child in turn, and reports whether it may be acted on now.
func (r *Rollout) admits(c *child) bool {
	if !c.policy.Rolling || c.state == unmanaged {
		return true
	}
	name, blocked := c.kind.Kind+" "+c.name, r.obstacle != ""
	due := c.state == outdated || c.state == drifted
	switch {
	case r.reason != "":
	case due && blocked:
		r.reason, r.message = "RolloutWaiting", r.obstacle
	case due:
		r.reason, r.message = "RolloutProgressing", "updating "+name
	}
	if c.state == deleting {
		r.replaced = name
	}
	if why := c.unfit(); why != "" && !blocked {
		r.obstacle = name + " " + why
	}
	return !due || !blocked
}

// unfit says why a rolling update cannot go past a child, or is empty.
func (c *child) unfit() string {
	switch c.state {
	case missing:
		return "does not exist yet"
	case deleting:
		return "is being deleted"
	case outdated, drifted:
		return "is not updated yet"
	default:
	}
	// Conditions that are older than the update say nothing of it.
	seen, _, _ := unstructured.NestedInt64(c.observed.Object, "status", "observedGeneration")
	if c.policy.UpdatePolicy == v1alpha1.UpdateApply && seen > 0 && seen < c.observed.GetGeneration() {
		return "has not observed its update yet"
	}
	conditions, _, _ := unstructured.NestedSlice(c.observed.Object, "status", "conditions")
	for _, check := range c.policy.StatusChecks {
		at := slices.IndexFunc(conditions, hasType(check.Type))
		if at < 0 {
			return "has no condition " + check.Type
		}
		found, _ := conditions[at].(map[string]any)
		if check.Status != "" && found["status"] != check.Status {
			return fmt.Sprintf("does not have %s=%s", check.Type, check.Status)
		}
		if check.Reason != "" && found["reason"] != check.Reason {
			return fmt.Sprintf("does not have %s for the reason %s", check.Type, check.Reason)
		}
	}
	return ""
}

func hasType(name string) func(any) bool {
	return func(condition any) bool {
		fields, _ := condition.(map[string]any)
		return fields["type"] == name
	}
}

// Condition returns the condition Updated, with Metacontroller's reasons.
func (r *Rollout) Condition() metav1.Condition {
	updated := metav1.Condition{Type: conditionUpdated, Status: metav1.ConditionFalse, Reason: r.reason, Message: r.message}
	switch {
	case r.reason != "":
	case r.replaced != "":
		updated.Reason, updated.Message = "RolloutProgressing", "replacing "+r.replaced
	default:
		updated.Status, updated.Reason, updated.Message = metav1.ConditionTrue, "OnLatestRevision", "no child awaits an update"
	}
	return updated
}

// RollingOut returns what a parent's status says of a rolling update that is under way, or "".
func RollingOut(parent *parentkind.Parent) (message string) {
	status, _ := parent.Observed()
	conditions, _ := status["conditions"].([]any)
	if at := slices.IndexFunc(conditions, hasType(conditionUpdated)); at >= 0 && parent.Kind.Hook() != nil && parent.Kind.Rolls() {
		if updated, _ := conditions[at].(map[string]any); updated["status"] == "False" {
			message, _ = updated["message"].(string)
		}
	}
	return message
}
