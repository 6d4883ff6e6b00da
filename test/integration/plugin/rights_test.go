package plugin_test

import (
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

// as returns the flag that makes the plugin act with only a role in this namespace.
func as(e *harness.Env, role, verb, resource string) string {
	e.ApplyFile("deploy/base/cluster/users.yaml")
	flag := "--kubeconfig=" + e.Kubeconfig(e.ServiceAccount(role))
	e.Kubectl("create", "rolebinding", role, "--clusterrole", role, "--serviceaccount", e.Namespace+":"+role)
	e.Until("the role is aggregated and bound", func() bool {
		return e.Run(e.Command("kubectl", flag, "auth", "can-i", verb, resource)).ExitCode == 0
	})
	return flag
}

func TestAUserWhoMayOnlyGetAnObject(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("web"), harness.ConfigMap("settings", "web"), harness.NewObject("v1", "ConfigMap", "loose"), harness.NewObject("v1", "Secret", "key"))
	user := "--kubeconfig=" + e.Kubeconfig(e.ServiceAccount("getter"))
	e.Kubectl("create", "role", "getter", "--verb=get", "--resource=configmaps")
	e.Kubectl("create", "rolebinding", "getter", "--role=getter", "--serviceaccount", e.Namespace+":getter")
	e.Until("the role is bound", func() bool {
		return e.Run(e.Command("kubectl", user, "auth", "can-i", "get", "configmaps")).ExitCode == 0
	})
	expect(t, plugin(e, user, "why", "configmap/loose"), 0, `ConfigMap/loose is Ready`, `it has no label brood.dev/parent`)
	expect(t, plugin(e, user, "why", "configmap/settings"), 0, `Parent/web`, `cannot read Parent.brood.dev: forbidden`)
	expect(t, plugin(e, user, "why", "configmap/absent"), 1, `there is no ConfigMap "absent"`)
	expect(t, plugin(e, user, "why", "secret/key"), 1, `cannot read Secret: forbidden`)
}

// It runs alone, as each test would remove the shared roles when it ended.
func TestUsersOfOneNamespace(t *testing.T) {
	e := harness.New(t)
	viewer, editor := as(e, "view", "list", "runhistories"), as(e, "edit", "update", "runhistories")
	b := e.StartBrood()

	// view leaves out Secrets, so there the controller's word stands.
	e.Create(harness.Parent("web"), harness.ConfigMap("settings", "web"), harness.NewObject("v1", "Secret", "key").ChildOf("web"))
	e.WaitProgress("web", "Ready", "2/2")
	expect(t, plugin(e, viewer, "tree", "web"), 0, `^Parent/web +Ready +\S+ +2/2`, `ConfigMap/settings`,
		`note: cannot read Secret, so what is shown may be incomplete`, `note: you may not list .*cluster-wide kinds`)
	expect(t, plugin(e, viewer, "wait", "web"), 0)
	type kind struct {
		Kind              string
		Forbidden, Needed bool
	}
	unreadable := decode[struct{ Unreadable []kind }](t, plugin(e, viewer, "why", "web", "-o", "json").Stdout).Unreadable
	if !slices.Contains(unreadable, kind{"Secret", true, true}) || !slices.Contains(unreadable, kind{"Node", true, false}) {
		t.Errorf("got %v, want Secret as needed and Node as not", unreadable)
	}
	expect(t, plugin(e, viewer, "tree", "web", "-n", "kube-system"), 1, `cannot read Parent.brood.dev: forbidden`)

	// A kind that is forbidden does not keep controllers from being read.
	e.Create(harness.Pod("owned", "web").ControlledBy(e.Create(harness.NewObject("v1", "ConfigMap", "unlabelled"))))
	if tree := e.KubectlBrood(viewer, "tree", "web"); !strings.Contains(tree, "Pod/owned") || strings.Contains(tree, "not counted") {
		t.Errorf("want Pod/owned counted in:\n%s", tree)
	}

	e.Apply(twoSteps)
	e.SetPod(podOf(e, "fetch", 1), node.Fail)
	expect(t, plugin(e, viewer, "wait", "nightly"), 1, `It has aborted publish`)
	expect(t, plugin(e, viewer, "retry", "nightly"), 1, `forbidden`)
	expect(t, plugin(e, viewer, "suspend", "nightly"), 1, `forbidden`)
	expect(t, plugin(e, editor, "retry", "nightly"), 0, `retrying fetch`)
	podOf(e, "fetch", 2)
	expect(t, plugin(e, editor, "suspend", "nightly"), 0)
	e.WaitField("parent/nightly", "spec.suspend", "true")

	// The controller's word does not stand against a request that it has yet to see.
	e.Create(harness.Parent("backups").With(`spec: {children: [{name: backup, repeat: {every: 1d}, %s}]}`, pod))
	e.SetPod(podOf(e, "backup", 1), node.Succeed)
	e.WaitPhase("backups", "Ready")
	b.Kill()
	expect(t, plugin(e, editor, "rerun", "backups", "backup"), 0)
	expect(t, plugin(e, editor, "wait", "backups", "--timeout=2s"), 2)
	b.Start()

	// A ParentKind that the user cannot list comes from a file.
	report := e.InstallKind("Report")
	parentKind := `
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata: {name: reports}
spec:
  parent: {apiVersion: ` + report.Group + `/v1, kind: Report}
  childKinds: [Pod]
  statusTemplate: {state: "${= phase }"}
  suspendWhen: parent.spec.paused
  children: [{name: print, ` + pod + `}]`
	e.Apply(parentKind)
	e.Create(report.New("q1"), report.New("q2").With("spec: {paused: true}"))
	e.Kubectl("create", "role", "reports", "--verb=get,list,watch", "--resource", report.Plural()+"."+report.Group)
	e.Kubectl("create", "rolebinding", "reports", "--role", "reports", "--serviceaccount", e.Namespace+":view")
	e.Until("the role is bound", func() bool {
		return e.Run(e.Command("kubectl", viewer, "auth", "can-i", "list", report.Plural()+"."+report.Group)).ExitCode == 0
	})
	e.SetPod(podOf(e, "print", 1), node.Succeed)
	e.WaitField(report.Ref("q1"), "status.state", "Succeeded")
	expect(t, plugin(e, viewer, "tree", "report/q1"), 1, `cannot list ParentKinds.*--config`)
	expect(t, plugin(e, viewer, "wait", "report/q1", "--config", e.WriteFile("kind.yaml", parentKind)), 0, `Succeeded`)

	expect(t, plugin(e, "tree", "q1"), 0, `^Report/q1 +Succeeded`, `print \(Pod/`)
	expect(t, plugin(e, "suspend", "report/q1"), 0)
	if got := e.Get(report.Ref("q1")).GetAnnotations()["brood.dev/suspend"]; got != "true" {
		t.Errorf("the annotation is %q after suspend", got)
	}
	expect(t, plugin(e, "resume", "report/q1"), 0)
	if got := e.Get(report.Ref("q1")).GetAnnotations(); len(got) > 0 {
		t.Errorf("the annotations are %v after resume", got)
	}
	expect(t, plugin(e, "resume", "report/q2"), 1, `stays suspended, by the spec.suspendWhen of ParentKind reports`)
}
