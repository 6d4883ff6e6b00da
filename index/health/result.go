package health

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// The phase Succeeded only says that every container exited with 0, and many
// programs do so when told to stop, with their work undone. This file tells the
// two apart.

var (
	deletedFirst = verdict(Failed, "Deleted", "it was deleted before it ended")
	maybeDeleted = verdict(Failed, "Deleted", "it was deleted and exited with 0, and does not show which came first")

	// kubeletStops are the reasons for which a kubelet stops a Pod without deleting it.
	kubeletStops = set(`DeadlineExceeded Evicted NodeShutdown Preempting Shutdown Terminated`)
)

// order says which came first, a Pod's end or its deletion.
type order uint8

const (
	endFirst order = iota
	deletionFirst
	unknownOrder
)

// podResult judges a Pod in a final phase.
func podResult(p *corev1.Pod) Verdict {
	var v Verdict
	stop, stopped := stoppedByKubelet(p)
	switch first := whichFirst(p); {
	case first != endFirst && !runsOnce(p) && p.Status.Reason == "":
		// How a server took the signal to stop is no result, and must not fail its parent.
		return terminating
	case p.Status.Phase == corev1.PodFailed:
		v = podFailure(p, first)
	case stopped:
		v = stop
		v.Killed = true
	case first == deletionFirst:
		v = deletedFirst
		v.Killed = true
	case first == unknownOrder && len(p.Finalizers) == 0:
		// It goes with this very event, as every finished Pod does one day.
		return terminating
	case first == unknownOrder:
		// Once its Job has counted it, its deletion is most likely a clean-up.
		v = maybeDeleted
		v.Killed = tracked(p)
	default:
		v = verdict(Succeeded, "Completed", "")
	}
	v.Uncounted = v.Killed && tracked(p)
	v.Since = lastExit(p)
	return v
}

func tracked(p *corev1.Pod) bool { return slices.Contains(p.Finalizers, batchv1.JobTrackingFinalizer) }

// whichFirst cannot go by the timestamps once the grace period is cut short: the
// kubelet's last delete does that, and moves deletionTimestamp to after the exit.
// The Pod then looks like one that was deleted after its end, but for the
// generation that the kubelet had seen, which a deletion raises.
func whichFirst(p *corev1.Pod) order {
	if p.DeletionTimestamp == nil {
		return endFirst
	}
	// A period that is cut short to one that has passed becomes 1.
	moved := ptr.Deref(p.DeletionGracePeriodSeconds, 0) <= 1
	seen := p.Status.ObservedGeneration
	switch exit, asked := lastExit(p), deletedAt(p); {
	case exit > asked:
		return deletionFirst
	case !moved && (exit == asked || exit == 0):
		// The server gives a grace period only to a Pod that it takes to be running.
		return deletionFirst
	case !moved, seen > 0 && seen < p.Generation:
		return endFirst
	case seen > 0:
		return deletionFirst
	}
	return unknownOrder
}

// stoppedByKubelet finds an eviction or a node's shutdown.
func stoppedByKubelet(p *corev1.Pod) (Verdict, bool) {
	if kubeletStops[p.Status.Reason] {
		return verdict(Failed, p.Status.Reason, p.Status.Message), true
	}
	c := podCondition(p, corev1.DisruptionTarget)
	return verdict(Failed, c.Reason, c.Message), c.Status == corev1.ConditionTrue && c.Reason == corev1.PodReasonTerminationByKubelet
}

func podFailure(p *corev1.Pod, first order) Verdict {
	if p.Status.Reason != "" {
		return verdict(Failed, p.Status.Reason, p.Status.Message)
	}
	failed, cause := firstFailure(p, first)
	if cause == nil {
		return verdict(Failed, "PodFailed", p.Status.Message)
	}
	return verdict(Failed, cmp.Or(cause.Reason, "Error"), exitMessage(failed.Name, cause))
}

// FailedContainer names the container whose exit a Pod's verdict blames, or returns "".
// previous is true if that was in the run before its latest.
func FailedContainer(p *corev1.Pod) (name string, previous bool) {
	if failed, cause := firstFailure(p, whichFirst(p)); cause != nil && p.Status.Phase == corev1.PodFailed {
		return failed.Name, cause != failed.State.Terminated
	}
	blamed, _ := firstCrash(p)
	if blamed == "" {
		blamed, _ = probation(p)
	}
	// If none is blamed, any that has restarted will do.
	for c := range containers(p) {
		if restarted := c.LastTerminationState.Terminated != nil; c.Name == blamed || blamed == "" && restarted {
			return c.Name, restarted && c.State.Terminated == nil
		}
	}
	return "", false
}

// firstFailure finds the first container to fail, since others may be stopped
// after it. A sidecar's exit fails no Pod.
func firstFailure(p *corev1.Pod, first order) (failed container, cause *corev1.ContainerStateTerminated) {
	for c := range containers(p) {
		exit := c.State.Terminated
		// A Job deletes a Pod that has restarted, so its last exit is only the answer to that.
		if before := c.LastTerminationState.Terminated; first != endFirst && before != nil && before.ExitCode != 0 {
			exit = before
		}
		if c.role != sidecar && exit != nil && exit.ExitCode != 0 && (cause == nil || exit.FinishedAt.Before(&cause.FinishedAt)) {
			failed, cause = c, exit
		}
	}
	return failed, cause
}

// lastExit returns when a Pod's work ended. Its sidecars are stopped after that.
func lastExit(p *corev1.Pod) (at int64) {
	for c := range containers(p) {
		if exit := c.State.Terminated; exit != nil && c.role != sidecar {
			at = max(at, unix(&exit.FinishedAt))
		}
	}
	return at
}
