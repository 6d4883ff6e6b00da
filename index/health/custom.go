package health

import (
	"cmp"
	"slices"
	"strings"
	"time"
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
	// kind is the object's, squashed, and noun its last word.
	kind, noun string
	generation int64

	// saysReady is set if the object itself says Ready, and active if it says that
	// its work goes on. Both hold whichever sign is the weightiest.
	saysReady, active bool
	// denial is set if it says that it did not succeed, though it may have ended.
	denial Verdict
}

// meansReady reports whether a condition, flag or state of this name says that the
// object is ready. Work may be healthy or available long before it is done.
func (e *evidence) meansReady(name []string) bool {
	word := strings.Join(name, "")
	return summaries[word] && (!e.work || word != "healthy")
}

// isOwnCondition reports whether a type is about the whole, as Completed is, and
// BackupCompleted in a kind of backup.
func (e *evidence) isOwnCondition(name []string) bool {
	return len(name) == 1 || e.work && len(name) == 2 && name[0] == e.noun
}

// isOwnState reports whether a field holds the state of the whole, as phase does, and
// jobStatus in a kind of job. A stage may be one of many.
func (e *evidence) isOwnState(key string) bool {
	name := words(key)
	if last := lastOf(name); !stateFields[last] || last == "stage" {
		return false
	}
	subject := strings.Join(name[:len(name)-1], "")
	return subject == "" || subject == e.noun || subject == e.kind || wholes[subject]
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
		// An operator may yet write one, as many do without the subresource.
		v := exists
		v.Guessed = true
		return v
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
	if n := len(name); n > 1 && name[n-1] == "set" && works[name[n-2]] {
		name = name[:n-1] // a set of jobs ends too
	}
	e := evidence{kind: squash(kind), noun: lastOf(name)}
	e.work = !anyIn(name, schedules) && (works[e.noun] || anyIn(status.keys(), workFields) || countsWork(status))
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
	e.readParts(obj.child("spec"), status, len(conditions) == 0)
	v := e.conclude(status)
	v.Since = cmp.Or(v.Since, sinceByConditions(conditions, v), sinceByEnd(status, v))
	return v
}

// sinceByEnd dates a success by a field such as finishedAt, or gives 0.
func sinceByEnd(status fields, v Verdict) (since int64) {
	if v.State != Succeeded {
		return 0
	}
	for key := range status {
		// endTime alone is no sign of work: a window or a lease has one too.
		if !workFields[key] && key != "endTime" {
			continue
		}
		if at, err := time.Parse(time.RFC3339, status.text(key)); err == nil {
			since = max(since, at.Unix())
		}
	}
	return since
}

// conclude holds the weightiest sign against what else the status said.
func (e *evidence) conclude(status fields) Verdict {
	v := e.Verdict
	switch {
	case e.work && e.active && (e.rank == noSign || v.State == Ready && !e.saysReady):
		return verdict(Running, "Active", "")
	case e.rank == noSign:
		v = e.byMessage(status.text("message"))
	case v.State == Succeeded && e.denial.State != "":
		return e.denial
	case v.State == Ready && e.work && !e.saysReady && e.rank < stateReady:
		v.State, v.Message = Pending, strings.TrimPrefix(v.Message+", but nothing says that its work has ended", ", but ")
	}
	v.Guessed = v.State == Ready && (!e.saysReady || e.work && e.active)
	return v
}

// countsWork reports whether a status lists Jobs by their counts, as a JobSet's does.
func countsWork(status fields) bool {
	for _, value := range status {
		if list, _ := value.([]any); len(list) > 0 {
			_, active := asFields(list[0]).number("active")
			if _, succeeded := asFields(list[0]).number("succeeded"); active && succeeded {
				return true
			}
		}
	}
	return false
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
	if addresses, _ := status.child("loadBalancer")["ingress"].([]any); len(addresses) > 0 {
		e.add(partReady, Ready, "AddressAssigned", "")
	}
	e.readErrors(status)
	if active, _ := status.number("active"); active > 0 {
		e.active = true
	}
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
