package health

import (
	"cmp"
	"fmt"
	"strings"
)

// rank orders the signs that a status can give. The highest decides, and of
// equals the first found.
type rank uint8

const (
	noSign        rank = iota
	nothingWrong       // every condition that names a fault is false
	partReady          // a component is as desired
	detailReady        // a condition short of a summary is true, or the replicas are ready
	stateReady         // the phase is a good one
	detailUnmet        // a condition short of a summary is not true, or a component is on its way
	summaryReady       // Ready, Available or Healthy is true
	summaryUnmet       // one of those is not true, or replicas are lacking
	lacking            // something needed is missing, and nothing is under way
	underWay           // the phase or a condition tells of work in progress
	partBroken         // a component reports a fault
	finished           // the work ended well
	faulty             // the phase or a condition reports a fault
	pausedByState      // the phase or a condition tells of a pause
)

// sign is one piece of evidence, and the verdict that it would give.
type sign struct {
	rank rank
	Verdict
}

// evidence keeps the weightiest sign found in one status.
type evidence struct {
	sign
	// work says that the object is work that ends, whose "running" is no steady state.
	work       bool
	generation int64
}

func (e *evidence) add(r rank, state State, reason, message string) {
	if r > e.rank {
		e.sign = sign{r, verdict(state, reason, message)}
	}
}

// custom judges a kind that has no rule of its own.
func custom(kind string, obj fields, hasStatus bool) Verdict {
	if obj["status"] == nil && !hasStatus {
		return exists
	}
	return longLived(byConventions(kind, obj))
}

func byConventions(kind string, obj fields) Verdict {
	if v, ok := pausedByUser(obj); ok {
		return v
	}
	status := obj.child("status")
	if text := obj.text("status"); text != "" {
		status = fields{"state": text}
	}
	if len(status) == 0 {
		return noStatus
	}
	e := evidence{work: works[lastOf(words(kind))] || status.hasAny(workFields)}
	e.generation, _ = obj.child("metadata").number("generation")
	conditions := conditionsOf(status)
	if e.outdated(status, conditions) {
		return unobserved
	}
	e.readConditions(conditions)
	e.readFields(status)
	e.readReplicas(obj.child("spec"), status)
	e.readParts(status)
	if e.rank == noSign {
		return verdict(Pending, "StatusNotRecognized", "nothing in its status says that it is ready; a HealthRule can say what does")
	}
	return e.Verdict
}

// outdated reports whether the status, a summary condition, or every condition
// that gives a generation, is of an earlier spec.
func (e *evidence) outdated(status fields, conditions []condition) bool {
	observed, known := status.generation()
	if known && observed < e.generation {
		return true
	}
	var newest int64
	for _, c := range conditions {
		if e.stale(c) && squash(c.kind) == "ready" {
			return true
		}
		newest = max(newest, c.generation)
	}
	return newest > 0 && newest < e.generation
}

func (e *evidence) stale(c condition) bool { return c.generation > 0 && c.generation < e.generation }

// pausedByUser looks where users ask for a pause: a flag in the spec or in its
// update strategy, or an annotation.
func pausedByUser(obj fields) (Verdict, bool) {
	if path := pauseFlag(obj.child("spec")); path != "" {
		return verdict(Suspended, "PausedBySpec", "spec."+path+" is true"), true
	}
	annotations := obj.child("metadata").child("annotations")
	for _, key := range annotations.keys() {
		name := key[strings.LastIndexAny(key, "/.")+1:]
		value, ok := annotations[key].(string)
		if ok && (value == "" || value == "on" || strings.EqualFold(value, "true")) && pauseFlags[squash(name)] {
			return verdict(Suspended, "PausedByAnnotation", "it has the annotation "+key), true
		}
	}
	return Verdict{}, false
}

func pauseFlag(spec fields) string {
	for _, key := range spec.keys() {
		if spec.truth(key) == isTrue && pauseFlags[squash(key)] {
			return key
		}
		if inner := spec.child(key); inner != nil && (key == "rollingUpdate" || lastOf(words(key)) == "strategy") {
			if path := pauseFlag(inner); path != "" {
				return key + "." + path
			}
		}
	}
	return ""
}

// readFields reads the scalars of a status: states, flags and errors.
func (e *evidence) readFields(status fields) {
	for _, key := range status.keys() {
		name := words(key)
		if anyIn(name, notPresent) {
			continue
		}
		switch value := status[key]; {
		case errorFields[strings.Join(name, "")] && errorText(value) != "":
			// Some operators never clear the field, so it yields to a summary.
			if e.rank != summaryReady {
				e.add(faulty, Degraded, "ErrorReported", errorText(value))
			}
		case status.truth(key) != isUnknown:
			e.readFlag(key, name, status)
		case stateFields[lastOf(name)] && status.text(key) != "":
			e.readState(key, status)
		}
	}
}

