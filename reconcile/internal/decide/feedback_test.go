package decide

import (
	"fmt"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// The status is never stored here, so each sync finds that it has changed.
func TestStatusThatReadsItselfIsFollowedPromptlyAndNotForEver(t *testing.T) {
	var source v1alpha1.ParentKind
	err := yaml.UnmarshalStrict([]byte(`
spec:
  parent: {apiVersion: example.com/v1, kind: App}
  label: example.com/app
  statusTemplate: {total: "${= counts.total }", copy: "${= parent.?status.?total.orValue(0) }"}`), &source)
	if err != nil {
		t.Fatal(err)
	}
	f := newFixture(t)
	if f.kind.Program, err = parentkind.Compile(&source); err != nil {
		t.Fatal(err)
	}
	parent, err := f.kind.Read(f.parent("web", "", `spec: {}`))
	if err != nil {
		t.Fatal(err)
	}
	var memory Memory
	var waits []time.Duration
	for _, changed := range []bool{true, true, true, false, false, false, false, true} {
		d := New(f.kind, Options{}).Decide(t.Context(), Input{View: f.world(0).View(parent, nil), Changed: changed, Memory: &memory})
		waits = append(waits, max(d.Wake.Sub(epoch), 0))
	}
	if got, want := fmt.Sprint(waits), "[100ms 100ms 100ms 200ms 400ms 800ms 0s 100ms]"; got != want {
		t.Errorf("the next syncs come after %s, want %s", got, want)
	}
}
