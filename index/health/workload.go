package health

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func deployment(d *appsv1.Deployment) Verdict {
	v := deploymentState(d)
	v.Since = cmp.Or(v.Since, deploymentSince(d, v))
	return v
}

// deploymentSince dates a state that no failure explains. The condition Progressing
// stays true from one rollout to the next, so only its last update tells of this one.
func deploymentSince(d *appsv1.Deployment, v Verdict) int64 {
	var availability, progress appsv1.DeploymentCondition
	for _, c := range d.Status.Conditions {
		switch c.Type {
		case appsv1.DeploymentAvailable:
			availability = c
		case appsv1.DeploymentProgressing:
			progress = c
		}
	}
	switch {
	case v.State == Ready:
		return max(unix(&availability.LastTransitionTime), unix(&progress.LastUpdateTime))
	case v.State == Suspended && progress.Reason == v.Reason:
		return unix(&progress.LastTransitionTime)
	case v.State != Pending:
	case d.Status.ObservedGeneration == 0:
		return unix(&d.CreationTimestamp)
	case availability.Status == corev1.ConditionFalse:
		return unix(&availability.LastTransitionTime)
	case progress.Reason != "NewReplicaSetAvailable":
		return unix(&progress.LastUpdateTime)
	}
	return 0
}

func deploymentState(d *appsv1.Deployment) Verdict {
	if d.Spec.Paused {
		return longLived(verdict(Suspended, "DeploymentPaused", "spec.paused is true"))
	}
	s, want := &d.Status, ptr.Deref(d.Spec.Replicas, 1)
	r := rollout{stale: s.ObservedGeneration < d.Generation, want: want, toUpdate: want, updated: s.UpdatedReplicas, present: s.Replicas, available: s.AvailableReplicas}
	for i := range s.Conditions {
		switch c := &s.Conditions[i]; {
		case c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue:
			r.failure = replicaFailure(c.Reason, c.Message).since(c.LastTransitionTime)
		case c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse && r.failure.State == "":
			r.failure = verdict(Degraded, cmp.Or(c.Reason, "NotProgressing"), c.Message).since(c.LastTransitionTime)
		}
	}
	return r.verdict()
}

func replicaSet(rs *appsv1.ReplicaSet) Verdict {
	s := &rs.Status
	r := rollout{stale: s.ObservedGeneration < rs.Generation, want: ptr.Deref(rs.Spec.Replicas, 1), present: s.Replicas, available: s.AvailableReplicas}
	for i := range s.Conditions {
		if c := &s.Conditions[i]; c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue {
			r.failure = replicaFailure(c.Reason, c.Message).since(c.LastTransitionTime)
		}
	}
	v := r.verdict()
	v.Replaced = r.want == 0 && controlledBy(rs, "Deployment")
	return v
}

func replicationController(rc *corev1.ReplicationController) Verdict {
	s := &rc.Status
	r := rollout{stale: s.ObservedGeneration < rc.Generation, want: ptr.Deref(rc.Spec.Replicas, 1), present: s.Replicas, available: s.AvailableReplicas}
	for i := range s.Conditions {
		if c := &s.Conditions[i]; c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue {
			r.failure = replicaFailure(c.Reason, c.Message).since(c.LastTransitionTime)
		}
	}
	return r.verdict()
}

func statefulSet(set *appsv1.StatefulSet) Verdict {
	s := &set.Status
	r := rollout{stale: s.ObservedGeneration < set.Generation, want: ptr.Deref(set.Spec.Replicas, 1), updated: s.UpdatedReplicas, present: s.Replicas, available: s.ReadyReplicas}
	if set.Spec.MinReadySeconds > 0 {
		r.available = s.AvailableReplicas
	}
	// With OnDelete, and below a partition, old Pods are as desired.
	if strategy := set.Spec.UpdateStrategy; strategy.Type != appsv1.OnDeleteStatefulSetStrategyType && s.UpdateRevision != "" {
		r.toUpdate = r.want
		if s.UpdateRevision == s.CurrentRevision {
			// Any other Pod is terminating, and may still count as ready, or is left from before a rollback.
			r.updated = max(r.updated, s.CurrentReplicas)
		} else if strategy.RollingUpdate != nil {
			r.toUpdate -= ptr.Deref(strategy.RollingUpdate.Partition, 0)
		}
	}
	return r.verdict()
}

func daemonSet(set *appsv1.DaemonSet) Verdict {
	s := &set.Status
	// The wanted count comes from the status, so an empty one must not pass as zero.
	stale := s.ObservedGeneration < set.Generation || s.ObservedGeneration == 0 && s.DesiredNumberScheduled == 0
	r := rollout{stale: stale, want: s.DesiredNumberScheduled, updated: s.UpdatedNumberScheduled, available: s.NumberAvailable}
	if set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		r.toUpdate = r.want
	}
	return r.verdict()
}

// rollout is what the controllers of replicas have in common.
type rollout struct {
	stale   bool    // the status is of an older generation
	failure Verdict // from conditions, if any

	want, toUpdate              int32
	present, updated, available int32
}

func (r rollout) verdict() Verdict {
	v := available
	switch {
	case r.stale:
		v = unobserved
	case r.failure.State != "":
		v = r.failure
	case r.updated < r.toUpdate:
		v = verdict(Pending, "RollingOut", fmt.Sprintf("%d of %d replicas are updated", r.updated, r.toUpdate))
	case r.available < r.want:
		v = verdict(Pending, "ReplicasUnavailable", fmt.Sprintf("%d of %d replicas are available", r.available, r.want))
	case r.present > r.want:
		v = verdict(Pending, "ScalingDown", fmt.Sprintf("%d replicas remain, and %d are wanted", r.present, r.want))
	}
	return longLived(v)
}

func replicaFailure(reason, message string) Verdict {
	return verdict(Degraded, cmp.Or(reason, "ReplicaFailure"), message)
}

// parent passes on the phase that Brood wrote, once that is of the current spec.
func parent(obj fields) Verdict {
	generation, _ := obj.child("metadata").number("generation")
	return summary(obj.child("status"), generation)
}

// customParent judges by status.brood, where a ParentKind with no template keeps
// a Parent's status. It has no observedGeneration if the kind has no status subresource.
func customParent(obj fields) (Verdict, bool) {
	status := obj.child("status").child("brood")
	var generation int64
	if _, known := status.number("observedGeneration"); known {
		generation, _ = obj.child("metadata").number("generation")
	}
	return summary(status, generation), status.text("phase") != ""
}

func summary(status fields, generation int64) Verdict {
	phase := State(status.text("phase"))
	observed, _ := status.number("observedGeneration")
	switch {
	case phase == "":
		return longLived(noStatus)
	case observed < generation:
		return longLived(unobserved)
	case !phase.valid():
		return longLived(verdict(Unknown, "InvalidPhase", fmt.Sprintf("status.phase is %q", phase)))
	}
	v := verdict(phase, "Parent"+string(phase), ClipChain(status.text("message")))
	for _, c := range conditionsOf(status) {
		v.Since = max(v.Since, c.since())
	}
	return longLived(v)
}
