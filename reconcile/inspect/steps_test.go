package inspect

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// The status and the children come by two watches, so either may be ahead.
func TestRefusalInAStatusStandsUntilTheTryExists(t *testing.T) {
	pods := watch.GuessResource(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})
	kind, _ := offlineKind(nil)
	kind.Resource, kind.Watched = watch.GuessResource(parentkind.Builtin), parentkind.KindSet{pods.GroupKind(): true}
	l := &look{session: &session{index: index.New(), wanted: wants{labels: []string{kind.Label}}}, setup: &config.Setup{}, now: time.Now()}

	object := &unstructured.Unstructured{}
	err := yaml.Unmarshal([]byte(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {namespace: ns, name: p, uid: p, generation: 1}
spec: {children: [{name: a, template: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {restartPolicy: Never}}}]}
status: {observedGeneration: 1, phase: Degraded, problems: [{kind: Pod, name: a, state: Degraded, reason: Forbidden, message: quota}]}`), object)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(when string, want v1alpha1.State) {
		t.Helper()
		parent, _ := kind.Read(index.NewObject(object.DeepCopy()))
		view, err := l.view(t.Context(), parent)
		if report, _ := decide.Report(view, decide.Plan(view)); err != nil || report.Phase != want {
			t.Errorf("%s: %s, %v; want %s", when, report.Phase, err, want)
		}
	}
	expect("while the create is refused", v1alpha1.StateDegraded)
	object.SetGeneration(2)
	expect("after an edit that the controller has yet to see", v1alpha1.StatePending)

	object.SetGeneration(1)
	rendered, err := Render(object, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	pod := rendered[0].Object
	pod.SetUID("a")
	pod.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "brood"}})
	pod.Object["status"] = map[string]any{"phase": "Succeeded"}
	l.index.Apply(index.Put((&index.Projection{Resource: pods, Label: kind.Label}).Child(pod)))
	expect("once the Pod has ended, before the status tells", v1alpha1.StateSucceeded)
}
