package main

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheLogIsThatOfTheContainerThatIsBlamed(t *testing.T) {
	exit := func(at int64) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.Unix(at, 0)}}
	}
	pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{
		{Name: "a", State: exit(30), LastTerminationState: exit(10)}, {Name: "b", State: exit(20)},
	}}}
	if got := failedContainer(pod); got.Container != "b" || got.Previous {
		t.Errorf("b failed first, but got %+v", got)
	}
	pod.DeletionTimestamp = new(metav1.Unix(15, 0))
	if got := failedContainer(pod); got.Container != "a" || !got.Previous {
		t.Errorf("the earlier run of a failed before the Pod was deleted, but got %+v", got)
	}
}
