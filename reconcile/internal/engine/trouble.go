package engine

import (
	"errors"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
)

// Reasons of Events on a parent, beside its phases and those in package setup.
const (
	reasonFunctionFailed = "FunctionFailed"
	reasonHookFailed     = "HookFailed"
	reasonChildRefused   = "ChildRefused"
	reasonPanicked       = "Panicked"
)

// note records trouble that a user must mend. It shows as an Event on the
// parent, and in the Ready condition of its ParentKind. The first one stands.
func (t *turn) note(reason string, err error) {
	if t.standing.trouble == (config.Fault{}) && !namespaceIsGoing(err) {
		t.standing.trouble = config.Fault{Reason: reason, Message: clip(err.Error())}
	}
}

// namespaceIsGoing tells a refusal that nobody need mend: the parent goes next.
func namespaceIsGoing(err error) bool {
	return apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

// fail notes trouble and returns it, for a turn that is to be retried.
func (t *turn) fail(reason string, err error) error {
	t.note(reason, err)
	return err
}

// conclude tells of what is new about a turn, once, however often it is retried.
func (t *turn) conclude(err error) {
	if t.object != nil {
		t.standing.uid = t.object.UID
	}
	routine := apierrors.IsConflict(err) || apierrors.IsNotFound(err) || namespaceIsGoing(err)
	t.standing.failing = err != nil && !routine
	previous := t.tally.update(t.Key, t.standing, err != nil)
	if previous.uid != "" && previous.uid != t.standing.uid && t.index.Snapshot().Lookups(previous.uid) != nil {
		t.apply(index.Delete(&index.Controllers{Parent: previous.uid}))
	}

	resource, trouble := t.kind.Load().Resource, t.standing.trouble
	switch {
	case trouble != config.Fault{} && trouble != previous.trouble && t.object != nil:
		t.events.Record(resource, t.object, true, trouble.Reason, trouble.Message)
		t.log.Error(errors.New(trouble.Message), "A parent needs attention", "kind", resource.Kind, "parent", t.Key.String(), "reason", trouble.Reason)
	case t.standing.failing && !previous.failing:
		t.log.Error(err, "A rebuild failed and will be retried", "kind", resource.Kind, "parent", t.Key.String())
	case err != nil:
		t.log.V(2).Info("Retrying a rebuild", "kind", resource.Kind, "parent", t.Key.String(), "err", err)
	}
}

// clip cuts text that may quote a user's object. It allows more than a child's
// message gets, since the mend comes last.
func clip(text string) string {
	const half = 400
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
	if len(runes) <= 2*half {
		return string(runes)
	}
	return string(runes[:half]) + "…" + string(runes[len(runes)-half:])
}
