package show

import (
	"fmt"
	"strings"
	"time"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// Tree draws a parent and all below it. With all, nothing is folded, hidden or wrapped.
func Tree(sight *inspect.Sight, style Style, all bool) string {
	if all {
		style.Width = 0
	}
	t := tree{sight: sight, all: all}
	drawn := t.layOut(style)
	if drawn.room() < roomyDetail {
		t.brief = true
		drawn = t.layOut(style)
	}
	return drawn.String()
}

type tree struct {
	sight *inspect.Sight
	all   bool
	// brief gives only the kind of a step's object.
	brief bool
	rows  []row
}

func (t *tree) layOut(style Style) table {
	t.rows = []row{{name: "NAME", state: "STATE", age: "AGE", detail: "REASON"}}
	t.add(t.sight.Node, "", "")
	return newTable(t.rows, style)
}

func (t *tree) add(n *inspect.Node, branch, indent string) {
	r := row{
		branch: branch, guide: indent + "   ", name: nameOf(n, t.sight.Namespace), state: n.State, age: "-",
		detail: join(overrideOf(n), detailOf(n, t.sight.Now)), gist: gistOf(n), ignored: n.Ignored != "",
	}
	if !n.Created.IsZero() {
		r.age = span(n.Created, t.sight.Now)
	}
	switch {
	case n.Step == nil, n.Kind == "":
	case n.Created.IsZero(), t.brief:
		r.name += " (" + n.Kind + ")"
	default:
		r.name += " (" + n.String() + ")"
	}
	groups := fold(withSkipped(n), t.all)
	if len(groups) > 0 {
		r.guide = indent + "│  "
	}
	t.rows = append(t.rows, r)
	t.addSiblings(groups, indent)
}

func (t *tree) addSiblings(groups [][]*inspect.Node, indent string) {
	var alike map[*inspect.Node]int
	if !t.all {
		groups, alike = foldFailures(groups)
	}
	lines := func(last bool) (branch, below string) {
		if last {
			return indent + "└─ ", indent + "   "
		}
		return indent + "├─ ", indent + "│  "
	}
	for i, group := range groups {
		first, last := group[0], i == len(groups)-1
		branch, below := lines(last && alike[first] == 0)
		if len(group) == 1 {
			t.add(first, branch, below)
		} else {
			t.rows = append(t.rows, row{branch: branch, guide: below + "   ", name: foldedName(group), state: first.State, age: "-", detail: foldedDetail(group, t.sight.Now)})
		}
		if more := alike[first]; more > 0 {
			branch, below = lines(last)
			t.rows = append(t.rows, row{branch: branch, guide: below + "   ", name: fmt.Sprintf("and %d more", more), state: first.State, age: "-", detail: "the same; --all lists them"})
		}
	}
}

// gistOf is enough to say of a node whose message only repeats that of a cause below it.
func gistOf(n *inspect.Node) string {
	if n.Ignored != "" || n.Step != nil && !n.Step.NotBefore.IsZero() {
		return ""
	}
	for _, path := range pathsBelow(n) {
		if cause := path[len(path)-1].Message; cause == "" || !strings.HasSuffix(n.Message, cause) {
			continue
		} else if n.Family != nil {
			return progressOf(n.Family)
		}
		return join(overrideOf(n), n.Reason)
	}
	return ""
}

func detailOf(n *inspect.Node, now time.Time) string {
	switch step := n.Step; {
	case n.Ignored != "":
		return "not counted: " + n.Ignored
	case n.Family != nil:
		return join(progressOf(n.Family), n.Message)
	case step == nil, step.UnderWay:
	case step.AwaitsApproval:
		return "waits for approval"
	case len(step.WaitsFor) > 0 && n.State == v1alpha1.StatePending:
		return "waits for " + list(step.WaitsFor, 5)
	case step.Place > 0 && step.FailuresInARow == 0:
		return fmt.Sprintf("number %d in line for a slot", step.Place)
	case !step.NotBefore.IsZero() && step.FailuresInARow > 0:
		return fmt.Sprintf("next try in %s; %s", span(now, step.NotBefore), step.Failure)
	case !step.NotBefore.IsZero() && n.Healthy():
		return "next run in " + span(now, step.NotBefore)
	case n.State == v1alpha1.StateSucceeded && step.Edited:
		return "ended " + span(step.LastSuccess, now) + " ago, and was edited since"
	case n.State == v1alpha1.StateSucceeded && !step.LastSuccess.IsZero():
		return "ended " + span(step.LastSuccess, now) + " ago"
	case n.State == v1alpha1.StateAborted, n.State == inspect.StateSkipped, n.State == v1alpha1.StateSuspended && n.Created.IsZero():
		return n.Message
	}
	return join(n.Reason, n.Message)
}

// Progress is one line on how far a parent, or another object, has come.
func Progress(n *inspect.Node, style Style) string {
	progress, message := ProgressOf(n)
	return fmt.Sprintf("%s  %s  %s  %s\n", output.Printable(n.String()), style.state(n.State), output.Printable(progress), output.Printable(message))
}

// ProgressOf counts an object that is no parent as a family of one.
func ProgressOf(n *inspect.Node) (progress, message string) {
	switch {
	case n.Family != nil:
		return n.Family.Progress, n.Message
	case n.Healthy():
		return "1/1", join(n.Reason, n.Message)
	}
	return "0/1", join(n.Reason, n.Message)
}
