package health

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// with returns a status that has these conditions, each given as the inside of a mapping.
func with(conditions ...string) string { return `status: {` + list(conditions...) + `}` }

func list(conditions ...string) string {
	return `conditions: [{` + strings.Join(conditions, `}, {`) + `}]`
}

func is(kind, status, reason string) string {
	return `type: ` + kind + `, status: "` + status + `", reason: "` + reason + `"`
}

const second = `metadata: {generation: 2}, `

func TestJobs(t *testing.T) {
	check(t, "Job.batch", []example{
		{"new", ``, "Pending NotStarted"},
		{"with failed and active Pods", `status: {failed: 1, active: 1}`, "Running Active"},
		{"between tries", `status: {failed: 1}`, "Degraded AwaitingRetry"},
		{"whose Pod is not yet counted", `status: {failed: 1, uncountedTerminatedPods: {succeeded: [a]}}`, "Running Active"},
		{"with no condition yet", `status: {failed: 1, succeeded: 1}`, "Running Active"},
		{"complete after a failure", `status: {failed: 1, succeeded: 1, ` + list(is("Complete", "True", "")) + `}`, "Succeeded Completed"},
		{"about to fail", with(is("FailureTarget", "True", "DeadlineExceeded")), "Degraded DeadlineExceeded"},
		{"failed", with(is("FailureTarget", "True", "X"), is("Failed", "True", "BackoffLimitExceeded")), "Failed BackoffLimitExceeded"},
		{"not failed", with(is("Failed", "False", "")), "Pending NotStarted"},
		{"suspended", `spec: {suspend: true}`, "Suspended JobSuspended"},
		{"suspended too late", `spec: {suspend: true}, ` + with(is("Complete", "True", "")), "Succeeded Completed"},
		{"finished and being deleted", `metadata: {` + deleted + `}, ` + with(is("Complete", "True", "")), "Succeeded Completed"},
		{"active and being deleted", `metadata: {` + deleted + `}, status: {active: 1}`, "Pending Terminating"},
	})
	check(t, "CronJob.batch", []example{
		{"waiting", ``, "Ready Scheduled"},
		{"suspended", `spec: {suspend: true}`, "Suspended CronJobSuspended"},
	})
}

