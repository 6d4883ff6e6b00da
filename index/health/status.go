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
	case t == good || t == done:
		e.add(pick(main, stateReady, partReady), Ready, reason, plain)
	case (t == begun || whole && squash(value) == "enabled") && !e.work:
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
// a status that says outright that all is well.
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
		if text = cmp.Or(text, asFields(value).text("message"), asFields(value).text("errorMessage")); text != "" && status.truth(key) == isUnknown && errorFields[squash(key)] {
			e.add(faulty, Degraded, "ErrorReported", text)
		}
	}
}

func (e *evidence) readReplicas(spec, status fields) {
	ready, want, counted := readyOfWanted(spec, status)
	updated, hasUpdated := status.firstNumber(updatedCounts)
	present, _ := status.number("replicas")
	switch {
	case counted && ready < want:
		e.add(summaryUnmet, Pending, "ReplicasUnavailable", fmt.Sprintf("%d of %d replicas are ready", ready, want))
	case hasUpdated && updated < max(want, present):
		e.add(summaryUnmet, Pending, "RollingOut", fmt.Sprintf("%d of %d replicas are updated", updated, max(want, present)))
	case counted:
		e.add(detailReady, available.State, available.Reason, available.Message)
	}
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
	if ready, ok := status.firstNumber(readyCounts); ok {
		return ready, want, hasWant
	}
	// As kubectl prints them: 2/3.
	for _, key := range status.keys() {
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

// readParts reads the components that a status lists: a route's gateways, a
// cluster's racks. They are the maps in it, and the maps in its maps and lists.
// With alone, the status has no conditions but theirs, so they speak for it.
func (e *evidence) readParts(status fields, alone bool) {
	for _, key := range status.keys() {
		if !holdsPart(key) {
			continue
		}
		list, _ := status[key].([]any)
		for _, item := range list {
			e.readPart(key, asFields(item), alone)
		}
		part := status.child(key)
		e.readPart(key, part, alone)
		for _, name := range part.keys() {
			if inner := part.child(name); inner != nil && holdsPart(name) {
				e.readPart(key+"."+name, inner, alone)
			}
		}
	}
}

func holdsPart(key string) bool { return key != "conditions" && !anyIn(words(key), notPresent) }

func (e *evidence) readPart(path string, part fields, alone bool) {
	if len(part) == 0 {
		return
	}
	found, conditions := evidence{work: e.work}, conditionsOf(part)
	// Beside conditions of the object's own, a part's are copied from another
	// object, and so are their generations.
	if alone && e.outdated(nil, conditions) {
		e.add(detailUnmet, unobserved.State, unobserved.Reason, unobserved.Message)
		return
	}
	found.read(nil, part, conditions)

	var r rank
	switch state := found.State; {
	case state == Degraded:
		r = partBroken
	case state == Suspended && e.rank == underWay:
		// The work in progress is held at this step.
		r = partBroken
	case found.rank == underWay && e.rank != summaryReady:
		r = underWay
	case state == Pending:
		r = pick(found.rank > summaryReady, detailUnmet, partUnmet)
	case state == Succeeded && e.work && e.isOwnState(path):
		r = detailReady
	case (state == Ready || state == Succeeded) && alone:
		// That one part has ended does not end the whole.
		r, found.State = partReady, Ready
	}
	if r > e.rank {
		e.add(r, found.State, found.Reason, strings.TrimSuffix(Clip(path)+": "+strings.TrimPrefix(Clip(found.Message), "status."), ": "))
	}
}
