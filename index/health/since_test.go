package health

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func changed(kind, status, reason string, seconds int64) string {
	return is(kind, status, reason) + `, lastTransitionTime: ` + at(seconds)
}

func TestSince(t *testing.T) {
	deployment := func(available int, conditions ...string) string {
		return fmt.Sprintf(`status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: %d, %s}`, available, list(conditions...))
	}
	rolledOut := changed("Progressing", "True", "NewReplicaSetAvailable", 11) + `, lastUpdateTime: ` + at(40)
	for _, c := range []struct {
		kind, body string // created at 10
		want       int64
	}{
		{"ConfigMap", ``, 10},
		{"PersistentVolumeClaim", ``, 10},
		{"PersistentVolumeClaim", `status: {phase: Bound}`, 0},
		{"Pod", ``, 10},
		{"Pod", with(changed("PodScheduled", "False", "Unschedulable", 20)), 20},
		{"Pod", `status: {phase: Running, ` + list(changed("Ready", "True", "", 30)) + `}`, 30},
		{"Pod", `status: {phase: Running, ` + list(changed("Ready", "False", "", 40)) + `}`, 40},
		{"Pod", `status: {startTime: ` + at(15) + `, containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}`, 15},
		{"Job.batch", `status: {active: 1, startTime: ` + at(20) + `}`, 20},
		{"Job.batch", `spec: {suspend: true}, ` + with(changed("Suspended", "True", "", 30)), 30},
		{"Deployment.apps", ``, 10},
		{"Deployment.apps", deployment(1, changed("Available", "True", "", 20), rolledOut), 40},
		{"Deployment.apps", deployment(0, changed("Available", "False", "", 50), rolledOut), 50},
		{"Deployment.apps", deployment(0, changed("Available", "True", "", 20), rolledOut), 0},
		{"Deployment.apps", deployment(0, changed("Available", "False", "", 20), changed("Progressing", "False", "", 60)), 60},
		{"StatefulSet.apps", ``, 0},
		{"HorizontalPodAutoscaler.autoscaling", with(changed("ScalingActive", "False", "FailedGetResourceMetric", 20)), 20},
		{"Parent.brood.dev", `status: {phase: Failed, ` + list(changed("Ready", "False", "", 20), changed("Failed", "True", "", 30)) + `}`, 30},
		{widget, ``, 10},
		{widget, with(changed("Ready", "True", "", 20), changed("Synced", "True", "", 30)), 20},
		{widget, with(changed("Ready", "True", "", 20), changed("Stalled", "True", "", 30)), 30},
		{widget, `status: {phase: Failed, ` + list(changed("Ready", "False", "", 20)) + `}`, 20},
		{widget, `status: {phase: Failed, ` + list(changed("Ready", "True", "", 20)) + `}`, 0},
		{widget, `status: {parents: [{` + list(changed("Accepted", "False", "", 20)) + `}]}`, 20},
		{widget, with(isReady + `, lastTransitionTime: noon`), 0},
	} {
		if got := judge(t, c.kind, `metadata: {creationTimestamp: `+at(10)+`}, `+c.body); got.Since != c.want {
			t.Errorf("%s {%s}: got %+v, want %d", c.kind, c.body, got, c.want)
		}
	}
}

func TestARulesVerdictIsDatedOnlyByAConditionThatAgrees(t *testing.T) {
	obj := object(t, with(changed("Ready", "True", "", 20), changed("Purple", "True", "GaveUp", 30)))
	for ruled, want := range map[Verdict]int64{{State: Ready}: 20, {State: Failed, Reason: "GaveUp"}: 30, {State: Degraded}: 0} {
		j := Judge{Kind: schema.ParseGroupKind(widget), Rule: func(*unstructured.Unstructured) (Verdict, bool) { return ruled, true }}
		if got := j.Verdict(obj); got.Since != want {
			t.Errorf("got %+v, want %d", got, want)
		}
	}
}

func TestACrashLoopKeepsItsSince(t *testing.T) {
	pod := func(probe string, ready bool, readyChanged int64, state, last string) string {
		return fmt.Sprintf(`spec: {containers: [{name: app, %s}]}, status: {phase: Running, startTime: %s, %s,
			containerStatuses: [{name: app, ready: %t, restartCount: 3, state: %s, lastState: %s}]}`,
			probe, at(10), list(changed("Ready", map[bool]string{true: "True", false: "False"}[ready], "", readyChanged)), ready, state, last)
	}
	const waiting, probe = `{waiting: {reason: CrashLoopBackOff}}`, `readinessProbe: {}`
	for start := int64(100); start < 400; start += 100 {
		run, before, this := `{running: {startedAt: `+at(start)+`}}`, exited(1, start-50, start-45), exited(1, start, start+5)
		for body, want := range map[string]int64{
			pod(``, true, start, run, before):       10,
			pod(``, false, start+5, this, before):   10,
			pod(``, false, start+5, waiting, this):  10,
			pod(``, false, start-45, waiting, this): 10,
			pod(probe, false, 40, run, before):      40,
			pod(probe, false, 40, this, before):     40,
			pod(probe, false, 40, waiting, this):    40,
		} {
			if got := judge(t, "Pod", body).At(time.Unix(start+6, 0)); got.State != Degraded || got.Since != want {
				t.Errorf("{%s}: got %+v, want %d", body, got, want)
			}
		}
		if got := judge(t, "Pod", pod(``, true, start, run, before)).At(time.Unix(start+60, 0)); got.State != Ready || got.Since != start+15 {
			t.Errorf("after its probation: %+v", got)
		}
	}
}