func errorText(value any) string {
	if list, ok := value.([]any); ok && len(list) > 0 {
		value = list[0]
	}
	text, _ := value.(string)
	return cmp.Or(text, asFields(value).text("message"))
}

// readFlag takes a flag such as ready: true for a condition of that name.
func (e *evidence) readFlag(key string, name []string, status fields) {
	if t := toneOf(name); summaries[strings.Join(name, "")] || len(name) == 1 && t >= good {
		c := condition{kind: strings.ToUpper(key[:1]) + key[1:], status: status.truth(key), message: status.text("message")}
		e.readCondition(c, fmt.Sprintf("status.%s is %v", key, status[key]))
	}
}

func (e *evidence) readState(key string, status fields) {
	value := status.text(key)
	state := words(value)
	reason, plain := asReason(value), fmt.Sprintf("status.%s is %s", key, Clip(value))
	message := cmp.Or(status.text("message"), status.text("reason"), plain)
	// A longer name, such as backupStatus, may be about a side matter.
	main := stateFields[key] || !status.hasAny([]string{"phase", "state"})

	switch t := toneOf(state); {
	case t == broken || t == missing:
		e.add(pick(main, faulty, partBroken), Degraded, reason, message)
	case t == paused && main:
		e.add(pausedByState, Suspended, reason, message)
	case e.work && main && (t == good && lastOf(state) == "running" || t == busy && lastOf(state) == "progress"):
		e.add(underWay, Running, reason, plain)
	case t == busy:
		e.add(pick(main, underWay, detailUnmet), Pending, reason, message)
	case t == done && stateFields[key] && len(state) == 1:
		e.add(finished, Succeeded, reason, plain)
	case t == good || t == done:
		e.add(pick(main, stateReady, partReady), Ready, reason, plain)
	case t == begun && !e.work:
		e.add(partReady, Ready, reason, plain)
	case t == unmet && main:
		e.add(summaryUnmet, Pending, reason, message)
	case stateFields[key]:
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

func pick(first bool, a, b rank) rank {
	if first {
		return a
	}
	return b
}

func (e *evidence) readReplicas(spec, status fields) {
	want, ok := spec.firstNumber(wantedInSpec)
	if !ok {
		if want, ok = status.firstNumber(wantedInStatus); !ok {
			return
		}
	}
	ready, hasReady := status.firstNumber(readyCounts)
	updated, hasUpdated := status.firstNumber(updatedCounts)
	present, hasPresent := status.number("replicas")
	switch {
	case hasReady && ready < want:
		e.add(summaryUnmet, Pending, "ReplicasUnavailable", fmt.Sprintf("%d of %d replicas are ready", ready, want))
	case hasUpdated && updated < max(want, present):
		e.add(summaryUnmet, Pending, "RollingOut", fmt.Sprintf("%d of %d replicas are updated", updated, max(want, present)))
	case hasReady, hasPresent && want == 0 && present == 0:
		e.add(detailReady, available.State, available.Reason, available.Message)
	}
}

// readParts reads the components that a status lists: a route's gateways, a
// cluster's racks. They are the maps in it, and the maps in its maps and lists.
func (e *evidence) readParts(status fields) {
	for _, key := range status.keys() {
		if key == "conditions" || anyIn(words(key), notPresent) {
			continue
		}
		list, _ := status[key].([]any)
		for _, item := range list {
			e.readPart(key, asFields(item))
		}
		part := status.child(key)
		e.readPart(key, part)
		for _, name := range part.keys() {
			if name != "conditions" && !anyIn(words(name), notPresent) {
				e.readPart(key+"."+name, part.child(name))
			}
		}
	}
}

func (e *evidence) readPart(path string, part fields) {
	if len(part) == 0 {
		return
	}
	// A part's generation may be that of another object.
	var found evidence
	found.readConditions(conditionsOf(part))
	found.readFields(part)
	found.readReplicas(nil, part)
	message := path + ": " + strings.TrimPrefix(Clip(found.Message), "status.")
	switch {
	case found.State == Degraded:
		e.add(partBroken, Degraded, found.Reason, message)
	case found.State == Pending && found.rank >= summaryUnmet:
		e.add(detailUnmet, Pending, found.Reason, message)
	case found.State == Pending && e.rank <= partReady:
		e.sign = sign{partReady, verdict(Pending, found.Reason, message)}
	case found.State == Ready || found.State == Succeeded:
		e.add(partReady, Ready, found.Reason, message)
	}
}
