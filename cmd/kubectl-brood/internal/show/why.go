package show

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

const (
	mostCauses = 10
	mostItems  = 50
	mostKinds  = 12
)

// Why explains the state of a parent or of a child, and whose child it is.
func Why(sight *inspect.Sight, style Style) string {
	w := why{Sight: sight, Style: style}
	causes := Causes(sight.Node)
	paragraphs := []string{w.trouble(), w.headline(len(causes) > 0)}
	for _, cause := range causes[:min(len(causes), mostCauses)] {
		paragraphs = append(paragraphs, w.cause(cause))
	}
	if more := len(causes) - mostCauses; more > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("There are %d more causes; -o json lists them all.\n", more))
	}
	if sight.Family != nil {
		paragraphs = append(paragraphs, w.overrides(), w.rotation(), w.rounds(), w.idleSteps(), w.selection(), w.fix()+w.approvals())
	}
	if sight.NotParent != "" {
		paragraphs = append(paragraphs, w.wrap("", sight.NotParent+"."))
	}
	for _, m := range sight.Memberships {
		paragraphs = append(paragraphs, w.membership(m))
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n")
}

type why struct {
	*inspect.Sight
	Style
}

func (w why) trouble() string {
	t := w.Trouble
	switch {
	case t == nil:
		return ""
	case t.ParentKind != "":
		return w.wrap("", "ParentKind "+t.ParentKind+" is not ready.") + w.wrap("  ", join(t.Reason, t.Message))
	}
	return w.wrap("", "Brood warned of "+w.String()+" "+span(t.Time, w.Now)+" ago.") + w.wrap("  ", join(t.Reason, t.Message))
}

func (w why) headline(explained bool) string {
	line := w.paint(bold, w.String()) + " is " + w.state(w.State)
	if w.Family == nil {
		return line + ".\n" + w.wrap("  ", join(w.Reason, w.Message)) + w.log(w.Log)
	}
	line += output.Printable(fmt.Sprintf(", with %s children done or ready.", strings.Replace(w.Family.Progress, "/", " of ", 1))) + "\n"
	// The message repeats the first cause, unless the fault is the parent's own.
	if w.State == v1alpha1.StateUnknown || !explained && !w.Healthy() {
		line += w.wrap("  ", w.Message)
	}
	return line
}

func (w why) cause(c Cause) string {
	leaf := c.nodes[len(c.nodes)-1]
	name := nameOf(leaf, w.Namespace)
	if leaf.Step != nil && !leaf.Created.IsZero() {
		name += " (" + leaf.String() + ")"
	}
	text := w.paint(bold, name) + " " + w.paint(stateColours[leaf.State], phraseOf(leaf)) + ".\n"
	if leaf.Message != "" || leaf.State != v1alpha1.StateRunning {
		text += w.wrap("  ", join(leaf.Reason, leaf.Message))
	}
	var above []string
	for _, n := range slices.Backward(c.nodes[:len(c.nodes)-1]) {
		if n.Step != nil {
			above = append(above, fmt.Sprintf("%s (%s)", n.Step, n.Ref))
		} else {
			above = append(above, nameOf(n, w.Namespace))
		}
	}
	if len(above) > 0 {
		text += w.wrap("  ", "It belongs to "+strings.Join(above, ", of ")+".")
	}
	if step := c.nodes[0].Step; step != nil && !step.Repeats && !step.NotBefore.IsZero() {
		text += w.wrap("  ", "The next try is "+at(step.NotBefore, w.Now)+".")
	}
	if c.Alike > 0 {
		text += w.wrap("  ", fmt.Sprintf("The same goes for %d more.", c.Alike))
	}
	if len(c.HoldsUp) > 0 {
		verb := "It holds up "
		if c.nodes[0].State == v1alpha1.StateFailed {
			verb = "It has aborted "
		}
		text += w.wrap("  ", verb+list(c.HoldsUp, 8)+".")
	}
	text += w.log(leaf.Log)
	if command := command(leaf); command != "" {
		text += "  " + w.paint(faint, "See: "+command) + "\n"
	}
	return text
}

// selection says where a parent looks for children, as one that is missing may be of another kind.
func (w why) selection() string {
	if w.Family.Selection == "" {
		return ""
	}
	text := "An object is its child if it " + w.Family.Selection + "."
	if kinds := w.Family.NotLookedAt; len(kinds) > 0 {
		text += " These kinds were not looked at: " + list(secretFirst(kinds), mostKinds) + "."
		if len(kinds) > mostKinds+1 {
			text += " -o json names them all."
		}
	}
	return w.wrap("", text)
}

