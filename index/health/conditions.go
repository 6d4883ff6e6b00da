package health

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

type condition struct {
	kind, reason, message string
	status                truth
	severe                bool // marked as an error, by its severity or in place of its status
	generation            int64
	changed               string // RFC 3339, which sorts as text
}

// since returns the time of the condition's last transition, or 0.
func (c condition) since() int64 {
	at, _ := time.Parse(time.RFC3339, c.changed)
	return max(at.Unix(), 0)
}

func (c condition) verdict(state State, reason, message string) Verdict {
	return Verdict{State: state, Reason: reason, Message: message, Since: c.since()}
}

// sinceByConditions dates a verdict that a phase or a rule gave, by a condition
// that says the same.
func sinceByConditions(conditions []condition, v Verdict) (since int64) {
	for _, c := range conditions {
		if c.reason != "" && c.reason == v.Reason || c.status == isTrue && (c.kind == v.Reason || c.kind == string(v.State)) {
			return c.since()
		}
		if c.kind == "Ready" && c.status != isTrue && (v.State == Pending || v.State == Degraded) {
			since = c.since()
		}
	}
	return since
}

// conditionsOf reads a list of conditions, or a map of them by type.
func conditionsOf(status fields) []condition {
	var conditions []condition
	list, _ := status["conditions"].([]any)
	for _, entry := range list {
		if c := asFields(entry); c.text("type") != "" {
			conditions = append(conditions, newCondition(c.text("type"), c))
		}
	}
	byType := status.child("conditions")
	for _, kind := range byType.keys() {
		c := byType.child(kind)
		if c == nil {
			c = fields{"status": byType[kind]}
		}
		conditions = append(conditions, newCondition(cmp.Or(c.text("type"), kind), c))
	}
	return current(conditions)
}

func newCondition(kind string, f fields) condition {
	c := condition{kind: kind, reason: f.text("reason"), message: f.text("message"), status: f.truth("status"), changed: f.text("lastTransitionTime")}
	c.generation, _ = f.generation()
	c.severe = f.text("severity") == "Error" || toneOf(words(f.text("status"))) == broken
	if c.severe && c.status == isUnknown && f.text("status") != "Unknown" {
		c.status = isFalse
	}
	// Some operators list a fault only while it lasts, and give it no status.
	if _, ok := f["status"]; !ok && toneOf(words(kind)) == broken {
		c.status = isTrue
	}
	return c
}

// current cuts conditions that are kept as a log, all true and with types that
// repeat, down to the latest entry.
func current(conditions []condition) []condition {
	kinds := make(map[string]bool, len(conditions))
	var latest condition
	for _, c := range conditions {
		if c.status != isTrue {
			return conditions
		}
		kinds[c.kind] = true
		if c.changed >= latest.changed {
			latest = c
		}
	}
	if len(kinds) == len(conditions) {
		return conditions
	}
	return []condition{latest}
}

// withoutSettled drops a fault that a later success has answered. Some operators leave
// SyncError true, and set SyncSuccess beside it.
func withoutSettled(conditions []condition) []condition {
	succeeded := map[string]string{}
	for _, c := range conditions {
		if subject, outcome := c.subject(); subject != "" && c.status == isTrue && successes[outcome] {
			succeeded[subject] = c.changed
		}
	}
	if len(succeeded) == 0 {
		return conditions
	}
	return slices.DeleteFunc(conditions, func(c condition) bool {
		subject, outcome := c.subject()
		return wordTones[outcome] == broken && c.changed != "" && c.changed < succeeded[subject]
	})
}

// subject splits the last word off a condition's type.
func (c condition) subject() (subject, outcome string) {
	name := words(c.kind)
	return strings.Join(name[:max(len(name)-1, 0)], ""), lastOf(name)
}

func findCondition(obj fields, kind string) condition {
	conditions := conditionsOf(obj.child("status"))
	if i := slices.IndexFunc(conditions, func(c condition) bool { return c.kind == kind }); i >= 0 {
		return conditions[i]
	}
	return condition{}
}

// readConditions starts with Ready, so that of equal signs its words are shown.
func (e *evidence) readConditions(conditions []condition) {
	for _, wantReady := range [...]bool{true, false} {
		for _, c := range conditions {
			if (c.kind == "Ready") != wantReady {
				continue
			}
			// An old complaint may be settled, and old praise is worth nothing.
			if e.stale(c) {
				if summaries[squash(c.kind)] {
					e.add(summaryUnmet, unobserved.State, unobserved.Reason, unobserved.Message)
				}
				continue
			}
			before := e.rank
			if e.readCondition(c, "condition "+Clip(c.kind)+" is "+c.status.String()); e.rank != before {
				e.Since = c.since()
			}
		}
	}
}

