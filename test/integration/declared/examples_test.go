package declared

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestPipelineExample(t *testing.T) {
	e, b := setUp(t)
	pods, parents := e.Record("pods"), e.Record("parents")
	e.ApplyFile("deploy/examples/workflow-pipeline.yaml")
	e.SetPod(e.podOf("fetch"), node.Run)
	e.WaitProgress("pipeline", "Running", "0/2")
	e.expectCreated(pods, "pods", childLabel, "fetch")
	e.SetPod(e.podOf("fetch"), node.Succeed)
	e.SetPod(e.podOf("publish"), node.Succeed)
	e.WaitProgress("pipeline", "Succeeded", "2/2")
	e.waitReleased("pods")
	for _, s := range parents.Statuses("pipeline") {
		if s.Counts["total"] != 2 || (s.Phase == "Succeeded" || s.Phase == "Ready") != (s.Progress == "2/2") {
			t.Errorf("the pipeline was %s at %s", s.Phase, s.Progress)
		}
	}
	b.ExpectNoWrites(b.Restart)
}

func TestGraphExample(t *testing.T) {
	e, _ := setUp(t)
	var fannedOut atomic.Bool
	e.StartNode(func(p *corev1.Pod) node.Behaviour {
		if p.Labels[childLabel] == "migrate" && !strings.HasSuffix(p.Labels["job-name"], "-2") {
			return node.Behaviour{Action: node.Fail}
		}
		if child := p.Labels[childLabel]; (child == "shard" || child == "index") && !fannedOut.Load() {
			return node.Behaviour{Action: node.Run}
		}
		return node.Behaviour{}
	})
	jobs := e.Record("jobs")
	e.ApplyFile("deploy/examples/workflow-graph.yaml")
	const load = childLabel + " in (shard, index)"
	e.Until("two shards and the index run together", func() bool { return len(e.List("pods", load)) >= 3 })
	first := e.List("pods", load)
	fannedOut.Store(true)
	for _, pod := range first {
		e.Behave(pod.Ref(), string(node.Succeed))
	}
	e.WaitProgress("nightly", "Succeeded", "7/7")

	changes, done := e.changes(jobs, "jobs"), map[string]bool{}
	endedBefore := map[string][]int{"migrate": {0, 1}, "shard": {2, 3, 4, 5}, "index": {2}, "report": {6}}
	for _, c := range changes {
		if child := c.GetLabels()[childLabel]; c.Type == watch.Added && !slices.Contains(endedBefore[child], len(done)) {
			t.Errorf("%s started when %d Jobs had ended", c.GetName(), len(done))
		}
		if finished(c.Object) {
			done[c.GetName()] = true
		}
	}
	if n := mostAtOnce(slices.DeleteFunc(changes, func(c harness.Change) bool { return c.GetLabels()[childLabel] != "shard" })); n != 2 {
		t.Errorf("%d shards ran at once", n)
	}
	want := map[string]string{"STAGE": "prod", "ROLE": "loader", "REGION": "ap"}
	if diff := cmp.Diff(want, envOf(podSpec(e.List("pods", childLabel+"=shard")[0]))); diff != "" {
		t.Error(diff)
	}
	e.waitEvents("StepCreated", "settings", "shard[eu]", "report")
	e.waitEvents("StepStarted", "migrate", "report")
	e.waitEvents("StepFailed", "migrate")
	e.waitEvents("StepSucceeded", "migrate", "index", "report")
}

func TestRotationExample(t *testing.T) {
	e, b := setUp(t)
	e.ApplyFile("deploy/examples/workflow-rotation.yaml")
	for _, item := range []string{"mail", "documents", "photos"} {
		name := e.podOf("backup")
		e.SetPod(name, node.Run)
		e.WaitStatus("backups", func(s harness.Status) bool { return strings.HasPrefix(s.Message, "running backup["+item+"]") })
		e.SetPod(name, map[bool]node.Action{true: node.Fail, false: node.Succeed}[item == "documents"])
	}
	e.waitProblem("backups", "Degraded", "backup-documents", "failures in a row: 1", "; next at ")
	e.waitReleased("pods")
	runs := e.runs()
	if good, bad := runs["photos"], runs["documents"]; good.LastSuccess < "2025-01-02" || good.LastDuration == "" || bad.LastFailure == "" || bad.FailuresInARow != 1 {
		t.Errorf("history: %+v", runs)
	}
	b.ExpectNoWrites(b.Restart)
}

