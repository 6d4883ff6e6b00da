package health

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// readFields reads the states and flags of a status.
func (e *evidence) readFields(status fields) {
	for _, key := range status.keys() {
		switch name := words(key); {
		case anyIn(name, notPresent):
		case status.truth(key) != isUnknown:
			e.readFlag(key, name, status)
		case stateFields[lastOf(name)] && status.text(key) != "":
			e.readState(key, status)
		}
	}
}

// readFlag takes a flag such as ready: true for a condition of that name. Of
// longer names, most are settings, and only a pause or a lack of readiness counts.
func (e *evidence) readFlag(key string, name []string, status fields) {
	c := condition{kind: asReason(key), status: status.truth(key), message: status.text("message")}
	if len(name) > 1 && name[0] == "is" {
		name, c.kind = name[1:], asReason(strings.Join(name[1:], " "))
	}
	if reason := status.text("reason"); c.status == isFalse && !strings.Contains(reason, " ") {
		c.reason = reason
	}
	switch last := lastOf(name); {
	case summaries[strings.Join(name, "")], len(name) == 1 && wordTones[last] >= good,
		pauseFlags[last], summaries[last] && c.status == isFalse && toneOf(name) == good:
		e.readCondition(c, fmt.Sprintf("status.%s is %v", key, status[key]))
	}
}

func (e *evidence) readState(key string, status fields) {
	value := status.text(key)
	state := words(value)
	reason, plain := asReason(value), fmt.Sprintf("status.%s is %s", key, Clip(value))
	message := cmp.Or(status.text("message"), status.text("reason"), plain)
	// A longer name, such as backupStatus, may be about a side matter, and a stage
	// about one reconciliation.
	whole := stateFields[key] && key != "stage"
	main := whole || !status.hasAny([]string{"phase", "state"})
	e.saysReady = e.saysReady || e.isOwnState(key) && e.meansReady(state)
	e.active = e.active || main && lastOf(state) == "running" && toneOf(state) != unmet

	switch t := toneOf(state); {
	case t == broken || t == missing:
		e.add(pick(main, faulty, partBroken), Degraded, reason, message)
	case t == paused && main && (whole || e.rank != summaryReady):
		e.add(pausedByState, Suspended, reason, message)
	case e.work && main && e.rank != summaryReady && (lastOf(state) == "running" && t != unmet || lastOf(state) == "progress" && t == busy):
		e.add(underWay, Running, reason, plain)
	case t == busy:
		e.add(pick(main, underWay, detailUnmet), Pending, reason, message)
	case t == done && (whole || e.work && e.isOwnState(key)) && len(state) == 1:
		// A long-lived object may call its last reconciliation a success.
		e.add(pick(e.work || e.rank != summaryReady && e.rank != underWay, finished, stateReady), Succeeded, reason, plain)
	case t == good && e.work && admissions[lastOf(state)]:
		e.add(detailUnmet, Pending, reason, message)
	case t == good || t == done:
		e.add(pick(main, stateReady, partReady), Ready, reason, plain)
	case (t == begun || whole && steadyStates[squash(value)]) && !e.work:
		e.add(partReady, Ready, reason, plain)
	case t == unmet && main:
		e.add(summaryUnmet, Pending, reason, message)
	case key == "phase" || key == "state" || key == "status":
		e.add(detailUnmet, Pending, reason, message)
	}
}

