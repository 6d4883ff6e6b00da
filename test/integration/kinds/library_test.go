package kinds

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"brood.dev/brood/reconcile"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

type widget struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Mode string `json:"mode"`
	} `json:"spec"`
}

type widgetStatus struct {
	Seen string `json:"seen,omitempty"`
	Note string `json:"note,omitempty"`
}

type (
	operator = reconcile.Operator[widget, widgetStatus]
	result   = reconcile.Result[widgetStatus]
)

// operate installs Widgets and runs an operator for them until the test ends.
// It goes through the proxy of the fixture's Brood, which does not run.
func (f *fixture) operate(t *testing.T, o operator) {
	f.Create(f.widgets.CRD())
	o.APIVersion, o.Kind, o.Label = f.widgets.Group+"/v1", "Widget", label
	done := make(chan error)
	go func() {
		done <- o.Run(klog.NewContext(t.Context(), logr.Discard()), f.brood.Proxy.Route(f.Plane.Config()), reconcile.Options{
			Namespaces: []string{f.Namespace}, ChildKinds: []string{"Pod"},
		})
	}()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
}

func describe(_ context.Context, _ *widget, children []reconcile.Child) (result, error) {
	var seen []string
	for _, child := range children {
		seen = append(seen, fmt.Sprintf("%s/%s=%s", child.Kind, child.Name, child.State))
	}
	return result{Status: widgetStatus{Seen: strings.Join(seen, " ")}}, nil
}

func TestFunctionKeepsOneSnapshotWhileChildrenChange(t *testing.T) {
	f := prepare(t)
	f.Create(pod("a", "w", node.Run), pod("b", "w", node.Run))
	entered, proceed := make(chan struct{}), make(chan struct{})
	var calls, inside atomic.Int32
	f.operate(t, operator{Status: func(ctx context.Context, w *widget, children []reconcile.Child) (result, error) {
		if w.Name != "w" {
			return describe(ctx, w, children)
		}
		if inside.Add(1) > 1 {
			t.Error("two calls at once for one parent")
		}
		defer inside.Add(-1)
		if calls.Add(1) == 1 {
			close(entered)
			select {
			case <-proceed:
			case <-ctx.Done():
			}
			if got, _ := describe(ctx, w, children); got.Status.Seen != "Pod/a=Running Pod/b=Running" {
				t.Errorf("the first call saw %q", got.Status.Seen)
			}
		}
		return describe(ctx, w, children)
	}})
	w, other := f.widget("w", `{}`), f.widget("other", `{}`)
	select {
	case <-entered:
	case <-time.After(harness.Timeout):
		t.Fatal("the function was not called")
	}

	f.SetPod("a", node.Fail)
	f.Patch("pod/b", `metadata: {labels: {%s: other}}`, label)
	f.WaitField(other, "status.seen", "Pod/b=Running")
	close(proceed)
	f.WaitField(w, "status.seen", "Pod/a=Failed")
}

func TestFunctionIsCalledAgainAfterTheTimeThatItAsksFor(t *testing.T) {
	f := prepare(t)
	const after = 300 * time.Millisecond
	var calls []time.Time
	f.operate(t, operator{Status: func(context.Context, *widget, []reconcile.Child) (result, error) {
		if calls = append(calls, time.Now()); len(calls) < 4 {
			return result{Status: widgetStatus{Note: "waiting"}, After: after}, nil
		}
		return result{Status: widgetStatus{Note: "done", Seen: fmt.Sprint(time.Since(calls[0]) >= after)}}, nil
	}})
	expect(t, f.WaitField(f.widget("w", `{}`), "status.note", "done"), "status.seen", "true")
	if writes := f.widgetWrites(); writes != 2 {
		t.Errorf("%d writes for two different statuses", writes)
	}
}

func TestPanicOrErrorHarmsThatParentOnlyAndIsRetried(t *testing.T) {
	f := prepare(t)
	var fixed atomic.Bool
	f.operate(t, operator{Status: func(_ context.Context, w *widget, _ []reconcile.Child) (result, error) {
		switch {
		case fixed.Load():
		case w.Spec.Mode == "panic":
			panic("out of cheese")
		case w.Spec.Mode == "error":
			return result{Status: widgetStatus{Note: "half done"}}, errors.New("the database is down")
		case w.Spec.Mode == "huge":
			return result{Status: widgetStatus{Note: strings.Repeat("x", 17<<10)}}, nil
		}
		return result{Status: widgetStatus{Note: "fine"}}, nil
	}})
	broken := []string{f.widget("panics", `spec: {mode: panic}`), f.widget("errs", `spec: {mode: error}`), f.widget("huge", `spec: {mode: huge}`)}
	f.widget("misfit", `spec: {mode: 7}`)
	f.WaitWarning("panics", "Panicked", "out of cheese")
	f.WaitWarning("errs", "FunctionFailed", "the database is down")
	f.WaitWarning("huge", "FunctionFailed", "16 KiB")
	f.WaitWarning("misfit", "FunctionFailed", "spec.mode")
	f.WaitField(f.widget("healthy", `{}`), "status.note", "fine")
	for _, w := range broken {
		expect(t, f.Get(w), "status", "")
	}

	fixed.Store(true)
	for _, w := range broken {
		f.WaitField(w, "status.note", "fine")
	}
}

