package status_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestStatusAndColumnsTellTheWholeStory(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("nightly"), harness.ConfigMap("settings", "nightly"),
		harness.Pod("extract", "nightly").After(node.Succeed), harness.Pod("load", "nightly").After(node.PullError))
	e.StartBrood()

	got := e.WaitPhase("nightly", "Degraded")
	want := harness.Status{
		ObservedGeneration: 1, Phase: "Degraded", Progress: "2/3",
		Counts: map[string]int{
			"total": 3, "pending": 0, "running": 0, "ready": 1, "succeeded": 1,
			"degraded": 1, "failed": 0, "suspended": 0, "unknown": 0, "aborted": 0,
		},
		Kinds:    []string{"ConfigMap", "Pod"},
		Problems: []harness.Problem{{Kind: "Pod", Namespace: e.Namespace, Name: "load", State: "Degraded", Reason: "ImagePullBackOff"}},
	}
	prose := cmp.Options{cmpopts.IgnoreFields(harness.Status{}, "Message", "Conditions"), cmpopts.IgnoreFields(harness.Problem{}, "Message")}
	if diff := cmp.Diff(want, got, prose); diff != "" {
		t.Errorf("status (-want +got):\n%s", diff)
	}

	header, row, _ := strings.Cut(e.Kubectl("get", "parents"), "\n")
	if diff := cmp.Diff([]string{"NAME", "PHASE", "PROGRESS", "FAILED", "MESSAGE", "AGE"}, strings.Fields(header)); diff != "" {
		t.Errorf("columns (-want +got):\n%s", diff)
	}
	if !strings.HasPrefix(strings.Join(strings.Fields(row), " "), "nightly Degraded 2/3 0 Pod/load: ImagePullBackOff") {
		t.Errorf("the row is %q", row)
	}
}

func TestProblemsAreTheWorstTen(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	for i := range 12 {
		e.Create(harness.Pod(fmt.Sprintf("a-%02d", i), "web"))
	}
	e.Create(harness.Parent("web"), harness.Pod("y", "web").After(node.CrashLoop), harness.Pod("z", "web").After(node.Fail))
	e.StartBrood()
	var got []string
	for _, p := range e.WaitProgress("web", "Degraded", "0/14").Problems {
		got = append(got, p.Name)
	}
	want := []string{"z", "y", "a-00", "a-01", "a-02", "a-03", "a-04", "a-05", "a-06", "a-07"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("problems (-want +got):\n%s", diff)
	}
}

func TestKubectlWaitAndKstatusReadAParent(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	wantKstatus := func(name string, want kstatus.Status) {
		t.Helper()
		got, err := kstatus.Compute(e.Get("parent/" + name).Unstructured)
		e.Must(err)
		if got.Status != want {
			t.Errorf("kstatus reads %s as %s, want %s", name, got.Status, want)
		}
	}
	for _, name := range []string{"running", "succeeded", "failed"} {
		e.Create(harness.Parent(name), harness.Pod(name, name).After(node.Run))
	}
	e.Create(harness.Parent("ready"), harness.ConfigMap("a", "ready"))
	wantKstatus("ready", kstatus.InProgressStatus)

	e.StartBrood()
	e.SetPod("succeeded", node.Succeed)
	e.SetPod("failed", node.Fail)
	for _, wait := range []string{
		"condition=Ready parent/ready parent/succeeded",
		"condition=Complete parent/succeeded",
		"condition=Stalled parent/failed",
		"condition=Ready=False parent/running parent/failed",
	} {
		e.Kubectl(strings.Fields("wait --timeout=1m --for=" + wait)...)
	}
	wantKstatus("running", kstatus.InProgressStatus)
	wantKstatus("ready", kstatus.CurrentStatus)
	wantKstatus("succeeded", kstatus.CurrentStatus)
	wantKstatus("failed", kstatus.FailedStatus)
}

func TestEachChangeOfPhaseRecordsOneEvent(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	events := func() (got []string) {
		list, err := e.Client.CoreV1().Events(e.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.name=web"})
		e.Must(err)
		for _, event := range list.Items {
			got = append(got, fmt.Sprint(event.Type, " ", event.Reason, " x", event.Count))
		}
		return got
	}
	e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Run))
	b := e.StartBrood()
	e.Until("the first Event is recorded", func() bool { return len(events()) > 0 })

	b.Restart()
	e.Create(harness.ConfigMap("b", "web"))
	e.WaitProgress("web", "Running", "1/2")
	e.SetPod("a", node.Fail)
	last := corev1.EventTypeWarning + " Failed x1"
	e.Until("the failure is recorded", func() bool { return slices.Contains(events(), last) })
	if diff := cmp.Diff([]string{corev1.EventTypeNormal + " Running x1", last}, events()); diff != "" {
		t.Errorf("Events (-want +got):\n%s", diff)
	}
}