// asReason makes a state such as "creating replica" look like a reason.
func asReason(state string) string {
	var reason strings.Builder
	for word := range strings.FieldsSeq(clip(state, maxReason)) {
		if isLower(word[0]) {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		reason.WriteString(word)
	}
	return reason.String()
}

// readErrors comes last. Some operators never clear such a field, so it yields to
// a status that says outright that all is well. One with a longer name, such as
// lastError, only explains a status that is not well.
func (e *evidence) readErrors(status fields) {
	if e.rank == summaryReady || e.rank == finished {
		return
	}
	for _, key := range status.keys() {
		value := status[key]
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		text, _ := value.(string)
		text = cmp.Or(text, asFields(value).text("message"), asFields(value).text("errorMessage"))
		if text == "" || status.truth(key) != isUnknown {
			continue
		}
		unexplained := e.rank == noSign || e.State == Pending && e.rank != underWay
		if name := words(key); errorFields[strings.Join(name, "")] || unexplained && errorFields[lastOf(name)] {
			e.add(faulty, Degraded, "ErrorReported", text)
		}
	}
}

func (e *evidence) readReplicas(spec, status fields) {
	ready, want, counted := readyOfWanted(spec, status)
	updated, hasUpdated := status.firstNumber(updatedCounts)
	present, _ := status.number("replicas")
	unavailable, _ := status.number("unavailableReplicas")
	switch {
	case !counted && unavailable > 0:
		e.add(summaryUnmet, Pending, "ReplicasUnavailable", fmt.Sprintf("unavailable replicas: %d", unavailable))
	case counted && ready < want:
		e.add(summaryUnmet, Pending, "ReplicasUnavailable", fmt.Sprintf("%d of %d replicas are ready", ready, want))
	case hasUpdated && updated < want && updated >= want-partitionOf(spec):
		e.add(summaryUnmet, Suspended, "Partitioned", fmt.Sprintf("%d of %d replicas are updated, and a partition holds the rest", updated, want))
	case hasUpdated && updated < max(want, present):
		e.add(summaryUnmet, Pending, "RollingOut", fmt.Sprintf("%d of %d replicas are updated", updated, max(want, present)))
	case counted:
		e.add(detailReady, available.State, available.Reason, available.Message)
	}
}

// partitionOf returns how many replicas an update is told to leave as they are.
func partitionOf(spec fields) int64 {
	strategy := spec.child("updateStrategy")
	outer, _ := strategy.number("partition")
	inner, _ := strategy.child("rollingUpdate").number("partition")
	return max(outer, inner)
}

// readyOfWanted finds the counts, and reports whether it found both.
func readyOfWanted(spec, status fields) (ready, want int64, counted bool) {
	want, hasWant := spec.firstNumber(wantedInSpec)
	if present, ok := status.number("replicas"); ok && hasWant && want == 0 && present == 0 {
		return 0, 0, true
	}
	if !hasWant {
		want, hasWant = status.firstNumber(wantedInStatus)
	}
	if ready, ok := status.firstNumber(readyCounts); ok && hasWant {
		return ready, want, true
	}
	for _, key := range status.keys() {
		// A pair, such as readyRunners and desiredRunners.
		if things, named := strings.CutPrefix(key, "ready"); named && things != "" {
			ready, isCount := status.number(key)
			if all, ok := status.firstNumber([]string{"desired" + things, "expected" + things, "total" + things}); ok && isCount {
				return ready, all, true
			}
		}
		// As kubectl prints them: 2/3.
		if a, b, ok := fraction(status.text(key)); ok && (summaries[key] || lastOf(words(key)) == "replicas") {
			return a, b, true
		}
	}
	return 0, want, false
}

func fraction(text string) (a, b int64, ok bool) {
	before, after, _ := strings.Cut(text, "/")
	a, errA := strconv.ParseInt(before, 10, 64)
	b, errB := strconv.ParseInt(after, 10, 64)
	return a, b, errA == nil && errB == nil
}

// readSchedule reads a status modelled on a CronJob's.
func (e *evidence) readSchedule(status fields) {
	if active, _ := status["active"].([]any); len(active) > 0 && asFields(active[0]).text("kind") != "" {
		e.add(detailUnmet, Running, "Active", "")
	} else if status.hasAny([]string{"lastScheduleTime", "lastScheduledTime"}) {
		e.add(partReady, Ready, "Scheduled", "")
	}
}
