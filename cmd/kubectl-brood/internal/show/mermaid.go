package show

import (
	"fmt"
	"strings"
	"unicode"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/inspect"
)

const mermaidClasses = `  classDef green fill:#d4edda,stroke:#2e7d32,color:#000
  classDef cyan fill:#d6ecfa,stroke:#1565c0,color:#000
  classDef yellow fill:#fff3cd,stroke:#b8860b,color:#000
  classDef red fill:#f8d7da,stroke:#c62828,color:#000
`

var mermaidClass = map[string]string{green: ":::green", cyan: ":::cyan", yellow: ":::yellow", red: ":::red"}

// Mermaid draws a flowchart. A plain line leads to a child or a descendant, and an
// arrow from a step to one that depends on it.
func Mermaid(sight *inspect.Sight, all bool) string {
	g := &graph{home: sight.Namespace, all: all}
	g.WriteString("flowchart LR\n")
	g.add([]*inspect.Node{sight.Node})
	return g.String() + mermaidClasses
}

type graph struct {
	strings.Builder
	home string
	all  bool
	ids  int
}

func (g *graph) line(format string, args ...any) { fmt.Fprintf(g, "  "+format+"\n", args...) }

func (g *graph) newID() string {
	g.ids++
	return fmt.Sprint("n", g.ids)
}

// add draws a node and all below it, or a folded group, and returns its ID.
func (g *graph) add(group []*inspect.Node) string {
	n, id := group[0], g.newID()
	name, state := nameOf(n, g.home), string(n.State)
	if len(group) > 1 {
		name = foldedName(group)
	} else if n.Ignored != "" {
		state += ", not counted"
	}
	if n.Step != nil && n.Step.AwaitsApproval {
		state += ", waits for approval"
	}
	if n.Family != nil && n.Family.Round != nil {
		state += fmt.Sprint(", round ", n.Family.Round.Number)
	}
	g.line(`%s["%s<br>%s"]%s`, id, escape(name), escape(state), mermaidClass[stateColours[n.State]])
	if len(group) > 1 {
		return id
	}
	var steps []*inspect.Node
	for _, child := range n.Children {
		if child.Step != nil {
			steps = append(steps, child)
		}
	}
	if n.Family != nil {
		g.addStages(id, n.Family.Graph, steps)
	}
	for _, below := range fold(n.Children[len(steps):], g.all) {
		g.line("%s --- %s", id, g.add(below))
	}
	return id
}

// addStages gives a node of its own to each stage that is not one instance, so
// that the arrows do not multiply. Steps of different names are never folded.
func (g *graph) addStages(parent string, stages []inspect.Stage, steps []*inspect.Node) {
	instances := map[string][]*inspect.Node{}
	for _, step := range steps {
		instances[step.Step.Child] = append(instances[step.Step.Child], step)
	}
	ids := map[string]string{}
	for _, stage := range stages {
		switch own := instances[stage.Name]; {
		case len(own) == 1:
			ids[stage.Name] = g.add(own)
		case stage.State == inspect.StateSkipped:
			ids[stage.Name] = g.newID()
			g.line(`%s(["%s<br>%s"])`, ids[stage.Name], escape(stage.Name), stage.State)
		case len(own) == 0:
			ids[stage.Name] = g.newID()
			g.line(`%s(["%s"])`, ids[stage.Name], escape(stage.Name))
		default:
			ids[stage.Name] = g.newID()
			g.line(`subgraph %s["%s"]`, ids[stage.Name], escape(stage.Name))
			for _, group := range fold(own, g.all) {
				g.add(group)
			}
			g.line("end")
		}
		if len(stage.Needs) == 0 {
			g.line("%s --- %s", parent, ids[stage.Name])
		}
		for _, need := range stage.Needs {
			g.line("%s %s %s", ids[need], arrowTo(stage), ids[stage.Name])
		}
	}
}

// arrowTo is dotted for a step that does not need those before it to succeed.
func arrowTo(stage inspect.Stage) string {
	arrow, terms := "-->", []string{}
	if stage.RunOn != "" {
		arrow, terms = "-.->", append(terms, string(stage.RunOn))
	}
	if stage.Approval {
		terms = append(terms, "approval")
	}
	if len(terms) == 0 {
		return arrow
	}
	return arrow + "|" + escape(strings.Join(terms, ", ")) + "|"
}

// escape keeps text from being read as Mermaid, Markdown or HTML.
func escape(text string) string {
	var out strings.Builder
	for _, r := range output.Printable(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" /.,-[]×", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
