package status_test

import (
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
)

func budget(selector string) harness.Object {
	return harness.NewObject("policy/v1", "PodDisruptionBudget", "guard").ChildOf("shop").
		With(`spec: {minAvailable: 1, selector: {matchLabels: {%s}}}`, selector)
}

func TestBudgetDoesNotDegradeAWorkloadThatStarts(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	parents := e.Record("parents")
	b := e.StartBrood()
	e.Create(harness.Parent("shop"), budget("app: web"), harness.Deployment("web", "shop"))
	e.WaitField("poddisruptionbudget/guard", "status.expectedPods", "1")
	b.Settle()
	e.StartNode(nil)
	e.WaitProgress("shop", "Ready", "2/2")
	wantOnly(t, parents.Statuses("shop"), "Pending", "Ready")
}

func TestBudgetDoesNotKeepWorkFromSucceeding(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	e.StartBrood()
	e.Create(harness.Parent("shop"), budget("job-name: load"), harness.Job("load", "shop"))
	e.WaitProgress("shop", "Succeeded", "2/2")
}

func TestAutoscalerIsDegradedOnlyOnceItHasLackedMetricsForMinutes(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Create(harness.Parent("shop"), harness.NewObject("autoscaling/v2", "HorizontalPodAutoscaler", "guard").ChildOf("shop").
		With(`spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}`))
	lackingFor := func(d time.Duration) {
		e.PatchStatus("horizontalpodautoscaler/guard", `status: {desiredReplicas: 1, conditions: [{type: ScalingActive, status: "False",
			reason: FailedGetResourceMetric, lastTransitionTime: %q}]}`, time.Now().Add(-d).UTC().Format(time.RFC3339))
	}
	lackingFor(30 * time.Second)
	if s := e.WaitStatus("shop", func(s harness.Status) bool { return strings.Contains(s.Message, "FailedGetResourceMetric") }); s.Phase != "Pending" {
		t.Fatalf("after 30 s: %+v", s)
	}
	// The time runs out with no further event.
	lackingFor(5*time.Minute - 2*time.Second)
	e.WaitPhase("shop", "Degraded")
}
