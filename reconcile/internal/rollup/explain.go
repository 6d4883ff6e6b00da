package rollup

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

// Evidence is what may explain a family from outside it. Each call is also a
// wish that its answer be kept up to date, so none is made for a healthy child.
type Evidence interface {
	// Dependents returns what a row controls, whatever its labels, and the claims
	// that it waits for. Those that are healthy and lead nowhere may be left out.
	Dependents(row *index.Child) []*index.Child
	// Crashing reports whether Pods of a Ready workload may be between crashes.
	Crashing(row *index.Child) bool
	// Warnings returns the Warning Events about a row.
	Warnings(row *index.Child) []*index.Warning
}

// cause is a row in trouble, with the verdict that says why.
type cause struct {
	row *index.Child
	health.Verdict
	// depth is how far the row is below the one that it explains.
	depth int
}

// compare puts first what is broken, and then what lies deepest.
func (c *cause) compare(other *cause) int {
	return cmp.Or(c.State.Compare(other.State), other.depth-c.depth, memberOf(c.row).compare(memberOf(other.row)))
}

// explainer finds the deepest cause of each member's state.
type explainer struct {
	*selection
	family *Family
	below  map[*index.Child][]*index.Child
	// known holds the family's rows, and those met outside it. It is made when first needed.
	known map[types.UID]*index.Child
}

func (s *selection) explain(family *Family) {
	e := explainer{selection: s, family: family, below: map[*index.Child][]*index.Child{}}
	for _, other := range family.Others {
		if other.Role == Descendant && other.Above != nil {
			e.below[other.Above] = append(e.below[other.Above], other.Row)
		}
	}
	for i := range family.Members {
		switch m := &family.Members[i]; m.State {
		case health.Pending, health.Running, health.Degraded, health.Ready:
			e.explain(m)
		}
	}
}

func (e *explainer) explain(m *Member) {
	// A CronJob is always Ready, so it would be Degraded only while another child had the sources open.
	seek := e.Evidence != nil && (needsExplaining(m.Row) || m.State == health.Ready && m.Kind != cronJobs && e.Evidence.Crashing(m.Row))
	if !seek && len(e.below[m.Row]) == 0 {
		return
	}
	c := e.deepest(m.Row, seek, 0)
	if c == nil {
		return
	}
	switch {
	case m.State == health.Ready:
		// A workload takes a Pod on probation for a ready one, and a CronJob's
		// own status never shows how its Jobs fare.
		if c.State != health.Degraded || m.Kind != cronJobs && c.Probation.Until == 0 {
			return
		}
		m.State = health.Degraded
	case c.State == health.Degraded:
		m.State = health.Degraded
	case m.State == health.Running && m.Row.Clues != nil && m.Row.Clues.Idle && unscheduled(c.Verdict):
		m.State = health.Pending
	}
	if m.Reason, m.Message, m.Since = c.Reason, c.Message, cmp.Or(c.Since, m.Since); c.row != m.Row {
		m.Via = c.row
	}
}

// deepest returns the best cause at or below a row, or nil if there is none
// beyond a slow start. With seek it also looks outside the family.
func (e *explainer) deepest(row *index.Child, seek bool, depth int) *cause {
	own := &cause{row: row, Verdict: e.verdict(row), depth: depth}
	seek = seek || e.Evidence != nil && needsExplaining(row)
	var best *cause
	dependents := e.dependents(row, seek, depth)
	for _, dependent := range dependents {
		if c := e.deepest(dependent, seek, depth+1); c != nil && (best == nil || c.compare(best) < 0) {
			best = c
		}
	}
	switch {
	case best != nil && best.State == health.Degraded:
		if own.State == health.Degraded && best.Reason == own.Reason && best.Message == own.Message {
			return own // as a Deployment repeats its ReplicaSet's failure
		}
		return best
	case own.State == health.Degraded && !vague(own.Verdict):
		return own
	}
	warned := seek && row.Clues != nil && vague(own.Verdict) && e.warn(own, dependents)
	switch {
	case warned && own.Reason == index.ReasonFailedCreate:
		return own
	case best != nil:
		if own.State == health.Degraded {
			best.State = health.Degraded
		}
		return best
	case warned, own.State == health.Degraded, unscheduled(own.Verdict):
		return own
	}
	return nil
}

