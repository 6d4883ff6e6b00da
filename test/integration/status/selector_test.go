package status_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// withParents stands in for the role that an installation adds to "view".
const withParents = "--selector-kinds=ConfigMap,Parent.brood.dev"

func selecting(name, selector string, args ...any) harness.Object {
	return harness.Parent(name).With(`spec: {selector: `+selector+`}`, args...)
}

// released gives an object a release's label in the place of Brood's.
func released(o harness.Object, release string) harness.Object {
	return o.With(`metadata: {labels: {%s: null, release: %q}}`, harness.ParentLabel, release)
}

func TestASelectorFollowsARelease(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		e.StartNode(nil)
		other := e.NewNamespace()
		b.Namespaces = append(b.Namespaces, other.Namespace)
		other.Create(released(harness.Pod("elsewhere", "").After(node.Fail), "shop"))
		e.Create(released(topOnly("Deployment", "web"), "shop").With(`spec: {template: {metadata: {labels: {release: shop}}}}`),
			released(harness.ConfigMap("conf", ""), "shop"), released(harness.NewObject("v1", "Secret", "hidden"), "shop"),
			harness.ConfigMap("both", "shop").Label("release", "shop"), harness.ConfigMap("labelled", "shop"))
		b.Start()
		parents := e.Record("parents")
		e.Create(released(selecting("shop", `{matchLabels: {release: shop}}`), "shop").With(`spec: {childNamespaces: [%s]}`, other.Namespace),
			selecting("also", `{matchExpressions: [{key: release, operator: Exists}, {key: app, operator: NotIn, values: [x]}]}`))
		if s := e.WaitProgress("shop", "Ready", "4/4"); !slices.Equal(s.Kinds, []string{"ConfigMap", "Deployment.apps"}) {
			t.Errorf("the selector covered %v", s.Kinds)
		}
		if first := parents.Statuses("shop")[0]; first.Counts["total"] != 4 {
			t.Errorf("the first status was written before all was listed: %+v", first)
		}
		e.WaitProgress("also", "Ready", "3/3")

		behave(e, "web", node.PullError)
		waitCause(e, "shop", "Degraded", "ImagePullBackOff", "Pod/web-")
		waitCause(e, "also", "Degraded", "ImagePullBackOff", "Pod/web-")
		b.ExpectNoWrites(b.Restart)

		e.Patch("parent/shop", `spec: {selector: {matchLabels: {release: none}}}`)
		e.WaitProgress("shop", "Ready", "2/2")
		for _, write := range b.Writes() {
			if write.Resource != "parents" {
				t.Errorf("selection only observes, and yet Brood sent %s", write)
			}
		}
	})
}

func TestANamespaceJoinsTheWatchesByListsOfItsOwn(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	late := e.NewNamespace()
	b := e.NewBrood("--selector-kinds=Pod,ConfigMap", "--child-kinds=Pod")
	b.Namespaces = nil
	b.Proxy.Narrow(proxy.Resource("parents"), "labelSelector", "shown="+e.Namespace)
	// Other tests' labelled Pods would come and go among its rows.
	b.Proxy.Narrow(func(r proxy.Request) bool { return r.Resource == "pods" && !unfiltered("pods")(r) }, "fieldSelector", "metadata.namespace="+e.Namespace)
	b.Start()
	late.Create(released(harness.Pod("failed", "").After(node.Fail), "a"), released(harness.Pod("goes", ""), "a"), released(harness.ConfigMap("fine", ""), "a"))
	e.Create(selecting("first", `{matchLabels: {release: a}}`).Label("shown", e.Namespace))
	if s := e.WaitPhase("first", "Pending"); s.Message != "no children yet: nothing matches release=a" {
		t.Errorf("with no match, the message is %q", s.Message)
	}
	watches := b.Metric("brood_watches")

	b.Proxy.Forget()
	held := b.Proxy.Hold(unfiltered("pods"))
	parents := late.Record("parents")
	late.Create(selecting("second", `{matchLabels: {release: a}}`).Label("shown", e.Namespace))
	e.Until("the Pods are being listed", func() bool { return held.Hits() == 1 })
	late.Delete("pod/goes")
	e.Create(released(harness.ConfigMap("meanwhile", ""), "a"))
	e.WaitProgress("first", "Ready", "1/1")
	held.Lift()
	late.WaitProgress("second", "Failed", "1/2")
	wantOnly(t, parents.Statuses("second"), "Failed", "Degraded")
	for _, r := range b.Proxy.Requests(unfiltered("pods", "configmaps")) {
		if r.Verb != "list" || r.Namespace != late.Namespace {
			t.Errorf("a second namespace cost %s", r)
		}
	}
	if now := b.Metric("brood_watches"); now != watches {
		t.Errorf("a second namespace took the watches from %v to %v", watches, now)
	}

	rows := b.Metric("brood_index_rows", `"children"`)
	late.Delete("parent/second")
	e.Until("the namespace's rows are gone", func() bool { return b.Metric("brood_index_rows", `"children"`) <= rows-2 })
}

