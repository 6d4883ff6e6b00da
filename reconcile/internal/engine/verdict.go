package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// verdict says whether a ParentKind or HealthRule works.
type verdict struct {
	// fault is nil if it does, and message then says what it does.
	fault   *config.Fault
	message string
	// starting is true while its lists are under way, and visited once all its
	// parents have had a turn.
	starting, visited bool
	// kinds are those that its parents have children of; all of them, if allKinds.
	kinds    []string
	allKinds bool
}

func (r *reporter) judge(now *current, entry config.Entry) verdict {
	switch {
	case entry.Fault != nil:
		return verdict{fault: entry.Fault}
	case entry.Kind == config.HealthRules:
		return verdict{message: "its rules are in force", visited: true}
	}
	at := slices.IndexFunc(now.runners, func(r *runner) bool {
		source := r.kind.Load().Source
		return source != nil && source.Name == entry.Name && source.UID == entry.UID
	})
	if at < 0 {
		return verdict{starting: true}
	}
	kind, found := now.runners[at].kind.Load(), now.runners[at].tally.findings()
	return verdict{
		fault:   cmp.Or(unreadable(r.index.Snapshot(), kind), found.fault(kind)),
		message: fmt.Sprintf("keeps the status of %s from children labelled %s", kind.Resource.GroupKind(), kind.Label),
		visited: found.visited, kinds: found.kinds, allKinds: found.visited && !found.held,
	}
}

// unreadable names a kind that cannot be read: that of the parents, or one that they need.
func unreadable(snapshot index.Snapshot, kind *parentkind.Kind) *config.Fault {
	for gap := range snapshot.AllGaps() {
		parents := gap.Label == "" && gap.Kind == kind.Resource.GroupKind()
		children := gap.Label == kind.Label && slices.Contains(kind.Needed, gap.Kind)
		if gap.State == watch.Listing || !parents && !children {
			continue
		}
		fault := &config.Fault{Reason: config.ReasonUnreadable, Message: fmt.Sprintf("cannot read %s: %s", gap.Kind, gap.Cause)}
		if gap.State == watch.Forbidden {
			fault.Reason = config.ReasonForbidden
		}
		return fault
	}
	return nil
}

func (f findings) fault(kind *parentkind.Kind) *config.Fault {
	mend := "give a spec.statusTemplate without them"
	if kind.Hook() != nil {
		// Brood adds that field unasked.
		f.dropped = slices.DeleteFunc(f.dropped, func(path string) bool { return path == "status.observedGeneration" })
		mend = "leave them out of the hook's reply"
	}
	switch {
	case f.troubled > 0:
		who := strings.TrimPrefix(f.first.String(), "/")
		if f.troubled > 1 {
			who += fmt.Sprintf(" and %d more", f.troubled-1)
		}
		return &config.Fault{Reason: f.trouble.Reason, Message: fmt.Sprintf("%s %s: %s", kind.Resource.Kind, who, f.trouble.Message)}
	case f.denied != nil:
		return &config.Fault{Reason: config.ReasonForbidden, Message: f.denied.Error()}
	case len(f.dropped) > 0:
		return &config.Fault{Reason: config.ReasonFieldsDropped, Message: fmt.Sprintf(
			"the schema of %s drops %s: add them to its CRD, or %s; the other fields are written",
			kind.Resource.GroupKind(), strings.Join(f.dropped, ", "), mend)}
	}
	return nil
}
