package kinds

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestParentsCRDIsInstalledLaterRemovedAndInstalledAgain(t *testing.T) {
	f := prepare(t)
	// Another test's Widget would be offered as the kind that was meant.
	f.widgets = f.Kind("Latecomer")
	f.parentKind = f.ParentKind(f.widgets, label).With(`spec: {childKinds: [Pod]}`)
	f.brood.Start()
	kind := f.serve(stateTemplate)
	f.Create(pod("a", "w", node.Succeed))
	for range 2 {
		f.WaitVerdict(kind, "UnknownKind", "spec.parent", "Latecomer", "install its CRD")
		f.Create(f.widgets.CRD())
		f.WaitField(f.widget("w", `{}`), "status.state", "Succeeded")
		f.WaitVerdict(kind, "Accepted")
		f.RemoveKind(f.widgets)
	}
}

func TestChildsCRDIsInstalledLater(t *testing.T) {
	f := start(t)
	parts := f.Kind("Part")
	kind, w := f.serve(`{childKinds: [Pod, %s]}`, parts), f.widget("w", `{}`)
	f.WaitVerdict(kind, "UnknownKind", "spec.childKinds[1]", parts.String())

	f.Create(parts.CRD(), parts.New("p").Label(label, "w"))
	f.WaitField(w, "status.brood.progress", "0/1")
	f.WaitVerdict(kind, "Accepted")
}

func TestWrongVersionIsToldTheRightOne(t *testing.T) {
	f := start(t)
	f.WaitVerdict(f.serve(`{parent: {apiVersion: %s/v2}}`, f.widgets.Group), "UnknownKind", "it has Widget in "+f.widgets.Group+"/v1")
}

func TestInvalidParentKindSaysWhyFreezesItsParentsAndHarmsNoOther(t *testing.T) {
	f := start(t)
	gadgets := f.InstallKind("Gadget")
	g := f.Create(f.ParentKind(gadgets, label), gadgets.New("w")).Ref()
	kind, w := f.serve(stateTemplate), f.widget("w", `{}`)
	f.WaitField(w, "status.state", "Pending")

	for _, c := range []struct {
		spec  string
		words []string
	}{
		{`{statusTemplate: {state: "${= phase + }"}}`, []string{"spec.statusTemplate.state", "1:"}},
		{`{statusTemplate: {state: "${= phaze }"}}`, []string{"spec.statusTemplate.state", "phaze"}},
		{`{statusTemplate: {state: "${= phase }"}, when: "parent.spec.("}`, []string{"spec.when", "1:"}},
		{`{when: null, minChildren: lots}`, []string{"spec.minChildren", "lots"}},
		{`{minChildren: null, childKinds: [Pod, Endpoints]}`, []string{"spec.childKinds[1]", "never counted"}},
	} {
		f.Patch(kind, "spec: "+c.spec)
		f.WaitVerdict(kind, "Invalid", c.words...)
	}
	f.Create(pod("a", "w", node.Fail))
	f.WaitField(g, "status.brood.phase", "Failed")
	f.brood.Settle()
	expect(t, f.Get(w), "status.state", "Pending")

	f.Patch(kind, `spec: {childKinds: [Pod]}`)
	f.WaitField(w, "status.state", "Failed")
	f.WaitVerdict(kind, "Accepted")
}

func TestKindsWithNoStatusToKeepAreRefused(t *testing.T) {
	f := prepare(t)
	f.brood.Start()
	for _, parent := range []string{`{apiVersion: v1, kind: Secret}`, `{apiVersion: brood.dev/v1alpha1, kind: Parent}`} {
		kind := f.serve(`{parent: %s}`, parent)
		f.WaitVerdict(kind, "Invalid", "spec.parent")
		f.Delete(kind)
	}
}

func TestExpressionThatFailsForOneParentHarmsNoOther(t *testing.T) {
	f := start(t)
	kind := f.serve(`{statusTemplate: {state: "${= phase }", share: "${= 100 / parent.spec.size }"}}`)
	bad, good := f.widget("bad", `spec: {size: 0}`), f.widget("good", `spec: {size: 4}`)

	f.WaitField(good, "status.share", "25")
	f.WaitField(bad, "status.state", "Pending")
	f.WaitVerdict(kind, "ExpressionFailed", "/bad", "spec.statusTemplate.share", "division by zero")
	f.WaitWarning("bad", "ExpressionFailed", "division by zero")

	f.Patch(bad, `spec: {size: 2}`)
	f.WaitField(bad, "status.share", "50")
	f.WaitVerdict(kind, "Accepted")
}

