package show

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// History returns a table of rounds, with its heading.
func History(rounds []v1alpha1.Round, now time.Time) [][]string {
	rows := [][]string{{"ROUND", "RESULT", "SCHEDULED", "TOOK", "REASON"}}
	for _, r := range rounds {
		rows = append(rows, []string{
			fmt.Sprint(r.Number), string(cmp.Or(r.Result, v1alpha1.StateRunning)), clock(r.ScheduledAt.Time, now),
			span(r.StartedAt.Time, cmp.Or(r.EndedAt.Time, now)), join(r.Reason, r.Message),
		})
	}
	return rows
}

// progressOf names the round too, for a parent that has had or will have several.
func progressOf(parent *inspect.ParentInfo) string {
	if parent.Round == nil {
		return parent.Progress
	}
	return fmt.Sprintf("%s in round %d", parent.Progress, parent.Round.Number)
}

// withSkipped returns a node's children, and one for each skipped step in its place.
func withSkipped(n *inspect.Node) (children []*inspect.Node) {
	if n.Family == nil {
		return n.Children
	}
	rest := n.Children
	for _, stage := range n.Family.Graph {
		if stage.State == inspect.StateSkipped {
			children = append(children, &inspect.Node{State: stage.State, Message: whySkipped(stage), Step: &inspect.Step{Child: stage.Name}})
		}
		for len(rest) > 0 && rest[0].Step != nil && rest[0].Step.Child == stage.Name {
			children, rest = append(children, rest[0]), rest[1:]
		}
	}
	return append(children, rest...)
}

func whySkipped(stage inspect.Stage) string {
	if stage.RunOn == v1alpha1.RunOnFailure {
		return "it runs only after a failure"
	}
	return "its when or forEach leaves it out"
}

// rounds says how the latest round stands, and when the next is.
func (w why) rounds() (text string) {
	switch r := w.Family.Round; {
	case r == nil:
	case r.Result == "" && r.Reason != "":
		text = w.wrap("", fmt.Sprintf("Round %d is stopping.", r.Number)) + w.wrap("  ", join(r.Reason, r.Message))
	case r.Result == "":
		text = w.wrap("", fmt.Sprintf("Round %d has been under way for %s.", r.Number, span(r.StartedAt.Time, w.Now)))
	case r.Result == v1alpha1.StateFailed:
		text = w.wrap("", fmt.Sprintf("Round %d failed %s ago.", r.Number, span(r.EndedAt.Time, w.Now))) + w.wrap("  ", join(r.Reason, r.Message))
	default:
		text = w.wrap("", fmt.Sprintf("Round %d succeeded %s ago.", r.Number, span(r.EndedAt.Time, w.Now)))
	}
	switch {
	case w.Family.RoundRequested:
		text += w.wrap("", "A round has been asked for, and has not yet started.")
	case !w.Family.NextRound.IsZero() && !w.Family.Suspended:
		text += w.wrap("", "The next round is due "+at(w.Family.NextRound, w.Now)+".")
	}
	return text
}

// idleSteps names the steps that will not run, though nothing is wrong with them.
func (w why) idleSteps() (text string) {
	for _, stage := range w.Family.Graph {
		if stage.State == inspect.StateSkipped {
			text += w.wrap("", stage.Name+" is skipped: "+whySkipped(stage)+".")
		}
	}
	again := "will not run again. Give it rerun: OnChange, or start a new round with"
	if !w.Family.NextRound.IsZero() {
		again = "will not run again before the next round. Start one with"
	}
	for _, child := range w.declared(func(n *inspect.Node) bool { return n.Step.Edited }) {
		text += w.wrap("", child+" was edited after it ran, and "+again+": kubectl brood rerun "+w.target())
	}
	return text
}

func (w why) approvals() (text string) {
	for _, child := range w.declared(func(n *inspect.Node) bool { return n.Step.AwaitsApproval }) {
		text += output.Printable(fmt.Sprintf("To let %s go on: kubectl brood approve %s %[1]s", child, w.target())) + "\n"
	}
	return text
}

// declared returns the names of the declared children that have an instance that matches.
func (w why) declared(matches func(*inspect.Node) bool) (names []string) {
	for _, n := range w.Children {
		if n.Step != nil && matches(n) {
			names = append(names, n.Step.Child)
		}
	}
	return slices.Compact(names)
}
