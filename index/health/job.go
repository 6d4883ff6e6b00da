package health

import (
	"cmp"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// job takes a result from conditions alone: counts of failed and succeeded Pods
// say nothing final while the Job controller may yet retry.
func job(j *batchv1.Job) Verdict {
	var v Verdict
	if c := jobCondition(j, batchv1.JobFailed); c != nil {
		v = verdict(Failed, cmp.Or(c.Reason, "JobFailed"), c.Message)
		v.Ended = unix(&c.LastTransitionTime)
	} else if c := jobCondition(j, batchv1.JobComplete); c != nil {
		v = verdict(Succeeded, "Completed", "")
		v.Ended = cmp.Or(unix(j.Status.CompletionTime), unix(&c.LastTransitionTime))
	} else {
		v = unfinishedJob(j)
	}
	if v.State == Succeeded && deletedBeforeEnd(j, v.Ended) {
		v.State, v.Reason, v.Message = deletedFirst.State, deletedFirst.Reason, deletedFirst.Message
	}
	v.Nature, v.Started, v.Since = RunOnce, unix(j.Status.StartTime), cmp.Or(v.Ended, v.Since)
	return v
}

// deletedBeforeEnd finds a Job that completed because the garbage collector
// stopped its Pods. Unlike a Pod's, a Job's deletionTimestamp never moves.
func deletedBeforeEnd(j *batchv1.Job, ended int64) bool {
	if j.DeletionTimestamp == nil {
		return false
	}
	// A TTL of 0 deletes at once, and the two times are from different clocks.
	if ptr.Deref(j.Spec.TTLSecondsAfterFinished, 1) == 0 {
		ended--
	}
	return deletedAt(j) < ended
}

func unfinishedJob(j *batchv1.Job) Verdict {
	if c := jobCondition(j, batchv1.JobFailureTarget); c != nil {
		return verdict(Degraded, cmp.Or(c.Reason, "FailureTarget"), c.Message).since(c.LastTransitionTime)
	}
	s, started := &j.Status, ptr.Deref(j.Status.StartTime, metav1.Time{})
	// The controller takes a Pod out of active one write before it counts it.
	uncounted := s.UncountedTerminatedPods != nil && len(s.UncountedTerminatedPods.Succeeded)+len(s.UncountedTerminatedPods.Failed) > 0
	switch {
	case ptr.Deref(j.Spec.Suspend, false):
		v := verdict(Suspended, "JobSuspended", "spec.suspend is true")
		if c := jobCondition(j, batchv1.JobSuspended); c != nil {
			return v.since(c.LastTransitionTime)
		}
		return v
	case s.Active > 0, s.Succeeded > 0, uncounted, jobCondition(j, batchv1.JobSuccessCriteriaMet) != nil:
		return verdict(Running, "Active", "").since(started)
	case s.Failed > 0:
		return verdict(Degraded, "AwaitingRetry", fmt.Sprintf("no Pod is active, and %d failed", s.Failed))
	}
	return verdict(Pending, "NotStarted", "no Pod is active yet").since(started)
}

// jobCondition returns the condition only if it is true.
func jobCondition(j *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for i := range j.Status.Conditions {
		if c := &j.Status.Conditions[i]; c.Type == kind && c.Status == corev1.ConditionTrue {
			return c
		}
	}
	return nil
}

// cronJob leaves the outcome of runs to the Jobs. Its own status cannot tell a
// run that failed from one that was deleted before the controller saw it succeed.
func cronJob(c *batchv1.CronJob) Verdict {
	if ptr.Deref(c.Spec.Suspend, false) {
		return longLived(verdict(Suspended, "CronJobSuspended", "spec.suspend is true"))
	}
	return longLived(verdict(Ready, "Scheduled", "").since(c.CreationTimestamp))
}
