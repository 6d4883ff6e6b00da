package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

const (
	// leastDetail is the room that the last column keeps however narrow the terminal is.
	leastDetail = 16
	// roomyDetail is the room that it must have before steps name their objects.
	roomyDetail = 36
)

type row struct {
	branch, name string
	state        v1alpha1.State
	age, detail  string
	ignored      bool
}

// Tree draws a parent and all below it. With all, nothing is folded, hidden or cut.
func Tree(sight *inspect.Sight, style Style, all bool) string {
	cut := style.Width > 0 && !all
	t := tree{sight: sight, all: all}
	names, states, ages := t.layOut()
	if cut && style.Width-names-states-ages-6 < roomyDetail {
		t.brief = true
		names, states, ages = t.layOut()
	}
	pad := func(text string, width int) string { return strings.Repeat(" ", width-cells(text)+2) }
	var out strings.Builder
	for _, r := range t.rows {
		if room := max(style.Width-names-states-ages-6, leastDetail); cut && cells(r.detail) > room {
			r.detail = string([]rune(r.detail)[:room-1]) + "…"
		}
		text, state := "", stateColours[r.state]
		if r.ignored {
			text, state = faint, faint
		}
		line := style.paint(faint, r.branch) + style.paint(text, r.name) + pad(r.branch+r.name, names) +
			style.paint(state, string(r.state)) + pad(string(r.state), states) + r.age + pad(r.age, ages) + style.paint(text, r.detail)
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

type tree struct {
	sight *inspect.Sight
	all   bool
	// brief gives only the kind of a step's object.
	brief bool
	rows  []row
}

// layOut makes the rows, and returns the widths of all columns but the last.
func (t *tree) layOut() (names, states, ages int) {
	t.rows = []row{{name: "NAME", state: "STATE", age: "AGE", detail: "REASON"}}
	t.add(t.sight.Node, "", "")
	for _, r := range t.rows {
		names, states, ages = max(names, cells(r.branch+r.name)), max(states, cells(string(r.state))), max(ages, cells(r.age))
	}
	return names, states, ages
}

func (t *tree) add(n *inspect.Node, branch, indent string) {
	r := row{branch: branch, name: nameOf(n, t.sight.Namespace), state: n.State, age: "-", detail: detailOf(n, t.sight.Now), ignored: n.Ignored != ""}
	if !n.Created.IsZero() {
		r.age = span(n.Created, t.sight.Now)
	}
	switch {
	case n.Step == nil:
	case n.Created.IsZero(), t.brief:
		r.name += " (" + n.Kind + ")"
	default:
		r.name += " (" + n.String() + ")"
	}
	t.rows = append(t.rows, r)

	groups := fold(n.Children, t.all)
	for i, group := range groups {
		branch, below := indent+"├─ ", indent+"│  "
		if i == len(groups)-1 {
			branch, below = indent+"└─ ", indent+"   "
		}
		if first := group[0]; len(group) == 1 {
			t.add(first, branch, below)
		} else {
			t.rows = append(t.rows, row{branch: branch, name: foldedName(group), state: first.State, age: "-", detail: foldedDetail(group, t.sight.Now)})
		}
	}
}

func detailOf(n *inspect.Node, now time.Time) string {
	switch step := n.Step; {
	case n.Ignored != "":
		return "not counted: " + n.Ignored
	case n.Family != nil:
		return join(n.Family.Progress, n.Message)
	case step == nil, step.UnderWay:
	case len(step.WaitsFor) > 0 && n.State == v1alpha1.StatePending:
		return "waits for " + list(step.WaitsFor, 5)
	case step.Place > 0 && step.FailuresInARow == 0:
		return fmt.Sprintf("number %d in line for a slot", step.Place)
	case !step.NotBefore.IsZero() && step.FailuresInARow > 0:
		return fmt.Sprintf("next try in %s; %s", span(now, step.NotBefore), step.Failure)
	case !step.NotBefore.IsZero() && n.Healthy():
		return "next run in " + span(now, step.NotBefore)
	case n.State == v1alpha1.StateSucceeded && !step.LastSuccess.IsZero():
		return "ended " + span(step.LastSuccess, now) + " ago"
	case n.State == v1alpha1.StateAborted, n.State == v1alpha1.StateSuspended && n.Created.IsZero():
		return n.Message
	}
	return join(n.Reason, n.Message)
}

// foldAbove is the most siblings of one sort that are drawn one by one.
const foldAbove = 8

// sort is what the nodes of one folded line have in common.
type sort struct {
	kind, child, reason string
	declared            bool
	state               v1alpha1.State
}

// sortOf is false for a node that deserves a line of its own.
func sortOf(n *inspect.Node) (sort, bool) {
	s := sort{kind: n.GroupKind().String(), state: n.State, declared: n.Step != nil}
	if n.Step != nil && n.Step.Item != "" {
		s.child = n.Step.Child
		if n.Created.IsZero() && n.Step.FailuresInARow == 0 && !n.Healthy() {
			s.reason = n.Reason
			return s, true
		}
	}
	for below := range n.All() {
		// A Pod that failed on the way to a success is no trouble any more.
		if below.Ignored == "" && !below.Healthy() && n.State != v1alpha1.StateSucceeded {
			return s, false
		}
	}
	return s, n.Ignored == ""
}

// fold groups siblings by the line that shows them, in the order of their first.
func fold(nodes []*inspect.Node, all bool) (groups [][]*inspect.Node) {
	if all {
		return slices.Collect(slices.Chunk(nodes, 1))
	}
	bySort := map[sort][]*inspect.Node{}
	for _, n := range nodes {
		if s, ok := sortOf(n); ok {
			bySort[s] = append(bySort[s], n)
		}
	}
	for _, n := range nodes {
		switch s, ok := sortOf(n); {
		case n.Leftover:
		case !ok || len(bySort[s]) <= foldAbove:
			groups = append(groups, []*inspect.Node{n})
		case bySort[s][0] == n:
			groups = append(groups, bySort[s])
		}
	}
	return groups
}

func foldedName(group []*inspect.Node) string {
	s, _ := sortOf(group[0])
	return fmt.Sprintf("%d × %s", len(group), cmp.Or(s.child, group[0].Kind))
}

func foldedDetail(group []*inspect.Node, now time.Time) string {
	switch first := group[0]; {
	case first.Healthy():
		return "--all lists them"
	case first.Step.Place > 0:
		return "wait for a slot"
	default:
		return detailOf(first, now)
	}
}

// Progress is one line on how far a parent has come.
func Progress(n *inspect.Node, style Style) string {
	return fmt.Sprintf("%s  %s  %s  %s\n", output.Printable(n.String()), style.state(n.State), output.Printable(n.Family.Progress), output.Printable(n.Message))
}
