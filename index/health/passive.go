package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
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
		return boundClaim(&c.Status)
	case corev1.ClaimLost:
		return verdict(Degraded, "ClaimLost", "its volume no longer exists")
	}
	// A claim does not show its class's binding mode. But unless that waits for a
	// Pod, the claim is handed to a provisioner at once.
	class := ptr.Deref(c.Spec.StorageClassName, "")
	handedOver := slices.ContainsFunc(provisioningAnnotations, func(key string) bool { return c.Annotations[key] != "" })
	if class != "" && c.Spec.VolumeName == "" && !handedOver {
		return verdict(Pending, "Unbound", "waiting for a Pod to use it, unless StorageClass "+class+" is missing or binds at once")
	}
	return verdict(Pending, "Unbound", "waiting for a volume")
}

var provisioningAnnotations = []string{
	"volume.kubernetes.io/selected-node", "volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner",
}

// boundClaim reports a change of the volume that has failed. One that is under
// way leaves the volume in use.
func boundClaim(s *corev1.PersistentVolumeClaimStatus) Verdict {
	for _, c := range s.Conditions {
		if c.Status == corev1.ConditionTrue && strings.HasSuffix(string(c.Type), "Error") {
			return verdict(Degraded, string(c.Type), c.Message).since(c.LastTransitionTime)
		}
	}
	// Before Kubernetes 1.31, Infeasible was called Failed.
	if resize := string(s.AllocatedResourceStatuses[corev1.ResourceStorage]); strings.HasSuffix(resize, "Infeasible") || strings.HasSuffix(resize, "Failed") {
		return verdict(Degraded, resize, "its volume cannot be given the requested size")
	}
	if m := s.ModifyVolumeStatus; m != nil && m.Status == corev1.PersistentVolumeClaimModifyVolumeInfeasible {
		return verdict(Degraded, "ModifyVolumeInfeasible", "its volume cannot be given the class "+m.TargetVolumeAttributesClassName)
	}
	return verdict(Ready, "Bound", "")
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
				return verdict(Degraded, cmp.Or(c.Reason, "NodeNotReady"), c.Message).since(c.LastTransitionTime)
			}
			v = verdict(Ready, "NodeReady", "").since(c.LastTransitionTime)
		case corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable:
			if c.Status == corev1.ConditionTrue {
				pressure = verdict(Degraded, string(c.Type), c.Message).since(c.LastTransitionTime)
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
	for i := range h.Status.Conditions {
		c := &h.Status.Conditions[i]
		if c.Status != corev1.ConditionFalse || c.Type != autoscalingv2.AbleToScale && c.Type != autoscalingv2.ScalingActive {
			continue
		}
		// Scaling is disabled while the target is at zero replicas, on purpose.
		if c.Reason != "ScalingDisabled" && !strings.HasPrefix(c.Reason, "Backoff") {
			return verdict(Degraded, cmp.Or(c.Reason, "Not"+string(c.Type)), c.Message).since(c.LastTransitionTime)
		}
	}
	// This comes second: a controller that cannot scale does not move observedGeneration.
	if seen := h.Status.ObservedGeneration; seen != nil && *seen < h.Generation {
		return unobserved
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
		return verdict(Degraded, c.Reason, c.Message).since(c.LastTransitionTime)
	case s.ObservedGeneration < b.Generation, s.ObservedGeneration == 0 && s.ExpectedPods == 0 && s.DesiredHealthy == 0 && s.CurrentHealthy == 0:
		return unobserved
	case s.CurrentHealthy < s.DesiredHealthy:
		v := verdict(Degraded, policyv1.InsufficientPodsReason, fmt.Sprintf("%d Pods are healthy, and %d must be", s.CurrentHealthy, s.DesiredHealthy))
		if c != nil {
			return v.since(c.LastTransitionTime)
		}
		return v
	}
	return verdict(Ready, "BudgetMet", "")
}

func apiService(obj fields) Verdict {
	switch c := findCondition(obj, "Available"); c.status {
	case isTrue:
		return c.verdict(Ready, "Available", "")
	case isFalse:
		return c.verdict(Degraded, cmp.Or(c.reason, "Unavailable"), c.message)
	}
	return noStatus
}

func definition(obj fields) Verdict {
	if c := findCondition(obj, "NamesAccepted"); c.status == isFalse {
		return c.verdict(Degraded, cmp.Or(c.reason, "NamesNotAccepted"), c.message)
	}
	if c := findCondition(obj, "NonStructuralSchema"); c.status == isTrue {
		return c.verdict(Degraded, c.kind, c.message)
	}
	c := findCondition(obj, "Established")
	if c.status != isTrue {
		return c.verdict(Pending, "NotEstablished", "not served yet")
	}
	return c.verdict(Ready, "Established", "")
}
