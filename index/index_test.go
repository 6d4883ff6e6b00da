package index_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

const label = "brood.dev/parent"

var (
	pods      = &watch.Resource{Version: "v1", Kind: "Pod", Namespaced: true}
	jobs      = &watch.Resource{Group: "batch", Version: "v1", Kind: "Job", Namespaced: true}
	otherJobs = &watch.Resource{Group: "a.io", Version: "v1", Kind: "Job", Namespaced: true}
)

func child(resource *watch.Resource, namespace, name, parent string) *index.Child {
	return &index.Child{
		Parent:   index.ParentRef{Label: label, Value: parent, Namespace: namespace},
		Resource: resource, Namespace: namespace, Name: name,
	}
}

func contents(ix *index.Index) []index.Event {
	return slices.Collect(ix.Snapshot().Events())
}

func TestListGivesTheSameIndexAsTheEventsThatLedToIt(t *testing.T) {
	resources := []*watch.Resource{pods, jobs, otherJobs}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		byEvents, server := index.New(), map[string]index.Row{}
		for range 200 {
			row := child(resources[random.IntN(3)], pick("", "a", "ab"), pick("x", "x-2", "y"), pick("", "web", "web-2"))
			row.State = health.State(pick("Ready", "Failed"))
			id := fmt.Sprint(row.Resource.GroupKind(), "/", row.Namespace, "/", row.Name)
			change := watch.Change[index.Row]{Old: server[id], New: row}
			if server[id] = row; random.IntN(3) == 0 {
				delete(server, id)
				change.New = nil
			}
			byEvents.Apply(index.Event{Changes: []watch.Change[index.Row]{change}, State: watch.Live})
		}

		byList := index.New()
		for _, at := range random.Perm(len(resources)) { // kinds arrive in any order
			list := index.Event{State: watch.Live}
			for _, row := range server {
				if c, _ := row.(*index.Child); c.Resource == resources[at] {
					list.Changes = append(list.Changes, watch.Change[index.Row]{New: row})
				}
			}
			byList.Apply(list)
		}
		if diff := cmp.Diff(contents(byList), contents(byEvents)); diff != "" || len(contents(byList)) != len(server) {
			t.Fatalf("seed %d: %d rows for %d objects (-list +events):\n%s", seed, len(contents(byList)), len(server), diff)
		}
	}
}

func TestFamiliesWithLikeNamesDoNotMix(t *testing.T) {
	ix := index.New()
	rows := []*index.Child{
		child(pods, "a", "1", "web"), child(pods, "a", "2", "web-2"), child(pods, "ab", "3", "web"),
		child(pods, "a", "4", ""), child(pods, "", "5", "web"),
	}
	for _, row := range rows {
		ix.Apply(index.Put(row))
	}
	for _, row := range rows {
		if got := slices.Collect(ix.Snapshot().Children(row.Parent)); len(got) != 1 || got[0] != row {
			t.Errorf("family %+v has %d rows; want only Pod %s", row.Parent, len(got), row.Name)
		}
	}
	if got := slices.Collect(ix.Snapshot().Labelled(label, "web")); len(got) != 3 {
		t.Errorf("%d rows are labelled web in any namespace; want 3", len(got))
	}
}

func TestSnapshotIgnoresLaterEvents(t *testing.T) {
	ix, row := index.New(), child(pods, "a", "1", "web")
	ix.Apply(index.Put(row))
	before := ix.Snapshot()
	ix.Apply(index.Delete(row))
	if was, is := slices.Collect(before.Children(row.Parent)), slices.Collect(ix.Snapshot().Children(row.Parent)); len(was) != 1 || len(is) != 0 {
		t.Errorf("%d rows before the deletion and %d after; want 1 and 0", len(was), len(is))
	}
}

func TestParentIsFoundByNameOrUIDInItsOwnNamespace(t *testing.T) {
	ix, kind := index.New(), schema.GroupKind{Group: "brood.dev", Kind: "Parent"}
	old := &index.Object{Kind: kind, NamespacedName: types.NamespacedName{Namespace: "a", Name: "web"}, UID: "old"}
	successor := &index.Object{Kind: kind, NamespacedName: old.NamespacedName, UID: "new"}
	ix.Apply(index.Put(old))
	ix.Apply(index.Event{Changes: []watch.Change[index.Row]{{Old: old, New: successor}}})
	for where, want := range map[string]*index.Object{"a/web": successor, "a/new": successor, "a/old": nil, "b/new": nil, "a/we": nil, "a/": nil} {
		namespace, value, _ := strings.Cut(where, "/")
		if got := ix.Snapshot().Parent(kind, namespace, value); got != want {
			t.Errorf("Parent(%s) = %v; want %v", where, got, want)
		}
	}
}

