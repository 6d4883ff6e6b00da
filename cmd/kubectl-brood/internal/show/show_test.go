package show

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

var now = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

// node reads "Kind/name State Reason message".
func node(text string, children ...*inspect.Node) *inspect.Node {
	words := append(strings.SplitN(text, " ", 4), "", "")
	kind, name, _ := strings.Cut(words[0], "/")
	return &inspect.Node{
		Ref:   inspect.Ref{Kind: kind, Namespace: "ns", Name: name},
		State: v1alpha1.State(words[1]), Reason: words[2], Message: words[3], Created: now.Add(-5 * time.Minute), Children: children,
	}
}

func step(s inspect.Step, n *inspect.Node) *inspect.Node {
	if n.Step = &s; n.State == v1alpha1.StatePending || n.State == v1alpha1.StateAborted {
		n.Created = time.Time{}
	}
	return n
}

func many(count int, text string) (nodes []*inspect.Node) {
	for i := range count {
		nodes = append(nodes, node(fmt.Sprintf(text, i)))
	}
	return nodes
}

func parent(state string, children ...*inspect.Node) *inspect.Sight {
	root := node("Parent/p "+state, children...)
	root.APIGroup, root.Family = "brood.dev", &inspect.ParentInfo{Progress: "0/3"}
	return &inspect.Sight{Node: root, Now: now}
}

