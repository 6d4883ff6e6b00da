package engine

import (
	"context"
	"time"

	"brood.dev/brood/reconcile/internal/rebuild"
)

// Function is a library user's code. It returns a parent's whole status, and
// when to be called again, or 0.
type Function func(context.Context, *rebuild.View) (map[string]any, time.Duration, error)

// callFunction never shows the function a family that may be incomplete.
func (t *turn) callFunction(ctx context.Context, view *rebuild.View) (map[string]any, error) {
	if view.Blind != nil {
		t.note(reasonBlind, view.Blind.Err())
		return nil, nil // the status stays as it is
	}
	status, again, err := t.options.Function(ctx, view)
	if err != nil {
		return nil, t.fail(reasonFunctionFailed, err)
	}
	t.wakeIn(again)
	return status, nil
}
