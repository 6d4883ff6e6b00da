package health

import (
	"slices"
	"strings"
)

// maxPartDepth is how far below a component a fault is looked for.
const maxPartDepth = 3

// readParts reads the components that a status lists: a route's gateways, a
// cluster's racks. They are the maps in it, and the maps in its maps and lists.
// With alone, the status has no conditions but theirs, so they speak for it.
func (e *evidence) readParts(spec, status fields, alone bool) {
	for _, key := range status.keys() {
		if !holdsPart(key) {
			continue
		}
		list, _ := status[key].([]any)
		for _, item := range e.withoutLeftovers(spec, list) {
			e.readPart(key, item, alone)
			e.readFaults(key, item, maxPartDepth)
		}
		part := status.child(key)
		e.readPart(key, part, alone)
		for _, name := range part.keys() {
			if inner := part.child(name); inner != nil && holdsPart(name) {
				e.readPart(key+"."+name, inner, alone)
			}
		}
		e.readFaults(key, part, maxPartDepth)
	}
}

func holdsPart(key string) bool { return key != "conditions" && !anyIn(words(key), notPresent) }

// withoutLeftovers drops entries of an older generation from a list that has
// current ones, since a controller that is no longer concerned leaves its entry
// behind. One stays if the spec still refers to its subject, and no current entry does.
func (e *evidence) withoutLeftovers(spec fields, list []any) []fields {
	var kept, stale []fields
	answered, current := map[reference]bool{}, false
	for _, item := range list {
		entry := asFields(item)
		conditions := conditionsOf(entry)
		if e.outdated(nil, conditions) {
			stale = append(stale, entry)
			continue
		}
		kept = append(kept, entry)
		if slices.ContainsFunc(conditions, func(c condition) bool { return c.generation > 0 }) {
			answered[referenceOf(entry.child("parentRef"))], current = true, true
		}
	}
	awaited := map[reference]bool{}
	refs, _ := spec["parentRefs"].([]any)
	for _, ref := range refs {
		r := referenceOf(asFields(ref))
		awaited[r] = !answered[r]
	}
	for _, entry := range stale {
		if !current || awaited[referenceOf(entry.child("parentRef"))] {
			kept = append(kept, entry)
		}
	}
	return kept
}

// reference leaves out the group, kind and namespace, which a controller may fill in.
type reference struct {
	name, section string
	port          int64
}

func referenceOf(ref fields) reference {
	port, _ := ref.number("port")
	return reference{ref.text("name"), ref.text("sectionName"), port}
}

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
	e.active = e.active || found.active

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
	e.addPart(r, path, found.Verdict)
}

// readFaults looks below a component for a state or a condition that names a
// fault outright. Nothing else counts that deep, where much is only a record.
func (e *evidence) readFaults(path string, part fields, depth int) {
	if depth == 0 || e.rank >= partBroken {
		return
	}
	for _, key := range part.keys() {
		items, isList := part[key].([]any)
		if !isList && part.child(key) != nil {
			items = []any{part[key]}
		}
		if len(items) == 0 || !holdsPart(key) {
			continue
		}
		for _, item := range items {
			inner, found := asFields(item), evidence{work: e.work}
			found.readConditions(withoutSettled(conditionsOf(inner)))
			if found.readFields(inner); found.rank == faulty {
				e.addPart(partBroken, path+"."+key, found.Verdict)
			}
			e.readFaults(path+"."+key, inner, depth-1)
		}
	}
}

func (e *evidence) addPart(r rank, path string, v Verdict) {
	if r > e.rank {
		v.Message = strings.TrimSuffix(Clip(path)+": "+strings.TrimPrefix(Clip(v.Message), "status."), ": ")
		e.sign = sign{r, v}
	}
}
