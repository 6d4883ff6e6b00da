package e2e_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// workload has the parent's label on itself alone, as most people give it.
func workload(kind, pod, more string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %s, metadata: {name: web, labels: {brood.dev/parent: web}},
  spec: {selector: {matchLabels: &labels {app: web}}, template: {metadata: {labels: *labels}, spec: %s}, %s}}
`, kind, pod, more)
}

func server(container, pod string) string {
	return fmt.Sprintf(`{terminationGracePeriodSeconds: 1, containers: [{name: main, image: "busybox:1.36", imagePullPolicy: IfNotPresent, command: [sleep, "3600"], %s}], %s}`, container, pod)
}

// troubles are ways in which a workload fails to start. The cause is a pattern. The bad image comes first.
var troubles = []struct{ name, namespaceLabel, manifests, cause, log string }{
	{
		name:      "a bad image",
		manifests: workload("Deployment", strings.Replace(server("", ""), "busybox:1.36", "localhost:1/no-such-image", 1), ""),
		cause:     `(ImagePullBackOff|ErrImagePull): .*no-such-image`,
	},
	{
		name:      "a crash loop",
		manifests: workload("Deployment", podSpec("Always", "echo cannot reach the database; exit 3"), ""),
		cause:     `CrashLoopBackOff: container main exited with code 3`,
		log:       "| cannot reach the database",
	},
	{
		name:      "an unschedulable Pod",
		manifests: workload("Deployment", server("resources: {requests: {cpu: 10000}}", ""), ""),
		cause:     `Unschedulable: .*Insufficient cpu`,
	},
	{
		name:      "a quota",
		manifests: "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {pods: 0}}}\n" + workload("StatefulSet", server("", ""), ""),
		cause:     `FailedCreate: .*quota: none`,
	},
	{
		name:           "Pod Security",
		namespaceLabel: "pod-security.kubernetes.io/enforce=restricted",
		manifests:      workload("DaemonSet", server("", ""), ""),
		cause:          `FailedCreate: .*violates PodSecurity`,
	},
	{
		name:      "a missing ConfigMap",
		manifests: workload("Deployment", server("volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v, configMap: {name: absent}}]"), ""),
		cause:     `FailedMount: .*configmap "absent" not found`,
	},
	{
		name: "an unknown storage class",
		manifests: workload("StatefulSet", server("volumeMounts: [{name: v, mountPath: /v}]", ""),
			"volumeClaimTemplates: [{metadata: {name: v}, spec: {storageClassName: absent, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}]"),
		cause: `ProvisioningFailed: .*"absent" not found`,
	},
}

// It runs alone, as it restarts Brood.
func TestTheTrueCauseIsNamedAndOutlastsARestart(t *testing.T) {
	homes := make([]namespace, len(troubles))
	for i, trouble := range troubles {
		if homes[i] = newNamespace(t); trouble.namespaceLabel != "" {
			system.kubectl(t, "label", "namespace", string(homes[i]), trouble.namespaceLabel)
		}
		homes[i].apply(t, parent("web")+trouble.manifests)
	}
	for i, trouble := range troubles {
		t.Run(trouble.name, func(t *testing.T) {
			n, cause := homes[i], regexp.MustCompile(trouble.cause)
			eventually(t, func() string { return n.kubectl(t, "get", "parents") }, cause.MatchString)
			top := n.kubectl(t, "get", "deployments,statefulsets,daemonsets", "-o", "name")
			for _, subject := range []string{"web", top} {
				// A kubelet has no log to give for a moment as it restarts a container.
				eventually(t, func() string { return n.brood(t, "why", subject) }, func(why string) bool {
					return cause.MatchString(why) && strings.Contains(why, trouble.log)
				})
			}
		})
	}

	// The kubelet rewords a bad image's trouble at each pull, and the status rightly
	// follows. The pulls grow rarer, so some restart falls between two of them.
	for tries := 1; !restartWritesNothing(t, homes); tries++ {
		if tries == 6 {
			t.Fatal("the kubelet pulled the bad image during every restart")
		}
	}
}

// restartWritesNothing is false if it could not tell for the bad image.
func restartWritesNothing(t *testing.T, homes []namespace) bool {
	t.Helper()
	const status, versions = "{.metadata.resourceVersion} {.status.message}", "{.items[*].metadata.resourceVersion}"
	pulled, before := homes[0].get(t, "pods", versions), make([]string, len(homes))
	for i, n := range slices.Backward(homes) {
		before[i] = n.get(t, "parent/web", status)
	}
	restartBrood(t)
	for i, n := range slices.Backward(homes) {
		after := n.get(t, "parent/web", status)
		if i == 0 && n.get(t, "pods", versions) != pulled {
			return false
		} else if after != before[i] {
			t.Errorf("with %s, the status was written across a restart:\n%s\n%s", troubles[i].name, before[i], after)
		}
	}
	return true
}

// restartBrood returns once a new leader has read all that explains a cause, and acted on it.
func restartBrood(t *testing.T) {
	t.Helper()
	system.kubectl(t, "delete", "pods", "-l", "app.kubernetes.io/name=brood")
	system.kubectl(t, "rollout", "status", "deployment/brood", "--timeout="+timeout.String())
	n := newNamespace(t)
	n.apply(t, parent("web")+workload("Deployment", server("volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v, secret: {secretName: absent}}]"), ""))
	n.await(t, "parent/web", "{.status.message}", func(got string) bool { return strings.Contains(got, "FailedMount") })
}

func TestANormalStartIsNeverDegraded(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	// The probe fails at first, and the kubelet warns of that.
	slow := strings.Replace(server("readinessProbe: {periodSeconds: 1, exec: {command: [cat, /tmp/up]}}", ""), `[sleep, "3600"]`, `[sh, -c, "sleep 4; touch /tmp/up; sleep 3600"]`, 1)
	n.apply(t, parent("web")+workload("Deployment", slow, "replicas: 2"))
	n.brood(t, "wait", "deploy/web", "--fail-after=0s", "--timeout="+timeout.String())
	n.awaitStatus(t, "web", "Ready 1/1")

	const phases = `{.items[?(@.involvedObject.kind=="Parent")].reason}`
	n.await(t, "events", phases, func(got string) bool { return strings.Contains(got, "Ready") })
	if got := n.get(t, "events", phases); strings.Contains(got, "Degraded") {
		t.Errorf("the phases were %s", got)
	}
}
