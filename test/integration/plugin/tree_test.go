package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestTreeShowsDescendantsNestedParentsAndOtherNamespaces(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	far := e.NewNamespace()
	b := e.NewBrood()
	b.Namespaces = append(b.Namespaces, far.Namespace)
	b.Start()
	e.StartNode(nil)
	e.Create(harness.Parent("shop"), harness.Deployment("web", "shop").Behave("pull-error"),
		harness.Parent("data").ChildOf("shop").With("spec: {childNamespaces: [%s]}", far.Namespace))
	for i := range 9 {
		e.Create(harness.ConfigMap(fmt.Sprint("page-", i), "shop"))
	}
	far.Create(harness.ConfigMap("schema", "data").Label(harness.ParentNamespaceLabel, e.Namespace))
	e.WaitProgress("shop", "Degraded", "10/11")

	expect(t, plugin(e, "tree", "shop"), 0, `^Parent/shop +Degraded +\S+ +10/11`, `^├─ 9 × ConfigMap +Ready`,
		`─ Deployment/web +Degraded`, `└─ ReplicaSet/web-\w+ `, `   └─ Pod/web-\S+ +Degraded +\S+ +ImagePullBackOff`,
		`─ Parent/data +Ready`, `└─ ConfigMap/schema in `+far.Namespace+` +Ready`)
	expect(t, plugin(e, "tree", "parent", "shop", "--all"), 0, `ConfigMap/page-8`)
	expect(t, plugin(e, "tree", "shop", "-o", "mermaid"), 0, `^flowchart LR`, `"Deployment/web<br>Degraded"`)
	seen := decode[struct {
		State    string
		Children []struct{ Kind, Name string }
	}](t, e.KubectlBrood("tree", "parents.brood.dev/shop", "-o", "json"))
	if seen.State != "Degraded" || len(seen.Children) != 11 {
		t.Errorf("got %+v, want Degraded with 11 children", seen)
	}
	expect(t, plugin(e, "why", "shop"), 0, `^Pod/web-\S+ cannot pull its image`, `container \w+ cannot start`, `of Deployment/web`)
	expect(t, plugin(e, "why", "pod/"+e.List("pods", "")[0].GetName()), 0, `not counted by Parent/shop, because it descends from Deployment/web`)
	expect(t, plugin(e, "why", "data"), 0, `^Parent/data is Ready`, `is counted by Parent/shop`)
	expect(t, plugin(far, "why", "cm/schema"), 0, `is counted by Parent/data in `+e.Namespace)
}

func TestTreeFollowsChangesUntilTheParentIsDeleted(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Run))
	tree := start(t, e, "tree", "web", "-w")
	tree.waitOutput(`Pod/a +Running`, `has not yet written a status`)
	e.SetPod("a", node.Fail)
	tree.waitOutput(`Pod/a +Failed`)
	e.Delete("parent/web")
	expect(t, tree.result(), 1, `Parent/web was deleted`)
}

func TestTreeEndsInACycleOfParents(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("hen").ChildOf("egg"), harness.Parent("egg").ChildOf("hen"))
	expect(t, plugin(e, "tree", "hen"), 0, `^Parent/hen +Unknown.*cycle`, `Parent/egg`)
}

func TestWhyFindsPodsThatLackTheLabel(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	e.Create(harness.Parent("web"), harness.Deployment("web", "other").Behave("crash-loop").ChildOf("web"))
	e.Eventually(func() error {
		return lacking(e.KubectlBrood("why", "web"), []string{`^Pod/web-\S+ keeps crashing`, `kubectl logs pod/web-`})
	})
}

func TestWhySaysWhyAnObjectIsNotCounted(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	far := e.NewNamespace()
	e.Create(harness.Parent("web"), harness.NewObject("v1", "ConfigMap", "plain"), harness.ConfigMap("typo", "wep"), harness.ConfigMap("empty", ""),
		harness.NewObject("v1", "Endpoints", "echo").ChildOf("web"))
	far.Create(harness.ConfigMap("foreign", "web").Label(harness.ParentNamespaceLabel, e.Namespace))
	owner := e.Create(harness.NewObject("v1", "ConfigMap", "owner"))
	e.Create(harness.ConfigMap("owned", "web").ControlledBy(owner))

	expect(t, plugin(e, "why", "cm/plain"), 0, `not counted, because it has no label brood.dev/parent`)
	expect(t, plugin(e, "why", "cm/typo"), 0, `there is no Parent "wep" in namespace`)
	expect(t, plugin(e, "why", "cm/empty"), 0, `its label brood.dev/parent is empty`)
	expect(t, plugin(e, "why", "endpoints/echo"), 0, `only copies the labels`)
	expect(t, plugin(far, "why", "cm/foreign"), 0, `not in the parent's childNamespaces`)
	expect(t, plugin(e, "why", "cm/owned"), 0, `is counted by Parent/web`)
	expect(t, plugin(e, "why", "cm/absent"), 1, `there is no ConfigMap "absent"`)
	expect(t, plugin(e, "tree", "cm/plain"), 0, `^ConfigMap/plain +Ready`, `no kind of parent.*kubectl brood why cm/plain`)
	expect(t, plugin(e, "wait", "absent"), 1, `there is no Parent "absent"`)
	// Completion gives up on a slow server.
	e.Until("the name is completed", func() bool { return strings.HasPrefix(plugin(e, "__complete", "tree", "w").Stdout, "web\n") })
	e.Until("a kind is resolved", func() bool {
		return strings.HasPrefix(plugin(e, "__complete", "tree", "Parents/w").Stdout, "Parents/web\n")
	})
}

func TestChildrenSendNoEscapeCodes(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	const codes = `\e]0;title\a\e[2J\x9b31m\u202e`
	e.Create(harness.Parent("web"), harness.Pod("a", "web").With(`status: {phase: Failed, reason: "Bad%s", message: "boom%s"}`, codes, codes),
		harness.NewObject("rbac.authorization.k8s.io/v1", "Role", "name\x1b[2J").ChildOf("web"))
	e.WaitProgress("web", "Failed", "1/2")
	for _, command := range []string{"tree", "tree -o json", "tree -o mermaid", "why", "why -o json", "wait", "wait -o json"} {
		got := plugin(e, append(strings.Fields(command), "web")...)
		if !strings.Contains(got.Stdout, "Failed") || strings.ContainsAny(got.Stdout+got.Stderr, "\x1b\a\u009b\u202e") {
			t.Errorf("%s printed %q", command, got.Stdout+got.Stderr)
		}
	}
}
