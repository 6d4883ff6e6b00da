package index

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/watch"
)

func TestEachTryOfARefusedPodReadsTheSame(t *testing.T) {
	for _, message := range []string{
		`Error creating: pods "load-x7k2p" is forbidden: exceeded quota`,
		`(combined from similar events): Error creating: pods "load-9bcdq" is forbidden: exceeded quota`,
	} {
		row := warningOf(&corev1.Event{Reason: ReasonFailedCreate, Message: message, InvolvedObject: corev1.ObjectReference{Kind: "Job", UID: "j"}})
		if w, _ := row.(*Warning); w == nil || w.Message != `Error creating: pods "load-*" is forbidden: exceeded quota` {
			t.Errorf("%s became %+v", message, row)
		}
	}
}

func TestTrimmingLeavesOneWarningForEachObjectAndAllThatAreNeeded(t *testing.T) {
	rows := map[types.NamespacedName]Row{}
	for i, about := range []types.UID{"needed", "needed", "old", "new", "new"} {
		name := fmt.Sprint(about, i)
		rows[types.NamespacedName{Name: name}] = &Warning{Name: name, About: about, First: int64(i), Last: int64(i)}
	}
	trimWarnings(rows, 1, map[types.UID]bool{"needed": true})
	var left []string
	for name := range maps.Keys(rows) {
		left = append(left, name.Name)
	}
	if slices.Sort(left); !slices.Equal(left, []string{"needed1", "new4"}) {
		t.Errorf("got %v", left)
	}
}

func TestOnlyAControlledPodInTroubleIsKeptForCauses(t *testing.T) {
	projection := &Projection{Resource: watch.Resource{Version: "v1", Kind: "Pod"}}
	controlled := metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: "set", Controller: new(true)}}}
	ready := corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	for name, c := range map[string]struct {
		pod  corev1.Pod
		kept bool
	}{
		"pending": {corev1.Pod{ObjectMeta: controlled}, true},
		"ready":   {corev1.Pod{ObjectMeta: controlled, Status: ready}, false},
		"failed":  {corev1.Pod{ObjectMeta: controlled, Status: corev1.PodStatus{Phase: corev1.PodFailed}}, false},
		"alone":   {corev1.Pod{}, false},
	} {
		if row := projection.cause(&c.pod); (row != nil) != c.kept {
			t.Errorf("%s: got %+v", name, row)
		}
	}
}