func TestGapDatesFromWhenTheSourceWasLastLive(t *testing.T) {
	ix, source := index.New(), watch.Source{Kind: pods.GroupKind(), Label: label}
	for second, step := range []struct {
		state   watch.State
		changed bool
		since   int64 // -1 for no gap
	}{
		{watch.Listing, true, 0}, {watch.Forbidden, true, 0}, {watch.Forbidden, false, 0},
		{watch.Live, true, -1}, {watch.Live, false, -1}, {watch.Failing, true, 5}, {watch.Stopped, true, -1},
	} {
		changed, since := ix.Apply(index.Event{Source: source, State: step.state, Time: time.Unix(int64(second), 0)}), int64(-1)
		for gap := range ix.Snapshot().Gaps(label) {
			since = gap.Since.Unix()
		}
		if changed != step.changed || since != step.since {
			t.Errorf("step %d: changed %v, gap since %d; want %v, %d", second, changed, since, step.changed, step.since)
		}
	}
}

func TestSecretsAreNeverKept(t *testing.T) {
	var ruleSaw string
	projection := &index.Projection{
		Resource: watch.Resource{Version: "v1", Kind: "Secret"}, Label: label, KeepJSON: true,
		Rule: func(obj *unstructured.Unstructured) (health.Verdict, bool) {
			ruleSaw = fmt.Sprint(obj.Object)
			return health.Verdict{}, false
		},
	}
	if form := projection.Spec("").Form; form != watch.Metadata {
		t.Errorf("Secrets are watched in form %d; want metadata", form)
	}
	row := projection.Child(&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Name: "login", Annotations: map[string]string{"kubectl.kubernetes.io/last-applied-configuration": "hunter2"},
	}})
	for _, seen := range []string{ruleSaw, string(row.JSON)} {
		if strings.Contains(seen, "hunter2") || !strings.Contains(seen, "login") {
			t.Errorf("want the name and no annotation in %s", seen)
		}
	}
}

func TestHealthRuleGetsWholeObjectsOfATypedKind(t *testing.T) {
	projection := &index.Projection{Resource: *pods, Label: label}
	if form := projection.Spec("").Form; form != watch.Typed {
		t.Errorf("Pods are watched in form %d; want typed", form)
	}
	projection.Rule = func(*unstructured.Unstructured) (health.Verdict, bool) { return health.Verdict{}, false }
	if form := projection.Spec("").Form; form != watch.Whole {
		t.Errorf("Pods with a rule are watched in form %d; want whole", form)
	}
}

func TestFailureAfterALongRefusalIsNew(t *testing.T) {
	began := time.Unix(1000, 0)
	for _, use := range []string{"", index.ForSelection} {
		rows, source := index.New(), watch.Source{Kind: schema.GroupKind{Kind: "Pod"}, Use: use}
		for i, state := range []watch.State{watch.Listing, watch.Forbidden, watch.Failing, watch.Listing} {
			rows.Apply(index.Event{Source: source, State: state, Time: began.Add(time.Duration(i) * time.Hour)})
		}
		gaps := slices.Collect(rows.Snapshot().Gaps(""))
		if opened := rows.Snapshot().Opened(source); opened != nil {
			gaps = append(gaps, &opened.Gap)
		}
		if len(gaps) != 1 || !gaps[0].Since.Equal(began.Add(2*time.Hour)) {
			t.Errorf("use %q: the gaps are %+v", use, gaps)
		}
	}
}

func TestNULInAKeyReachesNoOtherNamespace(t *testing.T) {
	rows := index.New()
	rows.Apply(index.Put(&index.Child{Parent: index.ParentRef{Label: index.ForCauses, Value: index.OwnerTerm("x\x00b"), Namespace: "a"}, Resource: &watch.Resource{Kind: "Pod"}, Namespace: "a", Name: "p"}))
	if found := slices.Collect(rows.Snapshot().Causes("b", index.OwnerTerm("x"))); len(found) > 0 {
		t.Errorf("namespace b has %+v", found[0])
	}
}
