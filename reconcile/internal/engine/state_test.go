package engine

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
)

var web = types.NamespacedName{Namespace: "ns", Name: "web"}

func version(uid types.UID, resourceVersion string) *index.Object {
	return &index.Object{NamespacedName: web, UID: uid, ResourceVersion: resourceVersion}
}

func TestOwnWriteIsNoNewsWhicheverArrivesFirst(t *testing.T) {
	s := newParentStates(func() {})
	state, _ := s.begin(web, version("a", "1"))
	s.setWriting(state, true, nil)
	if !s.isEcho(version("a", "2")) {
		t.Error("an echo that overtakes the answer is news")
	}
	s.setWriting(state, false, version("a", "2"))
	if got := s.newest(state, version("a", "1")); got.ResourceVersion != "2" {
		t.Errorf("while the watch lags, a sync starts from version %s", got.ResourceVersion)
	}
	if !s.isEcho(version("a", "2")) || s.isEcho(version("a", "3")) {
		t.Error("only versions after the answer are news")
	}
	if got := s.newest(state, version("a", "3")); got.ResourceVersion != "3" || state.written != nil {
		t.Errorf("once the watch is ahead, a sync starts from version %s and keeps %v", got.ResourceVersion, state.written)
	}
}

func TestSuccessorInheritsNothing(t *testing.T) {
	s := newParentStates(func() {})
	old, _ := s.begin(web, version("a", "1"))
	s.setWriting(old, false, version("a", "9"))
	s.observe(old, &observation{reported: true, phase: v1alpha1.StateFailed}, false)

	state, dropped := s.begin(web, version("b", "5"))
	if got := s.newest(state, version("b", "5")); dropped != "a" || got.UID != "b" || s.summary().phases[v1alpha1.StateFailed] != 0 {
		t.Errorf("dropped %q, and starts from %q with %+v", dropped, got.UID, s.summary())
	}
	if state, dropped = s.begin(web, nil); state != nil || dropped != "b" || len(s.uids()) != 0 {
		t.Errorf("after the deletion: %v, %q, %v", state, dropped, s.uids())
	}
}

func TestSyncThatFailsBeforeItsReportKeepsTheKinds(t *testing.T) {
	s := newParentStates(func() {})
	state, _ := s.begin(web, version("a", "1"))
	s.observe(state, &observation{reported: true, phase: v1alpha1.StateReady, kinds: []string{"Pod"}}, false)
	s.observe(state, &observation{}, true)
	if got := s.summary(); !slices.Equal(got.kinds, []string{"Pod"}) || got.phases[v1alpha1.StateReady] != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestWatchThatChangesDuringASyncQueuesTheParent(t *testing.T) {
	s := newParentStates(func() {})
	unrelated := func([]schema.GroupKind) bool { return false }
	state, _ := s.begin(web, version("a", "1"))
	if len(s.concerned(unrelated)) != 1 {
		t.Error("a parent whose snapshot may be older than the change is not queued")
	}
	s.observe(state, &observation{reported: true}, false)
	if len(s.concerned(unrelated)) != 0 {
		t.Error("a parent at rest is queued for a watch that it does not need")
	}
}

func TestWarningIsRecordedOnceWhileItStands(t *testing.T) {
	report, state := &parentkind.Report{}, &parentState{}
	warned, early, clean := &decide.Decision{Report: report, Warnings: []plan.Event{{Reason: "Unmanaged"}}}, &decide.Decision{}, &decide.Decision{Report: report}
	var got []int
	for _, d := range []*decide.Decision{warned, early, warned, clean, warned} {
		got = append(got, len(state.newWarnings(d)))
	}
	if want := []int{1, 0, 0, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the syncs recorded %v warnings, want %v", got, want)
	}
}
