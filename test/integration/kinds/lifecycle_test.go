package kinds

import (
	"net/http"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestParentKindIsAddedChangedAndRemovedAtRunTime(t *testing.T) {
	f := start(t)
	w := f.widget("w", `{}`)
	f.Create(pod("a", "w", node.Run), harness.NewObject("v1", "ConfigMap", "c").Label(label, "w"))
	watches := f.brood.Metric("brood_watches")

	kind := f.serve(`{statusTemplate: {progress: "${= progress }"}}`)
	f.WaitField(w, "status.progress", "0/1")

	f.Patch(kind, `spec: {childKinds: [pods, cm], statusTemplate: {state: "${= phase }"}}`)
	expect(t, f.WaitField(w, "status.progress", "1/2"), "status.state", "Running")
	f.WaitVerdict(kind, "Accepted")

	f.Delete(kind)
	f.Until("its watches have ended", func() bool { return f.brood.Metric("brood_watches") == watches })
	f.brood.ExpectNoWrites(func() { f.SetPod("a", node.Fail) })
	expect(t, f.Get(w), "status.state", "Running")

	f.serve(stateTemplate)
	f.WaitField(w, "status.state", "Failed")
}

func TestQueueIsNotEmptyWhileAParentKindsStatusIsOwed(t *testing.T) {
	f := start(t)
	refusal := f.brood.Proxy.Fail(proxy.And(proxy.StatusWrites, proxy.Resource("parentkinds")), http.StatusInternalServerError)
	kind := f.serve(`{}`)
	f.Until("the write is retried", func() bool { return refusal.Hits() > 1 })
	if depth := f.brood.Metric("brood_queue_depth"); depth != 1 {
		t.Errorf("the depth is %.0f, want 1", depth)
	}
	refusal.Lift()
	f.WaitVerdict(kind, "Accepted")
	f.brood.Settle()
}

func TestParentAndLabelAreImmutable(t *testing.T) {
	f := prepare(t)
	kind := f.serve(`{}`)
	for _, patch := range []string{`{"spec": {"label": "other"}}`, `{"spec": {"label": null}}`, `{"spec": {"parent": {"kind": "Other"}}}`} {
		if r := f.Run(f.Command("kubectl", "patch", kind, "--type=merge", "-p", patch)); !strings.Contains(r.Stderr, "immutable") {
			t.Errorf("%s: got %+v, want a refusal", patch, r)
		}
	}
}

func TestOlderOfTwoParentKindsWinsUntilItIsDeleted(t *testing.T) {
	f := start(t)
	w := f.widget("w", `{}`)
	older := f.serve(`{statusTemplate: {by: older}}`)
	f.WaitVerdict(older, "Accepted")
	// Its name sorts first, and it is likely made in the same second.
	younger := f.Create(f.parentKind.With(`{metadata: {name: a-%s}, spec: {statusTemplate: {by: younger}}}`, f.Namespace)).Ref()

	f.WaitVerdict(younger, "Conflict", f.parentKind.GetName())
	f.brood.ExpectNoWrites(f.brood.Restart)
	expect(t, f.Get(w), "status.by", "older")

	f.Patch(older, `spec: {when: "1 +"}`)
	f.WaitVerdict(older, "Invalid")
	f.brood.Settle()
	expect(t, f.Get(w), "status.by", "older")

	f.Delete(older)
	f.WaitField(w, "status.by", "younger")
	f.WaitVerdict(younger, "Accepted")
}

func TestWhenLeavesOtherParentsAlone(t *testing.T) {
	f := start(t)
	legacy, bare, managed := f.widget("legacy", `spec: {managed: false}`), f.widget("bare", `{}`), f.widget("managed", `spec: {managed: true}`)
	kind := f.serve(`{when: parent.spec.managed, statusTemplate: {state: "${= phase }"}}`)
	f.WaitField(managed, "status.state", "Pending")
	f.WaitVerdict(kind, "Accepted")
	expect(t, f.Get(legacy), "status", "")
	expect(t, f.Get(bare), "status", "")

	f.Patch(managed, `spec: {managed: false}`)
	f.Patch(legacy, `spec: {managed: true}`)
	f.WaitField(legacy, "status.state", "Pending")
	f.brood.ExpectNoWrites(func() { f.Create(pod("a", "managed", node.Fail)) })

	f.Patch(bare, `spec: {managed: perhaps}`)
	f.WaitVerdict(kind, "ExpressionFailed", "/bare", "spec.when")
}

func TestMinChildrenFollowsTheParentsSpec(t *testing.T) {
	f := start(t)
	kind := f.serve(`{minChildren: "${= parent.spec.size }"}`)
	f.Create(pod("a", "w", node.Succeed))
	w := f.widget("w", `spec: {size: 2}`)
	expect(t, f.WaitField(w, "status.brood.progress", "1/1"), "status.brood.phase", "Pending")

	f.Patch(w, `spec: {size: 1}`)
	f.WaitField(w, "status.brood.phase", "Succeeded")

	f.Patch(w, `spec: {size: many}`)
	if got := f.WaitField(w, "status.brood.phase", "Unknown").Field("status.brood.message"); !strings.Contains(got, "spec.minChildren") {
		t.Errorf("the message %q does not name the field", got)
	}
	f.WaitVerdict(kind, "ExpressionFailed", "/w", "spec.minChildren")

	f.Patch(kind, `spec: {minChildren: 3}`)
	f.WaitField(w, "status.brood.phase", "Pending")
	f.WaitVerdict(kind, "Accepted")
}

func TestClusterScopedParentHasChildrenFromListedNamespaces(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD().With(`spec: {scope: Cluster}`))
	f.brood.Start()
	other, name := f.NewNamespace(), f.Namespace
	w := f.widget(name, `{}`)
	f.Create(pod("a", name, node.Succeed))
	other.Create(pod("a", name, node.Fail))

	kind := f.serve(`{childNamespaces: [%s]}`, f.Namespace)
	expect(t, f.WaitField(w, "status.brood.phase", "Succeeded"), "status.brood.progress", "1/1")

	f.Patch(kind, `spec: {childNamespaces: ["*"]}`)
	expect(t, f.WaitField(w, "status.brood.phase", "Failed"), "status.brood.progress", "1/2")
	other.Delete("pod/a")
	f.WaitField(w, "status.brood.phase", "Succeeded")

	f.Patch(kind, `spec: {children: [{name: a, job: {image: app}}]}`)
	f.WaitVerdict(kind, "Invalid", "spec.children", "cluster-scoped")
}

