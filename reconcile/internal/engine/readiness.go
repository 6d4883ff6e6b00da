package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// readiness says whether a ParentKind or HealthRule works.
type readiness struct {
	// problem is nil if it does, and message then says what it does.
	problem *problem.Problem
	message string
	// starting is true while its lists are under way, and visited once all its
	// parents have had a sync.
	starting, visited bool
	// kinds are those that its parents have children of; all of them, if allKinds.
	kinds    []string
	allKinds bool
}

func (r *reporter) judge(now *current, entry config.Entry) readiness {
	switch {
	case entry.Problem != nil:
		return readiness{problem: entry.Problem}
	case entry.Kind == config.HealthRules:
		return readiness{message: "its rules are active", visited: true}
	}
	at := slices.IndexFunc(now.controllers, func(c *controller) bool {
		source := c.kind.Load().Source
		return source != nil && source.Name == entry.Name && source.UID == entry.UID
	})
	if at < 0 {
		return readiness{starting: true}
	}
	kind, found := now.controllers[at].kind.Load(), now.controllers[at].parents.summary()
	children := "children labelled " + kind.Label
	if kind.Compatible() {
		children = "the children that Metacontroller's rules give it"
	}
	return readiness{
		problem: cmp.Or(unreadable(r.index.Snapshot(), kind), found.worst(kind)),
		message: fmt.Sprintf("keeps the status of %s from %s", kind.Resource.GroupKind(), children),
		visited: found.visited, kinds: found.kinds, allKinds: found.visited && !found.partial,
	}
}

// unreadable names a kind that cannot be read: that of the parents, or one that they need.
func unreadable(snapshot index.Snapshot, kind *parentkind.Kind) *problem.Problem {
	for gap := range snapshot.AllGaps() {
		parents := gap.Label == "" && gap.Kind == kind.Resource.GroupKind()
		children := gap.Label == kind.Label && slices.Contains(kind.Needed, gap.Kind)
		if gap.State == watch.Listing || !parents && !children {
			continue
		}
		p := &problem.Problem{Reason: problem.ReasonUnreadable, Message: fmt.Sprintf("cannot read %s: %s", gap.Kind, gap.Cause)}
		if gap.State == watch.Forbidden {
			p.Reason = problem.ReasonForbidden
		}
		return p
	}
	return nil
}

func (f summary) worst(kind *parentkind.Kind) *problem.Problem {
	dropped := f.dropped.Fields()
	fix := "give a spec.statusTemplate without them"
	if kind.Hook() != nil {
		// Brood adds these fields unasked.
		dropped = slices.DeleteFunc(dropped, func(path string) bool {
			return path == "status.observedGeneration" || strings.HasPrefix(path, "status.conditions") && kind.Rolls()
		})
		fix = "leave them out of the hook's reply"
	}
	cause := "the schema of %s drops %s: add them to its CRD, or %s"
	if scheme.Scheme.Recognizes(kind.Resource.GroupVersionKind()) {
		// Such a kind also leaves out the empty values of fields that it has.
		dropped = slices.DeleteFunc(dropped, func(path string) bool { return !f.dropped[path] })
		cause = "%s is built in, and cannot hold %s: %s"
	}
	switch {
	case f.troubled > 0:
		return new(f.problem.OfParent(kind.Resource.Kind, f.first, f.troubled-1))
	case f.denied != nil:
		return &problem.Problem{Reason: problem.ReasonForbidden, Message: f.denied.Error()}
	case len(dropped) > 0:
		return &problem.Problem{Reason: problem.ReasonFieldsDropped, Message: fmt.Sprintf(
			cause+"; the other fields are written",
			kind.Resource.GroupKind(), strings.Join(dropped, ", "), fix)}
	}
	return nil
}
