package health

import (
	"cmp"
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func service(s *corev1.Service) Verdict {
	if s.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return exists
	}
	return loadBalancer(len(s.Status.LoadBalancer.Ingress))
}

func ingress(i *networkingv1.Ingress) Verdict {
	return loadBalancer(len(i.Status.LoadBalancer.Ingress))
}

func loadBalancer(addresses int) Verdict {
	if addresses == 0 {
		return verdict(Pending, "NoAddress", "waiting for a load balancer's address")
	}
	return verdict(Ready, "AddressAssigned", "")
}

func claim(c *corev1.PersistentVolumeClaim) Verdict {
	switch c.Status.Phase {
	case corev1.ClaimBound:
		return verdict(Ready, "Bound", "")
	case corev1.ClaimLost:
		return verdict(Degraded, "ClaimLost", "its volume no longer exists")
	}
	return verdict(Pending, "Unbound", "waiting for a volume")
}

func volume(v *corev1.PersistentVolume) Verdict {
	switch s := &v.Status; s.Phase {
	case corev1.VolumeAvailable, corev1.VolumeBound:
		return verdict(Ready, string(s.Phase), "")
	case corev1.VolumeReleased:
		return verdict(Pending, "Released", "its claim is gone, and it has not been reclaimed")
	case corev1.VolumeFailed:
		// Reclaiming is retried.
		return verdict(Degraded, cmp.Or(s.Reason, "VolumeFailed"), s.Message)
	}
	return verdict(Pending, "VolumePending", "not yet available")
}

func namespace(n *corev1.Namespace) Verdict {
	if n.Status.Phase == corev1.NamespaceTerminating {
		return terminating
	}
	return verdict(Ready, "Active", "")
}

func node(n *corev1.Node) Verdict {
	v := verdict(Pending, "NodeNotReported", "its kubelet has not reported yet")
	var pressure Verdict
	for i := range n.Status.Conditions {
		switch c := &n.Status.Conditions[i]; c.Type {
		case corev1.NodeReady:
			if c.Status != corev1.ConditionTrue {
				return verdict(Degraded, cmp.Or(c.Reason, "NodeNotReady"), c.Message)
			}
			v = verdict(Ready, "NodeReady", "")
		case corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable:
			if c.Status == corev1.ConditionTrue {
				pressure = verdict(Degraded, string(c.Type), c.Message)
			}
		}
	}
	if pressure.State != "" {
		return pressure
	}
	if n.Spec.Unschedulable {
		return verdict(Suspended, "Cordoned", "spec.unschedulable is true")
	}
	return v
}

func autoscaler(h *autoscalingv2.HorizontalPodAutoscaler) Verdict {
	if seen := h.Status.ObservedGeneration; seen != nil && *seen < h.Generation {
		return unobserved
	}
	for i := range h.Status.Conditions {
		c := &h.Status.Conditions[i]
		if c.Status != corev1.ConditionFalse || c.Type != autoscalingv2.AbleToScale && c.Type != autoscalingv2.ScalingActive {
			continue
		}
		// Scaling is disabled while the target is at zero replicas, on purpose.
		if c.Reason != "ScalingDisabled" && !strings.HasPrefix(c.Reason, "Backoff") {
			return verdict(Degraded, cmp.Or(c.Reason, "Not"+string(c.Type)), c.Message)
		}
	}
	// autoscaling/v1 has no conditions.
	if len(h.Status.Conditions) == 0 && h.Status.DesiredReplicas == 0 {
		return noStatus
	}
	return verdict(Ready, "AbleToScale", "")
}

// disruptionBudget does not mind a budget that allows no disruption: many are
// written to allow none.
func disruptionBudget(b *policyv1.PodDisruptionBudget) Verdict {
	s := &b.Status
	c := meta.FindStatusCondition(s.Conditions, policyv1.DisruptionAllowedCondition)
	switch {
	case c != nil && c.Status == metav1.ConditionFalse && c.Reason == policyv1.SyncFailedReason:
		return verdict(Degraded, c.Reason, c.Message)
	case s.ObservedGeneration < b.Generation, s.ObservedGeneration == 0 && s.ExpectedPods == 0 && s.DesiredHealthy == 0 && s.CurrentHealthy == 0:
		return unobserved
	case s.CurrentHealthy < s.DesiredHealthy:
		return verdict(Degraded, policyv1.InsufficientPodsReason, fmt.Sprintf("%d Pods are healthy, and %d must be", s.CurrentHealthy, s.DesiredHealthy))
	}
	return verdict(Ready, "BudgetMet", "")
}

func apiService(obj fields) Verdict {
	switch c := findCondition(obj, "Available"); c.status {
	case isTrue:
		return verdict(Ready, "Available", "")
	case isFalse:
		return verdict(Degraded, cmp.Or(c.reason, "Unavailable"), c.message)
	}
	return noStatus
}

func definition(obj fields) Verdict {
	if c := findCondition(obj, "NamesAccepted"); c.status == isFalse {
		return verdict(Degraded, cmp.Or(c.reason, "NamesNotAccepted"), c.message)
	}
	if c := findCondition(obj, "NonStructuralSchema"); c.status == isTrue {
		return verdict(Degraded, c.kind, c.message)
	}
	if findCondition(obj, "Established").status != isTrue {
		return verdict(Pending, "NotEstablished", "not served yet")
	}
	return verdict(Ready, "Established", "")
}