const (
	readWidgets  = "- {apiGroups: [%[1]s], resources: [widgets], verbs: [list, watch]}\n"
	writeWidgets = "- {apiGroups: [%[1]s], resources: [widgets/status], verbs: [patch]}\n"
	readPods     = "- {apiGroups: [''], resources: [pods], verbs: [list, watch]}\n"
	readMaps     = "- {apiGroups: [''], resources: [configmaps], verbs: [list, watch]}\n"
)

func TestEachMissingPermissionIsNamedUntilItIsGranted(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	grant := f.brood.RunAs(readPods)
	f.brood.Start()
	group := f.widgets.Group
	kind := f.serve(stateTemplate)
	f.WaitVerdict(kind, "Forbidden", "grant list and watch on widgets."+group)

	grant(readPods+readWidgets, group)
	f.WaitVerdict(kind, "Forbidden", "grant patch on widgets."+group+"/status")
	w := f.widget("w", `{}`)
	f.WaitWarning("w", "Forbidden", "grant patch")

	grant(readPods+readWidgets+writeWidgets, group)
	f.WaitField(w, "status.state", "Pending")
	f.WaitVerdict(kind, "Accepted")

	f.Create(harness.NewObject("v1", "ConfigMap", "c").Label(label, "w"))
	f.Patch(kind, `spec: {childKinds: [Pod, ConfigMap]}`)
	f.WaitVerdict(kind, "Forbidden", "grant list and watch on configmaps")

	grant(readPods+readWidgets+writeWidgets+readMaps, group)
	f.WaitField(w, "status.state", "Ready")
	f.WaitVerdict(kind, "Accepted")
}

// A template leaves no trace of the children's kinds in the parent, so the
// ParentKind has to remember them.
func TestRestartUnderBrokenRBACNeverTurnsAFailedParentReady(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	group := f.widgets.Group
	grant := f.brood.RunAs(readPods+readWidgets+writeWidgets+readMaps, group)
	f.brood.Start()
	kind := f.Create(f.parentKind.With(`spec: {childKinds: null}`).With("spec: " + stateTemplate)).Ref()
	f.Create(pod("a", "w", node.Fail), harness.NewObject("v1", "ConfigMap", "c").Label(label, "w"))
	w := f.widget("w", `{}`)
	f.WaitField(w, "status.state", "Failed")
	f.WaitField(kind, "status.kinds", `["ConfigMap","Pod"]`)

	f.brood.Kill()
	grant(readWidgets+writeWidgets+readMaps, group)
	f.Until("Pods are forbidden", func() bool {
		return f.Run(f.Command("kubectl", "auth", "can-i", "list", "pods", "--as=system:serviceaccount:"+f.Namespace+":brood")).ExitCode != 0
	})
	writes := f.widgetWrites()
	for range 2 {
		f.brood.Restart()
		f.WaitVerdict(kind, "Forbidden", "pods")
		f.brood.Settle()
	}
	if f.widgetWrites() != writes {
		t.Errorf("the Widget was written while its Pods could not be read: %s", f.Get(w).Field("status"))
	}

	f.Delete("pod/a")
	grant(readPods+readWidgets+writeWidgets+readMaps, group)
	f.WaitField(w, "status.state", "Ready")
	f.WaitVerdict(kind, "Accepted")
}

func TestParentKindThatWouldPassTheWatchLimitIsToldToListItsKinds(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	kinds := slices.DeleteFunc(strings.Fields(f.Kubectl("api-resources", "--namespaced", "--verbs=list,watch", "-o=name")), func(name string) bool {
		othersCRD := strings.HasSuffix(name, ".com") || strings.HasSuffix(name, ".velero.io")
		return othersCRD || strings.HasPrefix(name, "e") || name == "controllerrevisions.apps"
	})
	f.brood.Args, f.brood.Namespaces = []string{"--child-kinds=Pod"}, []string{f.Namespace}
	for i := range 5000 / len(kinds) {
		f.brood.Namespaces = append(f.brood.Namespaces, fmt.Sprint("unused-", i))
	}
	f.brood.Start()
	kind, w := f.serve(`{childKinds: [%s]}`, strings.Join(kinds, ", ")), f.widget("w", `{}`)
	f.WaitVerdict(kind, "TooManyWatches", "5000", "spec.childKinds")
	f.brood.Settle()

	f.Patch(kind, `spec: {childKinds: [Pod]}`)
	f.WaitField(w, "status.brood.phase", "Pending")
	f.WaitVerdict(kind, "Accepted")
}