func (w why) log(log *inspect.Log) string {
	switch {
	case log == nil:
		return ""
	case log.Error != "":
		return w.wrap("  ", "Its log cannot be read: "+log.Error)
	case len(log.Lines) == 0:
		return w.wrap("  ", "The log of container "+log.Container+" is empty.")
	}
	var text strings.Builder
	text.WriteString(w.wrap("  ", "The log of container "+log.Container+" ends:"))
	for _, line := range log.Lines {
		fmt.Fprintln(&text, strings.TrimRight("    "+w.paint(faint, "|")+" "+output.Printable(line), " "))
	}
	return text.String()
}

// target names the parent on a command line.
func (w why) target() string {
	target := w.Name
	if w.GroupKind() != v1alpha1.GroupVersion.WithKind("Parent").GroupKind() {
		target = strings.ToLower(w.GroupKind().String()) + "/" + target
	}
	return output.Printable(target + " -n " + w.Namespace)
}

// fix names the command that gets a parent going again.
func (w why) fix() string {
	target, round := w.target(), w.Family.Round
	switch {
	case w.Family.SuspendedBy != "":
		return w.wrap("", "It starts nothing while it is suspended by "+w.Family.SuspendedBy+".")
	case w.Family.Suspended:
		return "It is suspended, and starts nothing until: kubectl brood resume " + target + "\n"
	case round != nil && round.Result == v1alpha1.StateFailed && round.Reason != v1alpha1.RoundStepFailed:
		return "To go on with it: kubectl brood retry " + target + "\nTo start a new round: kubectl brood rerun " + target + "\n"
	case len(w.declared(func(n *inspect.Node) bool { return n.State == v1alpha1.StateFailed })) > 0:
		return "Once the cause is fixed: kubectl brood retry " + target + "\n"
	}
	return ""
}

func (w why) rotation() string {
	var items []*inspect.Node
	running := map[string][]string{}
	widest := 0
	for _, n := range w.Children {
		if n.Step != nil && n.Step.Repeats {
			if items = append(items, n); len(items) <= mostItems {
				widest = max(widest, cells(n.Step.String()))
			}
			if n.Step.UnderWay {
				running[n.Step.Child] = append(running[n.Step.Child], n.Step.String())
			}
		}
	}
	if len(items) == 0 {
		return ""
	}
	lines := []string{w.paint(bold, "Rotation") + "\n"}
	indent := strings.Repeat(" ", widest+4)
	for _, n := range items[:min(len(items), mostItems)] {
		name := "  " + output.Printable(n.Step.String())
		lines = append(lines, name+w.wrap(indent, turnOf(n, running[n.Step.Child], w.Now))[cells(name):])
	}
	if more := len(items) - mostItems; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more; -o json lists them all\n", more))
	}
	return strings.Join(lines, "")
}

// turnOf says why an item of a rotation is not running, and when it will.
func turnOf(n *inspect.Node, running []string, now time.Time) string {
	step, past := n.Step, "has never run"
	switch {
	case step.UnderWay && n.Created.IsZero():
		return "is starting"
	case step.UnderWay:
		return fmt.Sprintf("has been running for %s, as %s", span(n.Created, now), n.Ref)
	case step.FailuresInARow == 1:
		past = "failed its last run"
	case step.FailuresInARow > 1:
		past = fmt.Sprintf("failed its last %d runs", step.FailuresInARow)
	case !step.LastSuccess.IsZero():
		past = "succeeded " + span(step.LastSuccess, now) + " ago"
	}
	switch {
	case len(step.WaitsFor) > 0:
		return past + "; it waits for " + list(step.WaitsFor, 5)
	case step.Place > 0 && len(running) > 0:
		return fmt.Sprintf("%s; it is due, and number %d in line behind %s", past, step.Place, list(running, 3))
	case step.Place > 0:
		return fmt.Sprintf("%s; it is due, and number %d in line: %s", past, step.Place, n.Message)
	case !step.NotBefore.IsZero() && step.FailuresInARow > 0:
		return past + "; it cools off, and is due " + at(step.NotBefore, now)
	case !step.NotBefore.IsZero():
		return past + "; it is due " + at(step.NotBefore, now)
	}
	return past + "; " + n.Message
}

func (w why) membership(m inspect.Membership) string {
	verdict := " is not counted"
	if m.Counted {
		verdict = " is counted"
	}
	if m.Parent != nil {
		verdict += " by " + nameOf(&inspect.Node{Ref: *m.Parent}, w.Namespace)
	}
	return w.wrap("", "It"+verdict+", because "+m.Because+".")
}
