package family

import (
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// patience is how long a list may hold up the first statuses. After that, only
// the parents that need its kind go on waiting.
const patience = 30 * time.Second

// Unfilled returns how much longer a kind's first statuses may have to wait for
// lists, or 0 once each has finished, failed or had its time.
func (w World) Unfilled(kind *parentkind.Kind) time.Duration {
	var left time.Duration
	for _, label := range []string{kind.Label, ""} {
		for gap := range w.Gaps(label) {
			concerns := label != "" && kind.Watched[gap.Kind] ||
				gap.Kind == kind.Resource.GroupKind() || gap.Kind.Group == parentkind.Builtin.Group
			if concerns && gap.State == watch.Listing {
				left = max(left, w.patienceLeft(gap))
			}
		}
	}
	return left
}

// SeesParents reports whether a kind's parents can be read in some namespace.
func (w World) SeesParents(kind *parentkind.Kind) bool {
	sources := 1
	if kind.Resource.Namespaced {
		sources = max(1, len(kind.Namespaces))
	}
	for gap := range w.Gaps("") {
		if gap.Kind == kind.Resource.GroupKind() {
			sources--
		}
	}
	return sources > 0
}

// Unconfigured is like Unfilled, for the sources that say how to judge and what
// to watch. A failure does not end the wait for those, unless it is a refusal.
func (w World) Unconfigured(isConfig func(watch.Source) bool) time.Duration {
	var left time.Duration
	for gap := range w.Gaps("") {
		if isConfig(gap.Source) && gap.State != watch.Forbidden {
			left = max(left, w.patienceLeft(gap))
		}
	}
	return left
}

func (w World) patienceLeft(gap *index.Gap) time.Duration {
	return gap.Since.Add(patience).Sub(w.Now)
}
