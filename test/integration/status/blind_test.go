package status_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// These two wait a minute each. As subtests they would start last, and as tests they start first.
func TestForbiddenKindNeverTurnsAParentReady(t *testing.T) {
	t.Parallel()
	forbiddenKind(t, streamed)
}

func TestForbiddenKindNeverTurnsAParentReadyOnTheFallback(t *testing.T) {
	t.Parallel()
	forbiddenKind(t, fallback)
}

func forbiddenKind(t *testing.T, mode listMode) {
	t.Helper()
	e := harness.New(t)
	b := mode.newBrood(t, e)
	b.User = e.ServiceAccount("brood")
	allow := func(resources string) {
		e.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: brood}
rules:
- {apiGroups: [""], resources: [%s], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
- {apiGroups: [brood.dev], resources: ["*"], verbs: [get, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: brood}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: brood}
subjects: [{kind: ServiceAccount, name: brood}]`, resources)
		e.Until("the role is in force", func() bool {
			_, err := kubernetes.NewForConfigOrDie(b.User).CoreV1().Pods(e.Namespace).List(t.Context(), metav1.ListOptions{})
			return apierrors.IsForbidden(err) != strings.Contains(resources, "pods")
		})
	}

	allow("configmaps, pods")
	parents := e.Record("parents")
	e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"), harness.Pod("b", "web").After(node.Fail))
	b.Start()
	before := e.WaitProgress("web", "Failed", "1/2")

	allow("configmaps")
	b.Restart()
	e.Create(harness.Parent("other"), harness.ConfigMap("c", "other"))
	e.WaitProgress("other", "Ready", "1/1")

	blind := e.WaitPhase("web", "Unknown")
	for _, want := range []string{"Pod", "list", "watch", "pods"} {
		if !strings.Contains(blind.Message, want) {
			t.Errorf("message %q lacks %q: it should name the kind and the missing permission", blind.Message, want)
		}
	}
	if diff := cmp.Diff(before.Counts, blind.Counts); diff != "" {
		t.Errorf("counts were not kept (-before +after):\n%s", diff)
	}

	allow("configmaps, pods")
	e.WaitProgress("web", "Failed", "1/2")
	if diff := cmp.Diff([]string{"Failed", "Unknown", "Failed"}, phases(parents.Statuses("web"))); diff != "" {
		t.Errorf("phases (-want +got):\n%s", diff)
	}
}

// It waits a minute too.
func TestControllerThatCannotBeReadIsNamedAndRecovers(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood("--child-kinds=Pod,ConfigMap")
	parents := e.Record("parents")
	e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"))
	e.WaitProgress("web", "Ready", "1/1")

	outage := b.Proxy.Fail(proxy.And(proxy.ReadsOne, proxy.Resource("widgets")), http.StatusInternalServerError)
	controller := e.Create(e.InstallKind("Widget").New("w"))
	b.Restart() // so that discovery has surely seen the kind
	e.Create(harness.Pod("b", "web").ControlledBy(controller).After(node.Fail))
	if s := e.WaitProgress("web", "Unknown", "1/1"); !strings.Contains(s.Message, "cannot read Widget") {
		t.Errorf("message %q does not name the kind", s.Message)
	}
	outage.Lift()
	e.WaitProgress("web", "Failed", "1/2")
	if diff := cmp.Diff([]string{"Ready", "Unknown", "Failed"}, slices.DeleteFunc(phases(parents.Statuses("web")), func(phase string) bool { return phase == "Pending" })); diff != "" {
		t.Errorf("phases (-want +got):\n%s", diff)
	}
}

// It runs apart from other tests, since it breaks discovery for every client.
func TestAPIServiceWithNoBackendHidesNoChild(t *testing.T) {
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		widget := e.InstallKind("Widget")
		parents := e.Record("parents")
		e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"), widget.New("w").ChildOf("web"))
		b.Start()
		e.WaitProgress("web", "Pending", "1/2")

		// The child's own group is handed to a Service that does not exist.
		apiService := "apiservice/v1." + widget.Group
		e.Patch(apiService, `{metadata: {labels: null}, spec: {service: {namespace: %s, name: absent}}}`, e.Namespace)
		e.WaitFor(apiService, func(o harness.Object) bool { return strings.Contains(o.Field("status"), "ServiceNotFound") })

		// A new kind shows that Brood has read discovery since.
		gadget := e.NewNamespace().InstallKind("Gadget")
		e.Create(harness.Parent("other"), gadget.New("g").ChildOf("other").With(ready))
		e.WaitProgress("other", "Ready", "1/1")

		b.Restart()
		e.Create(harness.ConfigMap("b", "other"))
		e.WaitProgress("other", "Ready", "2/2")

		// The server registers the CRD's group again by itself. If that overtakes the deletion,
		// discovery keeps the broken entry until the next deletion.
		e.Delete(apiService)
		e.Until("discovery has the group again", func() bool {
			_, _, err := e.Client.Discovery().ServerGroupsAndResources()
			failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
			if !partial {
				e.Must(err)
			}
			if failed[schema.GroupVersion{Group: widget.Group, Version: "v1"}] == nil {
				return true
			}
			if err := e.Resource("apiservices").Delete(t.Context(), "v1."+widget.Group, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
				e.Must(err)
			}
			return false
		})
		e.WaitField(widget.Ref("w"), "metadata.name", "w")
		e.PatchStatus(widget.Ref("w"), ready)
		e.WaitProgress("web", "Ready", "2/2")
		for _, s := range parents.Statuses("web") {
			if s.Counts["total"] != 2 {
				t.Errorf("a child was taken for deleted: %+v", s)
			}
		}
	})
}