func TestMinChildrenHoldsAParentPending(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("web").With(`spec: {minChildren: 2}`), harness.Pod("a", "web").After(node.Succeed),
		harness.Parent("empty").With(`spec: {minChildren: 0}`))
	e.StartBrood()
	e.WaitProgress("empty", "Ready", "0/0")
	e.WaitProgress("web", "Pending", "1/1")
	e.Create(harness.ConfigMap("b", "web"))
	e.WaitProgress("web", "Succeeded", "2/2")
	e.Patch("parent/web", `spec: {minChildren: 3}`)
	e.WaitProgress("web", "Pending", "2/2")
}

func TestKeepResultOutlastsCleanUpUntilThereIsNews(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	const keep = `spec: {keepResult: true}`
	e.Create(
		harness.Parent("good").With(keep), harness.Pod("a", "good").After(node.Succeed),
		harness.Parent("bad").With(keep), harness.Pod("b", "bad").After(node.Fail), harness.Pod("c", "bad").After(node.Succeed),
		harness.Parent("forgetful"), harness.Pod("d", "forgetful").After(node.Succeed),
	)
	b := e.StartBrood()
	e.WaitPhase("forgetful", "Succeeded")
	want := []harness.Status{e.WaitProgress("good", "Succeeded", "1/1"), e.WaitProgress("bad", "Failed", "1/2")}

	for _, pod := range []string{"a", "b", "c", "d"} {
		e.Delete("pod/" + pod)
	}
	e.WaitProgress("forgetful", "Pending", "0/0")
	b.ExpectNoWrites(b.Restart)
	if diff := cmp.Diff(want, []harness.Status{e.Status("good"), e.Status("bad")}); diff != "" {
		t.Errorf("results were not kept (-want +got):\n%s", diff)
	}

	e.Create(harness.Pod("again", "good").After(node.Run))
	e.WaitProgress("good", "Running", "0/1")
	e.Patch("parent/bad", `spec: {minChildren: 2}`)
	e.WaitProgress("bad", "Pending", "0/0")
}

func TestNestedParentPassesItsPhaseUp(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("top"), harness.Parent("middle").ChildOf("top"), harness.Parent("bottom").ChildOf("middle"),
		harness.Pod("a", "bottom").After(node.Run))
	e.StartBrood()
	e.WaitProgress("top", "Running", "0/1")
	e.SetPod("a", node.Fail)
	if p := e.WaitProgress("top", "Failed", "0/1").Problems[0]; p.Kind != "Parent" || p.Name != "middle" {
		t.Errorf("the problem is %+v, want Parent/middle", p)
	}
}

func TestCycleIsUnknownAndWritesStop(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	e.Create(harness.Parent("hen").ChildOf("egg"), harness.Parent("egg").ChildOf("hen"), harness.Parent("self").ChildOf("self"),
		harness.ConfigMap("a", "egg"))
	for name, progress := range map[string]string{"hen": "0/1", "egg": "1/2", "self": "0/0"} {
		e.WaitStatus(name, func(s harness.Status) bool {
			return s.Phase == "Unknown" && strings.Contains(s.Message, "cycle") && s.Progress == progress && s.Counts["pending"] == 0
		})
	}
	b.ExpectNoWrites(b.Restart)

	e.Patch("parent/hen", `metadata: {labels: null}`)
	e.WaitProgress("hen", "Ready", "1/1")
}

func TestServerRefusesAnInvalidParentByField(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	for _, c := range []struct{ spec, field string }{
		{`{minChildren: -1}`, "minChildren"},
		{`{minChildren: three}`, "minChildren"},
		{`{keepResult: "yes"}`, "keepResult"},
		{`{childNamespaces: [Team_B]}`, "childNamespaces"},
		{`{childNamespaces: [a, a]}`, "childNamespaces"},
		{`{minChilden: 1}`, "minChilden"},
	} {
		_, err := e.TryCreate(harness.Parent("bad").With("spec: " + c.spec))
		if refused := apierrors.IsInvalid(err) || apierrors.IsBadRequest(err); !refused || !strings.Contains(err.Error(), c.field) {
			t.Errorf("spec %s gave %v, want a refusal that names %s", c.spec, err, c.field)
		}
	}
	e.Eventually(func() error {
		// The server publishes a CRD's documentation a moment after it serves the kind.
		if r := e.Run(e.Command("kubectl", "explain", "parent.spec.minChildren")); !strings.Contains(r.Stdout, "Pending") {
			return fmt.Errorf("kubectl explain gave %+v", r)
		}
		return nil
	})
}
