package plan

import (
	"fmt"
	"slices"
	"strings"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

const (
	reasonCreated   = "StepCreated"
	reasonStarted   = "StepStarted"
	reasonSucceeded = "StepSucceeded"
	reasonFailed    = "StepFailed"
	reasonAborted   = "StepAborted"

	reasonRoundStarted   = "RoundStarted"
	reasonRoundSucceeded = "RoundSucceeded"
	reasonRoundFailed    = "RoundFailed"

	// maxNamed bounds the Events of one child and reason in a plan, and the
	// instances that a note names, so that a fan-out floods nothing.
	maxNamed = 3
)

// Event is for the parent's Kubernetes Events.
type Event struct {
	Warning         bool
	Reason, Message string
}

type notice struct {
	reason string
	key    declare.Key
	text   string
}

func (p *planner) announce(reason string, key declare.Key, format string, args ...any) {
	p.notices = append(p.notices, notice{reason, key, fmt.Sprintf(format, args...)})
}

func summarise(notices []notice) []Event {
	type topic struct{ child, reason string }
	total, told := map[topic]int{}, map[topic]int{}
	for _, n := range notices {
		total[topic{n.key.Child, n.reason}]++
	}
	var events []Event
	for _, n := range notices {
		t := topic{n.key.Child, n.reason}
		if told[t]++; told[t] > maxNamed {
			continue
		}
		message := health.Clip(n.key.String() + ": " + n.text)
		if told[t] == maxNamed && total[t] > maxNamed {
			message += fmt.Sprintf(" (and %d more)", total[t]-maxNamed)
		}
		events = append(events, Event{Warning: n.reason == reasonFailed || n.reason == reasonAborted || n.reason == reasonRoundFailed, Reason: n.reason, Message: message})
	}
	return events
}

// rotation sums up the children that repeat.
type rotation struct {
	running []string
	next    *Member
}

func (r *rotation) survey(p *planner, members []Member) {
	for _, m := range members {
		switch run := p.past(m.Key); {
		case UnderWay(&run):
			r.running = append(r.running, m.Key.String())
		case !m.NotBefore.IsZero() && (r.next == nil || m.NotBefore.Before(r.next.NotBefore)):
			r.next = &m
		}
	}
}

// note puts a problem, if there is one, after what holds the slots and before
// what is next. It leaves out a time that the problem gives already.
func (r *rotation) note(strays []*index.Child, problem string) string {
	var parts []string
	if len(strays) > 0 {
		parts = append(parts, StrayNote(strays))
	}
	switch n := len(r.running); {
	case n > maxNamed:
		parts = append(parts, fmt.Sprintf("running %s and %d more", strings.Join(r.running[:maxNamed], ", "), n-maxNamed))
	case n > 0:
		parts = append(parts, "running "+strings.Join(r.running, ", "))
	}
	if problem != "" {
		parts = append(parts, problem)
	}
	if len(r.running) == 0 && r.next != nil && !strings.Contains(problem, clock(r.next.NotBefore)) {
		parts = append(parts, fmt.Sprintf("next is %s at %s", r.next.Key, clock(r.next.NotBefore)))
	}
	return health.Clip(strings.Join(parts, "; "))
}

// annotate adds to a parent's message how its rotations stand, and what could
// not be cleaned up. Where all is well, a rotation's note replaces the message.
func (p *Plan) annotate(message string, well bool) string {
	switch {
	case p.Note == "":
	case well:
		message = p.Note
	default:
		message = p.rotation.note(p.Strays, message)
	}
	if len(p.cleanupErrors) == 0 {
		return message
	}
	refusal := slices.Min(p.cleanupErrors)
	if len(p.cleanupErrors) > 1 {
		refusal += fmt.Sprintf(" (and %d more)", len(p.cleanupErrors)-1)
	}
	if message != "" {
		refusal = message + "; " + refusal
	}
	return health.Clip(refusal)
}

// StrayNote names the first of some strays.
func StrayNote(strays []*index.Child) string {
	return fmt.Sprintf("stray %s, which Brood did not start, takes up a slot until it ends", RefOf(strays[0]))
}
