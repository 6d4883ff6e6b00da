package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/watch"
)

func TestRowsAreFoundByEachTermThroughAnyChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ix, held := New(), map[string]Row{}
	resource := &watch.Resource{Version: "v1", Kind: "Pod"}
	for range 500 {
		var event Event
		for _, i := range random.Perm(12)[:1+random.IntN(4)] {
			name := fmt.Sprint("p", i)
			change := watch.Change[Row]{Old: held[name]}
			if random.IntN(4) > 0 {
				change.New = &Child{
					Parent: ParentRef{Label: ForSelection, Value: "v1", Namespace: "home"}, Resource: resource, Namespace: "home", Name: name, Created: random.Int64(),
					Labels: LabelsOf(map[string]string{"a": fmt.Sprint(random.IntN(2)), "b": ""}), Owners: []Owner{{UID: types.UID(fmt.Sprint(random.IntN(2)))}},
				}
			}
			event.Changes, held[name] = append(event.Changes, change), change.New
		}
		ix.Apply(event)
		for _, term := range []string{"a=0", "a=1", "b=", "a=", OwnerTerm("0"), OwnerTerm("1")} {
			var want []*Child
			for row := range ix.Snapshot().Children(ParentRef{Label: ForSelection, Value: "v1", Namespace: "home"}) {
				if slices.Contains(row.Terms(), term) {
					want = append(want, row)
				}
			}
			if got, n := ix.Snapshot().WithTerm(ForSelection, "home", term); n != len(want) || !slices.Equal(slices.Collect(got), want) {
				t.Fatalf("%s has %d rows, %v; want %v", term, n, slices.Collect(got), want)
			}
		}
	}
}

func TestAnOpenedSourceRemembersWhetherItWasEverFilled(t *testing.T) {
	ix, source := New(), watch.Source{Use: ForCauses, Namespace: "home"}
	for i, step := range []struct {
		state watch.State
		want  string
	}{
		{watch.Listing, "Listing false 0"}, {watch.Failing, "Failing false 0"}, {watch.Live, "Live true 2"},
		{watch.Failing, "Failing true 3"}, {watch.Forbidden, "Forbidden true 3"}, {watch.Stopped, ""}, {watch.Listing, "Listing false 6"},
	} {
		ix.Apply(Event{Source: source, State: step.state, Time: time.Unix(int64(i), 0)})
		got, opened := "", ix.Snapshot().Opened(source)
		if opened != nil {
			got = fmt.Sprint(opened.State, " ", opened.Filled, " ", opened.Since.Unix())
		}
		if got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
		rebuilt := New()
		for event := range ix.Snapshot().Events() {
			rebuilt.Apply(event)
		}
		if diff := cmp.Diff(opened, rebuilt.Snapshot().Opened(source)); diff != "" {
			t.Errorf("step %d, rebuilt from its events:\n%s", i, diff)
		}
	}
}
