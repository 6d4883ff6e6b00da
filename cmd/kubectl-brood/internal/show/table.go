package show

import (
	"math"
	"strings"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

const (
	gutter = 2
	// leastDetail is the room that the last column keeps however long the names are.
	leastDetail = 16
	// roomyDetail is the room that it must have for steps to name their objects,
	// and for a detail to wrap within it.
	roomyDetail = 36
)

// row is one object of a tree.
type row struct {
	// branch leads to the name, and guide carries the branches past the row's further lines.
	branch, guide string
	name, age     string
	state         v1alpha1.State
	// gist, if there is one, stands in for a detail that does not fit.
	detail, gist string
	ignored      bool
}

// table sets rows in columns. What is too wide goes on in further lines, and is never cut.
type table struct {
	Style
	rows []row
	// The widths of the columns include their gutters.
	names, states, ages int
}

func newTable(rows []row, style Style) table {
	t := table{Style: style, rows: rows}
	if t.Width == 0 {
		t.Width = math.MaxInt
	}
	for _, r := range rows {
		t.states, t.ages = max(t.states, cells(string(r.state))+gutter), max(t.ages, cells(r.age)+gutter)
	}
	widest := t.room() - leastDetail
	for _, r := range rows {
		if width := cells(r.branch+r.name) + gutter; width <= widest {
			t.names = max(t.names, width)
		} else {
			t.names = max(t.names, cells(r.guide))
		}
	}
	return t
}

// room is the width of the last column.
func (t table) room() int { return t.Width - t.names - t.states - t.ages }

func (t table) String() string {
	var out strings.Builder
	for _, r := range t.rows {
		for _, line := range t.lines(r) {
			out.WriteString(strings.TrimRight(line, " ") + "\n")
		}
	}
	return out.String()
}

func (t table) lines(r row) (lines []string) {
	text, state := "", stateColours[r.state]
	if r.ignored {
		text, state = faint, faint
	}
	// flow fills the room after a lead, and returns what is left.
	flow := func(lead, painted, words string) (rest string) {
		words, rest = breakLine(words, t.Width-cells(lead), true)
		lines = append(lines, painted+t.paint(text, words))
		return rest
	}

	lead, painted := r.branch+r.name, t.paint(faint, r.branch)+t.paint(text, r.name)
	if cells(lead)+gutter > t.names {
		for before, rest := r.branch, output.Printable(r.name); rest != ""; before = r.guide {
			rest = flow(before, t.paint(faint, before), rest)
		}
		lead, painted = r.guide, t.paint(faint, r.guide)
	}
	painted += pad(lead, t.names) + t.paint(state, string(r.state)) + pad(string(r.state), t.states) + r.age + pad(r.age, t.ages)

	detail, column := output.Printable(r.detail), pad("", t.Width-t.room())
	if cells(detail) > t.room() && r.gist != "" {
		detail = output.Printable(r.gist)
	}
	// A reason is worth more whole than in its column.
	if word, _, _ := strings.Cut(detail, " "); cells(word) > t.room() {
		lines = append(lines, painted)
	} else {
		detail = flow(column, painted, detail)
	}
	guide := r.guide
	if t.room() >= roomyDetail {
		guide += pad(guide, len(column))
	}
	for detail != "" {
		detail = flow(guide, t.paint(faint, guide), detail)
	}
	return lines
}

func pad(text string, width int) string { return strings.Repeat(" ", max(width-cells(text), 0)) }