func TestSharedRotationExample(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(nil)
	pods := e.Record("pods")
	e.ApplyFile("deploy/examples/workflow-shared-rotation/setup.yaml")
	e.ApplyFile("deploy/examples/workflow-shared-rotation/objects.yaml")
	e.WaitField("backupsets/office", "status.phase", "Suspended")
	e.WaitFor("backupsets/home", func(o harness.Object) bool {
		return o.Field("status.phase") == "Ready" && strings.HasPrefix(o.Field("status.message"), "next is backup[")
	})
	e.Patch("backupsets/office", "spec: {paused: null}")
	e.WaitField("backupsets/office", "status.phase", "Ready")
	e.expectCreated(pods, "pods", "parent.brood.dev/backup-sets", "home", "home", "office")
}

func TestImageJobExample(t *testing.T) {
	e, _ := setUp(t)
	e.StartNode(func(p *corev1.Pod) node.Behaviour {
		if envOf(p.Spec)["INPUT"] == "raw/sun.tiff" {
			return node.Behaviour{Action: node.Fail}
		}
		return node.Behaviour{}
	})
	const kind, label = "imageprocessingjobs/", "parent.brood.dev/image-processing-jobs"
	e.ApplyFile("deploy/examples/workflow-image-job/setup.yaml")
	e.ApplyFile("deploy/examples/workflow-image-job/objects.yaml")
	e.WaitField(kind+"upscale", "status.state", "Succeeded")
	e.WaitField(kind+"thumbnail", "status.state", "Succeeded")
	spec := podSpec(e.List("pods", label+"=upscale")[0])
	if gpus := spec.Containers[0].Resources.Limits["nvidia.com/gpu"]; gpus.Value() != 1 || envOf(spec)["OUTPUT"] != "large/moon.png" {
		t.Errorf("container: %+v", spec.Containers[0])
	}

	e.WaitFor(kind+"incomplete", func(o harness.Object) bool { return strings.Contains(o.Field("status.message"), "parent.spec.output") })
	if jobs, old := e.List("jobs", ""), e.Get(kind+"from-before"); len(jobs) != 2 || old.Field("status") != "" {
		t.Errorf("%d Jobs, and from-before has the status %s", len(jobs), old.Field("status"))
	}
	e.Patch(kind+"incomplete", "spec: {output: sun.png}")
	e.WaitField(kind+"incomplete", "status.state", "Failed")

	e.Delete(kind + "upscale")
	e.Until("the Job and its Pods are gone", func() bool { return len(e.List("jobs", label+"=upscale"))+len(e.List("pods", label+"=upscale")) == 0 })
}

func TestWebAppExample(t *testing.T) {
	e := newEnv(t)
	b := e.start()
	e.ApplyFile("deploy/examples/workflow-web-app.yaml")
	e.WaitFor("deployments/shop", func(harness.Object) bool { return true })
	e.WaitProgress("shop", "Pending", "0/3")
	if _, err := e.TryGet("services/shop"); err == nil {
		t.Error("the Service was made before the Deployment was ready")
	}
	e.StartNode(nil)
	e.WaitProgress("shop", "Ready", "3/3")
	b.ExpectNoWrites(b.Restart)

	e.Delete("services/shop")
	e.WaitField("services/shop", "spec.selector.app", "shop")
	b.Kill()
	e.Patch("services/shop", "spec: {selector: null}")
	b.Start()
	e.WaitField("services/shop", "spec.selector.app", "shop")

	for range 4 {
		e.Kubectl("patch", "deployment/shop", "--field-manager=rival", "-p", `{"spec": {"replicas": 2}}`)
		e.WaitField("deployments/shop", "spec.replicas", "1")
	}
	e.waitProblem("shop", "Degraded", "Contested", ".spec.replicas", "rival")
}
