package faults_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

const systemNamespace = "brood-system"

// startInstalled runs what the Deployment in home would: its flags, its configuration and its account.
func startInstalled(home *harness.Env) *harness.Brood {
	home.Until("the Deployment's Pods are admitted", func() bool { return len(home.List("pods", "app.kubernetes.io/name=brood")) == 2 })
	var deployment appsv1.Deployment
	home.Get("deployments.apps/brood").Into(&deployment)
	pod := deployment.Spec.Template.Spec

	b := home.NewBrood()
	b.Namespaces, b.User = nil, home.ServiceAccount(pod.ServiceAccountName)
	for _, arg := range pod.Containers[0].Args {
		switch {
		case strings.Contains(arg, "-bind-address="): // a test listens on loopback
		case strings.HasPrefix(arg, "--config="):
			var config corev1.ConfigMap
			home.Get("configmap/" + pod.Volumes[0].ConfigMap.Name).Into(&config)
			b.Args = append(b.Args, "--config="+home.WriteFile("config.yaml", config.Data["config.yaml"]))
		default:
			b.Args = append(b.Args, strings.ReplaceAll(arg, "$(POD_NAMESPACE)", home.Namespace))
		}
	}
	b.Start()
	return b
}

func install(e *harness.Env, dir string) *harness.Brood {
	e.In(systemNamespace).Kubectl("apply", "--server-side", "-k", dir)
	return startInstalled(e.In(systemNamespace))
}

// workflow declares one child of each kind that Brood may create by default.
const workflow = `
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: declared}
spec:
  children:
  - {name: job, job: {image: app}}
  - {name: settings, template: {apiVersion: v1, kind: ConfigMap}}
  - {name: service, template: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}}
  - {name: pod, template: {apiVersion: v1, kind: Pod, spec: &once {restartPolicy: Never, containers: &app [{name: a, image: app}]}}}
  - {name: cron, template: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@yearly", jobTemplate: {spec: {template: {spec: *once}}}}}}
  - name: claim
    template: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - name: ingress
    template: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
  - name: deployment
    template: {apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: d}}, template: {metadata: {labels: {app: d}}, spec: {containers: *app}}}}
  - name: set
    template: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {app: s}}, template: {metadata: {labels: {app: s}}, spec: {containers: *app}}}}`

func observe(e *harness.Env) {
	e.Create(harness.Parent("observed"), harness.Job("load", "observed").Behave(string(node.Succeed)), harness.Deployment("web", "observed"))
	e.WaitProgress("observed", "Ready", "2/2")
	e.Until("an Event is recorded", func() bool { return strings.Contains(e.Kubectl("events", "--for=parent/observed"), "Ready") })
}

func declare(e *harness.Env) {
	e.Apply(workflow)
	e.Until("the Ingress exists", func() bool { return len(e.List("ingresses", "")) == 1 })
	e.PatchStatus(e.List("ingresses", "")[0].Ref(), `status: {loadBalancer: {ingress: [{hostname: example.com}]}}`)
	e.WaitProgress("declared", "Ready", "9/9")
	e.Patch("parent/declared", `spec: {children: [{name: job, job: {image: app}}]}`)
	e.Until("the tries are released, and the rest is removed", func() bool {
		left := e.Kubectl("get", "jobs,configmaps,services,cronjobs,pvc,ingresses,deployments,statefulsets",
			"--selector=brood.dev/child", "-o=jsonpath={range .items[*]}{.kind}{.metadata.finalizers} {end}")
		return left == "Job "
	})
}

func wantSilentEnd(t *testing.T, b *harness.Brood) {
	t.Helper()
	if code := b.Terminate(); code != 0 || b.Log() != "" {
		t.Errorf("ended with status %d, and logged:\n%s", code, b.Log())
	}
}

// wantRights checks rights that are written "VERB GROUP RESOURCE[/SUBRESOURCE]", with "core" for no group.
func wantRights(t *testing.T, user *rest.Config, namespace string, rights map[string]bool) {
	t.Helper()
	for right, want := range rights {
		words := strings.Fields(right)
		resource, subresource, _ := strings.Cut(words[2], "/")
		attributes := authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: words[0], Group: strings.TrimPrefix(words[1], "core"), Resource: resource, Subresource: subresource,
		}
		if got := chaos.May(t, user, attributes); got != want {
			t.Errorf("in namespace %q, %q is allowed: %t, want %t", namespace, right, got, want)
		}
	}
}

