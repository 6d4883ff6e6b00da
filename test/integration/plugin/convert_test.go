package plugin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func convertAndApply(e *harness.Env, manifests string) {
	e.Kubectl("apply", "-f", e.WriteFile("parents.yaml", e.KubectlBrood("convert", "-f", e.WriteFile("old.yaml", manifests))))
}

// expectWave waits until the unfinished Pods are exactly those named, and lets them succeed.
func expectWave(e *harness.Env, b *harness.Brood, nameOf func(corev1.Pod) string, want ...string) {
	var pods []string
	check := func() error {
		var got []string
		pods = nil
		for _, object := range e.List("pods", "") {
			var p corev1.Pod
			if object.Into(&p); p.Status.Phase != corev1.PodSucceeded {
				got, pods = append(got, nameOf(p)), append(pods, p.Name)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("%v are under way, want %v", got, want)
		}
		return nil
	}
	e.Eventually(check)
	b.Settle()
	e.Must(check())
	for _, name := range pods {
		e.SetPod(name, node.Succeed)
	}
}

func childOf(p corev1.Pod) string { return p.Labels["brood.dev/child"] }

func TestAConvertedManagedJobRunsInItsOrder(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	convertAndApply(e, `
apiVersion: jobsmanager.raczylo.com/v1beta1
kind: ManagedJob
metadata: {name: release}
spec:
  params: {env: [{name: LEVEL, value: workflow}, {name: TEXT, value: "${= stays }"}]}
  groups:
  - name: build
    jobs:
    - {name: linux, image: builder}
    - {name: mac, image: builder, parallel: true}
    - {name: sign, image: builder}
  - name: docs
    parallel: true
    jobs:
    - {name: write, image: writer}
    - {name: link, image: writer, parallel: true, dependencies: [{name: release-build-sign, status: succeeded}]}
  - name: ship
    params: {env: [{name: LEVEL, value: group}]}
    jobs:
    - {name: upload, image: shipper}`)
	expectWave(e, b, childOf, "linux", "mac", "write")
	expectWave(e, b, childOf, "sign")
	expectWave(e, b, childOf, "link")
	expectWave(e, b, childOf, "upload")
	e.WaitProgress("release", "Succeeded", "6/6")

	var last corev1.Pod
	e.List("pods", "brood.dev/child=upload")[0].Into(&last)
	want := []corev1.EnvVar{{Name: "LEVEL", Value: "group"}, {Name: "TEXT", Value: "${= stays }"}}
	if got := last.Spec.Containers[0].Env; !slices.Equal(got, want) || last.Spec.RestartPolicy != corev1.RestartPolicyNever {
		t.Errorf("got %v and %s, want %v and Never", got, last.Spec.RestartPolicy, want)
	}
}

func TestALiveManagedJobRunsNothingAgain(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	convertAndApply(e, `
apiVersion: jobsmanager.raczylo.com/v1beta1
kind: ManagedJob
metadata: {name: half, uid: 0b5d7c1e, resourceVersion: "77", creationTimestamp: "2024-05-01T10:00:00Z"}
spec:
  retries: 2
  groups:
  - name: first
    status: running
    jobs:
    - {name: done, image: i, status: succeeded, compiledParams: {restartPolicy: OnFailure}}
    - {name: next, image: i, status: pending, dependencies: [{name: half-first-done, status: succeeded}]}
    - {name: broken, image: i, status: failed, parallel: true}
status: running`)
	expectWave(e, b, childOf, "next")
	e.WaitProgress("half", "Failed", "2/3")
	expectWave(e, b, childOf)
	expect(t, plugin(e, "retry", "half"), 0, `retrying broken$`)
	expectWave(e, b, childOf, "broken")
	e.WaitProgress("half", "Succeeded", "3/3")
}

func TestALiveOaatGroupKeepsItsHistoryAndRunsOneAtATime(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	ago := func(d time.Duration) string {
		return time.Now().Add(-d).UTC().Format("2006-01-02T15:04:05.000000+00:00")
	}
	convertAndApply(e, fmt.Sprintf(`
apiVersion: kawaja.net/v1
kind: OaatType
metadata: {name: sync}
spec:
  type: pod
  podspec: {container: {name: main, image: syncer, args: ["/data/%%%%oaat_item%%%%"]}}
---
apiVersion: kawaja.net/v1
kind: OaatGroup
metadata: {name: disks}
spec: {oaatType: sync, frequency: "1 day, 2 hrs", failureCoolOff: 2h, oaatItems: [fresh, cooling, stale, New Disk]}
status:
  items:
    fresh: {last_success: %q, failure_count: "0"}
    cooling: {last_success: %q, last_failure: %q, failure_count: "3"}
    stale: {last_success: %[2]q}`, ago(25*time.Hour), ago(27*time.Hour), ago(time.Hour)))
	itemOf := func(p corev1.Pod) string {
		return strings.Join(append(p.Spec.Containers[0].Args, p.Spec.Containers[0].Env[0].Value), " ")
	}
	expectWave(e, b, itemOf, "/data/New Disk New Disk")
	expectWave(e, b, itemOf, "/data/stale stale")
	e.WaitProgress("disks", "Degraded", "3/4")
	expectWave(e, b, itemOf)
}
