package decide

import (
	"slices"
	"time"

	"brood.dev/brood/reconcile/internal/declare"
)

const (
	firstFeedback   = 100 * time.Millisecond
	slowestFeedback = 30 * time.Second
)

// followStatus asks for another sync after a status that a when, a forEach or the
// status itself may read, since the echo of a write brings none. Where the two
// never come to agree, the syncs grow further apart.
func (d *Decision) followStatus(in Input, observed map[string]any) {
	unsteady := in.Parent.Kind.FeedsBack() ||
		d.Plan != nil && slices.ContainsFunc(d.Plan.Steps, func(step *declare.Step) bool { return step.Unsteady })
	if !unsteady || d.Status == nil || in.Dropped.Same(d.Status, observed) {
		in.Memory.feedback = 0
		return
	}
	in.Memory.feedback = min(max(2*in.Memory.feedback, firstFeedback), slowestFeedback)
	d.wakeAt(in.World.Now.Add(in.Memory.feedback))
}
