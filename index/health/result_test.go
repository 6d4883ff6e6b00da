package health

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// at quotes the time that is so many Unix seconds.
func at(seconds int64) string { return `"` + time.Unix(seconds, 0).UTC().Format(time.RFC3339) + `"` }

func exited(code int, start, end int64) string {
	return fmt.Sprintf(`{terminated: {exitCode: %d, startedAt: %s, finishedAt: %s}}`, code, at(start), at(end))
}

func TestAnExitWith0IsASuccessOnlyIfItCameBeforeTheDeletion(t *testing.T) {
	const held, tracking = "example.io/hold", "batch.kubernetes.io/job-tracking"
	const certain, unsure = "Failed: it was deleted before it ended", "Failed: it was deleted and exited with 0, and does not show which came first"
	for name, c := range map[string]struct {
		stamp, grace, seen int64 // the exit is at 100
		policy, finalizer  string
		want               string
		killed, uncounted  bool
	}{
		"within the grace period":             {stamp: 128, grace: 30, finalizer: held, want: certain, killed: true},
		"in the second of the deletion":       {stamp: 130, grace: 30, finalizer: held, want: certain, killed: true},
		"before the kubelet could tell of it": {stamp: 135, grace: 30, finalizer: held, want: "Succeeded: "},
		"after a forced deletion":             {stamp: 98, finalizer: held, want: certain, killed: true},
		"after the kubelet's last delete":     {stamp: 101, seen: 2, finalizer: held, want: certain, killed: true},
		"after a period was cut short":        {stamp: 110, grace: 1, finalizer: held, want: unsure},
		"before the kubelet saw a deletion":   {stamp: 101, seen: 1, finalizer: held, want: "Succeeded: "},
		"on a kubelet that does not say":      {stamp: 101, finalizer: held, want: unsure},
		"long ago, on such a kubelet":         {stamp: 9000, finalizer: held, want: unsure},
		"with nothing to hold it":             {stamp: 101, want: "Pending: being deleted"},
		"before its Job has counted it":       {stamp: 101, finalizer: tracking, want: unsure, killed: true, uncounted: true},
		"of a server":                         {stamp: 101, policy: "Always", finalizer: held, want: "Pending: being deleted"},
	} {
		if c.policy == "" {
			c.policy = "Never"
		}
		v := judge(t, "Pod", fmt.Sprintf(`metadata: {generation: 2, deletionTimestamp: %s, deletionGracePeriodSeconds: %d, finalizers: [%s]},
			spec: {restartPolicy: %s}, status: {phase: Succeeded, observedGeneration: %d, containerStatuses: [{state: %s}]}`,
			at(c.stamp), c.grace, c.finalizer, c.policy, c.seen, exited(0, 50, 100)))
		if string(v.State)+": "+v.Message != c.want || v.Killed != c.killed || v.Uncounted != c.uncounted {
			t.Errorf("%s: got %+v, want %+v", name, v, c)
		}
	}
}

func TestWorkThatWasStoppedHasFailed(t *testing.T) {
	check(t, "Pod", []example{
		{"by a node's shutdown", `status: {phase: Succeeded, reason: Terminated}`, "Failed Terminated"},
		{"by the kubelet", `status: {phase: Succeeded, ` + list(is("DisruptionTarget", "True", "TerminationByKubelet")) + `}`, "Failed TerminationByKubelet"},
		{"but not by an eviction that came to nothing", `status: {phase: Succeeded, ` + list(is("DisruptionTarget", "True", "EvictionByEvictionAPI")) + `}`, "Succeeded Completed"},
	})
	complete := func(spec string, deleted int64) string {
		return fmt.Sprintf(`metadata: {deletionTimestamp: %s}, spec: {%s}, status: {completionTime: %s, %s}`, at(deleted), spec, at(100), list(is("Complete", "True", "")))
	}
	check(t, "Job.batch", []example{
		{"by its deletion", complete(``, 99), "Failed Deleted"},
		{"by its deletion, despite a TTL", complete(`ttlSecondsAfterFinished: 0`, 90), "Failed Deleted"},
		{"but not by its TTL", complete(`ttlSecondsAfterFinished: 0`, 100), "Succeeded Completed"},
		{"nor by its TTL on a slow clock", complete(`ttlSecondsAfterFinished: 0`, 99), "Succeeded Completed"},
	})
}

func TestOnlyAnObjectsOwnReadyEndsATry(t *testing.T) {
	for _, c := range []struct {
		kind, body string
		want       State
	}{
		{widget, with(isReady), Ready},
		{widget, with(is("Synced", "True", ""), is("Available", "True", "")), Ready},
		{widget, `status: {phase: Ready}`, Ready},
		{widget, `status: {readyToUse: true}`, Ready},
		{widget, `status: {phase: Succeeded}`, Succeeded},
		{"ConfigMap", ``, Ready},
		{widget, with(is("Synced", "True", "")), Running},
		{widget, with(is("Degraded", "False", "")), Running},
		{widget, `status: {cacheStatus: Ready}`, Running},
		{widget, `status: {phase: Running}`, Running},
		{widget, `status: {cache: {` + list(isReady) + `}}`, Running},
		{widget, `status: {replicas: 1, readyReplicas: 1}`, Running},
		{"ImageJob.example.io", with(is("Healthy", "True", "")), Running},
		{"ImageJob.example.io", `status: {phase: Running, ` + list(isReady) + `}`, Running},
	} {
		if got := judge(t, c.kind, c.body).AsTry(); got.State != c.want {
			t.Errorf("%s {%s}: got %+v, want %s", c.kind, c.body, got, c.want)
		}
	}

	j := Judge{Kind: schema.ParseGroupKind(widget)}
	if got := j.Verdict(object(t, ``)).AsTry(); got.State != Running {
		t.Errorf("with no status, nor a subresource for one: %+v", got)
	}
	j.Rule = func(*unstructured.Unstructured) (Verdict, bool) { return Verdict{State: Ready}, true }
	if got := j.Verdict(object(t, with(is("Synced", "True", "")))).AsTry(); got.State != Ready {
		t.Errorf("by a rule: %+v", got)
	}
}
