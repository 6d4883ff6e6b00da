package show

import (
	"fmt"

	"brood.dev/brood/reconcile/inspect"
)

const mostOverrides = 5

// overrideOf is put before a node's detail, where a long message cannot cut it off.
func overrideOf(n *inspect.Node) string {
	switch o := n.Override; {
	case o == nil, n.Ignored != "":
		return ""
	case o.Was == n.State:
		return "by " + o.By
	default:
		return fmt.Sprintf("by %s, else %s", o.By, o.Was)
	}
}

// overrides names the children that count otherwise than they are.
func (w why) overrides() (text string) {
	count := 0
	for n := range w.All() {
		if n.Override == nil {
			continue
		}
		switch count++; {
		case count > mostOverrides:
		case n.Ignored != "":
			text += w.wrap("", fmt.Sprintf("%s is not counted, as %s.", nameOf(n, w.Namespace), n.Ignored))
		case n.Override.Was == n.State:
			text += w.wrap("", fmt.Sprintf("%s is %s by %s.", nameOf(n, w.Namespace), n.State, n.Override.By))
		default:
			text += w.wrap("", fmt.Sprintf("%s is %s by %s, and would else be %s.", nameOf(n, w.Namespace), n.State, n.Override.By, n.Override.Was))
		}
	}
	if count > mostOverrides {
		text += w.wrap("", fmt.Sprintf("Overrides decide %d more: see kubectl brood tree.", count-mostOverrides))
	}
	return text
}