// readCondition weighs c by the tone of its type, which gives its polarity.
// plain describes it where it has no message, or one that may tick.
func (e *evidence) readCondition(c condition, plain string) {
	name := words(c.kind)
	if anyIn(name, advisories) {
		return
	}
	if c.kind == "NotReady" && c.status == isTrue {
		name, c.kind, c.status = []string{"ready"}, "Ready", isFalse
	}
	reason, message := cmp.Or(c.reason, c.kind), cmp.Or(c.message, plain)
	cause := c.cause()
	if len(name) == 1 && outcomes[name[0]] && c.status == isFalse {
		e.denial = c.verdict(Degraded, cmp.Or(c.reason, "Not"+Clip(c.kind)), message)
	}

	switch t := toneOfType(name); {
	case c.kind == "Running" && c.status == isTrue && !e.work && cause != done && toneOf(words(c.message)) == busy:
		// What runs is the reconciliation.
		e.add(underWay, Pending, reason, message)
	case t <= done && c.status == isTrue:
		e.readMet(name, cause, reason, plain)
	case t <= done:
		e.readUnmet(c, name, cause, message)
	default:
		e.readAdverse(c, name, cause, reason, message)
	}
}

// cause is the tone of a condition's reason. What is missing is no fault while
// the message says that it is being made or awaited.
func (c condition) cause() tone {
	cause := toneOf(words(c.reason))
	if c.severe {
		return broken
	}
	if cause == missing && !reportsFault(c.message) {
		if prose := words(c.message); len(prose) > 0 && wordTones[prose[0]] == busy {
			return busy
		}
	}
	return cause
}

// readAdverse weighs a condition that is bad news when true: Degraded, Paused, Reconciling.
func (e *evidence) readAdverse(c condition, name []string, cause tone, reason, message string) {
	switch t := toneOfType(name); {
	case c.status == isUnknown && c.kind == "Progressing" && cause != paused:
		e.add(underWay, Pending, reason, message)
	case c.status == isFalse && t == busy && cause == broken:
		e.add(faulty, Degraded, reason, message)
	case c.status == isFalse && t == broken && !e.work:
		e.add(nothingWrong, Ready, "NoFaultReported", "no condition reports a fault")
	case c.status != isTrue:
	case t == broken && c.kind == "Degraded" && cause == busy && firstSteps[lastOf(words(c.reason))]:
		e.add(underWay, Pending, reason, message)
	case t == broken:
		e.add(faulty, Degraded, reason, message)
	case t == missing:
		e.add(detailMissing, Degraded, reason, message)
	case t == paused:
		// AlertsDisabled is about a feature, not about the object.
		if len(name) == 1 || lastOf(name) != "disabled" {
			e.add(pausedByState, Suspended, reason, message)
		}
	case t == unmet:
		e.add(detailUnmet, Pending, reason, message)
	case cause != good && cause != done || lastOf(words(c.reason)) == "updated":
		// Progressing stays true after a rollout, with a reason that says so. That
		// something was updated is a step of one. ScalingLimited only mentions an activity.
		e.add(pick(wordTones[lastOf(name)] == busy || cause == busy || e.rank != summaryReady, underWay, noSign), Pending, reason, message)
	}
}

// readMet weighs a true condition that names no trouble.
func (e *evidence) readMet(name []string, cause tone, reason, plain string) {
	switch t := toneOfType(name); {
	case t == done && e.isOwnCondition(name) && cause == broken:
		e.add(faulty, Degraded, reason, plain)
	case t == done && e.isOwnCondition(name):
		// Complete is a Job's word. Completed is also said of a rollout.
		e.add(pick(e.work || name[0] == "complete", finished, detailReady), Succeeded, reason, plain)
	case e.work && e.rank != summaryReady && lastOf(name) == "running":
		e.add(underWay, Running, reason, plain)
	case summaries[strings.Join(name, "")]:
		e.add(summaryReady, Ready, reason, plain)
		e.saysReady = e.saysReady || e.meansReady(name)
	case anyIn(name, milestones):
	case t >= good, t == neutral && (cause == good || cause == done):
		e.add(detailReady, Ready, reason, plain)
	}
}

// readUnmet weighs a condition that names no trouble, and is false or unknown.
// Its reason tells a fault from a wait.
func (e *evidence) readUnmet(c condition, name []string, cause tone, message string) {
	t, summary := toneOfType(name), summaries[strings.Join(name, "")]
	reason := cmp.Or(c.reason, "Not"+Clip(c.kind))
	denied := c.status == isFalse
	switch {
	case cause == paused && (summary || len(name) == 1 && essentials[name[0]]):
		e.add(pausedByState, Suspended, reason, message)
	case cause == paused && len(name) == 1 && incidental[name[0]]:
		// Work that has ended or failed has stopped too, so this yields to both.
		e.add(detailUnmet, Suspended, reason, message)
	case cause == paused && (denied || !summaries[lastOf(name)]):
		// A feature that is switched off is not missed.
	case denied && cause == broken && (t != neutral || reportsFault(c.reason) || wordTones[lastOf(words(c.reason))] == broken):
		e.add(faulty, Degraded, reason, message)
	case t == neutral:
		if cause == busy {
			e.add(detailUnmet, Pending, reason, message)
		}
	case denied && cause != busy && essentials[lastOf(name)] && (len(name) == 1 || c.reason != ""):
		e.add(lacking, Degraded, reason, message)
	case denied && (cause == missing || cause != busy && reportsFault(c.message)) && (summary || e.rank != summaryReady):
		e.add(lacking, Degraded, reason, message)
	case e.work && t == done && len(name) == 1 && (cause == good || cause == begun):
		e.add(underWay, Running, reason, message)
	case summary:
		e.add(summaryUnmet, Pending, reason, message)
	case len(name) == 1 && incidental[name[0]] && cause != busy:
	default:
		e.add(detailUnmet, Pending, reason, message)
	}
}
