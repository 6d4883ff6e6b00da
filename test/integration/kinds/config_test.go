package kinds

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func (f *fixture) configFile(state string) string {
	return f.WriteFile("brood.yaml", fmt.Sprintf(`
apiVersion: brood.dev/v1alpha1
kind: ParentKind
metadata: {name: from-file}
spec:
  parent: {apiVersion: %s/v1, kind: Widget}
  label: %s
  childKinds: [Pod]
  statusTemplate: {state: %q}
---
apiVersion: brood.dev/v1alpha1
kind: HealthRule
metadata: {name: from-file}
spec:
  kind: Pod
  rules: [{when: object.status.phase == "Failed", state: Suspended}]
`, f.widgets.Group, label, state))
}

func TestConfigServesAKindWithRightsInOneNamespaceOnly(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	f.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: brood}
rules: [{apiGroups: ["", brood.dev, %s], resources: ["*"], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: brood}
subjects: [{kind: ServiceAccount, name: brood}]`, f.widgets.Group)
	f.brood.User, f.brood.Namespaces = f.ServiceAccount("brood"), []string{f.Namespace}
	f.brood.Args = append(f.brood.Args, "--config="+f.configFile("${= phase }"))
	f.Create(pod("a", "w", node.Fail))
	w := f.widget("w", `{}`)
	f.brood.Start()

	f.WaitField(w, "status.state", "Suspended")
	f.brood.ExpectNoWrites(f.brood.Restart)
	if log := f.brood.Log(); strings.Contains(log, "forbidden") {
		t.Errorf("Brood complains of rights that it was set up to do without:\n%s", log)
	}
}

func TestConfigComesBeforeTheCluster(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	kind, w := f.serve(`{statusTemplate: {state: cluster}}`), f.widget("w", `{}`)
	rule := f.Create(f.HealthRule("pods", "Pod").With(`spec: {rules: [{state: Ready}]}`)).Ref()
	f.brood.Args = append(f.brood.Args, "--config="+f.configFile("file"))
	f.brood.Start()

	f.WaitField(w, "status.state", "file")
	f.WaitVerdict(kind, "Conflict", "from-file")
	f.WaitVerdict(rule, "Conflict", "from-file")
}

func TestNamesakeOfAParentKindFromConfigHasItsOwnStatus(t *testing.T) {
	f := prepare(t)
	gadgets := f.Kind("Gadget")
	f.Create(f.widgets.CRD(), gadgets.CRD())
	namesake := f.Create(f.ParentKind(gadgets, label).With(`spec: {childKinds: [Pod]}`))
	config, err := os.ReadFile(f.configFile("${= phase }"))
	f.Must(err)
	f.brood.Args = append(f.brood.Args, "--config="+f.WriteFile("namesake.yaml", strings.ReplaceAll(string(config), "from-file", namesake.GetName())))
	f.brood.Start()
	f.WaitVerdict(namesake.Ref(), "Accepted", "Gadget")
}

func TestConfigThatDoesNotWorkIsLoggedAndTheRestGoesOn(t *testing.T) {
	f := prepare(t)
	f.brood.Args = append(f.brood.Args, "--config="+f.configFile("${= phase }"))
	f.brood.Start()
	f.Create(harness.Parent("p"), harness.Pod("a", "p").After(node.Fail))
	f.WaitPhase("p", "Suspended")
	f.Until("the log names the missing kind", func() bool { return strings.Contains(f.brood.Log(), "no kind Widget") })

	f.Create(f.widgets.CRD())
	f.WaitField(f.widget("w", `{}`), "status.state", "Pending")
}

func TestMisspeltFieldInConfigStopsBroodAndIsNamed(t *testing.T) {
	f := prepare(t)
	file := f.WriteFile("typo.yaml", "apiVersion: brood.dev/v1alpha1\nkind: ParentKind\nmetadata: {name: a}\nspec: {lable: x}\n")
	f.brood.Args = []string{"--config=" + file}
	f.brood.Launch()
	if code, log := f.brood.WaitExit(), f.brood.Log(); code == 0 || !strings.Contains(log, "typo.yaml") || !strings.Contains(log, "spec.lable") {
		t.Errorf("exit status %d, and the log:\n%s", code, log)
	}
}
