package health

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func pod(p *corev1.Pod) Verdict {
	v := podState(p)
	v.Nature = LongLived
	_, v.Probation = probation(p)
	if v.inCrashLoop() {
		v.Probation = afterCrash(p, v)
	}
	if runsOnce(p) {
		v.Nature, v.Started = RunOnce, unix(p.Status.StartTime)
		if v.State.final() {
			v.Ended = v.Since
		}
	}
	v.Replaced = (p.Status.Phase == corev1.PodFailed || v.Killed) && controlledBy(p, "ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController")
	return v
}

// runsOnce reports whether a Pod is work that ends, by its own restart policy or
// by those of all its containers.
func runsOnce(p *corev1.Pod) bool {
	if p.Spec.RestartPolicy == corev1.RestartPolicyNever || p.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		return true
	}
	for i := range p.Spec.Containers {
		if own := p.Spec.Containers[i].RestartPolicy; own == nil || *own == corev1.ContainerRestartPolicyAlways {
			return false
		}
	}
	return len(p.Spec.Containers) > 0
}

func podState(p *corev1.Pod) Verdict {
	ready := podCondition(p, corev1.PodReady)
	switch p.Status.Phase {
	case corev1.PodSucceeded, corev1.PodFailed:
		return podResult(p)
	case corev1.PodUnknown:
		return verdict(Unknown, cmp.Or(p.Status.Reason, "NodeUnreachable"), p.Status.Message).since(ready.LastTransitionTime)
	}
	if v, ok := containerTrouble(p); ok {
		return v
	}
	switch {
	case p.Status.Phase != corev1.PodRunning:
		return podWait(p)
	case runsOnce(p):
		return podAtWork(p)
	case ready.Status == corev1.ConditionTrue:
		return verdict(Ready, "PodReady", "").since(ready.LastTransitionTime)
	}
	return verdict(Pending, cmp.Or(ready.Reason, "NotReady"), cmp.Or(ready.Message, "running, but not ready")).since(ready.LastTransitionTime)
}

// podWait dates the waits of a new Pod from its creation, since it has been Pending all along.
func podWait(p *corev1.Pod) Verdict {
	if c := podCondition(p, corev1.PodScheduled); c.Status == corev1.ConditionFalse {
		return verdict(Pending, cmp.Or(c.Reason, corev1.PodReasonUnschedulable), c.Message).since(cmp.Or(c.LastTransitionTime, p.CreationTimestamp))
	}
	if podCondition(p, corev1.PodInitialized).Status == corev1.ConditionFalse {
		return verdict(Pending, "PodInitializing", "init containers have not finished").since(p.CreationTimestamp)
	}
	if p.Spec.NodeName == "" && len(p.Status.ContainerStatuses) == 0 {
		return verdict(Pending, "Unscheduled", "waiting for a node")
	}
	return verdict(Pending, "ContainerCreating", "containers are starting").since(p.CreationTimestamp)
}

// podAtWork tells of an exit that a Pod has outlived: by a restart, or because
// another container goes on.
func podAtWork(p *corev1.Pod) Verdict {
	v := verdict(Running, "Running", "")
	v.Since = cmp.Or(unix(new(podCondition(p, corev1.PodInitialized).LastTransitionTime)), unix(p.Status.StartTime))
	for c := range containers(p) {
		if last := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); last != nil && last.ExitCode != 0 && c.role == regular && !c.ended() {
			v.Message, v.Crashed = crashMessage(c.Name, last), true
			break
		}
		if other := stillRunning(p); c.role == regular && c.ended() && c.State.Terminated.ExitCode == 0 && other != "" {
			v.Message = crashMessage(c.Name, c.State.Terminated) + ", and " + other + " runs on"
		}
	}
	return v
}

func podCondition(p *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for i := range p.Status.Conditions {
		if p.Status.Conditions[i].Type == kind {
			return p.Status.Conditions[i]
		}
	}
	return corev1.PodCondition{}
}

// controlledBy reports whether obj's controller is one of Kubernetes' own kinds.
func controlledBy(obj metav1.Object, kinds ...string) bool {
	owner := metav1.GetControllerOfNoCopy(obj)
	return owner != nil && (owner.APIVersion == "apps/v1" || owner.APIVersion == "v1") && slices.Contains(kinds, owner.Kind)
}
