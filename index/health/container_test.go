package health

import (
	"fmt"
	"testing"
)

func TestSidecarsAndRestartPolicies(t *testing.T) {
	const up = `{running: {}}`
	// The Pod has the sidecar mesh, and the containers app and log.
	pod := func(phase, policy, appSpec, mesh, app, log string) string {
		return fmt.Sprintf(`spec: {restartPolicy: %s, initContainers: [{name: mesh, restartPolicy: Always}], containers: [{name: log}, {name: app, %s}]},
			status: {phase: %s, initContainerStatuses: [{name: mesh, state: %s}], containerStatuses: [{name: app, state: %s}, {name: log, state: %s}]}`,
			policy, appSpec, phase, mesh, app, log)
	}
	done, failed, stopped := exited(0, 10, 20), exited(3, 10, 20), exited(143, 10, 30)
	const rule = `restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: %s, values: [3]}}]`
	check(t, "Pod", []example{
		{"whose sidecar crashes", pod("Running", "Never", ``, failed, up, up), "Degraded CrashLoopBackOff: container mesh exited with code 3"},
		{"whose sidecar is stopped at the end", pod("Running", "OnFailure", ``, stopped, done, done), "Running Running"},
		{"that fails before its sidecar stops", pod("Failed", "Never", ``, exited(1, 1, 2), stopped, failed), "Failed Error: container log exited with code 3"},
		{"whose other container outlives a failure", pod("Running", "Never", ``, up, failed, up), "Degraded Error: container app exited with code 3"},
		{"whose other container outlives a success", pod("Running", "Never", ``, up, done, up), "Running Running: container app exited with code 0, and log runs on"},
		{"that is about to fail", pod("Running", "Never", ``, up, failed, done), "Running Running"},
		{"with a container that restarts", pod("Running", "Never", `restartPolicy: OnFailure`, up, failed, up), "Degraded CrashLoopBackOff"},
		{"with a container that does not", pod("Running", "Always", `restartPolicy: Never`, up, failed, up), "Degraded Error"},
		{"with an exit that a rule restarts", pod("Running", "Never", fmt.Sprintf(rule, "In"), up, failed, up), "Degraded CrashLoopBackOff"},
		{"with an exit that no rule restarts", pod("Running", "Never", fmt.Sprintf(rule, "NotIn"), up, failed, up), "Degraded Error"},
		{"none of whose containers restarts", `spec: {containers: [{name: app, restartPolicy: Never}]}, status: {phase: Running, ` + podReady + `}`, "Running Running"},
	})
}

func TestAnOldCrashExplainsNoLaterTrouble(t *testing.T) {
	pod := func(unready int64, other string) string {
		return fmt.Sprintf(`status: {phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: %s}], containerStatuses: [
			{name: app, restartCount: 1, state: {running: {startedAt: %s}}, lastState: %s}, {name: log, state: {%s}}]}`, at(unready), at(100), exited(1, 90, 99), other)
	}
	check(t, "Pod", []example{
		{"unready since the crash", pod(101, ``), "Degraded CrashLoopBackOff"},
		{"unready since later", pod(900, ``), "Pending NotReady"},
		{"with a bad image beside it", pod(101, `waiting: {reason: ErrImagePull}`), "Degraded ErrImagePull"},
	})
}

func TestTheExitThatARestartHidesIsNamedToTheEnd(t *testing.T) {
	for name, c := range map[string]struct{ metadata, phase, state string }{
		"restarted":          {``, "Running", `{running: {}}`},
		"deleted by its Job": {deleted, "Running", `{running: {}}`},
		"stopped":            {deleted, "Failed", exited(143, 20, 30)},
	} {
		v := judge(t, "Pod", fmt.Sprintf(`metadata: {%s}, spec: {restartPolicy: OnFailure},
			status: {phase: %s, containerStatuses: [{name: app, ready: true, restartCount: 1, state: %s, lastState: %s}]}`, c.metadata, c.phase, c.state, exited(3, 10, 20)))
		if v.Message != "container app exited with code 3" || v.Crashed == (v.State == Failed) {
			t.Errorf("%s: %+v", name, v)
		}
	}
}