// The tests of cluster-wide installs run alone.

func TestObserveOnlyWritesStatusesAndMayCreateNothing(t *testing.T) {
	e := harness.New(t)
	e.StartNode(nil)
	e.Kubectl("delete", "--ignore-not-found", "-f", "deploy/base/children.yaml")
	b := install(e, "deploy/overlays/observe-only")
	observe(e)
	if b.Log() != "" {
		t.Errorf("logged while all was well:\n%s", b.Log())
	}
	wantRights(t, b.User, e.Namespace, map[string]bool{"create core pods": false, "delete batch jobs": false, "create brood.dev runhistories": false})

	e.Create(harness.Parent("declared").With(`spec: {children: [{name: job, job: {image: app}}]}`))
	e.WaitStatus("declared", func(s harness.Status) bool { return strings.Contains(s.Message, "grant") })
	b.Terminate()
}

func TestDefaultInstallDoesAllInSilenceAndMayDoNoMore(t *testing.T) {
	e := harness.New(t)
	e.StartNode(nil)
	b := install(e, "deploy")
	observe(e)
	declare(e)
	if refused := b.Proxy.Requests(func(r proxy.Request) bool { return r.Code == 403 && r.Namespace == e.Namespace }); len(refused) > 0 {
		t.Errorf("the server refused %v", refused)
	}
	wantSilentEnd(t, b)
	wantRights(t, b.User, e.Namespace, map[string]bool{
		"watch example.io widgets": true, "create core secrets": false, "create core serviceaccounts": false, "create apps daemonsets": false,
		"create rbac.authorization.k8s.io rolebindings": false, "patch brood.dev parents": false, "create brood.dev parents": false,
		"patch brood.dev parentkinds": false, "patch core pods/status": false, "create coordination.k8s.io leases": false,
		"get core pods/exec": false, "get core pods/log": false, "get core nodes/proxy": false, "get core services/proxy": false,
		"patch brood.dev runhistories": false, "deletecollection brood.dev runhistories": false,
	})

	t.Run("administrators extend its rights", func(*testing.T) {
		e.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: more, labels: {brood.dev/aggregate-to-brood: "true"}},
  rules: [{apiGroups: [example.io], resources: [widgets], verbs: [create]}]}`)
		e.Until("the role is aggregated", func() bool {
			return chaos.May(t, b.User, authorizationv1.ResourceAttributes{Verb: "create", Group: "example.io", Resource: "widgets"})
		})
	})
	for role, writes := range map[string]bool{"view": false, "edit": true, "admin": true} {
		t.Run("the role "+role+" covers Parents", func(t *testing.T) {
			user := e.ServiceAccount(role)
			e.Kubectl("create", "rolebinding", role, "--clusterrole="+role, "--serviceaccount="+e.Namespace+":"+role)
			e.Until("the role is bound", func() bool {
				return chaos.May(t, user, authorizationv1.ResourceAttributes{Namespace: e.Namespace, Verb: "list", Group: "brood.dev", Resource: "parents"})
			})
			wantRights(t, user, e.Namespace, map[string]bool{
				"get brood.dev runhistories": true, "create brood.dev parents": writes, "delete brood.dev parents": writes,
				"patch brood.dev parents/status": false, "update brood.dev runhistories": writes, "create brood.dev parentkinds": false,
			})
		})
	}
}

// It runs alone, since a request for the Lease that is slow is logged.
func TestNamespacedInstallNeedsOnlyItsRoleAndLogsNothing(t *testing.T) {
	e := harness.New(t)
	e.StartNode(nil)
	if created := e.Kubectl("apply", "--server-side", "-k", "deploy/overlays/namespaced"); strings.Contains(created, "cluster") {
		t.Errorf("the overlay has cluster-wide objects:\n%s", created)
	}
	b := startInstalled(e)
	observe(e)
	declare(e)
	if unreadable := b.Metric("brood_unreadable_kinds"); unreadable != 0 {
		t.Errorf("%.0f kinds are unreadable", unreadable)
	}
	wantSilentEnd(t, b)
	wantRights(t, b.User, e.Namespace, map[string]bool{"list core secrets": false, "get core pods": false, "patch brood.dev runhistories": false})
	wantRights(t, b.User, "default", map[string]bool{"list core pods": false, "create core pods": false})
}
