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
	work       bool
	generation int64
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
	e := evidence{work: !anyIn(name, schedules) && (works[lastOf(name)] || status.hasAny(workFields))}
	e.generation, _ = obj.child("metadata").number("generation")
	conditions := conditionsOf(status)
	if e.outdated(status, conditions) {
		// Some operators move observedGeneration only when they succeed.
		e.readConditions(slices.DeleteFunc(conditions, func(c condition) bool { return c.generation < e.generation }))
		if e.State == Degraded {
			return e.Verdict
		}
		return unobserved
	}
	e.read(obj.child("spec"), status, conditions)
	e.readParts(status, len(conditions) == 0)
	if e.rank == noSign {
		return verdict(Pending, "StatusNotRecognized", "nothing in its status says that it is ready; a HealthRule can say what does")
	}
	return e.Verdict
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