func TestABadSelectorIsRefusedOrNamed(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	for selector, words := range map[string]string{
		`{app: shop}`:                                                   "under matchLabels",
		`{matchLabels: {"a b": x}}`:                                     "no label key",
		`{matchLabels: {app: "a b"}}`:                                   "matchLabels.app",
		`{matchExpressions: [{key: a, operator: In}]}`:                  "need values",
		`{matchExpressions: [{key: a, operator: Exists, values: [x]}]}`: "take none",
		`{matchExpressions: [{key: a, operator: Is}]}`:                  "Unsupported value",
	} {
		if _, err := e.TryCreate(selecting("bad", selector)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want an error with %q", selector, err, words)
		}
	}
	for _, spec := range []string{`{selector: {}}`, `{selector: "${= parent.spec.selector }"}`, `{owned: true}`} {
		if _, err := e.TryCreate(e.ParentKind(e.Kind("Session"), "session").With(`spec: ` + spec)); err == nil || !strings.Contains(err.Error(), "need childKinds") {
			t.Errorf("%s without childKinds: got %v", spec, err)
		}
	}

	b := e.StartBrood(withParents)
	e.Create(selecting("dots", `{matchLabels: {a..b/c: x}}`), selecting("all", `{}`))
	e.WaitStatus("dots", func(s harness.Status) bool {
		return s.Phase == "Unknown" && strings.Contains(s.Message, "spec.selector.matchLabels")
	})
	e.WaitStatus("all", func(s harness.Status) bool { return strings.HasPrefix(s.Message, "Parent/dots") })

	b.Args = []string{"--selector-kinds=none"}
	b.Restart()
	e.WaitStatus("all", func(s harness.Status) bool {
		return s.Phase == "Unknown" && strings.Contains(s.Message, "turned off") && s.Counts["total"] > 0
	})
}

func TestWithoutTheViewRoleASelectorCoversTheChildKinds(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.NewBrood()
	b.Proxy.Fail(unfiltered("clusterroles"), http.StatusForbidden)
	e.Create(selecting("shop", `{matchLabels: {release: a}}`), released(harness.ConfigMap("conf", ""), "a"), released(harness.Pod("pod", ""), "a"),
		released(harness.NewObject("v1", "Secret", "hidden"), "a"))
	b.Start()
	e.WaitProgress("shop", "Pending", "1/2")
	b.Args = []string{"--child-kinds=ConfigMap"}
	b.Restart()
	e.WaitProgress("shop", "Ready", "1/1")
}

func TestASelectedKindThatCannotBeReadIsNotGone(t *testing.T) {
	t.Parallel()
	for _, code := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			t.Parallel()
			e := harness.New(t)
			b := e.StartBrood()
			e.Create(selecting("shop", `{matchLabels: {release: a}}`), released(harness.ConfigMap("conf", ""), "a"), released(harness.Pod("pod", "").After(node.Fail), "a"))
			e.WaitProgress("shop", "Failed", "1/2")
			parents := e.Record("parents")
			fault := b.Proxy.Fail(unfiltered("pods"), code)
			b.Restart()
			e.Until("Pods are known to be unreadable", func() bool { return b.Metric("brood_unreadable_kinds") == 1 })
			e.Create(released(harness.ConfigMap("more", ""), "a"))
			fault.Lift()
			e.WaitProgress("shop", "Failed", "2/3")
			wantOnly(t, parents.Statuses("shop"), "Failed")
		})
	}
}

func TestParentsThatSelectEachOtherFormACycle(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood(withParents)
	e.Create(released(selecting("a", `{matchLabels: {release: x}}`), "x"), released(selecting("b", `{matchLabels: {release: x}}`), "x"), released(harness.ConfigMap("conf", ""), "x"))
	for _, name := range []string{"a", "b"} {
		e.WaitStatus(name, func(s harness.Status) bool {
			return s.Phase == "Unknown" && strings.HasPrefix(s.Message, "parents form a cycle")
		})
	}
	b.Settle()
	e.Patch("parent/b", `metadata: {labels: null}`)
	e.WaitProgress("a", "Ready", "1/1")
	e.WaitProgress("b", "Ready", "2/2")
}

func TestASelectedPodTakesUpNoSlot(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	e.StartBrood()
	e.Create(released(harness.Pod("bystander", "").Behave("run"), "a"),
		selecting("flow", `{matchLabels: {release: a}}`).With(`spec: {children: [{name: step, repeat: {every: 1h}, parallelism: 1, job: {image: app}}]}`))
	e.Until("the step has started beside it", func() bool { return len(e.List("jobs", "")) == 1 })
	e.WaitProgress("flow", "Running", "1/2")
}
