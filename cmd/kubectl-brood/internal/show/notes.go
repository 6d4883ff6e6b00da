package show

import (
	"fmt"
	"slices"

	"brood.dev/brood/reconcile/inspect"
)

// Notes says what keeps a sight from being the whole truth.
func Notes(sight *inspect.Sight, style Style) (text string) {
	for _, note := range slices.Concat(lag(sight.Node), blindSpots(sight.Unreadable)) {
		text += style.wrap("", "note: "+note)
	}
	return text
}

// NotParent says why an object is shown by itself, for a command that does not print [Why].
func NotParent(sight *inspect.Sight, style Style) string {
	if sight.NotParent == "" {
		return ""
	}
	return style.wrap("", "note: "+sight.NotParent)
}

func lag(n *inspect.Node) []string {
	switch {
	case n.Family == nil || !n.Family.Lagging:
		return nil
	case n.Family.Written == "":
		return []string{"Brood has not yet written a status for this spec. If that lasts, check that it runs and watches this namespace."}
	}
	return []string{fmt.Sprintf("the status still says %s. If that lasts, check that Brood runs and watches this namespace.", n.Family.Written)}
}

// blindSpots gives a line to each cause that matters, and one to all the kinds that only might.
func blindSpots(kinds []inspect.Unreadable) (notes []string) {
	var namespaced, clusterWide, causes []string
	byCause := map[string][]string{}
	rules := false
	for _, u := range kinds {
		switch {
		case u.Needed || !u.Forbidden:
			if byCause[u.Cause] == nil {
				causes = append(causes, u.Cause)
			}
			byCause[u.Cause] = append(byCause[u.Cause], u.Kind)
		case u.Namespace != "":
			namespaced = append(namespaced, u.Kind)
		default:
			clusterWide, rules = append(clusterWide, u.Kind), rules || u.Kind == "HealthRule.brood.dev"
		}
	}
	for _, cause := range causes {
		notes = append(notes, fmt.Sprintf("cannot read %s, so what is shown may be incomplete: %s", list(slices.Compact(byCause[cause]), 2), cause))
	}
	names := list(secretFirst(slices.Compact(namespaced)), 3)
	if clusterWide = slices.Compact(clusterWide); len(clusterWide) > 0 {
		if names != "" {
			names += ", nor "
		}
		switch {
		case len(clusterWide) <= 3:
			names += list(clusterWide, 3)
		case rules:
			names += fmt.Sprintf("HealthRules and %d more cluster-wide kinds", len(clusterWide)-1)
		default:
			names += fmt.Sprintf("%d cluster-wide kinds", len(clusterWide))
		}
	}
	if names != "" {
		notes = append(notes, fmt.Sprintf("you may not list %s; -o json names them all", names))
	}
	return notes
}

// secretFirst moves up Secrets: of what the role "view" leaves out, they are the likeliest children.
func secretFirst(kinds []string) []string {
	if at := slices.Index(kinds, "Secret"); at > 0 {
		return slices.Concat(kinds[at:at+1], kinds[:at], kinds[at+1:])
	}
	return kinds
}
