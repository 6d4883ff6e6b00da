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
	const followed, not = "[100ms 200ms 100ms 200ms 400ms 800ms 0s 100ms]", "[0s 0s 0s 0s 0s 0s 0s 0s]"
	for spec, want := range map[string]string{
		`statusTemplate: {total: "${= counts.total }", copy: "${= parent.?status.?total.orValue(0) }"}`: followed,
		`statusTemplate: {first: "${= parent.?status.?first.orValue(phase) }"}`:                         not,
		`overrides: [{when: 'parent.status.total < 2', state: Degraded}]`:                               followed,
		`overrides: [{when: 'parent.spec.total < 2', state: Degraded}]`:                                 not,
		`minChildren: "${= parent.?status.?total.orValue(0) }"`:                                         followed,
	} {
		var source v1alpha1.ParentKind
		err := yaml.UnmarshalStrict([]byte(`spec: {parent: {apiVersion: example.com/v1, kind: App}, label: example.com/app, `+spec+`}`), &source)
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
		for _, changed := range []bool{true, false, true, false, false, false, false, true} {
			d := New(f.kind, Options{}).Decide(t.Context(), Input{View: f.world(0).View(parent, nil), Changed: changed, Memory: &memory})
			waits = append(waits, max(d.Wake.Sub(epoch), 0))
		}
		if got := fmt.Sprint(waits); got != want {
			t.Errorf("with %s, the next syncs come after %s, want %s", spec, got, want)
		}
	}
}
