package declared

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

// withNeighbour starts a Brood that also serves a second namespace.
func withNeighbour(t *testing.T) (e, neighbour env, b *harness.Brood) {
	e = newEnv(t)
	neighbour = env{e.NewNamespace(), t}
	b = e.newBrood(fewKinds + ",Secret")
	b.Namespaces = append(b.Namespaces, neighbour.Namespace)
	b.Start()
	return e, neighbour, b
}

func TestCreatesThatHangInOneNamespaceHoldUpNoOther(t *testing.T) {
	const stuck = 40
	e, neighbour, b := withNeighbour(t)
	hanging := b.Proxy.Hold(podCreates)
	for i := range stuck {
		neighbour.declare(fmt.Sprint("p", i), `{name: a, `+pod+`}`)
	}
	e.Until("every worker has a create that hangs", func() bool { return hanging.Hits() >= 8 })
	e.Create(harness.Parent("quiet"), harness.ConfigMap("a", "quiet"))
	if e.WaitPhase("quiet", "Ready"); hanging.Hits() >= stuck {
		t.Errorf("the quiet parent had to wait for %d creates to time out", hanging.Hits())
	}
}

func TestFinalizerInAnotherNamespaceIsNoConcernOfAParent(t *testing.T) {
	e, neighbour, b := withNeighbour(t)
	e.declare("p", `{name: a, `+configMap+`}`)
	e.WaitPhase("p", "Ready")
	e.Until("the sweep has passed the Secrets", func() bool {
		return len(b.Proxy.Requests(proxy.And(proxy.Verb("list"), proxy.Resource("statefulsets")))) > 0
	})
	b.Settle()
	b.Proxy.Forget()
	rows := b.Metric("brood_index_rows", `table="children"`)
	neighbour.Create(harness.NewObject("v1", "Secret", "planted").ChildOf("p").Label("brood.dev/parent-namespace", e.Namespace).Label(childLabel, "a").
		With(`metadata: {finalizers: [%s], ownerReferences: [{apiVersion: brood.dev/v1alpha1, kind: Parent, name: other, uid: other, controller: true}]}`, finalizer))
	t.Cleanup(func() { neighbour.Patch("secret/planted", `metadata: {finalizers: null}`) })
	e.Until("Brood has seen the Secret", func() bool { return b.Metric("brood_index_rows", `table="children"`) > rows })

	e.Create(harness.ConfigMap("b", "p"))
	e.WaitProgress("p", "Ready", "2/2")
	if sent := b.Proxy.Requests(proxy.Name("planted")); len(sent) > 0 {
		t.Errorf("Brood sent %s", sent[0])
	}
}

func TestParentsPastANamespacesLimitAreUnknownUntilThereIsRoom(t *testing.T) {
	e, neighbour, b := withNeighbour(t)
	// Forty-eight of these fit. They are listed in the order of their names, and so the newest first.
	large := func(name string) harness.Object {
		parent := harness.Parent(name).With(`spec: {minChildren: 0}`)
		e.Must(unstructured.SetNestedField(parent.Object, strings.Repeat("x", 64<<20/48-1000), "spec", "defaults", "image"))
		return parent
	}
	var newest harness.Object
	for i := range 48 {
		newest = neighbour.Create(large(fmt.Sprint("old-", i)))
	}
	e.Until("the next second has begun", func() bool { return time.Since(newest.GetCreationTimestamp().Time) > time.Second })
	neighbour.Create(large("new"))
	neighbour.waitProblem("new", "Unknown", "64 MiB")
	neighbour.WaitPhase("old-47", "Ready")
	e.Create(harness.Parent("small").With(`spec: {minChildren: 0}`))
	e.WaitPhase("small", "Ready")
	b.ExpectNoWrites(b.Restart)

	neighbour.Delete("parents/old-0")
	neighbour.WaitPhase("new", "Ready")
}

func TestTypoInALongLivedTemplateIsInvalid(t *testing.T) {
	e, _ := setUp(t)
	e.declare("p", `{name: a, template: {apiVersion: v1, kind: ConfigMap, dat: {k: v}}}`)
	s := e.WaitStatus("p", func(s harness.Status) bool { return s.Phase == "Degraded" })
	if got := s.Problems[0]; got.Reason != "Invalid" || !strings.HasPrefix(got.Message, ".dat:") {
		t.Errorf("got %+v", got)
	}
}