func TestWorkloads(t *testing.T) {
	const one = `replicas: 1, updatedReplicas: 1, availableReplicas: 1`
	stuck := list(is("Progressing", "False", "ProgressDeadlineExceeded"))
	check(t, "Deployment.apps", []example{
		{"written by hand", ``, "Pending RollingOut: 0 of 1 replicas are updated"},
		{"available", `status: {` + one + `}`, "Ready ReplicasAvailable"},
		{"at zero", `spec: {replicas: 0}`, "Ready ReplicasAvailable"},
		{"just edited", second + `status: {observedGeneration: 1, ` + stuck + `}`, "Pending GenerationNotObserved"},
		{"short of a replica", `status: {replicas: 1, updatedReplicas: 1}`, "Pending ReplicasUnavailable"},
		{"with an old replica left", `status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}`, "Pending ScalingDown"},
		{"past its deadline", `status: {` + stuck + `}`, "Degraded ProgressDeadlineExceeded"},
		{"over quota", with(is("ReplicaFailure", "True", "FailedCreate"), is("Progressing", "False", "X")), "Degraded FailedCreate"},
		{"paused", `spec: {paused: true}, status: {` + one + `}`, "Suspended DeploymentPaused"},
	})
	for _, kind := range []string{"ReplicaSet.apps", "ReplicationController"} {
		check(t, kind, []example{
			{"available", `status: {replicas: 1, availableReplicas: 1}`, "Ready ReplicasAvailable"},
			{"starting", `status: {replicas: 1}`, "Pending ReplicasUnavailable"},
			{"over quota", with(is("ReplicaFailure", "True", "FailedCreate")), "Degraded FailedCreate"},
		})
	}
	const half = `status: {replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}`
	check(t, "StatefulSet.apps", []example{
		{"written by hand", ``, "Pending ReplicasUnavailable"},
		{"ready", `status: {replicas: 1, readyReplicas: 1, updatedReplicas: 1, currentRevision: a, updateRevision: a}`, "Ready ReplicasAvailable"},
		{"not ready for long enough", `spec: {minReadySeconds: 9}, status: {replicas: 1, readyReplicas: 1}`, "Pending ReplicasUnavailable"},
		{"updating", `spec: {replicas: 3}, ` + half, "Pending RollingOut"},
		{"updated on delete", `spec: {replicas: 3, updateStrategy: {type: OnDelete}}, ` + half, "Ready ReplicasAvailable"},
		{"at its partition", `spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, ` + half, "Ready ReplicasAvailable"},
		{"with its one Pod terminating", `status: {replicas: 1, readyReplicas: 1, currentRevision: a, updateRevision: a}`, "Pending RollingOut"},
		{"with its canary being rolled back", `spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},
			status: {replicas: 3, readyReplicas: 3, currentReplicas: 2, updatedReplicas: 2, currentRevision: a, updateRevision: a}`, "Pending RollingOut"},
		{"short of its partition", `spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}}, ` + half, "Pending RollingOut: 1 of 2 replicas are updated"},
	})
	const old = `status: {desiredNumberScheduled: 2, numberAvailable: 2, updatedNumberScheduled: 1}`
	check(t, "DaemonSet.apps", []example{
		{"written by hand", ``, "Pending GenerationNotObserved"},
		{"that fits no node", second + `status: {observedGeneration: 2}`, "Ready ReplicasAvailable"},
		{"updating", old, "Pending RollingOut"},
		{"updated on delete", `spec: {updateStrategy: {type: OnDelete}}, ` + old, "Ready ReplicasAvailable"},
	})
	check(t, "Parent.brood.dev", []example{
		{"new", `metadata: {generation: 1}, status: {observedGeneration: 0}`, "Pending NoStatus"},
		{"just edited", second + `status: {observedGeneration: 1, phase: Failed}`, "Pending GenerationNotObserved"},
		{"failed", second + `status: {observedGeneration: 2, phase: Failed, message: a Job failed}`, "Failed ParentFailed: a Job failed"},
		{"with a foreign phase", `status: {phase: Fine}`, "Unknown InvalidPhase"},
	})
	check(t, "Widget.example.com", []example{
		{"a failed parent", second + `status: {brood: {observedGeneration: 2, phase: Failed, message: a Job failed}}`, "Failed ParentFailed: a Job failed"},
		{"a parent just edited", second + `status: {brood: {observedGeneration: 1, phase: Ready}}`, "Pending GenerationNotObserved"},
		{"a parent with no status subresource", second + `status: {brood: {phase: Running}}`, "Running ParentRunning"},
	})
}

