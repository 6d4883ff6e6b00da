package e2e_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func parent(name string) string {
	return fmt.Sprintf("---\n{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: %s}}\n", name)
}

func podSpec(restartPolicy, script string) string {
	return fmt.Sprintf(`{restartPolicy: %s, terminationGracePeriodSeconds: 1,
  containers: [{name: main, image: "busybox:1.36", imagePullPolicy: IfNotPresent, command: [sh, -c, %q]}]}`, restartPolicy, script)
}

func job(name, parent, script string) string {
	return fmt.Sprintf(`---
{apiVersion: batch/v1, kind: Job, metadata: {name: %s, labels: &labels {brood.dev/parent: %s}},
  spec: {backoffLimit: 0, template: {metadata: {labels: *labels}, spec: %s}}}
`, name, parent, podSpec("Never", script))
}

// The first two run alone, before the others.

func TestBothReplicasAreReadyAndSilent(t *testing.T) {
	system.await(t, "pods", "{.items[*].status.containerStatuses[*].ready}", func(got string) bool { return got == "true true" })
	if restarts := system.get(t, "pods", "{.items[*].status.containerStatuses[*].restartCount}"); restarts != "0 0" {
		t.Errorf("the restart counts are %s", restarts)
	}
	if log := system.kubectl(t, "logs", "-l", "app.kubernetes.io/name=brood"); log != "" {
		t.Errorf("Brood has logged:\n%s", log)
	}
}

func TestStandbyTakesOverFromADeletedLeader(t *testing.T) {
	n := newNamespace(t)
	n.apply(t, parent("work")+job("before", "work", "true"))
	n.awaitStatus(t, "work", "Succeeded 1/1")

	holder := system.get(t, "lease/brood", "{.spec.holderIdentity}")
	leader, _, _ := strings.Cut(holder, "_")
	system.kubectl(t, "delete", "pod", leader, "--wait=false")
	system.await(t, "lease/brood", "{.spec.holderIdentity}", func(got string) bool { return got != "" && got != holder })
	n.apply(t, job("after", "work", "true"))
	n.awaitStatus(t, "work", "Succeeded 2/2")
	system.kubectl(t, "rollout", "status", "deployment/brood", "--timeout="+timeout.String())
}

func TestRealJobsEndTheirParents(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.apply(t, parent("good")+job("a", "good", "sleep 1")+job("b", "good", "true")+parent("bad")+job("c", "bad", "exit 3"))
	n.kubectl(t, "wait", "--for=condition=Complete", "parent/good", "--timeout="+timeout.String())
	n.awaitStatus(t, "good", "Succeeded 2/2")
	n.awaitStatus(t, "bad", "Failed 0/1")
	if message := n.get(t, "parent/bad", "{.status.message}"); !strings.HasPrefix(message, "Job/c") {
		t.Errorf("the message is %q", message)
	}
}

func TestCrashLoopIsSteadilyDegraded(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.apply(t, parent("web")+`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: &labels {brood.dev/parent: web}},
  spec: {selector: {matchLabels: *labels}, template: {metadata: {labels: *labels}, spec: `+podSpec("Always", "sleep 2; exit 1")+`}}}`)
	n.await(t, "parent/web", "{.status.phase} {.status.problems[0].reason}", func(got string) bool { return got == "Degraded CrashLoopBackOff" })

	// Each change of phase is an Event, so none can slip between two looks.
	const phases = `{range .items[?(@.involvedObject.kind=="Parent")]}{.reason}:{.count} {end}`
	n.await(t, "events", phases, func(got string) bool { return strings.Contains(got, "Degraded") })
	const restarts = "{.items[0].status.containerStatuses[0].restartCount}"
	n.await(t, "pods", restarts, func(got string) bool { return got >= "2" })
	before := n.get(t, "events", phases)
	n.await(t, "pods", restarts+" {.items[0].status.containerStatuses[0].ready}", func(got string) bool { return got >= "3" && strings.HasSuffix(got, "false") })
	if after := n.get(t, "events", phases); after != before {
		t.Errorf("the phase flapped across a restart: the Events were %s, and are %s", before, after)
	}
}

func TestGraphExampleRunsEachStepOnceAndInOrder(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.kubectl(t, "apply", "-f", "deploy/examples/workflow-graph.yaml")
	n.awaitStatus(t, "nightly", "Succeeded 7/7")

	runs := n.runs(t)
	var steps []string
	for _, r := range runs {
		steps = append(steps, r.child)
	}
	if len(steps) != 6 || steps[0] != "migrate" || steps[5] != "report" {
		t.Fatalf("the steps ran in the order %v", steps)
	}
	for _, load := range runs[1:5] {
		if load.started.Before(runs[0].ended) || runs[5].started.Before(load.ended) {
			t.Errorf("%s overlaps a step that it depends on or that depends on it: %v", load.child, runs)
		}
	}
	output := n.kubectl(t, "logs", "-l", "brood.dev/child=shard")
	for _, region := range []string{"eu", "us", "ap"} {
		if !strings.Contains(output, "prod loader "+region) {
			t.Errorf("no shard inherited its parameters for %s:\n%s", region, output)
		}
	}
}

func TestRotationExampleRunsOneItemAtATime(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.kubectl(t, "apply", "-f", "deploy/examples/workflow-rotation.yaml")
	n.await(t, "pods", "{.items[*].status.phase}", func(got string) bool { return got == "Succeeded Succeeded Succeeded" })
	n.awaitStatus(t, "backups", "Ready 3/3")

	runs := n.runs(t)
	for i := 1; i < len(runs); i++ {
		if runs[i].started.Before(runs[i-1].ended) {
			t.Errorf("two backups overlap: %v", runs)
		}
	}
	if last := n.kubectl(t, "logs", runs[len(runs)-1].pod); len(runs) != 3 || last != "backing up photos" {
		t.Errorf("want three runs, the seeded item last; got %v, ending with %q", runs, last)
	}
}

// run is a container's life, as its kubelet reports it.
type run struct {
	pod, child     string
	started, ended time.Time
}

// runs returns those of every Pod, which must have ended, earliest first.
func (n namespace) runs(t *testing.T) []run {
	t.Helper()
	var pods corev1.PodList
	if err := json.Unmarshal([]byte(n.kubectl(t, "get", "pods", "-o", "json")), &pods); err != nil {
		t.Fatal(err)
	}
	var runs []run
	for _, pod := range pods.Items {
		if pod.Status.Phase != corev1.PodSucceeded {
			t.Fatalf("%s is %s", pod.Name, pod.Status.Phase)
		}
		end := pod.Status.ContainerStatuses[0].State.Terminated
		runs = append(runs, run{pod.Name, pod.Labels["brood.dev/child"], end.StartedAt.Time, end.FinishedAt.Time})
	}
	slices.SortFunc(runs, func(a, b run) int { return a.started.Compare(b.started) })
	return runs
}
