package engine

import (
	"context"
	"time"

	"brood.dev/brood/reconcile/internal/family"
)

// Function is a library user's code. It returns a parent's whole status, and
// when to be called again, or 0.
type Function func(context.Context, *family.View) (map[string]any, time.Duration, error)

func (t *turn) callFunction(ctx context.Context, view *family.View) (map[string]any, error) {
	status, again, err := t.options.Function(ctx, view)
	if err != nil {
		return nil, t.fail(reasonFunctionFailed, err)
	}
	t.wakeIn(again)
	return status, nil
}
