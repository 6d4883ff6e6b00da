package declared

import (
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// comesBack declares children that Brood would make again if it were not careful.
const comesBack = `{name: a, retries: 5, ` + pod + `}, {name: b, ` + configMap + `}`

func TestDeletedParentLeavesNoFinalizerAndMakesNothingAgain(t *testing.T) {
	for name, c := range map[string]struct {
		parent, target, cascade string
		down                    bool
	}{
		"background":        {parent: "p", cascade: "background"},
		"foreground":        {parent: "p", cascade: "foreground"},
		"orphan":            {parent: "p", cascade: "orphan"},
		"long name":         {parent: strings.Repeat("p", 80), cascade: "orphan"},
		"while down":        {parent: "p", cascade: "background", down: true},
		"orphan while down": {parent: "p", cascade: "orphan", down: true},
		"namespace":         {parent: "p", cascade: "background", target: "namespace"},
	} {
		t.Run(name, func(t *testing.T) {
			e, b := setUp(t)
			ref := e.declare(c.parent, comesBack).Ref()
			e.podOf("a")
			e.WaitProgress(c.parent, "Pending", "1/2")
			if c.target != "" {
				ref = "namespace/" + e.Namespace
			}
			if b.Settle(); c.down {
				b.Kill()
			}
			pods, configMaps := e.Record("pods"), e.Record("configmaps")
			e.Kubectl("delete", ref, "--wait=false", "--cascade="+c.cascade)
			if e.WaitGone(ref); c.down {
				b.Start()
			}
			e.waitReleased("pods")
			want := map[bool]int{true: 2}[c.cascade == "orphan"]
			e.Until("only orphans are left", func() bool { return len(e.List("pods", ""))+len(e.List("configmaps", childLabel)) == want })
			if slices.ContainsFunc(append(pods.Changes(), configMaps.Changes()...), func(c harness.Change) bool {
				return c.Type == "ADDED" && c.GetLabels()[childLabel] != ""
			}) {
				t.Error("a child was made again")
			}
		})
	}
}

func TestSuccessorStartsAfreshAndReleasesItsPredecessorsTry(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", twoPods)
	e.SetPod(e.podOf("a"), node.Succeed)
	old := e.podOf("b")
	b.Kill()
	e.Delete("parent/p")
	e.declare("p", twoPods)
	b.Start()
	e.WaitGone("pod/" + old)
	e.podOf("a")
	e.WaitProgress("p", "Pending", "0/2")
}

// serveKind makes a kind of the test's own a parent of twoPods, and starts one.
func (e env) serveKind() (parentKind harness.Object, parent harness.Object) {
	e.t.Helper()
	kind := e.InstallKind("Batch")
	e.grant("{apiGroups: [%s], resources: [batchs/status, batchs/finalizers], verbs: [patch, update]}", kind.Group)
	parentKind = e.Create(harness.NewObject("brood.dev/v1alpha1", "ParentKind", e.Namespace).With(`
spec:
  parent: {apiVersion: %s/v1, kind: Batch}
  childKinds: [ConfigMap]
  when: '!has(parent.spec.legacy)'
  children: [%s]`, kind.Group, twoPods))
	return parentKind, e.Create(kind.New("p").With("spec: {}"))
}

func TestTriesOfAParentNoLongerServedAreReleasedAndLeftRunning(t *testing.T) {
	for name, leave := range map[string]func(e env, b *harness.Brood, parentKind, parent harness.Object){
		"ParentKind deleted": func(e env, _ *harness.Brood, parentKind, _ harness.Object) { e.Delete(parentKind.Ref()) },
		"ParentKind deleted while down": func(e env, b *harness.Brood, parentKind, _ harness.Object) {
			b.Kill()
			e.Delete(parentKind.Ref())
			b.Start()
		},
		"when turns false": func(e env, _ *harness.Brood, _, parent harness.Object) { e.Patch(parent.Ref(), "spec: {legacy: true}") },
	} {
		t.Run(name, func(t *testing.T) {
			e, b := setUp(t)
			parentKind, parent := e.serveKind()
			a := e.podOf("a")
			leave(e, b, parentKind, parent)
			e.waitReleased("pods")
			e.SetPod(a, node.Succeed)
			if b.Settle(); len(e.List("pods", "")) != 1 {
				t.Errorf("%d Pods, want the one that ran", len(e.List("pods", "")))
			}
		})
	}
}

func TestInvalidParentKindKeepsItsTriesHeld(t *testing.T) {
	e, b := setUp(t)
	parentKind, _ := e.serveKind()
	a := e.podOf("a")
	e.Patch(parentKind.Ref(), "spec: {suspendWhen: 'not cel'}")
	e.WaitFor(parentKind.Ref(), func(o harness.Object) bool { return strings.Contains(o.Field("status"), "spec.suspendWhen") })
	e.SetPod(a, node.Succeed)
	e.Delete("pod/" + a)
	b.Kill()
	b.Proxy.Forget()
	b.Start()
	e.Until("the sweep has passed the Pods", func() bool {
		return len(b.Proxy.Requests(proxy.And(proxy.Verb("list"), proxy.Resource("statefulsets")))) > 0
	})
	e.Get("pod/" + a)
	e.Patch(parentKind.Ref(), "spec: {suspendWhen: null}")
	e.podOf("b")
	e.WaitGone("pod/" + a)
}