func workflow() *inspect.Sight {
	sight := parent("Degraded",
		step(inspect.Step{Child: "load", UnderWay: true}, node("Job/p-load Degraded ImagePullBackOff", many(2, "Pod/load-%d Degraded ImagePullBackOff container main cannot start")...)),
		step(inspect.Step{Child: "report", WaitsFor: []string{"all"}}, node("Job/p-report Pending WaitingForDependency")),
		node("Deployment/web Ready Available", many(9, "Pod/web-%d Ready PodReady")...))
	sight.Family.Graph = []inspect.Stage{{Name: "load"}, {Name: "all", IsGroup: true, Needs: []string{"load"}}, {Name: "report", Needs: []string{"all"}}}
	return sight
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTreeFoldsHealthyGroupsAndFitsTheTerminal(t *testing.T) {
	expect(t, Tree(workflow(), Style{Width: 64}, false), `
NAME               STATE     AGE  REASON
Parent/p           Degraded  5m   0/3
├─ load (Job)      Degraded  5m   ImagePullBackOff
│  ├─ Pod/load-0   Degraded  5m   ImagePullBackOff: container
│  │     main cannot start
│  └─ Pod/load-1   Degraded  5m   ImagePullBackOff: container
│        main cannot start
├─ report (Job)    Pending   -    waits for all
└─ Deployment/web  Ready     5m   Available
   └─ 9 × Pod      Ready     -    --all lists them
`)
}

func TestTreeSaysOneFailureOnceAndWhole(t *testing.T) {
	const cause = `container web cannot start: Back-off pulling image "registry.example.com/shop/web:v2"`
	pods := append(many(12, "Pod/web-%d Degraded ImagePullBackOff "+cause), node("Pod/web-x Degraded CrashLoopBackOff it exited"))
	sight := parent("Degraded r Deployment/web: Pod/web-0: "+cause, node("Deployment/web Degraded ImagePullBackOff Pod/web-0: "+cause, pods...))
	expect(t, Tree(sight, Style{Width: 80}, false), `
NAME               STATE     AGE  REASON
Parent/p           Degraded  5m   0/3
└─ Deployment/web  Degraded  5m   ImagePullBackOff
   ├─ Pod/web-0    Degraded  5m   ImagePullBackOff: container web cannot start:
   │                              Back-off pulling image
   │                              "registry.example.com/shop/web:v2"
   ├─ and 11 more  Degraded  -    the same; --all lists them
   └─ Pod/web-x    Degraded  5m   CrashLoopBackOff: it exited
`)
	if all := Tree(sight, Style{Width: 80}, true); strings.Count(all, cause) != 14 {
		t.Errorf("--all gave:\n%s", all)
	}
}

func TestTreeFitsAnyWidthAndLosesNoWord(t *testing.T) {
	name, cause := strings.Repeat("n", 63), "no "+strings.Repeat("é", 150)+" such image"
	sight := parent("Degraded", node("Job/a Degraded", node("Pod/"+name+" Degraded Bad "+cause)))
	for width := 30; width < 300; width++ {
		text := Tree(sight, Style{Width: width}, false)
		for line := range strings.Lines(text) {
			if cells(line) > width+1 {
				t.Fatalf("a line is wider than %d:\n%s", width, text)
			}
		}
		if packed := strings.Join(strings.Fields(text), ""); !strings.Contains(packed, name) || !strings.Contains(packed, strings.ReplaceAll(cause, " ", "")) {
			t.Fatalf("at %d columns, something is lost:\n%s", width, text)
		}
	}
}

func TestFoldingHidesNoTrouble(t *testing.T) {
	leftover := node("Job/old Failed")
	leftover.Ignored, leftover.Leftover = "it is an earlier try", true
	for name, c := range map[string]struct {
		nodes []*inspect.Node
		all   bool
		want  int
	}{
		"a few":               {nodes: many(8, "Pod/%d Ready"), want: 8},
		"many":                {nodes: many(9, "Pod/%d Ready"), want: 1},
		"many, with --all":    {nodes: many(9, "Pod/%d Ready"), all: true, want: 9},
		"many that failed":    {nodes: many(9, "Pod/%d Failed"), want: 9},
		"trouble below":       {nodes: append(many(9, "CronJob/%d Ready"), node("CronJob/x Ready", node("Job/x Failed"))), want: 2},
		"leftover":            {nodes: []*inspect.Node{leftover}, want: 0},
		"leftover with --all": {nodes: []*inspect.Node{leftover}, all: true, want: 1},
	} {
		if got := len(fold(c.nodes, c.all)); got != c.want {
			t.Errorf("%s: %d lines, want %d", name, got, c.want)
		}
	}
}

func TestMermaidDrawsDependencies(t *testing.T) {
	expect(t, Mermaid(workflow(), false), `
flowchart LR
  n1["Parent/p<br>Degraded"]:::red
  n2["load<br>Degraded"]:::red
  n3["Pod/load-0<br>Degraded"]:::red
  n2 --- n3
  n4["Pod/load-1<br>Degraded"]:::red
  n2 --- n4
  n1 --- n2
  n5(["all"])
  n2 --> n5
  n6["report<br>Pending"]:::yellow
  n5 --> n6
  n7["Deployment/web<br>Ready"]:::green
  n8["9 × Pod<br>Ready"]:::green
  n7 --- n8
  n1 --- n7
`+mermaidClasses)
	expect(t, escape("a\"<b>`#;"), "a#34;#60;b#62;#96;#35;#59;")
}

func TestWhyGivesCausesAndNotTheirEffects(t *testing.T) {
	expect(t, Why(workflow(), Style{}), `
Parent/p is Degraded, with 0 of 3 children done or ready.

Pod/load-0 cannot pull its image.
  ImagePullBackOff: container main cannot start
  It belongs to load (Job/p-load).
  The same goes for 1 more.
  It holds up report.
  See: kubectl describe pod/load-0 -n ns
`)
}

func TestCauses(t *testing.T) {
	for want, children := range map[string][]*inspect.Node{
		"":                  {node("Job/a Succeeded", node("Pod/a Failed"))},
		"Job/a":             {node("Job/a Running", node("Pod/a Failed"), node("Pod/b Running"))},
		"Pod/b":             {node("Job/a Running", node("Pod/b Pending Unschedulable"))},
		"Pod/bad Pod/slow":  {node("Pod/slow Pending Unscheduled"), node("Pod/bad Failed Error")},
		"Deployment/broken": {node("Deployment/broken Degraded", node("Pod/a Ready"))},
		"Job/first": {
			step(inspect.Step{Child: "a", FailuresInARow: 1}, node("Job/first Failed")),
			step(inspect.Step{Child: "b"}, node("Job/second Aborted")),
			step(inspect.Step{Child: "c", Place: 1}, node("Job/third Pending WaitingForSlot")),
		},
	} {
		var got []string
		for _, cause := range Causes(parent("Pending", children...).Node) {
			got = append(got, cause.Path[len(cause.Path)-1].String())
		}
		expect(t, strings.Join(got, " "), want)
	}
}

func TestTurnOfAnItem(t *testing.T) {
	hourAgo, soon := now.Add(-time.Hour), now.Add(30*time.Minute)
	for want, s := range map[string]inspect.Step{
		"has been running for 5m, as Pod/x":                                                   {UnderWay: true},
		"succeeded 60m ago; it is due in 30m, at 2025-03-01 12:30:00 UTC":                     {LastSuccess: hourAgo, NotBefore: soon},
		"failed its last 2 runs; it cools off, and is due in 30m, at 2025-03-01 12:30:00 UTC": {FailuresInARow: 2, NotBefore: soon},
		"has never run; it is due, and number 2 in line behind b[y]":                          {Place: 2},
		"has never run; it waits for a and b":                                                 {WaitsFor: []string{"a", "b"}},
	} {
		expect(t, turnOf(step(s, node("Pod/x Ready")), []string{"b[y]"}, now), want)
	}
}

func TestNotesSingleOutTheKindsThatMatter(t *testing.T) {
	sight := parent("Ready")
	sight.Family.Lagging, sight.Family.Written = true, v1alpha1.StateFailed
	sight.Unreadable = []inspect.Unreadable{
		{Kind: "Job.batch", Namespace: "ns", Forbidden: true, Needed: true, Cause: "forbidden"},
		{Kind: "A", Cause: "down"}, {Kind: "B", Cause: "down"},
		{Kind: "Node", Forbidden: true}, {Kind: "Role", Namespace: "ns", Forbidden: true}, {Kind: "Secret", Namespace: "ns", Forbidden: true},
	}
	expect(t, Notes(sight, Style{}), `
note: the status still says Failed. If that lasts, check that Brood runs and watches this namespace.
note: cannot read Job.batch, so what is shown may be incomplete: forbidden
note: cannot read A and B, so what is shown may be incomplete: down
note: you may not list Secret and Role, nor Node; -o json names them all
`)
}

func TestTheOnlyEscapeCodesAreOurColours(t *testing.T) {
	const bad = "\x1b[2J\a\u009b\u202e\r"
	item := step(inspect.Step{Child: "c", Item: bad, Repeats: true, FailuresInARow: 1, Failure: bad, NotBefore: now}, node("K"+bad+"/n"+bad+" Degraded R"+bad+" m"+bad))
	item.Log = &inspect.Log{Container: bad, Lines: []string{bad}}
	sight := parent("Unknown r m"+bad, item)
	sight.Name, sight.Family.Progress, sight.Family.Suspended = bad, bad, true
	sight.Family.Graph = []inspect.Stage{{Name: "c"}}
	sight.Memberships = []inspect.Membership{{Parent: &inspect.Ref{Name: bad}, Because: bad}}
	sight.Unreadable = []inspect.Unreadable{{Kind: bad, Cause: bad}}
	colours := regexp.MustCompile("\x1b\\[[0-9]+m")
	for _, style := range []Style{{}, {Colour: true, Width: 40}} {
		text := Tree(sight, style, false) + Why(sight, style) + Notes(sight, style) + Progress(sight.Node, style) + Mermaid(sight, false)
		if plain := colours.ReplaceAllString(text, ""); strings.ContainsAny(plain, "\x1b\a\u009b\u202e\r") || (plain != text) != style.Colour {
			t.Errorf("with %+v: %q", style, text)
		}
	}
}
