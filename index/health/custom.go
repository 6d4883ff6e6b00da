package health

import (
	"slices"
	"strings"
)

// rank orders the signs that a status can give. The highest decides, and of
// equals the first found.
type rank uint8

const (
	noSign        rank = iota
	nothingWrong       // every condition that names a fault is false
	partReady          // a component is as desired
	partUnmet          // a component is not as desired
	detailReady        // a condition short of a summary is true, or the replicas are ready
	detailMissing      // a condition names something missing, which an object in a good phase does not need
	stateReady         // the phase is a good one
	detailUnmet        // a condition short of a summary is not true
	summaryReady       // Ready, Available or Healthy is true
	summaryUnmet       // one of those is not true, or replicas are lacking
	lacking            // something needed is missing, and nothing is under way
	underWay           // the phase, a condition or a component tells of work in progress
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
	work bool
	// noun is the last word of the object's kind.
	noun       string
	generation int64
}

// isOwnState reports whether a field holds the state of the whole, as phase does, and
// jobStatus in a kind of job. A stage may be one of many.
func (e *evidence) isOwnState(key string) bool {
	name := words(key)
	return lastOf(name) != "stage" && (stateFields[key] || len(name) == 2 && name[0] == e.noun && stateFields[name[1]])
}

func (e *evidence) add(r rank, state State, reason, message string) {
	if r > e.rank {
		e.sign = sign{r, verdict(state, reason, message)}
	}
}

func pick(first bool, a, b rank) rank {
	if first {
		return a
	}
	return b
}

// custom judges a kind that has no rule of its own.
func custom(kind string, obj fields, hasStatus bool) Verdict {
	if obj["status"] == nil && !hasStatus {
		return exists
	}
	if v, ok := customParent(obj); ok {
		return v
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
	if obj["status"] == nil || status != nil && len(status) == 0 {
		return noStatus
	}
	name := words(kind)
	e := evidence{noun: lastOf(name)}
	e.work = !anyIn(name, schedules) && (works[e.noun] || anyIn(status.keys(), workFields))
	e.generation, _ = obj.child("metadata").number("generation")
	conditions := withoutSettled(conditionsOf(status))
	if e.outdated(status, conditions) {
		// Some operators move observedGeneration only when they succeed. A condition
		// that gives no generation is at least of the first.
		e.readConditions(slices.DeleteFunc(conditions, func(c condition) bool { return max(c.generation, 1) < e.generation }))
		if e.State == Degraded {
			return e.Verdict
		}
		return unobserved
	}
	e.read(obj.child("spec"), status, conditions)
	e.readParts(status, len(conditions) == 0)
	if e.rank == noSign {
		return e.byMessage(status.text("message"))
	}
	return e.Verdict
}

// byMessage is the last resort. Prose is trusted to tell of a fault, but only a
// single word to tell of health.
func (e *evidence) byMessage(message string) Verdict {
	switch prose := words(message); {
	case reportsFault(message):
		return verdict(Degraded, "ErrorReported", message)
	case len(prose) == 1 && e.work && toneOf(prose) == done:
		return verdict(Succeeded, asReason(message), "status.message is "+Clip(message))
	case len(prose) == 1 && !e.work && (toneOf(prose) == good || toneOf(prose) == done):
		return verdict(Ready, asReason(message), "status.message is "+Clip(message))
	}
	return verdict(Pending, "StatusNotRecognized", "nothing in its status says that it is ready; a HealthRule can say what does")
}

func (e *evidence) read(spec, status fields, conditions []condition) {
	e.readConditions(conditions)
	e.readFields(status)
	e.readReplicas(spec, status)
	e.readSchedule(status)
	e.readErrors(status)
}

// outdated reports whether the status, its Ready condition, or every condition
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
// update strategy, the state that the spec asks for, or an annotation.
func pausedByUser(obj fields) (Verdict, bool) {
	if found := pauseIn(obj.child("spec")); found != "" {
		return verdict(Suspended, "PausedBySpec", "spec."+found), true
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

// pauseIn describes the field of spec that asks for a pause, if one does.
func pauseIn(spec fields) string {
	for _, key := range spec.keys() {
		if spec.truth(key) == isTrue && pauseFlags[squash(key)] {
			return key + " is true"
		}
		if wishFields[key] && pauseFlags[squash(spec.text(key))] {
			return key + " is " + spec.text(key)
		}
		if inner := spec.child(key); inner != nil && (key == "rollingUpdate" || lastOf(words(key)) == "strategy") {
			if found := pauseIn(inner); found != "" {
				return key + "." + found
			}
		}
	}
	return ""
}
