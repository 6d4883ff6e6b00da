package harness_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func proxied(t *testing.T) (*harness.Env, *proxy.Proxy, typedcorev1.ConfigMapInterface) {
	t.Helper()
	e := harness.New(t)
	p, err := proxy.Start(e.Plane.Config())
	e.Must(err)
	t.Cleanup(p.Close)
	return e, p, kubernetes.NewForConfigOrDie(p.Route(e.Plane.Config())).CoreV1().ConfigMaps(e.Namespace)
}

func create(ctx context.Context, client typedcorev1.ConfigMapInterface, name string) error {
	_, err := client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	return err
}

func TestProxyFailsAndRecordsRequests(t *testing.T) {
	t.Parallel()
	e, p, client := proxied(t)
	p.Fail(proxy.First(1, proxy.Writes), http.StatusTooManyRequests)
	if err := create(t.Context(), client, "a"); !apierrors.IsTooManyRequests(err) {
		t.Fatalf("the first create gave %v, want 429", err)
	}
	e.Must(create(t.Context(), client, "a"))

	got := p.Requests(proxy.And(proxy.Verb("create"), proxy.Resource("configmaps")))
	if len(got) != 2 || got[0].Code != http.StatusTooManyRequests || got[1].Code != http.StatusCreated || got[1].Namespace != e.Namespace {
		t.Errorf("recorded %v, want a 429 and a 201 in %s", got, e.Namespace)
	}
}

func TestProxyDeliversAHeldWriteWhoseSenderHasGone(t *testing.T) {
	t.Parallel()
	e, p, client := proxied(t)
	rule := p.Hold(proxy.Writes)
	ctx, cancel := context.WithCancel(t.Context())
	sent := make(chan error)
	go func() { sent <- create(ctx, client, "a") }()
	e.Until("the write is held", func() bool { return rule.Hits() == 1 })
	cancel()
	<-sent
	if _, err := e.TryGet("configmap/a"); !apierrors.IsNotFound(err) {
		t.Fatalf("while the write is held, a get gave %v, want not found", err)
	}
	rule.Lift()
	e.WaitField("configmap/a", "metadata.name", "a")
}

func TestProxyLagsAndCutsAnOpenWatch(t *testing.T) {
	t.Parallel()
	e, p, client := proxied(t)
	w, err := client.Watch(t.Context(), metav1.ListOptions{LabelSelector: harness.ParentLabel, ResourceVersion: "0"})
	e.Must(err)
	defer w.Stop()

	const lag = 300 * time.Millisecond
	p.Lag(proxy.Verb("watch"), lag)
	start := time.Now()
	e.Create(harness.ConfigMap("a", "p"))
	if event := <-w.ResultChan(); event.Type != watch.Added || time.Since(start) < lag {
		t.Errorf("got %q after %s, want an add after at least %s", event.Type, time.Since(start), lag)
	}

	p.Cut(proxy.Verb("watch"))
	e.Create(harness.ConfigMap("b", "p"))
	if event := <-w.ResultChan(); event.Type == watch.Added {
		t.Error("a cut watch delivered an event")
	}
}

func TestProxyWithholdsAnswersUntilLifted(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*proxy.Proxy) (lift func()){
		"hang":  (*proxy.Proxy).Hang,
		"stall": func(p *proxy.Proxy) func() { return p.Stall(proxy.All).Lift },
		"delay": func(p *proxy.Proxy) func() { return p.Delay(proxy.All, time.Hour).Lift },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, p, client := proxied(t)
			e.Must(create(t.Context(), client, "before"))
			lift := fault(p)
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			if err := create(ctx, client, "during"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want no answer", err)
			}
			lift()
			e.Must(create(t.Context(), client, "after"))
		})
	}
}
