package status_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// middleman returns a labelled Pod whose controller is of a kind that is not
// watched, and is in turn controlled by a labelled ConfigMap.
func middleman(e *harness.Env, label, parent string) harness.Object {
	top := e.Create(harness.NewObject("v1", "ConfigMap", "top").Label(label, parent))
	middle := e.Create(harness.NewObject("v1", "ServiceAccount", "middle").Label(label, parent).ControlledBy(top))
	return harness.Pod("a", "").With("metadata: {labels: null}").Label(label, parent).ControlledBy(middle).After(node.Run)
}

func TestForbiddenControllerIsReadOnceThatIsAllowed(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.NewBrood("--child-kinds=Pod,ConfigMap")
	forbidden := b.Proxy.Fail(proxy.Resource("serviceaccounts"), http.StatusForbidden)
	e.Create(middleman(e, harness.ParentLabel, "web"), harness.Parent("web"))
	b.Start()
	e.WaitStatus("web", func(s harness.Status) bool { return s.Counts["total"] == 2 })
	forbidden.Lift()
	e.WaitProgress("web", "Ready", "1/1")
}

func TestLookupsGoWithTheirParentKind(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	shop, journal := e.InstallKind("Shop"), filepath.Join(t.TempDir(), "journal")
	kind := e.Create(e.ParentKind(shop, "shop").With(`spec: {childKinds: [Pod, ConfigMap]}`))
	e.Create(middleman(e, "shop", "corner"), shop.New("corner"))
	e.StartBrood("--child-kinds=Pod", "--journal="+journal)
	e.WaitField(shop.Ref("corner"), "status.brood.progress", "1/1")
	e.Delete(kind.Ref())
	e.Until("the lookups have left the index", func() bool {
		text, err := os.ReadFile(journal)
		return err == nil && strings.Contains(string(text), `"Delete":[{"Controllers"`)
	})
}

// It runs apart from other tests, since it breaks discovery for every client.
func TestAPIServiceThatFailsQueuesNoUnrelatedParent(t *testing.T) {
	e := harness.New(t)
	// The metric also counts the odd sync of the parent that Settle makes, so it takes many to tell.
	const parents = 20
	b := e.StartBrood("--child-kinds=ConfigMap")
	for i := range parents {
		name := fmt.Sprint("web-", i)
		e.Create(harness.ConfigMap(name, name), harness.Parent(name))
		e.WaitPhase(name, "Ready")
	}
	b.Settle()
	syncs := b.Metric("brood_status_writes_total", `result="skipped"`)

	group := e.Namespace + ".example.com"
	service := e.Create(harness.NewObject("apiregistration.k8s.io/v1", "APIService", "v1."+group).
		With(`spec: {group: %s, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: %s, name: absent}}`, group, e.Namespace))
	e.Until("Brood has noticed", func() bool { return strings.Contains(b.Log(), "discovery of "+group+" fails") })
	b.Settle()
	if more := b.Metric("brood_status_writes_total", `result="skipped"`) - syncs; more >= parents/2 {
		t.Errorf("%d parents had %v more syncs", parents, more)
	}
	e.Delete(service.Ref())
	e.Until("discovery works again", func() bool {
		_, _, err := e.Client.Discovery().ServerGroupsAndResources()
		return err == nil
	})
}
