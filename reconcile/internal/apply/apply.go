package apply

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/internal/plan"
)

// freeRepairs of one child, each within troubleMemory of the last, are made at
// once. More than that is a fight.
const freeRepairs = 3

// apply makes or updates a long-lived child.
func (t *turn) apply(ctx context.Context, a plan.Action) error {
	resource, obj, err := t.render(a)
	if err != nil {
		return err
	}
	var uid types.UID
	if a.Object != nil {
		uid = a.Object.UID
	}
	// An apply that does not force is how the server names the other writer.
	stored, err := t.writer.Apply(ctx, resource, obj, uid, false)
	rival := "something else keeps changing or deleting it"
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) && uid != "" {
		conflict, _ := apierrors.StatusCause(err, metav1.CauseTypeFieldManagerConflict)
		rival = conflict.Field + " has a " + conflict.Message
		stored, err = t.writer.Apply(ctx, resource, obj, uid, true)
	}
	if apierrors.IsConflict(err) && uid == "" {
		if ours, err := t.inspect(ctx, a); !ours {
			return firstOf(err, errNameTaken)
		}
		t.untroubled(a)
		return nil
	}
	if err != nil {
		return err
	}

	row := rowOf(resource, stored)
	t.remember(row, true)
	if row.Declared.Applied != a.Instance.Digest || row.Declared.Instance != a.Instance.ID {
		return refusal{reasonLabelsRemoved, "the server drops Brood's labels from it: let admission keep the labels of brood.dev"}
	}
	t.found(a, plan.Finding{Fields: row.Declared.Fields})
	if a.Repair {
		t.trouble(a).repaired(stored.GetResourceVersion(), rival)
	} else {
		t.untroubled(a)
	}
	return nil
}

func (t *trouble) repaired(version, rival string) {
	// The same version again means that only the watch was behind.
	if version != t.version {
		t.repairs++
	}
	if t.version, t.failures = version, 0; t.repairs > freeRepairs {
		t.delay(reasonContested, rival+"; repairs are slowed: stop the other writer, or leave the field out of the template")
	} else {
		t.Until, t.Reason, t.Message = time.Now(), "", ""
	}
}