func TestFunctionOwnsTheFieldsOfItsTypeAndNoOthers(t *testing.T) {
	f := prepare(t)
	f.operate(t, operator{Status: describe})
	w := f.widget("w", `status: {theirs: {kept: true}, note: stale}`)
	f.Create(pod("a", "w", node.Run))
	f.WaitField(w, "status", `{"seen":"Pod/a=Running","theirs":{"kept":true}}`)
	f.Delete("pod/a")
	f.WaitField(w, "status", `{"theirs":{"kept":true}}`)

	if asked := f.brood.Proxy.Requests(func(r proxy.Request) bool { return r.Group == "brood.dev" }); len(asked) > 0 {
		t.Errorf("an operator asked for Brood's own kinds: %s", asked[0])
	}
}

func TestKeptObjectsReachTheFunctionWholeButSecretsDoNot(t *testing.T) {
	f := prepare(t)
	f.operate(t, operator{
		ChildKinds: []string{"ConfigMap", "Secret"}, KeepObjects: true,
		Status: func(_ context.Context, _ *widget, children []reconcile.Child) (r result, err error) {
			for _, child := range children {
				var object corev1.ConfigMap
				err = errors.Join(err, child.Decode(&object))
				r.Status.Seen += fmt.Sprintf("%s%v;", object.Name, object.Data)
			}
			return r, err
		},
	})
	f.Create(harness.NewObject("v1", "ConfigMap", "c").Label(label, "w").With(`data: {k: one}`),
		harness.NewObject("v1", "Secret", "s").Label(label, "w").With(`stringData: {k: hidden}`))
	w := f.widget("w", `{}`)
	f.WaitField(w, "status.seen", "cmap[k:one];smap[];")
	f.Patch("configmap/c", `data: {k: two}`)
	f.WaitField(w, "status.seen", "cmap[k:two];smap[];")
}

func TestFunctionIsNotCalledWhileAKindOfChildCannotBeRead(t *testing.T) {
	f := prepare(t)
	forbidden := f.brood.Proxy.Fail(proxy.Resource("pods"), 403)
	f.Create(pod("a", "w", node.Fail))
	f.operate(t, operator{ChildKinds: []string{"Pod"}, Status: func(ctx context.Context, w *widget, children []reconcile.Child) (result, error) {
		if len(children) == 0 {
			t.Error("called without the Pod")
		}
		return describe(ctx, w, children)
	}})
	w := f.widget("w", `{}`)
	refused := forbidden.Hits()
	f.Until("Pods have been refused again and again", func() bool { return forbidden.Hits() > refused+2 })
	expect(t, f.Get(w), "status", "")
	forbidden.Lift()
	f.WaitField(w, "status.seen", "Pod/a=Failed")
}

func TestOperatorCanRunAgainWithTheSameRegistry(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	o := operator{APIVersion: f.widgets.Group + "/v1", Kind: "Widget", Label: label, ChildKinds: []string{"Pod"}, Status: describe}
	registry := prometheus.NewPedanticRegistry()
	gathered := func() int {
		families, err := registry.Gather()
		if err != nil {
			t.Error(err)
		}
		return len(families)
	}
	for range 2 {
		ctx, stop := context.WithCancel(klog.NewContext(t.Context(), logr.Discard()))
		running := 0
		f.Must(o.Run(ctx, f.Plane.Config(), reconcile.Options{
			Namespaces: []string{f.Namespace}, Registerer: registry, OnSynced: func() { running = gathered(); stop() },
		}))
		stop()
		if left := gathered(); running == 0 || left > 0 {
			t.Errorf("%d metrics while it ran, and %d afterwards", running, left)
		}
	}
}

func TestOperatorForAMissingKindSaysSoAndEnds(t *testing.T) {
	f := prepare(t)
	err := operator{APIVersion: f.widgets.Group + "/v1", Kind: "Widget", Label: label, Status: describe}.
		Run(t.Context(), f.Plane.Config(), reconcile.Options{})
	if err == nil || !strings.Contains(err.Error(), "no kind Widget") {
		t.Errorf("got %v, want the missing kind named", err)
	}
}
