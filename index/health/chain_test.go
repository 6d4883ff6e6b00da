package health

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestALongChainLosesItsMiddleAndKeepsItsCause(t *testing.T) {
	object := func(kind string) string { return kind + "/" + strings.Repeat("n", 50) + ": " }
	top, nested, pod := object("Deployment"), object("Parent")+"ParentDegraded: ", object("Pod")
	cause := func(length int) string { return "Unschedulable: " + strings.Repeat("c", length) }
	for name, c := range map[string]struct{ message, want string }{
		"a short one stays":        {top + pod + cause(9), top + pod + cause(9)},
		"the middle goes first":    {top + nested + nested + pod + cause(50), top + "…: " + pod + cause(50)},
		"an earlier cut is reused": {top + nested + "…: " + pod + cause(50), top + "…: " + pod + cause(50)},
		"then the last object":     {top + pod + cause(150), top + "…: " + cause(150)},
		"then the first":           {top + pod + cause(200), "…: " + cause(200)},
		"a whole cause is enough":  {pod + cause(241), cause(241)},
	} {
		if got := ClipChain(c.message); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
	got := ClipChain(pod + "Denied:\n" + strings.Repeat("é", 500) + " no such user")
	if len(got) > maxMessage || !utf8.ValidString(got) || !strings.HasPrefix(got, "Denied: é") || !strings.HasSuffix(got, "é no such user") {
		t.Errorf("a long cause became %q", got)
	}
}
