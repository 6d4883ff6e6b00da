package parentkind

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

var conditionTypes = []string{v1alpha1.ConditionReady, v1alpha1.ConditionComplete, v1alpha1.ConditionStalled}

func holds(conditionType string, phase v1alpha1.State) bool {
	switch conditionType {
	case v1alpha1.ConditionReady:
		return phase == v1alpha1.StateReady || phase == v1alpha1.StateSucceeded
	case v1alpha1.ConditionComplete:
		return phase == v1alpha1.StateSucceeded
	default:
		return phase == v1alpha1.StateFailed
	}
}

// phaseConditions returns the conditions of the given types, which follow from the phase.
func phaseConditions(types []string, summary v1alpha1.Summary) (all []metav1.Condition) {
	for _, conditionType := range types {
		condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: string(summary.Phase)}
		if holds(conditionType, summary.Phase) {
			condition.Status = metav1.ConditionTrue
		}
		if condition.Status == metav1.ConditionTrue || conditionType == v1alpha1.ConditionReady {
			condition.Message = summary.Message
		}
		all = append(all, condition)
	}
	return all
}

// setConditions sets conditions in a list that others write to as well. Their
// entries may have any fields, and so stay as they came, and where they were.
func (p *Parent) setConditions(observed any, conditions []metav1.Condition, now time.Time) []any {
	list, _ := observed.([]any)
	list = slices.Clone(list)
	for _, condition := range conditions {
		condition.ObservedGeneration, condition.LastTransitionTime = p.ObservedGeneration(), metav1.NewTime(now)
		list = setCondition(list, toJSON(&condition), p.Kind.Source != nil)
	}
	return list
}

// AddCondition puts a condition of Brood's last in a status that a hook has made. Its
// time goes by the parent's own status, since a hook need not send the condition back.
func (p *Parent) AddCondition(status map[string]any, condition metav1.Condition, now time.Time) {
	isIt := func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return fields["type"] == condition.Type
	}
	observed, _ := p.Observed()
	merged := p.setConditions(observed["conditions"], []metav1.Condition{condition}, now)
	others, _ := status["conditions"].([]any)
	status["conditions"] = append(slices.DeleteFunc(slices.Clone(others), isIt), merged[slices.IndexFunc(merged, isIt)])
}

// details are the parts of a condition that many schemas lack.
var details = []string{"observedGeneration", "lastTransitionTime"}

// setCondition, if lenient, leaves an entry that lacks nothing but details. That
// the schema drops them would otherwise cost a write to learn after every start.
func setCondition(list []any, condition map[string]any, lenient bool) []any {
	for i, entry := range list {
		if old, _ := entry.(map[string]any); old["type"] == condition["type"] {
			if since, ok := old["lastTransitionTime"].(string); ok && old["status"] == condition["status"] {
				condition["lastTransitionTime"] = since
			}
			if !lenient || !lacksOnlyDetails(old, condition) {
				list[i] = condition
			}
			return list
		}
	}
	return append(list, condition)
}

func lacksOnlyDetails(old, condition map[string]any) bool {
	for name, value := range condition {
		if old[name] != value && (old[name] != nil || !slices.Contains(details, name)) {
			return false
		}
	}
	return true
}
