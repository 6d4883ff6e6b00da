package status_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func wantAtMostOneChild(t *testing.T, statuses []harness.Status) {
	t.Helper()
	for _, s := range statuses {
		if s.Counts["total"] > 1 {
			t.Fatalf("a descendant was counted: %+v", s)
		}
	}
}

// livePod waits for the one Pod that has not ended, and returns its name.
func livePod(e *harness.Env) (name string) {
	e.Until("a Pod runs", func() bool {
		for _, pod := range e.List("pods", "") {
			if pod.Field("status.phase") == "Running" {
				name = pod.GetName()
			}
		}
		return name != ""
	})
	return name
}

func TestJobThatRetriesIsOneChildAndNeverFails(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		e.StartNode(nil)
		parents := e.Record("parents")
		b.Start()
		e.Create(harness.Parent("etl"), harness.Job("load", "etl").Behave("run").With(`spec: {backoffLimit: 1}`))
		e.WaitPhase("etl", "Running")

		first := livePod(e)
		e.Behave("pod/"+first, "fail")
		e.WaitFor("job/load", func(o harness.Object) bool { return o.Field("status.failed") == "1" && o.Field("status.active") == "1" })
		second := livePod(e)
		b.Restart()
		b.Settle()
		e.WaitProgress("etl", "Running", "0/1")

		e.Behave("pod/"+second, "succeed")
		e.WaitProgress("etl", "Succeeded", "1/1")
		statuses := parents.Statuses("etl")
		wantAtMostOneChild(t, statuses)
		// The Job is Pending before its first Pod, and may be Degraded while it awaits the retry.
		wantOnly(t, statuses, "Pending", "Running", "Degraded", "Succeeded")
	})
}

func TestDescendantExplainsItsAncestorAndIsNotCounted(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	parents := e.Record("parents")
	e.StartBrood()
	e.Create(harness.Parent("shop"), harness.Deployment("web", "shop").Behave("pull-error"))

	s := e.WaitProgress("shop", "Degraded", "0/1")
	if p := s.Problems[0]; p.Kind != "Deployment" || p.Reason != "ImagePullBackOff" || !strings.Contains(s.Message, "Pod/web-") {
		t.Errorf("got %+v, want the Deployment Degraded by its Pod's ImagePullBackOff", s)
	}

	e.Patch("deployment/web", `spec: {template: {metadata: {annotations: {%s: run}}}}`, node.Annotation)
	e.WaitProgress("shop", "Ready", "1/1")
	e.Patch("deployment/web", `spec: {paused: true}`)
	e.WaitPhase("shop", "Suspended")
	wantAtMostOneChild(t, parents.Statuses("shop"))
}

func TestDescendantIsNotCountedBeforeOrAfterItsController(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	parents := e.Record("parents")
	e.Create(harness.Parent("etl"))
	b := e.StartBrood()

	late := b.Proxy.Stall(proxy.And(proxy.Resource("jobs"), proxy.Verb("watch")))
	e.Create(harness.Job("load", "etl").Behave("run linger"))
	pod := livePod(e)
	e.Until("Brood asks about the unknown controller", func() bool {
		return len(b.Proxy.Requests(proxy.And(proxy.Verb("get"), proxy.Name("load")))) > 0
	})
	b.Settle()
	late.Lift()
	e.WaitProgress("etl", "Running", "0/1")

	e.Delete("job/load")
	e.WaitFor("pod/"+pod, func(o harness.Object) bool { return o.GetDeletionTimestamp() != nil })
	e.WaitProgress("etl", "Pending", "0/0")
	b.ExpectNoWrites(b.Restart)
	for _, s := range parents.Statuses("etl") {
		if slices.Contains(s.Kinds, "Pod") {
			t.Fatalf("the Job's Pod was counted: %+v", s)
		}
	}
}

func TestPodsOfAnUnlabelledControllerCountThemselves(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	e.StartBrood()
	// The server would give a Job with no label at all those of its template.
	job := harness.Job("load", "etl").With(`metadata: {labels: null}`).Label("team", "data")
	e.Create(harness.Parent("etl"), job.With(`spec: {completions: 2, parallelism: 2}`))
	e.WaitProgress("etl", "Succeeded", "2/2")
}

func TestOnlyTheNewestFinishedJobOfACronJobMatters(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(func(pod *corev1.Pod) node.Behaviour {
		if pod.Labels["job-name"] == "backup-2" {
			return node.Behaviour{Action: node.Fail}
		}
		return node.Behaviour{}
	})
	parents := e.Record("parents")
	e.StartBrood()
	job := harness.Job("", "nightly")
	e.Create(harness.Parent("nightly"), harness.NewObject("batch/v1", "CronJob", "backup").ChildOf("nightly").
		With(`spec: {schedule: "0 0 29 2 *", jobTemplate: {metadata: {labels: %s}, spec: %s}}`, job.Field("metadata.labels"), job.Field("spec")))
	e.WaitProgress("nightly", "Ready", "1/1")

	for _, run := range []struct{ job, count, phase string }{
		{"backup-1", "status.succeeded", "Ready"},
		{"backup-2", "status.failed", "Degraded"},
		{"backup-3", "status.succeeded", "Ready"},
	} {
		e.Kubectl("create", "job", run.job, "--from=cronjob/backup")
		e.WaitField("job/"+run.job, run.count, "1")
		e.WaitPhase("nightly", run.phase)
	}
	statuses := parents.Statuses("nightly")
	wantAtMostOneChild(t, statuses)
	wantOnly(t, statuses, "Pending", "Running", "Ready", "Degraded")
}

func TestEveryBuiltInKindBecomesReady(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	like := func(kind, name string) harness.Object {
		return harness.Deployment(name, "shop").With(`kind: %s`, kind)
	}
	e.Create(
		harness.Parent("shop"),
		like("Deployment", "web"), like("ReplicaSet", "cache"), like("StatefulSet", "db"),
		harness.Job("migrate", "shop"),
		harness.NewObject("v1", "PersistentVolumeClaim", "data").ChildOf("shop").
			With(`spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`),
		harness.NewObject("v1", "Service", "front").ChildOf("shop").With(`spec: {type: LoadBalancer, ports: [{port: 80}]}`),
		harness.NewObject("networking.k8s.io/v1", "Ingress", "front").ChildOf("shop").
			With(`spec: {defaultBackend: {service: {name: front, port: {number: 80}}}}`),
	)
	e.WaitStatus("shop", func(s harness.Status) bool { return s.Progress == "0/7" })

	e.StartNode(nil)
	e.WaitProgress("shop", "Pending", "5/7")
	for _, ref := range []string{"service/front", "ingress/front"} {
		e.PatchStatus(ref, `status: {loadBalancer: {ingress: [{hostname: shop.example.com}]}}`)
	}
	e.WaitProgress("shop", "Ready", "7/7")
}
