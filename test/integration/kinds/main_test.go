// Package kinds tests other people's kinds as parents: ParentKinds, HealthRules,
// --config and the library. Each test has kinds and a Brood of its own.
package kinds

import (
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestMain(m *testing.M) { harness.Main(m) }

// label is the one that the children of Widgets have.
const label = "example.com/widget"

// fixture is a kind Widget, which may yet have to be installed, and a Brood.
type fixture struct {
	*harness.Env
	brood   *harness.Brood
	widgets harness.Kind
	// parentKind has not been created. It makes Pods the children of Widgets.
	parentKind harness.Object
}

// prepare installs and starts nothing.
func prepare(t *testing.T) *fixture {
	t.Parallel()
	e := harness.New(t)
	widgets := e.Kind("Widget")
	return &fixture{
		Env: e, brood: e.NewClusterBrood("--child-kinds=Pod,ConfigMap"), widgets: widgets,
		parentKind: e.ParentKind(widgets, label).With(`spec: {childKinds: [Pod]}`),
	}
}

// start installs Widgets that take any field, and starts Brood.
func start(t *testing.T) *fixture {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	f.brood.Start()
	return f
}

// serve creates the ParentKind, with more of a spec, and returns its ref.
func (f *fixture) serve(spec string, args ...any) string {
	return f.Create(f.parentKind.With("spec: "+spec, args...)).Ref()
}

// widget creates a Widget, and returns its ref.
func (f *fixture) widget(name, patch string) string {
	return f.Create(f.widgets.New(name).With(patch)).Ref()
}

// closedCRD returns the CRD of Widgets, with a schema for their status.
func (f *fixture) closedCRD(status string) harness.Object {
	return f.widgets.CRD().With(`
spec:
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, properties: {status: %s}}}`, status)
}

// setSchema changes the schema of Widgets' status.
func (f *fixture) setSchema(status string) {
	crd := f.closedCRD(status)
	f.Patch(crd.Ref(), `{"spec": %s}`, crd.Field("spec"))
}

// widgetWrites counts the writes to Widgets that Brood has tried.
func (f *fixture) widgetWrites() int {
	return len(f.brood.Proxy.Requests(proxy.And(proxy.Writes, proxy.Resource("widgets"))))
}

func pod(name, widget string, action node.Action) harness.Object {
	return harness.NewObject("v1", "Pod", name).Label(label, widget).
		With(`spec: {restartPolicy: Never, containers: [{name: main, image: app}]}`).After(action)
}

// expect fails the test unless each of the paths, which alternate with values, has its value.
func expect(t *testing.T, o harness.Object, pathsAndValues ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if path, want := pathsAndValues[i], pathsAndValues[i+1]; o.Field(path) != want {
			t.Errorf("%s: %s is %q, want %q", o.Ref(), path, o.Field(path), want)
		}
	}
}

const stateTemplate = `{statusTemplate: {state: "${= phase }"}}`
