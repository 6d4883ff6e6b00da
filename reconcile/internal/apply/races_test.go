package apply

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

const onePod = `{name: a, template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}`

var errOverQuota = apierrors.NewForbidden(pods.GroupResource(), "", errors.New("exceeded quota"))

func TestTryIsClaimedBeforeItIsCreatedAndOnceWhileTheWatchesLag(t *testing.T) {
	f := newFixture(t)
	f.sync(Done, "get Parent", "create RunHistory", "create Pod")
	f.sync(Done, "update RunHistory")
	f.sync(Done)
}

func TestStaleParentStartsNothing(t *testing.T) {
	f := newFixture(t)
	f.declare("")
	f.sync(Stale, "get Parent")
}

func TestCreateWhoseAnswerIsLostIsFoundAfterARestart(t *testing.T) {
	f := newFixture(t)
	f.lost["create Pod"] = context.DeadlineExceeded
	f.sync(Incomplete, "get Parent", "create RunHistory", "create Pod")
	clear(f.lost)

	// The new process has seen neither the history nor the Pod.
	f.index, f.expected = index.New(), family.Expectations{}
	f.deliver(parents)
	f.sync(Outdated, "get Parent", "create RunHistory", "get RunHistory")
	f.sync(Done, "get Parent", "get RunHistory", "create Pod", "get Pod")
	f.sync(Done, "update RunHistory")
	f.sync(Done)
}

func TestHistoryThatChangedUnseenVoidsTheActions(t *testing.T) {
	f := newFixture(t)
	f.failures["create Pod"] = context.DeadlineExceeded
	f.sync(Incomplete, "get Parent", "create RunHistory", "create Pod")
	f.deliver(histories)

	// Another leader has run the try to its end meanwhile.
	done := []any{map[string]any{"child": "a", "tries": int64(1), "lastSuccess": "2020-01-01T00:00:00Z"}}
	f.objects["RunHistory"].Object["runs"] = done
	f.put(f.objects["RunHistory"])
	f.ahead = 2 * time.Second
	f.sync(Outdated, "get Parent", "get RunHistory")
	f.sync(Done)
}

func TestDeletedHistoryIsMadeAgainBeforeItsWatchTells(t *testing.T) {
	f := newFixture(t)
	f.sync(Done, "get Parent", "create RunHistory", "create Pod")
	f.deliver(histories)
	delete(f.objects, "RunHistory")
	f.sync(Outdated, "update RunHistory", "get RunHistory")
	f.sync(Done, "get Parent", "create RunHistory")
}

func TestRefusalIsARowAndOutdatesTheFirstStatusOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.failures["create Pod"] = errOverQuota
		f.sync(Outdated, "get Parent", "create RunHistory", "create Pod", "get Pod")
		f.sync(Done, "update RunHistory")
		f.sync(Done)
		f.deliver(histories)
		f.expectStatus(v1alpha1.StateDegraded, "exceeded quota")

		f.ahead = time.Second
		f.sync(Incomplete, "get Parent", "update RunHistory", "create Pod", "get Pod")
		f.ahead = 0
		f.sync(Done, "update RunHistory")
		clear(f.failures)
		f.ahead = 5 * time.Second
		f.sync(Incomplete, "get Parent", "update RunHistory", "create Pod")
		if rows := f.index.Snapshot().Learnt("p"); len(rows) > 0 {
			t.Errorf("the index keeps %+v", rows[0])
		}
	})
}

func TestRefusedHistoryIsARowUntilItIsStored(t *testing.T) {
	f := newFixture(t)
	f.failures["create RunHistory"] = errOverQuota
	f.sync(Outdated, "get Parent", "create RunHistory")
	f.expectStatus(v1alpha1.StateUnknown, "nothing is started")
	f.sync(Incomplete, "get Parent", "create RunHistory")
	clear(f.failures)
	f.sync(Incomplete, "get Parent", "create RunHistory", "create Pod") // its status still tells of the refusal
	f.expectStatus(v1alpha1.StatePending, "")
}

func TestTwoFailuresOfOneInstanceInOneSyncLeaveOneRow(t *testing.T) {
	f := newFixture(t)
	f.failures["create Pod"], f.failures["get Pod"] = errOverQuota, context.DeadlineExceeded
	view, d := f.decide()
	inspect := d.Actions[0]
	inspect.Verb = plan.Inspect
	d.Actions = []plan.Action{inspect, d.Actions[0]}
	Executor{Server: f, Record: func(event index.Event) { f.index.Apply(event) }}.Apply(t.Context(), view, d, Done, &f.expected)
	if rows := slices.Collect(f.index.Snapshot().Backoffs("uid-p")); len(rows) != 1 || rows[0].Reason != problem.ReasonForbidden {
		t.Errorf("rows: %+v", rows)
	}
}

// A quota that many creates update at once answers with a conflict.
func TestConflictOverAFreeNameIsNoTakenName(t *testing.T) {
	f := newFixture(t)
	f.failures["create Pod"] = apierrors.NewConflict(pods.GroupResource(), "quota", errors.New("it has changed"))
	f.sync(Incomplete, "get Parent", "create RunHistory", "create Pod", "get Pod")
	f.deliver(histories)
	f.expectStatus(v1alpha1.StatePending, "")
}

func TestChildThatAdmissionStripsOfItsLabelsIsReported(t *testing.T) {
	f := newFixture(t)
	f.admit = func(obj *unstructured.Unstructured) {
		unstructured.RemoveNestedField(obj.Object, "metadata", "labels", v1alpha1.LabelInstance)
	}
	f.sync(Outdated, "get Parent", "create RunHistory", "create Pod", "get Pod", "label Pod")
	f.deliver(histories)
	f.expectStatus(v1alpha1.StateDegraded, "drops Brood's labels")
}

func TestEarlierParentsTryIsReleasedWithoutAHistoryAndDelaysNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.index.Apply(index.Put(&index.Child{
			Parent: index.ParentRef{Label: v1alpha1.LabelParent, Value: "p", Namespace: "ns"}, Resource: &pods, Namespace: "ns", Name: "old", UID: "old",
			Owners: []index.Owner{{Group: parents.Group, Kind: parents.Kind, Name: "p", UID: "earlier", Controller: true}}, Declared: &index.Declared{Held: true},
		}))
		f.failures["create RunHistory"] = context.DeadlineExceeded
		f.sync(Incomplete, "get Parent", "create RunHistory", "get Parent", "release Pod")
		clear(f.failures)

		f.failures["release Pod"] = apierrors.NewForbidden(pods.GroupResource(), "old", errors.New("policy"))
		f.sync(Outdated, "get Parent", "create RunHistory", "create Pod", "get Parent", "release Pod")
		f.sync(Done, "update RunHistory")
		if _, d := f.decide(); len(d.Warnings) != 1 || d.Warnings[0].Message != "cannot release Pod/old: policy" {
			t.Errorf("the warnings are %+v", d.Warnings)
		}
		clear(f.failures)
		f.ahead = time.Second
		f.sync(Incomplete, "get Parent", "release Pod")
	})
}
