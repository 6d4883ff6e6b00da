package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// brokenWaits are the kubelet's reasons for a wait that needs someone's help.
var brokenWaits = set(`ErrImagePull ImagePullBackOff ErrImageNeverPull InvalidImageName ImageInspectError
	RegistryUnavailable SignatureValidationFailed CreateContainerConfigError CreateContainerError
	PreCreateHookError PreStartHookError PostStartHookError RunContainerError`)

const (
	crashLoopBackOff = "CrashLoopBackOff"
	// After a run this long, the kubelet too forgets earlier crashes.
	stableRun = 10 * time.Minute
	// A container whose runs are longer than shortRun does some good in each.
	shortRun          = time.Minute
	shortestProbation = 5 * time.Second
	// workloadLag is how long a workload may go on counting a crashed Pod as ready.
	workloadLag = 15 * time.Second
)

func pod(p *corev1.Pod) Verdict {
	v := podState(p)
	v.Nature, v.Probation = LongLived, probation(p)
	if v.inCrashLoop() {
		v.Probation = afterCrash(p, v.Message)
	}
	if runsOnce(p) {
		v.Nature, v.Started = RunOnce, unix(p.Status.StartTime)
		if v.State.final() {
			v.Ended = lastExit(p)
		}
	}
	v.Replaced = p.Status.Phase == corev1.PodFailed && controlledBy(p, "ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController")
	return v
}

func runsOnce(p *corev1.Pod) bool {
	return p.Spec.RestartPolicy == corev1.RestartPolicyNever || p.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
}

func podState(p *corev1.Pod) Verdict {
	switch phase := p.Status.Phase; {
	case (phase == corev1.PodSucceeded || phase == corev1.PodFailed) && stoppedByDeletion(p):
		return terminating
	case phase == corev1.PodSucceeded && runsOnce(p) && exitAfterDeletion(p) > 0:
		// Many programs exit with 0 when told to stop, with their work undone.
		return verdict(Failed, "Deleted", "it was deleted before it ended")
	case phase == corev1.PodSucceeded:
		return verdict(Succeeded, "Completed", "")
	case phase == corev1.PodFailed:
		return podFailure(p)
	case phase == corev1.PodUnknown:
		return verdict(Unknown, cmp.Or(p.Status.Reason, "NodeUnreachable"), p.Status.Message)
	}
	if v, ok := containerTrouble(p); ok {
		return v
	}
	if p.Status.Phase != corev1.PodRunning {
		return podWait(p)
	}
	if runsOnce(p) {
		return verdict(Running, "Running", "")
	}
	ready := podCondition(p, corev1.PodReady)
	if ready.Status == corev1.ConditionTrue {
		return verdict(Ready, "PodReady", "")
	}
	return verdict(Pending, cmp.Or(ready.Reason, "NotReady"), cmp.Or(ready.Message, "running, but not ready"))
}

// stoppedByDeletion reports whether a server's final phase only tells how it
// took the signal to stop. That is no result, and must not fail its parent.
func stoppedByDeletion(p *corev1.Pod) bool {
	return !runsOnce(p) && p.Status.Reason == "" && exitAfterDeletion(p) >= 0
}

// exitAfterDeletion returns by how many seconds a Pod's end followed its
// deletion. It is negative if the end came first, or there is no deletion.
func exitAfterDeletion(p *corev1.Pod) int64 {
	if p.DeletionTimestamp == nil {
		return -1
	}
	asked := p.DeletionTimestamp.Unix()
	if grace := p.DeletionGracePeriodSeconds; grace != nil {
		asked -= *grace
	}
	return lastExit(p) - asked
}

func podFailure(p *corev1.Pod) Verdict {
	if p.Status.Reason != "" {
		return verdict(Failed, p.Status.Reason, p.Status.Message)
	}
	// Containers come first: when one fails, sidecars are killed after it.
	for _, statuses := range [...][]corev1.ContainerStatus{p.Status.ContainerStatuses, p.Status.InitContainerStatuses} {
		for i := range statuses {
			if exit := statuses[i].State.Terminated; exit != nil && exit.ExitCode != 0 {
				return verdict(Failed, cmp.Or(exit.Reason, "Error"), exitMessage(statuses[i].Name, exit))
			}
		}
	}
	return verdict(Failed, "PodFailed", p.Status.Message)
}

func podWait(p *corev1.Pod) Verdict {
	if c := podCondition(p, corev1.PodScheduled); c.Status == corev1.ConditionFalse {
		return verdict(Pending, cmp.Or(c.Reason, "Unschedulable"), c.Message)
	}
	if podCondition(p, corev1.PodInitialized).Status == corev1.ConditionFalse {
		return verdict(Pending, "PodInitializing", "init containers have not finished")
	}
	if p.Spec.NodeName == "" && len(p.Status.ContainerStatuses) == 0 {
		return verdict(Pending, "Unscheduled", "waiting for a node")
	}
	return verdict(Pending, "ContainerCreating", "containers are starting")
}