func (e *explainer) dependents(row *index.Child, seek bool, depth int) []*index.Child {
	if depth >= maxDepth {
		return nil
	}
	dependents := e.below[row]
	if !seek {
		return dependents
	}
	for _, found := range e.Evidence.Dependents(row) {
		// One that the family has below this row is among the dependents already.
		if found = e.meet(found, row); found.UID != row.UID && !e.descends(found, row) {
			dependents = append(slices.Clip(dependents), found)
		}
	}
	return dependents
}

func (e *explainer) descends(row, from *index.Child) bool {
	return e.above(row, e.ownerOf(row)) == from && e.known[row.UID].Parent.Label != index.ForCauses
}

// meet returns the family's own row of an object, or else adds the row to its causes.
func (e *explainer) meet(row, above *index.Child) *index.Child {
	if e.known == nil {
		e.known = make(map[types.UID]*index.Child, len(e.family.Rows))
		for _, own := range e.family.Rows {
			e.known[own.UID] = own
		}
	}
	if e.known[row.UID] == nil {
		e.known[row.UID] = row
		e.family.Causes = append(e.family.Causes, Other{Row: row, Role: Descendant, Above: above})
		e.family.expireWith(row, e.Now)
	}
	return e.known[row.UID]
}

// warn lets the best Event about a row speak for it, and reports whether there is one.
func (e *explainer) warn(c *cause, dependents []*index.Child) bool {
	var best *index.Warning
	for _, w := range e.Evidence.Warnings(c.row) {
		// An Event and the create that ends its trouble may fall in one second.
		overcome := w.Reason == index.ReasonFailedCreate && slices.ContainsFunc(dependents, func(d *index.Child) bool { return d.Created >= w.Last })
		if w.Last >= c.row.Clues.Progress && !overcome && (best == nil || w.Compare(best) < 0) {
			best = w
		}
	}
	if best == nil {
		return false
	}
	if c.Reason, c.Message, c.Since = best.Reason, best.Message, best.First; best.Reason == index.ReasonFailedCreate {
		c.State = health.Degraded
	}
	if e.family.warned == nil {
		e.family.warned = map[types.UID]health.Verdict{}
	}
	e.family.warned[c.row.UID] = c.Verdict
	return true
}

// VerdictOf returns how any of the family's rows is doing by itself, in the words of its Event if one explains it.
func (f Family) VerdictOf(row *index.Child, now time.Time) health.Verdict {
	if verdict, ok := f.warned[row.UID]; ok {
		return verdict
	}
	return row.At(now)
}

// Warnings returns the causes of the members that an Event explains, by the member's UID.
func (f Family) Warnings() map[types.UID]string {
	if len(f.warned) == 0 {
		return nil
	}
	warnings := map[types.UID]string{}
	for _, m := range f.Members {
		about := cmp.Or(m.Via, m.Row)
		if verdict, ok := f.warned[about.UID]; ok && verdict.Reason == m.Reason {
			warnings[m.Row.UID] = health.ClipChain(join(about.Resource.Kind+"/"+about.Name, m.Reason, m.Message))
		}
	}
	return warnings
}

// needsExplaining is false for a nested parent, whose message has its cause already.
func needsExplaining(row *index.Child) bool {
	return row.Clues != nil && !row.Deleting && row.Reason != "Parent"+string(row.State)
}

func unscheduled(v health.Verdict) bool {
	return v.State == health.Pending && (v.Reason == "Unschedulable" || v.Reason == "SchedulingGated")
}

// vague reports whether a verdict tells of trouble, but not of its cause.
func vague(v health.Verdict) bool {
	switch {
	case strings.HasPrefix(v.Reason, "Parent"+string(v.State)), v.Reason == "Terminating":
		return false
	case v.State == health.Degraded:
		return v.Message == "" || v.Reason == "ProgressDeadlineExceeded" || v.Reason == "AwaitingRetry"
	}
	return v.State == health.Pending && !unscheduled(v)
}