func TestPassiveKinds(t *testing.T) {
	const address = `status: {loadBalancer: {ingress: [{hostname: lb.example}]}}`
	for kind, examples := range map[string][]example{
		"ConfigMap":     {{"always", ``, "Ready Exists"}, {"being deleted", `metadata: {` + deleted + `}`, "Pending Terminating"}},
		"ResourceQuota": {{"with no status", ``, "Ready Exists"}},
		"FlowSchema.flowcontrol.apiserver.k8s.io": {{"with a status", with(is("Dangling", "False", "Found")), "Ready Exists"}},
		"Gateway.gateway.networking.k8s.io":       {{"is a custom resource", ``, "Pending NoStatus"}},
		"Deployment":                              {{"in the wrong group", ``, "Unknown UnknownKind: there is no kind Deployment; check apiVersion and kind against Deployment.apps"}},
		"pod":                                     {{"in the wrong case", ``, "Unknown UnknownKind"}},
		"Service": {
			{"in the cluster", ``, "Ready Exists"},
			{"with no address", `spec: {type: LoadBalancer}`, "Pending NoAddress"},
			{"with an address", `spec: {type: LoadBalancer}, ` + address, "Ready AddressAssigned"},
		},
		"Ingress.networking.k8s.io": {{"with no address", ``, "Pending NoAddress"}, {"with an address", address, "Ready AddressAssigned"}},
		"PersistentVolumeClaim": {
			{"new", ``, "Pending Unbound"}, {"bound", `status: {phase: Bound}`, "Ready Bound"}, {"lost", `status: {phase: Lost}`, "Degraded ClaimLost"},
			{"with no consumer", `spec: {storageClassName: late}`, "Pending Unbound: waiting for a Pod to use it, unless StorageClass late is missing or binds at once"},
			{"with a provisioner", `metadata: {annotations: {volume.kubernetes.io/storage-provisioner: disks}}, spec: {storageClassName: late}`, "Pending Unbound: waiting for a volume"},
			{"growing", `status: {phase: Bound, ` + list(is("Resizing", "True", "")) + `}`, "Ready Bound"},
			{"that fails to grow", `status: {phase: Bound, ` + list(is("NodeResizeError", "True", "")) + `}`, "Degraded NodeResizeError"},
			{"that cannot grow", `status: {phase: Bound, allocatedResourceStatuses: {storage: NodeResizeInfeasible}}`, "Degraded NodeResizeInfeasible"},
			{"that cannot change class", `status: {phase: Bound, modifyVolumeStatus: {status: Infeasible}}`, "Degraded ModifyVolumeInfeasible"},
		},
		"PersistentVolume": {
			{"free", `status: {phase: Available}`, "Ready Available"},
			{"released", `status: {phase: Released}`, "Pending Released"},
			{"not reclaimed", `status: {phase: Failed}`, "Degraded VolumeFailed"},
		},
		"Namespace": {{"active", ``, "Ready Active"}, {"going", `status: {phase: Terminating}`, "Pending Terminating"}},
		"Node": {
			{"new", ``, "Pending NodeNotReported"},
			{"ready", with(is("DiskPressure", "False", ""), is("Ready", "True", "")), "Ready NodeReady"},
			{"full", with(is("DiskPressure", "True", ""), is("Ready", "True", "")), "Degraded DiskPressure"},
			{"silent", with(is("Ready", "Unknown", "NodeStatusUnknown")), "Degraded NodeStatusUnknown"},
			{"cordoned", `spec: {unschedulable: true}, ` + with(is("Ready", "True", "")), "Suspended Cordoned"},
		},
		"HorizontalPodAutoscaler.autoscaling": {
			{"new", ``, "Pending NoStatus"},
			{"at its limit", with(is("AbleToScale", "True", ""), is("ScalingLimited", "True", "TooManyReplicas")), "Ready AbleToScale"},
			{"with no metrics", with(is("ScalingActive", "False", "FailedGetResourceMetric")), "Degraded FailedGetResourceMetric"},
			{"of a target at zero", with(is("ScalingActive", "False", "ScalingDisabled")), "Ready AbleToScale"},
			{"edited to no target", second + `status: {observedGeneration: 1, ` + list(is("AbleToScale", "False", "FailedGetScale")) + `}`, "Degraded FailedGetScale"},
			{"edited", second + `status: {observedGeneration: 1, ` + list(is("AbleToScale", "True", "")) + `}`, "Pending GenerationNotObserved"},
			{"of version 1", `spec: {targetCPUUtilizationPercentage: 50}, status: {desiredReplicas: 2}`, "Ready AbleToScale"},
		},
		"PodDisruptionBudget.policy": {
			{"new", ``, "Pending GenerationNotObserved"},
			{"that allows no disruption", `status: {currentHealthy: 1, desiredHealthy: 1, ` + list(is("DisruptionAllowed", "False", "InsufficientPods")) + `}`, "Ready BudgetMet"},
			{"broken", `status: {currentHealthy: 1, desiredHealthy: 2}`, "Degraded InsufficientPods"},
			{"that cannot be computed", with(is("DisruptionAllowed", "False", "SyncFailed")), "Degraded SyncFailed"},
		},
		"APIService.apiregistration.k8s.io": {
			{"new", ``, "Pending NoStatus"},
			{"up", with(is("Available", "True", "Passed")), "Ready Available"},
			{"with no backend", with(is("Available", "False", "MissingEndpoints")), "Degraded MissingEndpoints"},
		},
		"CustomResourceDefinition.apiextensions.k8s.io": {
			{"new", ``, "Pending NotEstablished"},
			{"served", with(is("NamesAccepted", "True", ""), is("Established", "True", "")), "Ready Established"},
			{"with a taken name", with(is("NamesAccepted", "False", "PluralConflict")), "Degraded PluralConflict"},
		},
	} {
		check(t, kind, examples)
	}
}

func TestTypedNamesOnlyTheVersionThatRulesRead(t *testing.T) {
	for gvk, want := range map[schema.GroupVersionKind]bool{
		{Version: "v1", Kind: "Pod"}: true,
		{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"}: true,
		{Group: "autoscaling", Version: "v1", Kind: "HorizontalPodAutoscaler"}: false,
		{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}:   false,
		{Group: "example.io", Version: "v1", Kind: "Pod"}:                      false,
		{Kind: "Secret"}: false,
	} {
		if got := Typed(gvk); got != want {
			t.Errorf("Typed(%v) = %v", gvk, got)
		}
	}
}