func TestKindsThatShareALabelShareItsWatches(t *testing.T) {
	f := start(t)
	gadgets := f.InstallKind("Gadget")
	// A parent that saw the Pod Pending would open a watch to explain it.
	f.Create(pod("a", "same", node.Run))
	kind, w := f.serve(stateTemplate), f.widget("same", `{}`)
	f.WaitVerdict(kind, "Accepted")
	watches := f.brood.Metric("brood_watches")

	g := f.Create(f.ParentKind(gadgets, label).With(`spec: {childKinds: [Pod]}`).With("spec: "+stateTemplate), gadgets.New("same")).Ref()
	f.WaitField(w, "status.state", "Running")
	f.WaitField(g, "status.state", "Running")
	if added := f.brood.Metric("brood_watches") - watches; added != 1 {
		t.Errorf("the second kind added %v watches, want only that of its parents", added)
	}

	f.Delete(kind)
	f.Until("the first kind's watch has ended", func() bool { return f.brood.Metric("brood_watches") == watches })
	f.SetPod("a", node.Fail)
	f.WaitField(g, "status.state", "Failed")
}

func TestParentOfAnotherKindCountsAsAChild(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	f.brood.Args = []string{"--child-kinds=" + f.widgets.String()}
	f.brood.Start()
	f.serve(`{}`)
	f.Create(harness.Parent("top"), pod("a", "w", node.Run), f.widgets.New("w").ChildOf("top"))
	f.WaitField(f.widgets.Ref("w"), "status.brood.phase", "Running")
	f.WaitStatus("top", func(s harness.Status) bool { return s.Phase == "Running" })

	f.SetPod("a", node.Succeed)
	f.WaitStatus("top", func(s harness.Status) bool { return s.Phase == "Succeeded" && s.Progress == "1/1" })

	f.Create(pod("b", "w", node.Fail))
	f.WaitStatus("top", func(s harness.Status) bool { return s.Phase == "Failed" })
}

func TestKubectlGetShowsWhatIsWrong(t *testing.T) {
	f := prepare(t)
	f.brood.Start()
	kind := f.serve(`{}`)
	f.WaitVerdict(kind, "UnknownKind")
	row := strings.Join(strings.Fields(f.Kubectl("get", kind, "--no-headers")), " ")
	if want := "Widget False UnknownKind spec.parent: the server has no kind Widget"; !strings.Contains(row, want) {
		t.Errorf("got %q, want it to hold %q", row, want)
	}
}

func TestWhyBlamesAnInvalidParentKindAndAsksForNoLabel(t *testing.T) {
	f := start(t)
	f.WaitVerdict(f.serve(`{statusTemplate: {ready: "${= counts.redy }"}}`), "Invalid")
	if why := f.KubectlBrood("why", f.widget("w", `{}`)); !strings.Contains(why, "redy") || strings.Contains(why, "no label") {
		t.Errorf("why says:\n%s", why)
	}
}
