package health

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const podReady = `conditions: [{type: Ready, status: "True"}]`

func running(container string) string {
	return `status: {phase: Running, containerStatuses: [{name: app, ` + container + `}]}`
}

func TestPods(t *testing.T) {
	exitAt := func(at string) string {
		return `metadata: {` + deleted + `, deletionGracePeriodSeconds: 30}, status: {phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 143, finishedAt: "` + at + `"}}}]}`
	}
	cleanly := strings.NewReplacer("Failed", "Succeeded", "143", "0")
	check(t, "Pod", []example{
		{"new", ``, "Pending Unscheduled"},
		{"unschedulable", `status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`, "Pending Unschedulable: no room"},
		{"initializing", `status: {phase: Pending, conditions: [{type: Initialized, status: "False"}]}`, "Pending PodInitializing"},
		{"starting", `spec: {nodeName: a}`, "Pending ContainerCreating"},
		{"not yet ready", running(`state: {running: {}}`), "Pending NotReady"},
		{"ready", `status: {phase: Running, ` + podReady + `}`, "Ready PodReady"},
		{"that runs once", `spec: {restartPolicy: OnFailure}, status: {phase: Running, ` + podReady + `}`, "Running Running"},
		{"with a bad image", running(`state: {waiting: {reason: ImagePullBackOff, message: no such image}}`), "Degraded ImagePullBackOff: container app cannot start: no such image"},
		{"with a missing Secret", running(`state: {waiting: {reason: CreateContainerConfigError}}`), "Degraded CreateContainerConfigError: container app cannot start"},
		{"whose init container crashes", `status: {phase: Pending, initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 2}}}]}`, "Degraded CrashLoopBackOff: container setup exited with code 2"},
		{"whose init container passed at last", `status: {phase: Running, ` + podReady + `, initContainerStatuses: [{restartCount: 2, state: {terminated: {exitCode: 0}}, lastState: {terminated: {exitCode: 1}}}]}`, "Ready PodReady"},
		{"that recovered", `status: {phase: Running, ` + podReady + `, containerStatuses: [{ready: true, restartCount: 9, state: {running: {}}, lastState: {terminated: {exitCode: 1}}}]}`, "Ready PodReady"},
		{"restarted after a long run", running(`restartCount: 1, state: {running: {}}, lastState: {terminated: {exitCode: 255, startedAt: "2026-01-01T00:00:00Z", finishedAt: "2026-01-02T00:00:00Z"}}`), "Pending NotReady"},
		{"that keeps exiting cleanly", running(`restartCount: 3, state: {terminated: {exitCode: 0}}`), "Degraded CrashLoopBackOff"},
		{"with one container done", `spec: {restartPolicy: OnFailure}, ` + running(`restartCount: 3, state: {terminated: {exitCode: 0}}`), "Running Running"},
		{"succeeded", `status: {phase: Succeeded}`, "Succeeded Completed"},
		{"out of memory", `status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`, "Failed OOMKilled: container app exited with code 137 (OOMKilled)"},
		{"evicted", `status: {phase: Failed, reason: Evicted, message: low on disk}`, "Failed Evicted: low on disk"},
		{"on a lost node", `status: {phase: Unknown}`, "Unknown NodeUnreachable"},
		{"being deleted", `metadata: {` + deleted + `}, status: {phase: Running, ` + podReady + `}`, "Pending Terminating"},
		{"that failed before its deletion", exitAt("2026-01-01T00:09:00Z"), "Failed Error"},
		{"stopped by its deletion", exitAt("2026-01-01T00:09:35Z"), "Pending Terminating"},
		{"that runs once, stopped by its deletion", `spec: {restartPolicy: Never}, ` + exitAt("2026-01-01T00:09:35Z"), "Failed Error"},
		{"that runs once, and takes its deletion well", `spec: {restartPolicy: Never}, ` + cleanly.Replace(exitAt("2026-01-01T00:09:35Z")), "Failed Deleted"},
		{"that succeeded before its deletion", `spec: {restartPolicy: Never}, ` + cleanly.Replace(exitAt("2026-01-01T00:09:29Z")), "Succeeded Completed"},
		{"of the wrong shape", `status: {phase: [Running]}`, "Unknown Malformed: status.phase: found array, want a string (put it in quotes)"},
	})
}

