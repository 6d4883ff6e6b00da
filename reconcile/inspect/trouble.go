package inspect

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
)

// Trouble is a fault that the children do not show, such as a hook that fails.
type Trouble struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// ParentKind is set if it comes from that one's Ready condition, and Time if from an Event.
	ParentKind string    `json:"parentKind,omitempty"`
	Time       time.Time `json:"time,omitzero"`
}

// trouble is nil while the ParentKind is Ready, since an Event outlasts its cause.
// Otherwise it is the parent's own latest Event, unless the ParentKind's condition
// says just the same: that names only one parent, and not everyone may read it.
func (l *look) trouble(ctx context.Context, parent *parentkind.Parent) *Trouble {
	if parent.Kind.Source == nil {
		return nil
	}
	ready := l.readyCondition(parent.Kind)
	if ready != nil && ready.Status != metav1.ConditionFalse {
		return nil
	}
	warning := l.latestWarning(ctx, parent)
	if ready == nil || warning != nil && ready.Message != (problem.Problem{Message: warning.Message}).OfParent(parent.Object.Kind.Kind, parent.NamespacedName, 0).Message {
		return warning
	}
	return &Trouble{Reason: ready.Reason, Message: ready.Message, ParentKind: parent.Kind.Name()}
}

func (l *look) readyCondition(kind *parentkind.Kind) *metav1.Condition {
	var live v1alpha1.ParentKind
	object := l.index.Snapshot().Object(config.ParentKinds.GroupKind(), types.NamespacedName{Name: kind.Name()})
	if object == nil || object.Decode(&live) != nil {
		return nil
	}
	return meta.FindStatusCondition(live.Status.Conditions, v1alpha1.ConditionReady)
}

// latestWarning leaves out the Events that announce a phase, which the children explain.
func (l *look) latestWarning(ctx context.Context, parent *parentkind.Parent) *Trouble {
	if !l.query.Events || l.wanted.grown {
		return nil
	}
	events, _ := l.live.Warnings(ctx, parent.Object) // a user who may not list them goes without
	events = slices.DeleteFunc(events, func(e corev1.Event) bool { return decide.WarnsOf(v1alpha1.State(e.Reason)) })
	if len(events) == 0 {
		return nil
	}
	// Of those in one second, the last by name is the latest.
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	latest := events[len(events)-1]
	return &Trouble{Reason: latest.Reason, Message: latest.Message, Time: latest.LastTimestamp.UTC()}
}
