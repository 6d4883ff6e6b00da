package show

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// foldAbove is the most siblings of one sort that are drawn one by one.
const foldAbove = 8

// sort is what the nodes of one folded line have in common.
type sort struct {
	kind, child, reason string
	declared            bool
	state               v1alpha1.State
}

// sortOf is false for a node that deserves a line of its own.
func sortOf(n *inspect.Node) (sort, bool) {
	if n.Override != nil {
		return sort{}, false
	}
	s := sort{kind: n.GroupKind().String(), state: n.State, declared: n.Step != nil}
	if n.Step != nil && n.Step.Item != "" {
		s.child = n.Step.Child
		if n.Created.IsZero() && n.Step.FailuresInARow == 0 && !n.Healthy() {
			s.reason = n.Reason
			return s, true
		}
	}
	for below := range n.All() {
		// A Pod that failed on the way to a success is no trouble any more.
		if below.Ignored == "" && !below.Healthy() && n.State != v1alpha1.StateSucceeded {
			return s, false
		}
	}
	return s, n.Ignored == ""
}

// fold groups siblings by the line that shows them, in the order of their first.
func fold(nodes []*inspect.Node, all bool) (groups [][]*inspect.Node) {
	if all {
		return slices.Collect(slices.Chunk(nodes, 1))
	}
	bySort := map[sort][]*inspect.Node{}
	for _, n := range nodes {
		if s, ok := sortOf(n); ok {
			bySort[s] = append(bySort[s], n)
		}
	}
	for _, n := range nodes {
		switch s, ok := sortOf(n); {
		case n.Leftover:
		case !ok || len(bySort[s]) <= foldAbove:
			groups = append(groups, []*inspect.Node{n})
		case bySort[s][0] == n:
			groups = append(groups, bySort[s])
		}
	}
	return groups
}

func foldedName(group []*inspect.Node) string {
	s, _ := sortOf(group[0])
	return fmt.Sprintf("%d × %s", len(group), cmp.Or(s.child, group[0].Kind))
}

func foldedDetail(group []*inspect.Node, now time.Time) string {
	switch first := group[0]; {
	case first.Healthy():
		return "--all lists them"
	case first.Step.Place > 0:
		return "wait for a slot"
	default:
		return detailOf(first, now)
	}
}

// failure is what siblings that fail in the same way have in common.
type failure struct {
	sort
	causes string
}

// failureOf is false for a node that is in no trouble.
func failureOf(n *inspect.Node) (failure, bool) {
	f := failure{sort: sort{kind: n.GroupKind().String(), state: n.State}}
	if n.Step != nil {
		f.child = n.Step.Child
	}
	var causes []string
	for _, path := range pathsFrom(n) {
		causes = append(causes, fmt.Sprint(likenessOf(path[len(path)-1])))
	}
	slices.Sort(causes)
	f.causes = fmt.Sprint(slices.Compact(causes))
	troubled := n.State == v1alpha1.StateFailed || n.State == v1alpha1.StateDegraded || n.State == v1alpha1.StatePending && !n.Created.IsZero()
	return f, troubled && n.Ignored == ""
}

// foldFailures keeps the first of three or more siblings that fail in the same
// way, and returns with it the number of the others.
func foldFailures(groups [][]*inspect.Node) (kept [][]*inspect.Node, alike map[*inspect.Node]int) {
	byFailure := map[failure][]*inspect.Node{}
	for _, group := range groups {
		if f, ok := failureOf(group[0]); ok && len(group) == 1 {
			byFailure[f] = append(byFailure[f], group[0])
		}
	}
	alike, folded := map[*inspect.Node]int{}, map[*inspect.Node]bool{}
	for _, nodes := range byFailure {
		if len(nodes) > 2 {
			alike[nodes[0]] = len(nodes) - 1
			for _, n := range nodes[1:] {
				folded[n] = true
			}
		}
	}
	return slices.DeleteFunc(groups, func(group []*inspect.Node) bool { return folded[group[0]] }), alike
}
