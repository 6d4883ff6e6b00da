package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// samples are repeated measurements of one thing. With none, every figure is NaN.
type samples []float64

func (s samples) median() float64 { return s.quantile(0.5) }

func (s samples) quantile(q float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(s))
	at := q * float64(len(s)-1)
	low, high := sorted[int(at)], sorted[int(math.Ceil(at))]
	return low + (high-low)*(at-math.Floor(at))
}

// metric is something that is measured.
type metric struct{ title, format string }

// results holds the samples of each subject and metric.
type results map[subject]map[metric]samples

func (r results) add(s subject, m metric, values ...float64) {
	if r[s] == nil {
		r[s] = map[metric]samples{}
	}
	r[s][m] = append(r[s][m], values...)
}

func (r results) median(s subject, m metric) float64 { return r[s][m].median() }

func (r results) ratio(s, other subject, m metric) float64 {
	return r.median(s, m) / r.median(other, m)
}

// report is Markdown: paragraphs and tables, and then the targets.
type report struct {
	blocks  []string
	targets [][]string
}

func (r *report) say(format string, args ...any) {
	r.blocks = append(r.blocks, fmt.Sprintf(format, args...)+"\n")
}

// table shows medians, and their ratio to the floor where withRatio lists the metric.
func (r *report) table(res results, metrics []metric, withRatio ...metric) {
	r.tableOf(allSubjects, res, metrics, withRatio...)
}

func (r *report) tableOf(subjects []subject, res results, metrics []metric, withRatio ...metric) {
	rows := [][]string{{"Subject"}}
	for _, m := range metrics {
		rows[0] = append(rows[0], m.title)
	}
	for _, s := range subjects {
		row := []string{s.title}
		for _, m := range metrics {
			cell := figure(m.format, res.median(s, m))
			if ratio := res.ratio(s, s.floor(), m); s != s.floor() && !math.IsNaN(ratio) && slices.Contains(withRatio, m) {
				cell += fmt.Sprintf(" (%.1f×)", ratio)
			}
			row = append(row, cell)
		}
		if strings.Join(row[1:], "") != "" {
			rows = append(rows, row)
		}
	}
	r.blocks = append(r.blocks, markdown(rows))
}

func figure(format string, value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func (r *report) atMost(s subject, what, format string, value, limit float64) {
	r.target(s, what, "at most "+figure(format, limit), figure(format, value), value <= limit)
}

func (r *report) under(s subject, what, format string, value, limit float64) {
	r.target(s, what, "under "+figure(format, limit), figure(format, value), value < limit)
}

func (r *report) target(s subject, what, limit, measured string, met bool) {
	verdict := "MISSED"
	switch {
	case measured == "":
		verdict = "not measured"
	case met:
		verdict = "met"
	}
	r.targets = append(r.targets, []string{s.title, what, limit, measured, verdict})
}

func (r *report) String() string {
	header := []string{"Subject", "Figure", "Target", "Measured", "Result"}
	return strings.Join(r.blocks, "\n") + "\n" + markdown(append([][]string{header}, r.targets...))
}

func markdown(rows [][]string) string {
	var b strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&b, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&b, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	return b.String()
}
