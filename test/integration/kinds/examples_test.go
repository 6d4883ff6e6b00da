package kinds

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/node"
)

// startExample applies a folder of deploy/examples, whose ParentKind has the folder's name.
func startExample(t *testing.T, name string, script node.Script) (*harness.Env, *harness.Brood) {
	t.Parallel()
	e := harness.New(t)
	b := e.NewClusterBrood("--child-kinds=Pod")
	// As installed, Brood reads everything and writes histories. The rest is the example's to grant.
	b.RunAs(`- {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}`)
	b.Start()
	e.StartNode(script)
	folder := "deploy/examples/" + name
	role := e.ApplyFile(folder + "/rbac.yaml")
	e.Kubectl("create", "rolebinding", "brood", "--clusterrole="+role.GetName(), "--serviceaccount="+e.Namespace+":brood")
	for _, file := range []string{"/crd.yaml", "/parentkind.yaml", "/sample.yaml"} {
		e.ApplyFile(folder + file)
	}
	return e, b
}

func TestImageProcessingExample(t *testing.T) {
	e, b := startExample(t, "image-processing", func(*corev1.Pod) node.Behaviour { return node.Behaviour{Action: node.PullError} })
	const parent = "imageprocessingjob/thumbnails"
	if got := e.WaitField(parent, "status.state", "Degraded").Field("status.message"); !strings.Contains(got, "ImagePullBackOff") {
		t.Errorf("the message %q does not give the Pod's trouble", got)
	}
	worker := e.List("pods", "")[0].Ref()
	e.Behave(worker, "run")
	e.WaitField(parent, "status.state", "Running")

	b.Kill()
	e.Behave(worker, "succeed")
	e.WaitField("job/thumbnails", "status.succeeded", "1")
	b.Start()
	if got := e.WaitField(parent, "status.state", "Succeeded").Status().Conditions; !meta.IsStatusConditionTrue(got, "Ready") {
		t.Errorf("the conditions are %v", got)
	}
	e.WaitVerdict("parentkind/image-processing", "Accepted")
	b.ExpectNoWrites(b.Restart)

	e.Delete("job/thumbnails")
	e.WaitGone(worker)
	b.Restart()
	b.Settle()
	expect(t, e.Get(parent), "status.state", "Succeeded")
}

func TestFivePodsExample(t *testing.T) {
	e, b := startExample(t, "five-pods", nil)
	const parent = "podset/workers"
	e.WaitField(parent, "status", `{"phase":"Ready","ready":5,"unwell":[]}`)

	b.Kill()
	e.Behave("pod/worker-2", "crash-loop")
	e.Delete("pod/worker-5")
	b.Start()
	e.WaitField(parent, "status", `{"phase":"Degraded","ready":3,"unwell":["worker-2"]}`)

	e.Behave("pod/worker-2", "run")
	e.WaitField(parent, "status", `{"phase":"Pending","ready":4,"unwell":[]}`)
	e.WaitVerdict("parentkind/five-pods", "Accepted")
	b.ExpectNoWrites(b.Restart)
}

