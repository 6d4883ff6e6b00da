package health

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestFailedContainerIsTheOneThatTheVerdictBlames(t *testing.T) {
	exit := func(at int64) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.Unix(at, 0)}}
	}
	pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{
		{Name: "a", State: exit(30), LastTerminationState: exit(10)}, {Name: "b", State: exit(20)},
	}}}
	expect := func(why, want string, wantPrevious bool) {
		t.Helper()
		if name, previous := FailedContainer(pod); name != want || previous != wantPrevious {
			t.Errorf("%s, but got %q, previous: %v", why, name, previous)
		}
	}
	expect("b failed first", "b", false)
	pod.DeletionTimestamp = new(metav1.Unix(15, 0))
	expect("the earlier run of a failed before the Pod was deleted", "a", true)

	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	pod = &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
		{Name: "a", State: running, Ready: true}, {Name: "b", State: running, Ready: true, RestartCount: 1, LastTerminationState: exit(10)},
		{Name: "c", State: running, RestartCount: 1, LastTerminationState: exit(20)},
	}}}
	expect("c keeps exiting, and b has recovered", "c", true)
	pod.Status.ContainerStatuses = pod.Status.ContainerStatuses[:2]
	expect("b may be between two crashes", "b", true)
	pod.Status.ContainerStatuses = pod.Status.ContainerStatuses[:1]
	expect("none has exited", "", false)

	running.Running.StartedAt = metav1.Unix(30, 0)
	pod.Status.InitContainerStatuses = []corev1.ContainerStatus{
		{Name: "init", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}, RestartCount: 1, LastTerminationState: exit(5)},
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", State: running, Ready: true, RestartCount: 2, LastTerminationState: exit(20)}}
	expect("app is on probation", "app", true)
}
