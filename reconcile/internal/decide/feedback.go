package decide

import (
	"slices"
	"time"

	"brood.dev/brood/reconcile/internal/declare"
)

const (
	firstFeedback   = 100 * time.Millisecond
	lastReread      = 800 * time.Millisecond
	slowestFeedback = 30 * time.Second
)

// followStatus asks for another sync after a status that a when, a forEach or the
// status itself may read, since the echo of a write brings none. Where the two
// never come to agree, the syncs grow further apart. With no step that needs them
// they stop, as the status may quote something that each write changes.
func (d *Decision) followStatus(in Input, observed map[string]any) {
	unsteady := d.Plan != nil && slices.ContainsFunc(d.Plan.Steps, func(step *declare.Step) bool { return step.Unsteady })
	delay := in.Memory.feedback
	if !in.Changed {
		delay *= 2
	} else if !unsteady {
		delay = 0
	}
	followed := unsteady || in.Parent.FeedsBack() && delay <= lastReread
	if !followed || d.Status == nil || in.Dropped.Same(d.Status, observed) {
		in.Memory.feedback = 0
		return
	}
	in.Memory.feedback = min(max(delay, firstFeedback), slowestFeedback)
	d.wakeAt(in.World.Now.Add(in.Memory.feedback))
}

// NoteFailedWrite keeps the retries of a write from using up the syncs that are to follow it.
func (m *Memory) NoteFailedWrite() { m.feedback = 0 }
