package status_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestRelabelledChildCorrectsBothParents(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		b.Start()
		e.Create(harness.Parent("old"), harness.Parent("new"), harness.Pod("a", "old").After(node.Fail))
		e.WaitPhase("old", "Failed")

		e.Patch("pod/a", `metadata: {labels: {%s: new}}`, harness.ParentLabel)
		e.WaitProgress("old", "Pending", "0/0")
		e.WaitProgress("new", "Failed", "0/1")

		e.Patch("pod/a", `metadata: {labels: null}`)
		e.WaitProgress("new", "Pending", "0/0")
	})
}

func TestChildCountsOnceItsParentAppears(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		e.Create(harness.ConfigMap("listed", "late"))
		b.Start()
		e.Create(harness.ConfigMap("watched", "late"))
		b.Settle()
		e.Create(harness.Parent("late"))
		e.WaitProgress("late", "Ready", "2/2")
	})
}

func TestSuccessorShowsNeitherOldChildNorOldWrite(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		old := e.Create(harness.Parent("web"))
		e.Create(harness.Pod("lingers", "web").ControlledBy(old).After(node.Fail).With(`metadata: {finalizers: [example.com/keep]}`))
		held := b.Proxy.Hold(proxy.First(1, proxy.StatusWrites))
		b.Start()
		e.Until("the write is in flight", func() bool { return held.Hits() == 1 })
		if body := string(b.Writes()[0].Body); !strings.Contains(body, "lingers") {
			t.Fatalf("the held write does not name the failed child: %s", body)
		}

		e.Delete("parent/web")
		parents := e.Record("parents")
		e.Create(harness.Parent("web"))
		held.Lift()
		e.Until("the old write has arrived", func() bool { return b.Writes()[0].Code != 0 })
		e.WaitProgress("web", "Pending", "0/0")
		b.Settle()
		wantOnly(t, parents.Statuses("web"), "Pending")
	})
}

func TestSimilarNamesDoNotMix(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		other := e.NewNamespace()
		b.Namespaces = append(b.Namespaces, other.Namespace)
		e.Create(harness.Parent("web"), harness.Parent("web-2"), harness.ConfigMap("nobody-1", ""), harness.ConfigMap("a", "web"))
		b.Start()
		e.Create(harness.ConfigMap("nobody-2", ""), harness.ConfigMap("b", "web-2"), harness.ConfigMap("c", "web-2"))
		other.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Fail))

		other.WaitProgress("web", "Failed", "0/1")
		e.WaitProgress("web-2", "Ready", "2/2")
		b.Settle()
		e.WaitProgress("web", "Ready", "1/1")
	})
}

func TestLabelMayHoldTheUID(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	long := e.Create(harness.Parent(strings.Repeat("long", 25)))
	if s := e.WaitPhase(long.GetName(), "Pending"); !strings.Contains(s.Message, string(long.GetUID())) {
		t.Errorf("message %q does not suggest the UID, though the name fits no label", s.Message)
	}
	short := e.Create(harness.Parent("short"))
	e.Create(
		harness.ConfigMap("a", string(long.GetUID())),
		harness.ConfigMap("b", string(short.GetUID())),
		harness.ConfigMap("c", "short"),
	)
	e.WaitProgress(long.GetName(), "Ready", "1/1")
	e.WaitProgress("short", "Ready", "2/2")
}

func TestChildInAnotherNamespaceCountsOnlyIfInvited(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	other := e.NewNamespace()
	other.Create(
		harness.Parent("web"),
		harness.Pod("guest", "web").Label(harness.ParentNamespaceLabel, e.Namespace).After(node.Fail),
		harness.ConfigMap("local", "web"),
	)
	e.Create(harness.Parent("web"), harness.ConfigMap("own", "web"))
	b := e.NewBrood()
	b.Namespaces = append(b.Namespaces, other.Namespace)
	b.Start()
	e.WaitProgress("web", "Ready", "1/1")
	other.WaitProgress("web", "Ready", "1/1")

	e.Patch("parent/web", `spec: {childNamespaces: [%s]}`, other.Namespace)
	if s := e.WaitProgress("web", "Failed", "1/2"); s.Problems[0].Namespace != other.Namespace {
		t.Errorf("problems are %+v, want the guest in %s", s.Problems, other.Namespace)
	}
	e.Patch("parent/web", `spec: {childNamespaces: null}`)
	e.WaitProgress("web", "Ready", "1/1")
}

// It runs alone, as its Brood watches the whole cluster.
func TestClusterScopedChildNeedsOnlyTheNamespaceLabel(t *testing.T) {
	e := harness.New(t)
	role := func(name string) harness.Object {
		return harness.NewObject("rbac.authorization.k8s.io/v1", "ClusterRole", e.Namespace+name).ChildOf("web")
	}
	e.Create(harness.Parent("web"), role("-homeless"))
	child := e.Create(role("-child").Label(harness.ParentNamespaceLabel, e.Namespace))
	b := e.NewBrood()
	b.Namespaces = nil
	b.Start()
	s := e.WaitProgress("web", "Ready", "1/1")
	if diff := cmp.Diff([]string{"ClusterRole.rbac.authorization.k8s.io"}, s.Kinds); diff != "" {
		t.Errorf("kinds (-want +got):\n%s", diff)
	}
	e.Delete(child.Ref())
	e.WaitProgress("web", "Pending", "0/0")
}

func TestBookkeepingKindsAreNeverCounted(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(
		harness.Parent("web"),
		harness.NewObject("v1", "Service", "web").ChildOf("web").With(`spec: {selector: {app: web}, ports: [{port: 80}]}`),
		harness.NewObject("v1", "Event", "note").ChildOf("web").With(`involvedObject: {namespace: %s}`, e.Namespace),
		harness.NewObject("apps/v1", "ControllerRevision", "web-1").ChildOf("web").With(`{revision: 1, data: {a: b}}`),
	)
	e.Until("the Service's label has been inherited", func() bool {
		return len(e.List("endpoints", harness.ParentLabel)) == 1 && len(e.List("endpointslices", harness.ParentLabel)) == 1
	})
	e.StartBrood()
	if s := e.WaitProgress("web", "Ready", "1/1"); !slices.Equal(s.Kinds, []string{"Service"}) {
		t.Errorf("kinds are %v, want only Service", s.Kinds)
	}
}

func TestSecretsAndConfigMapsAreReadAsMetadataOnly(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"),
			harness.NewObject("v1", "Secret", "b").ChildOf("web").With(`stringData: {password: example}`))
		b.Start()
		e.WaitProgress("web", "Ready", "2/2")
		for _, r := range b.Proxy.Requests(proxy.Resource("secrets", "configmaps")) {
			if !strings.Contains(r.Accept, "as=PartialObjectMetadata") {
				t.Errorf("%s accepts %q, which is the whole object", r, r.Accept)
			}
		}
	})
}

func TestWhatAPodOwnsDoesNotCountBesideIt(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood()
	parents := e.Record("parents")
	e.Create(harness.Parent("web").With(`spec: {minChildren: 3}`))
	for _, name := range []string{"a", "b"} {
		pod := e.Create(harness.Pod(name, "web").With(`spec: {restartPolicy: Always}`).After(node.Run))
		e.Create(harness.ConfigMap(name, "web").With(`metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: %s, uid: %s}]}`, name, pod.GetUID()))
	}
	e.Until("all four are indexed", func() bool { return b.Metric("brood_index_rows", `"children"`) == 4 })
	b.Settle()
	e.WaitProgress("web", "Pending", "2/2")
	wantOnly(t, parents.Statuses("web"), "Pending")
}
