package harness_test

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
)

func TestDataSurvivesRestartsAndHistoryDoesNotSurviveCompaction(t *testing.T) {
	t.Parallel()
	e := harness.NewIsolated(t, controlplane.Options{NoControllerManager: true, APIServerFlags: []string{"--watch-cache=false"}})
	old := e.Create(harness.ConfigMap("kept", "p")).GetResourceVersion()
	e.Create(harness.ConfigMap("newer", "p"))

	e.Must(e.Plane.RestartEtcd(t.Context()))
	e.Must(e.Plane.RestartAPIServer(t.Context()))
	e.WaitField("configmap/kept", "metadata.resourceVersion", old)

	e.Must(e.Plane.Compact(t.Context()))
	_, err := e.Resource("configmaps").List(t.Context(), metav1.ListOptions{ResourceVersion: old, ResourceVersionMatch: metav1.ResourceVersionMatchExact})
	if !apierrors.IsResourceExpired(err) {
		t.Errorf("a list from before the compaction gave %v, want it expired", err)
	}
}

func TestServiceAccountHasOnlyWhatItIsGranted(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	pods := kubernetes.NewForConfigOrDie(e.ServiceAccount("reader")).CoreV1().Pods(e.Namespace)
	if _, err := pods.List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Fatalf("with no role, a list gave %v, want it forbidden", err)
	}
	e.Kubectl("create", "rolebinding", "reader", "--clusterrole=view", fmt.Sprintf("--serviceaccount=%s:reader", e.Namespace))
	e.Eventually(func() error {
		_, err := pods.List(t.Context(), metav1.ListOptions{})
		return err
	})
}

func TestCustomKindIsUsableAtOnce(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	widget := e.InstallKind("Widget")
	e.Create(widget.New("w").With(`status: {size: 3}`))
	e.Apply("---\n# Empty.\n---\n{apiVersion: %s/v1, kind: Widget, metadata: {name: w}, spec: {size: 4}}", widget.Group)
	if w := e.Get(widget.Ref("w")); w.Field("spec.size") != "4" || w.Field("status.size") != "3" {
		t.Errorf("got %v, want spec.size 4 and status.size 3", w.Object)
	}
}
