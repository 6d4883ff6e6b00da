package kube

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"brood.dev/brood/watch"
)

// client-go would send these again by itself, up to ten times, while a worker waits.
func TestMetadataPatchesAreSentOnce(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	client, err := New(&rest.Config{Host: server.URL}, 100)
	if err != nil {
		t.Fatal(err)
	}
	pod := TargetOf(watch.GuessResource(schema.GroupVersionKind{Version: "v1", Kind: "Pod"}), &metav1.ObjectMeta{Namespace: "ns", Name: "a", UID: "a"})
	_, labelErr := client.Label(t.Context(), pod, map[string]string{"k": "v"})
	releaseErr := client.ReleaseTry(t.Context(), pod, "parent", nil)
	if !apierrors.IsTooManyRequests(labelErr) || !apierrors.IsTooManyRequests(releaseErr) || requests.Load() != 2 {
		t.Errorf("%d requests gave %v and %v", requests.Load(), labelErr, releaseErr)
	}
}
