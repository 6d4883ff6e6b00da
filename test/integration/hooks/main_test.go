// Package hooks tests ParentKinds that hand their parents to an HTTP server.
// Each test has a kind, a server and a Brood of its own.
package hooks

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	label     = "example.com/widget"
	finalizer = "brood.dev/hook"
)

// call is a request as a hook receives it.
type call struct {
	time   time.Time
	path   string
	header http.Header
	body   []byte

	Controller, Parent map[string]any
	Children           map[string]map[string]map[string]any
	Finalizing         bool
}

func (c call) parent() harness.Object {
	return harness.Object{Unstructured: &unstructured.Unstructured{Object: c.Parent}}
}

type handler func(http.ResponseWriter, call)

// says answers every call with the same reply, written as YAML.
func says(reply string, args ...any) handler {
	body, err := yaml.YAMLToJSON(fmt.Appendf(nil, reply, args...))
	if err != nil {
		panic(err)
	}
	return func(w http.ResponseWriter, _ call) { _, _ = w.Write(body) }
}

// configMap is a desired child, as YAML.
func configMap(name, data string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: %s}`, name, data)
}

// fixture is a kind Widget whose hook answers as the test says.
type fixture struct {
	*harness.Env
	brood   *harness.Brood
	widgets harness.Kind
	server  *httptest.Server
	// kind is the ref of the ParentKind, and w that of the Widget named w.
	kind, w string

	mu      sync.Mutex
	handler handler
	calls   []call
}

// newBrood keeps to the test's namespace, or it would release the parents of
// other tests, whose ParentKinds it does not see.
func newBrood(e *harness.Env) *harness.Brood {
	b := e.NewClusterBrood("--child-kinds=ConfigMap")
	b.Namespaces = []string{e.Namespace}
	return b
}

// prepare starts nothing and creates nothing.
func prepare(t *testing.T, h handler) *fixture {
	t.Parallel()
	e := harness.New(t)
	f := &fixture{Env: e, widgets: e.Kind("Widget"), handler: h}
	f.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := call{time: time.Now(), path: r.URL.Path, header: r.Header}
		c.body, _ = io.ReadAll(r.Body)
		if json.Unmarshal(c.body, &c) != nil {
			return // Brood was killed as it sent this.
		}
		f.mu.Lock()
		f.calls = append(f.calls, c)
		h := f.handler
		f.mu.Unlock()
		h(w, c)
	}))
	t.Cleanup(f.server.Close)
	f.brood, f.w = newBrood(e), f.widgets.Ref("w")
	return f
}

// start serves Widgets, with more of a ParentKind's spec, and creates the one named w.
func start(t *testing.T, spec string, h handler) *fixture {
	f := prepare(t, h)
	f.server.Start()
	f.Create(f.widgets.CRD())
	f.serve(spec)
	return f
}

func (f *fixture) serve(spec string) {
	f.kind = f.Create(f.ParentKind(f.widgets, label).
		With(`spec: {childKinds: [ConfigMap], hook: {sync: {url: %q}}}`, f.server.URL+"/sync").With("spec: " + spec)).Ref()
	f.brood.Start()
	f.Create(f.widgets.New("w"))
}

func (f *fixture) answer(h handler) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handler = h
}

// change makes the hook answer otherwise, and changes w's spec so that it is asked.
func (f *fixture) change(h handler) {
	f.answer(h)
	f.Patch(f.w, `spec: {round: %d}`, f.Get(f.w).GetGeneration())
}

// waitObserved waits until w has the status of its present spec.
func (f *fixture) waitObserved() harness.Object {
	return f.WaitFor(f.w, func(o harness.Object) bool { return o.Status().ObservedGeneration == o.GetGeneration() })
}

func (f *fixture) received() []call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

// waitCall returns the first call that matches.
func (f *fixture) waitCall(what string, match func(call) bool) call {
	f.Until("the hook is called "+what, func() bool { return slices.ContainsFunc(f.received(), match) })
	calls := f.received()
	return calls[slices.IndexFunc(calls, match)]
}

func (f *fixture) waitExists(ref string) harness.Object {
	return f.WaitFor(ref, func(harness.Object) bool { return true })
}

func expect(t *testing.T, o harness.Object, path, want string) {
	t.Helper()
	if got := o.Field(path); got != want {
		t.Errorf("%s: %s is %q, want %q", o.Ref(), path, got, want)
	}
}