func containerTrouble(p *corev1.Pod) (Verdict, bool) {
	for i := range p.Status.InitContainerStatuses {
		// An init container that exits with 0 is done, and a sidecar that does
		// so shows as a back-off soon enough.
		policy := corev1.RestartPolicyOnFailure
		if p.Spec.RestartPolicy == corev1.RestartPolicyNever {
			policy = corev1.RestartPolicyNever
		}
		if v, ok := container(&p.Status.InitContainerStatuses[i], policy); ok {
			return v, true
		}
	}
	for i := range p.Status.ContainerStatuses {
		if v, ok := container(&p.Status.ContainerStatuses[i], cmp.Or(p.Spec.RestartPolicy, corev1.RestartPolicyAlways)); ok {
			return v, true
		}
	}
	return Verdict{}, false
}

// container reports a container that is broken. A crash loop goes round waiting,
// running and terminated, and gets the same verdict in each. Readiness ends it
// here, and begins a probation.
func container(c *corev1.ContainerStatus, policy corev1.RestartPolicy) (Verdict, bool) {
	last := c.LastTerminationState.Terminated
	if wait := c.State.Waiting; wait != nil {
		if wait.Reason == crashLoopBackOff {
			if last == nil {
				return verdict(Degraded, crashLoopBackOff, cmp.Or(wait.Message, "container "+c.Name+" keeps exiting")), true
			}
			return crashLoop(c.Name, last), true
		}
		if brokenWaits[wait.Reason] {
			message := "container " + c.Name + " cannot start"
			if wait.Message != "" {
				message += ": " + wait.Message
			}
			return verdict(Degraded, wait.Reason, message), true
		}
	}
	if exit := c.State.Terminated; exit != nil {
		last = exit
	}
	switch {
	case last == nil, c.Ready && c.State.Terminated == nil, policy == corev1.RestartPolicyNever:
		return Verdict{}, false
	case last.ExitCode == 0 && (policy != corev1.RestartPolicyAlways || c.RestartCount == 0):
		return Verdict{}, false
	case unix(&last.StartedAt) > 0 && last.FinishedAt.Sub(last.StartedAt.Time) >= stableRun:
		return Verdict{}, false
	}
	return crashLoop(c.Name, last), true
}

// probation lasts until every container that has crashed repeatedly has clearly
// outlived its last run.
func probation(p *corev1.Pod) (longest Probation) {
	for i := range p.Status.ContainerStatuses {
		c := &p.Status.ContainerStatuses[i]
		last := c.LastTerminationState.Terminated
		if c.RestartCount < 2 || c.State.Running == nil || c.State.Running.StartedAt.IsZero() || last == nil {
			continue
		}
		var lastRun time.Duration
		if !last.StartedAt.IsZero() {
			lastRun = max(0, last.FinishedAt.Sub(last.StartedAt.Time))
		}
		until := c.State.Running.StartedAt.Add(2*lastRun + shortestProbation).Unix()
		if lastRun < shortRun && until > longest.Until {
			longest = Probation{Until: until, Message: Clip(crashLoop(c.Name, last).Message)}
		}
	}
	return longest
}

// afterCrash carries a probation past the exit, until the workload has heard of it.
func afterCrash(p *corev1.Pod, message string) (longest Probation) {
	for i := range p.Status.ContainerStatuses {
		c := &p.Status.ContainerStatuses[i]
		exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		if c.RestartCount < 2 || c.Ready || exit == nil || exit.FinishedAt.IsZero() {
			continue
		}
		if until := exit.FinishedAt.Add(workloadLag).Unix(); until > longest.Until {
			longest = Probation{Until: until, Message: Clip(message)}
		}
	}
	return longest
}

func (v Verdict) inCrashLoop() bool { return v.State == Degraded && v.Reason == crashLoopBackOff }

func crashLoop(name string, exit *corev1.ContainerStateTerminated) Verdict {
	// The termination message is left out: as a log's tail, it differs each time.
	return verdict(Degraded, crashLoopBackOff, exitMessage(name, &corev1.ContainerStateTerminated{ExitCode: exit.ExitCode, Reason: exit.Reason}))
}

func exitMessage(name string, exit *corev1.ContainerStateTerminated) string {
	message := fmt.Sprintf("container %s exited with code %d", name, exit.ExitCode)
	if exit.Reason != "" && exit.Reason != "Error" {
		message += " (" + exit.Reason + ")"
	}
	if exit.Message != "" {
		message += ": " + exit.Message
	}
	return message
}

func lastExit(p *corev1.Pod) (at int64) {
	for _, statuses := range [...][]corev1.ContainerStatus{p.Status.InitContainerStatuses, p.Status.ContainerStatuses} {
		for i := range statuses {
			if exit := statuses[i].State.Terminated; exit != nil {
				at = max(at, unix(&exit.FinishedAt))
			}
		}
	}
	return at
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

func unix(t *metav1.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}
