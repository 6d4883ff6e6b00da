package node

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Status returns the status that a kubelet would report for pod after action.
// It keeps the times that pod already has, so applying it twice changes nothing.
func Status(pod *corev1.Pod, action Action) corev1.PodStatus {
	status := *pod.Status.DeepCopy()
	if action == Hold {
		return status
	}
	if status.StartTime == nil {
		status.StartTime = new(metav1.Now().Rfc3339Copy())
	}
	status.ObservedGeneration = pod.Generation
	status.Phase = map[Action]corev1.PodPhase{
		Run: corev1.PodRunning, Restart: corev1.PodRunning, CrashLoop: corev1.PodRunning, PullError: corev1.PodPending,
		Succeed: corev1.PodSucceeded, Fail: corev1.PodFailed,
	}[action]

	status.ContainerStatuses = nil
	for _, c := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, containerStatus(c, action, *status.StartTime))
	}

	notReady := map[Action]string{
		CrashLoop: "ContainersNotReady", PullError: "ContainersNotReady", Succeed: "PodCompleted", Fail: "PodFailed",
	}[action]
	setCondition(&status, corev1.PodScheduled, "")
	setCondition(&status, corev1.PodInitialized, "")
	setCondition(&status, corev1.ContainersReady, notReady)
	setCondition(&status, corev1.PodReady, notReady)
	return status
}

func containerStatus(c corev1.Container, action Action, started metav1.Time) corev1.ContainerStatus {
	running := action == Run || action == Restart
	s := corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: running, Started: new(running)}
	switch action {
	case Succeed:
		s.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: metav1.Now()}
	case Fail:
		s.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1, StartedAt: started, FinishedAt: metav1.Now()}
	case CrashLoop:
		s.RestartCount = 3
		s.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off 40s restarting failed container=" + c.Name}
		s.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1, StartedAt: started, FinishedAt: started}
	case Restart:
		s.RestartCount = 1
		s.State.Running = &corev1.ContainerStateRunning{StartedAt: started}
		s.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1, StartedAt: started, FinishedAt: started}
	case PullError:
		s.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", c.Image)}
	default:
		s.State.Running = &corev1.ContainerStateRunning{StartedAt: started}
	}
	return s
}

// setCondition makes a condition true, or false if there is a reason against it.
func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, against string) {
	want := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, Reason: against, LastTransitionTime: metav1.Now()}
	if against != "" {
		want.Status = corev1.ConditionFalse
	}
	for i, have := range status.Conditions {
		if have.Type == kind {
			if have.Status == want.Status {
				want.LastTransitionTime = have.LastTransitionTime
			}
			status.Conditions[i] = want
			return
		}
	}
	status.Conditions = append(status.Conditions, want)
}