func TestACrashLoopIsSteadyBetweenRestarts(t *testing.T) {
	const last = `lastState: {terminated: {exitCode: 137, reason: OOMKilled, message: earlier log}}`
	const want = "Degraded CrashLoopBackOff: container app exited with code 137 (OOMKilled)"
	check(t, "Pod", []example{
		{"waiting", running(`restartCount: 3, state: {waiting: {reason: CrashLoopBackOff, message: back-off 40s}}, ` + last), want},
		{"starting", running(`restartCount: 3, state: {waiting: {reason: ContainerCreating}}, ` + last), want},
		{"running", running(`restartCount: 4, state: {running: {}}, ` + last), want},
		{"terminated", running(`restartCount: 4, state: {terminated: {exitCode: 137, reason: OOMKilled, message: later log}}, ` + last), want},
	})
}

func TestAReadyContainerMustOutliveItsLastRun(t *testing.T) {
	start := time.Unix(1e9, 0)
	for _, test := range []struct {
		restarts       int32
		lastRun, after time.Duration
		want           State
	}{
		{3, 10 * time.Second, 24 * time.Second, Degraded},
		{3, 10 * time.Second, 25 * time.Second, Ready},
		{1, 10 * time.Second, 0, Ready},
		{3, time.Hour, 0, Ready},
	} {
		p := healthyPod()
		c := &p.Status.ContainerStatuses[0]
		c.Name, c.RestartCount, c.State.Running.StartedAt = "app", test.restarts, metav1.NewTime(start)
		c.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
			ExitCode: 1, StartedAt: metav1.NewTime(start.Add(-test.lastRun)), FinishedAt: metav1.NewTime(start),
		}
		v := Judge{Kind: schema.GroupKind{Kind: "Pod"}}.Verdict(p).At(start.Add(test.after))
		if v.State != test.want || v.State == Degraded && v.Message != "container app exited with code 1" {
			t.Errorf("%+v: got %+v", test, v)
		}
	}
}

func TestProbationOutlastsTheExitUntilTheWorkloadHasHeardOfIt(t *testing.T) {
	exit := time.Unix(1e9, 0)
	p := healthyPod()
	p.Status.ContainerStatuses[0] = corev1.ContainerStatus{Name: "app", RestartCount: 2, State: corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.NewTime(exit)},
	}}
	for after, want := range map[time.Duration]bool{time.Second: true, time.Minute: false} {
		v := Judge{Kind: schema.GroupKind{Kind: "Pod"}}.Verdict(p).At(exit.Add(after))
		if v.State != Degraded || v.Message != "container app exited with code 1" || (v.Probation.Until > 0) != want {
			t.Errorf("%s after the exit: got %+v", after, v)
		}
	}
}

func healthyPod() *corev1.Pod {
	return &corev1.Pod{Status: corev1.PodStatus{
		Phase:             corev1.PodRunning,
		Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{{Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}},
	}}
}

func TestAHealthyTypedPodIsJudgedWithoutAllocating(t *testing.T) {
	j, p := Judge{Kind: schema.GroupKind{Kind: "Pod"}}, healthyPod()
	var v Verdict
	if n := testing.AllocsPerRun(10, func() { v = j.Verdict(p) }); n != 0 || v.State != Ready {
		t.Errorf("%v allocations for %+v", n, v)
	}
}

func BenchmarkTypedPod(b *testing.B) {
	j, p := Judge{Kind: schema.GroupKind{Kind: "Pod"}}, healthyPod()
	for b.Loop() {
		j.Verdict(p)
	}
}
