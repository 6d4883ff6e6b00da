package status_test

import (
	"testing"

	lua "github.com/yuin/gopher-lua"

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

func TestArgoCDIsToldHowAParentIsDoing(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.NewObject("v1", "ConfigMap", "argocd-cm"))
	script := e.Kubectl("patch", "configmap", "argocd-cm", "--patch-file", "deploy/argocd/health.yaml",
		"-o", `jsonpath={.data.resource\.customizations\.health\.brood\.dev_Parent}`)
	expect := func(parent harness.Object, want, wantMessage string) {
		t.Helper()
		if got, message := assess(t, script, parent); got != want || message != wantMessage {
			t.Errorf("got %s: %q, want %s: %q, for %s", got, message, want, wantMessage, parent.Field("status"))
		}
	}
	const unseen = "Brood has yet to see this spec"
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
