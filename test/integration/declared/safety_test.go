package declared

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestEveryKindThatIsGrantedByDefaultIsCreatedAndRemoved(t *testing.T) {
	e := newEnv(t)
	e.start()
	const (
		container = "containers: [{name: main, image: app}]"
		workload  = "{selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {" + container + "}}}"
	)
	manifests := map[string]string{
		"pods":                   "apiVersion: v1, kind: Pod, spec: {" + container + "}",
		"configmaps":             "apiVersion: v1, kind: ConfigMap",
		"services":               "apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}",
		"persistentvolumeclaims": "apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
		"deployments":            "apiVersion: apps/v1, kind: Deployment, spec: " + workload,
		"statefulsets":           "apiVersion: apps/v1, kind: StatefulSet, spec: " + workload,
		"ingresses":              "apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}",
		"cronjobs":               "apiVersion: batch/v1, kind: CronJob, spec: {schedule: '@yearly', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, " + container + "}}}}}",
	}
	children := []string{"{name: jobs, job: {image: app}}"}
	for kind, manifest := range manifests {
		children = append(children, fmt.Sprintf("{name: %s, template: {%s}}", kind, manifest))
	}
	// The name is awkward for Services, StatefulSets and CronJobs alike.
	parent := "1." + strings.Repeat("x", 80)
	e.declare(parent, strings.Join(children, ","))
	e.await("jobs", childLabel+"=jobs")
	e.await("pods", childLabel+"=statefulsets")
	for kind := range manifests {
		e.await(kind, childLabel+"="+kind)
	}
	e.WaitStatus(parent, func(s harness.Status) bool { return s.Counts["total"] == 9 && s.Counts["degraded"] == 0 })
	e.declare(parent, "")
	for kind := range manifests {
		e.Until(kind+" are removed", func() bool { return len(e.List(kind, childLabel+"="+kind)) == 0 })
	}
}

func TestTemplateReachesNothingBeyondItsNamespace(t *testing.T) {
	e := newEnv(t)
	b, other := e.start(), e.NewNamespace()
	const cm = "apiVersion: v1, kind: ConfigMap"
	for template, cause := range map[string]string{
		cm + ", metadata: {namespace: " + other.Namespace + "}":                                "parent's namespace only",
		cm + `, metadata: "${= {'name' + 'space': '` + other.Namespace + `'} }"`:               "parent's namespace only",
		cm + ", metadata: {name: ../../" + other.Namespace + "/configmaps/x}":                  "not a valid name",
		cm + ", metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: '1'}]}": "ownerReferences",
		cm + ", metadata: {labels: {brood.dev/parent: other}}":                                 "Brood's to set",
		"apiVersion: v1, kind: Namespace":                                                      "cluster-scoped",
		`apiVersion: rbac.authorization.k8s.io/v1, kind: "${= 'Cluster' + 'RoleBinding' }"`:    "cluster-scoped",
		"apiVersion: brood.dev/v1alpha1, kind: Parent":                                         "cannot create a Parent",
		"apiVersion: brood.dev/v1alpha1, kind: RunHistory":                                     "cannot create a RunHistory",
		"apiVersion: v1, kind: Endpoints":                                                      "cannot be declared",
	} {
		e.declare("p", "{name: a, template: {"+template+"}}")
		e.waitProblem("p", "Unknown", cause)
	}
	if i := slices.IndexFunc(b.Writes(), func(r proxy.Request) bool { return !proxy.StatusWrites(r) }); i >= 0 {
		t.Errorf("%s was sent", b.Writes()[i])
	}
}

func TestKindThatIsNotGrantedIsReportedUntilItIs(t *testing.T) {
	e := newEnv(t)
	e.start("--child-kinds=Secret,RoleBinding.rbac.authorization.k8s.io")
	e.declare("p", `{name: secret, template: {apiVersion: v1, kind: Secret, metadata: {name: it}, stringData: {a: b}}},
{name: binding, runOnce: true, template: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding,
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}}`)
	e.WaitStatus("p", func(s harness.Status) bool {
		return s.Counts["degraded"] == 2 && strings.Contains(s.Problems[1].Message, "must grant Brood list, create, patch and delete on Secret")
	})
	if n := len(e.List("secrets", "")) + len(e.List("rolebindings", "")); n > 0 {
		t.Fatalf("%d objects were made", n)
	}
	e.grant(`{apiGroups: [""], resources: [secrets], verbs: [create, patch, delete]}`)
	e.WaitProgress("p", "Degraded", "1/2")
}

func TestEditedHistoryDoesNotHandBroodAnotherObject(t *testing.T) {
	e, _ := setUp(t)
	theirs := e.Create(harness.NewObject("v1", "ConfigMap", "theirs"))
	e.declare("p", `{name: a, `+pod+`}`)
	e.waitEvents("StepCreated", "a: ")
	e.Patch(e.List("runhistories", "")[0].Ref(), "runs: [{child: a, current: {stage: Started, kind: ConfigMap, name: theirs, uid: %s}}]", theirs.GetUID())
	e.waitProblem("p", "Failed", "Vanished")
	if e.Get(theirs.Ref()).GetResourceVersion() != theirs.GetResourceVersion() {
		t.Error("their object was changed")
	}
}