func TestNotebookExample(t *testing.T) {
	e, b := startExample(t, "notebook", func(*corev1.Pod) node.Behaviour { return node.Behaviour{Action: node.Hold} })
	const parent, pod = "notebooksession/analysis", "pod/analysis-0"
	record := e.Record("notebooksessions")
	waitState := func(state, cause string) harness.Object {
		t.Helper()
		return e.WaitFor(parent, func(o harness.Object) bool {
			return o.Field("status.state") == state && strings.Contains(o.Field("status.error"), cause)
		})
	}
	holds := func(o harness.Object, condition string) bool {
		return meta.IsStatusConditionTrue(o.Status().Conditions, condition)
	}
	// never checks every status since it was last called, of which there must be some.
	checked := 0
	never := func(what string, shows func(harness.Object) bool) {
		t.Helper()
		b.Settle()
		version := e.Get(parent).GetResourceVersion()
		e.Until("the record has caught up", func() bool {
			return slices.ContainsFunc(record.Changes()[checked:], func(c harness.Change) bool { return c.GetResourceVersion() == version })
		})
		for _, c := range record.Changes()[checked:] {
			if checked++; shows(c.Object) {
				t.Errorf("the session was %s: %s", what, c.Field("status"))
			}
		}
	}
	waitPod := func() { e.Until("it has a Pod", func() bool { return len(e.List("pods", "")) == 1 }) }

	waitPod()
	expect(t, e.WaitField(parent, "status.url", "https://notebooks.example.com/analysis"), "status.state", "starting")
	e.PatchStatus(pod, `status: {initContainerStatuses: [{name: clone, image: busybox, imageID: "", ready: true, restartCount: 0, state: {terminated: {exitCode: 0}}}]}`)
	e.WaitField(parent, "status.initContainers", `{"ready":1,"total":1}`)
	if starting := e.WaitField(parent, "status.containers", `{"ready":0,"total":2}`); holds(starting, "RoutingReady") {
		t.Error("routing is ready before the Ingress has an address")
	}
	e.PatchStatus("ingress/analysis", `status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`)
	e.PatchStatus("dataset/analysis", `status: {mountedAt: /data}`)
	e.Behave(pod, "run")
	if running := waitState("running", ""); !holds(running, "Ready") || !holds(running, "RoutingReady") || running.Field("status.containers.ready") != "2" {
		t.Errorf("a running session has %s", running.Field("status"))
	}
	never("in error as it started", func(o harness.Object) bool { return o.Field("status.error")+o.Field("status.failingSince") != "" })
	b.ExpectNoWrites(b.Restart)

	b.Kill()
	e.Behave(pod, "crash-loop")
	b.Start()
	since := waitState("failing", "CrashLoopBackOff").Field("status.failingSince")
	e.Patch(parent, `spec: {restartLimit: 2}`)
	if failed := waitState("failed", "TooManyRestarts"); since == "" || failed.Field("status.failingSince") != since {
		t.Errorf("it began to fail at %q, and now has %s", since, failed.Field("status"))
	}
	never("asleep too early", func(o harness.Object) bool { return o.Field("status.hibernatedSince") != "" })
	b.ExpectNoWrites(b.Restart)

	e.Patch(parent, `spec: {hibernated: true}`)
	e.Patch("statefulset/analysis", `spec: {replicas: 0}`)
	e.WaitGone(pod)
	if asleep := waitState("hibernated", ""); asleep.Field("status.hibernatedSince") == "" || asleep.Field("status.failingSince") != "" {
		t.Errorf("a hibernated session has %s", asleep.Field("status"))
	}
	e.WaitField(parent, "status.initContainers.ready", "0")
	b.ExpectNoWrites(b.Restart)

	// The operator has yet to scale it up, and then its Pod finds no node.
	e.Patch(parent, `spec: {hibernated: false, schedulingDeadline: 2s}`)
	expect(t, waitState("starting", ""), "status.hibernatedSince", "")
	e.Patch("statefulset/analysis", `spec: {replicas: 1}`)
	waitPod()
	e.PatchStatus(pod, `status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no GPU is free, lastTransitionTime: %q}]}`,
		time.Now().Format(time.RFC3339))
	waitState("failed", "no GPU is free")
	never("Ready while it slept or resumed", func(o harness.Object) bool { return holds(o, "Ready") || o.Field("status.state") == "running" })

	e.Behave(pod, "run")
	waitState("running", "")
	e.WaitVerdict("parentkind/notebook", "Accepted")
	b.ExpectNoWrites(b.Restart)
}

func TestOperatorExampleNeedsNoneOfBroodsCRDs(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "operator")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-C", harness.RepoPath("deploy/examples/operator"), "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	e := harness.NewBare(t, controlplane.Options{NoControllerManager: true})
	e.ApplyFile("deploy/examples/operator/crd.yaml")
	e.ApplyFile("deploy/examples/operator/sample.yaml")
	run := func() *process.Process {
		p, err := process.Start(filepath.Join(t.TempDir(), "log"), []string{"KUBECONFIG=" + e.Plane.Kubeconfig}, program)
		e.Must(err)
		t.Cleanup(p.Kill)
		return p
	}

	operator := run()
	e.SetPod("ledger-1", node.Run)
	e.WaitField("quorum/ledger", "status", `{"votes":1,"writable":false}`)
	operator.Kill()
	e.SetPod("ledger-2", node.Run)
	run()
	e.WaitField("quorum/ledger", "status", `{"votes":2,"writable":true}`)
}

func TestDocsShowTheExamplesAsTheyAre(t *testing.T) {
	for doc, example := range map[string]string{
		"docs/library.md":        "deploy/examples/operator/main.go",
		"docs/your-own-kinds.md": "deploy/examples/five-pods/parentkind.yaml",
	} {
		page, err := os.ReadFile(harness.RepoPath(doc))
		if err != nil {
			t.Fatal(err)
		}
		if source, err := os.ReadFile(harness.RepoPath(example)); err != nil || !bytes.Contains(page, source) {
			t.Errorf("%s does not show %s as it is (%v)", doc, example, err)
		}
	}
}
