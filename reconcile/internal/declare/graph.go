package declare

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// node is a child or a group. A group needs its members, and they need what it
// depends on.
type node struct {
	name, field string
	isGroup     bool
	needs       []string
}

type graph struct {
	nodes  map[string]*node
	names  []string // as declared
	sorted []node
	done   map[string]bool
}

// newGraph checks names and dependencies.
func newGraph(d *v1alpha1.Declaration) (*graph, error) {
	if n := max(len(d.Children), len(d.Groups)); n > maxEntries {
		return nil, fmt.Errorf("spec: has %d children or groups; the limit is %d of each, so use forEach", n, maxEntries)
	}
	g := &graph{nodes: map[string]*node{}, done: map[string]bool{}}
	if err := g.declare(d); err != nil {
		return nil, err
	}
	return g, g.joinGroups(d)
}

// sort returns every node after those that it needs.
func (g *graph) sort() ([]node, error) {
	for _, name := range g.names {
		if err := g.visit(name, nil); err != nil {
			return nil, err
		}
	}
	return g.sorted, nil
}

func (g *graph) declare(d *v1alpha1.Declaration) error {
	var nodes []*node
	for _, c := range d.Children {
		nodes = append(nodes, &node{name: c.Name, field: childField(c.Name), needs: slices.Clone(c.DependsOn)})
	}
	for _, group := range d.Groups {
		nodes = append(nodes, &node{name: group.Name, field: groupField(group.Name), isGroup: true, needs: slices.Clone(group.DependsOn)})
	}
	for _, n := range nodes {
		if len(validation.IsDNS1123Label(n.name)) > 0 {
			return fmt.Errorf("spec: %q is not a valid name; use at most 63 lower-case letters, digits and inner hyphens", n.name)
		}
		if g.nodes[n.name] != nil {
			return fmt.Errorf("%s: duplicate name %q; children and groups share one set of names", n.field, n.name)
		}
		g.nodes[n.name], g.names = n, append(g.names, n.name)
	}
	for _, n := range nodes {
		for _, need := range n.needs {
			if g.nodes[need] == nil {
				return fmt.Errorf("%s.dependsOn: unknown child or group %q", n.field, need)
			}
		}
	}
	return nil
}

func (g *graph) joinGroups(d *v1alpha1.Declaration) error {
	members := map[string][]string{}
	for _, c := range d.Children {
		if c.Group == "" {
			continue
		}
		group, member := g.nodes[c.Group], g.nodes[c.Name]
		if group == nil || !group.isGroup {
			return fmt.Errorf("%s.group: unknown group %q; list it in spec.groups", member.field, c.Group)
		}
		member.needs = append(member.needs, group.needs...)
		members[c.Group] = append(members[c.Group], c.Name)
	}
	for name, names := range members {
		g.nodes[name].needs = names
	}
	return nil
}

func (g *graph) visit(name string, path []string) error {
	if g.done[name] {
		return nil
	}
	n := g.nodes[name]
	if at := slices.Index(path, name); at >= 0 {
		return fmt.Errorf("%s.dependsOn: dependency cycle: %s needs %s", n.field, strings.Join(path[at:], " needs "), name)
	}
	slices.Sort(n.needs)
	n.needs = slices.Compact(n.needs)
	for _, need := range n.needs {
		if err := g.visit(need, append(path, name)); err != nil {
			return err
		}
	}
	g.done[name], g.sorted = true, append(g.sorted, *n)
	return nil
}
