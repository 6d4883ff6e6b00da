package status_test

import (
	"testing"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestParentsAreSelectedByPhase(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood("--child-kinds=Pod")
	e.Create(harness.Parent("good"), harness.Pod("a", "good").After(node.Succeed), harness.Parent("bad"), harness.Pod("b", "bad").After(node.Fail))
	e.WaitPhase("good", "Succeeded")
	e.WaitPhase("bad", "Failed")
	for selector, want := range map[string]string{"status.phase=Failed": "bad", "status.phase!=Failed": "good", "status.phase=Ready": ""} {
		if got := e.Kubectl("get", "parents", "--field-selector", selector, "-o", "jsonpath={.items[*].metadata.name}"); got != want {
			t.Errorf("%s selects %q, want %q", selector, got, want)
		}
	}
}

const unseen = "Brood has not seen this spec yet"

func TestArgoCDIsToldHowAParentIsDoing(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	expect := argoCD(t, e)
	expect(e.Create(harness.Parent("shop")), "Progressing", unseen)

	b := e.StartBrood("--child-kinds=Pod")
	e.Create(harness.Pod("a", "shop").After(node.Fail))
	failed := e.WaitPhase("shop", "Failed")
	expect(e.Get("parent/shop"), "Degraded", failed.Message)
	b.Kill()

	for phase, want := range map[string]string{
		"Pending": "Progressing", "Running": "Progressing", "Unknown": "Progressing", "Ready": "Healthy",
		"Succeeded": "Healthy", "Degraded": "Degraded", "Suspended": "Suspended",
	} {
		expect(e.PatchStatus("parent/shop", "status: {phase: %s, message: null}", phase), want, "")
	}
	e.PatchStatus("parent/shop", "status: {phase: Ready}")
	expect(e.Patch("parent/shop", "spec: {minChildren: 2}"), "Progressing", unseen)
}

func TestArgoCDIsToldWhetherConfigurationWorks(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	expect := argoCD(t, e)
	kind := e.InstallKind("Widget")
	parentKind := e.Create(e.ParentKind(kind, "example.com/parent").With("spec: {childKinds: [Pod], when: 'parent.'}"))
	rule := e.Create(harness.NewObject("brood.dev/v1alpha1", "HealthRule", e.Namespace).With("spec: {kind: Widget.%s, rules: [{when: 'object.', state: Ready}]}", kind.Group))
	expect(parentKind, "Progressing", unseen)
	expect(rule, "Progressing", unseen)
	expectOnce := func(ref, ready, want string) {
		t.Helper()
		e.Kubectl("wait", "--for=condition=Ready="+ready, ref)
		expect(e.Get(ref), want, e.Kubectl("get", ref, "-o", "jsonpath={.status.conditions[0].message}"))
	}

	b := e.StartBrood("--child-kinds=Pod")
	expectOnce(parentKind.Ref(), "False", "Degraded")
	expectOnce(rule.Ref(), "False", "Degraded")

	b.Kill()
	expect(e.Patch(parentKind.Ref(), "spec: {when: null}"), "Progressing", unseen)
	expect(e.Patch(rule.Ref(), "spec: {rules: [{state: Ready}]}"), "Progressing", unseen)
	b.Start()
	expectOnce(parentKind.Ref(), "True", "Healthy")
	expectOnce(rule.Ref(), "True", "Healthy")
}

// argoCD installs the health checks, and returns a function that compares an object's health with the wanted one.
func argoCD(t *testing.T, e *harness.Env) func(object harness.Object, want, wantMessage string) {
	t.Helper()
	e.Create(harness.NewObject("v1", "ConfigMap", "argocd-cm"))
	e.Kubectl("patch", "configmap", "argocd-cm", "--patch-file", "deploy/argocd/health.yaml")
	var settings corev1.ConfigMap
	e.Get("configmap/argocd-cm").Into(&settings)
	return func(object harness.Object, want, wantMessage string) {
		t.Helper()
		script := settings.Data["resource.customizations.health.brood.dev_"+object.GetKind()]
		if got, message := assess(t, script, object); got != want || message != wantMessage {
			t.Errorf("got %s: %q, want %s: %q, for %s with %s", got, message, want, wantMessage, object.Ref(), object.Field("status"))
		}
	}
}

// assess runs a health check as Argo CD documents it: the object is the global
// obj, no library is open, and the result is a table.
func assess(t *testing.T, script string, object harness.Object) (status, message string) {
	t.Helper()
	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	vm.SetGlobal("obj", toLua(vm, object.Object))
	if err := vm.DoString(script); err != nil {
		t.Fatal(err)
	}
	result := vm.Get(-1)
	return vm.GetField(result, "status").String(), vm.GetField(result, "message").String()
}

func toLua(vm *lua.LState, value any) lua.LValue {
	table := vm.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case []any:
		for _, item := range value {
			table.Append(toLua(vm, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(vm, item))
		}
	}
	return table
}
