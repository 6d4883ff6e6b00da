package expr

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

var entryScope = NewShapedScope(map[string]Shape{
	"parent": {}, "steps": {Entries: true},
	"children": {Fields: []string{"kind", "name", "object", "descendants"}, List: true, Entries: true},
})

func TestOnlyNamedFieldsAreKept(t *testing.T) {
	const a, ab = `{"fields":{"a":{"whole":true}}}`, `{"fields":{"a":{"fields":{"b":{"whole":true}}}}}`
	const eachB = `{"fields":{"a":{"each":{"fields":{"b":{"whole":true}}}}}}`
	for _, c := range []struct{ source, ofPods, ofOthers string }{
		{`children`, ``, ``},
		{`children.map(c, c.map(key, c[key]))`, ``, ``},
		{`parent.items.map(c, c.object.a)`, ``, ``},
		{`children.map(c, parent.items.map(c, c.object.a))`, ``, ``},
		{`children.map(c, c.object)`, `{"whole":true}`, `{"whole":true}`},
		{`children.all(c, has(c.object))`, `{}`, `{}`},
		{`children.map(c, has(c.object.a))`, `{"fields":{"a":{}}}`, `{"fields":{"a":{}}}`},
		{`children.map(c, size(c.object.a))`, `{"fields":{"a":{"each":{}}}}`, `{"fields":{"a":{"each":{}}}}`},
		{`children[0]["object"]["a"].b`, ab, ab},
		{`children.map(c, c.?object.?a.?b.orValue(""))`, ab, ab},
		{`children.map(c, c.object).map(o, o.a)`, a, a},
		{`children.map(c, c.object.a.object)`, strings.ReplaceAll(ab, `"b"`, `"object"`), strings.ReplaceAll(ab, `"b"`, `"object"`)},
		{`children.first().optMap(c, c.object.a)`, a, a},
		{`children.sortBy(c, c.name).last().value().object.a`, a, a},
		{`children.map(c, c.object.?a.orValue([]).filter(x, x.b).size())`, eachB, eachB},
		{`children.map(c, c.object.a[parent.key].b)`, eachB, eachB},
		{`steps.db.instances.map(i, i.object.a)`, a, a},
		{`children.filter(c, c.kind == "Pod").map(c, c.object.a)`, a, ``},
		{`children.exists(c, c.object.a && c.kind in ["Pod", "Job"])`, a, ``},
		{`children.all(c, c.kind != "Pod" || c.object.a)`, a, ``},
		{`children.map(c, c.kind == "Pod" ? 0 : c.object.a)`, a, a},
		{`children.filter(c, c.kind == "Job").map(c, c.descendants.map(d, d.object.a))`, a, a},
	} {
		e, err := entryScope.Compile("f", c.source)
		if err != nil {
			t.Fatal(err)
		}
		if pods, others := e.ObjectFields().Of("Pod").String(), e.ObjectFields().Of("Service").String(); pods != c.ofPods || others != c.ofOthers {
			t.Errorf("%s keeps %s of Pods and %s of others, want %s and %s", c.source, pods, others, c.ofPods, c.ofOthers)
		}
	}
}

type testEntry map[string]any

func (e testEntry) Listed() map[string]any {
	return map[string]any{"kind": e["kind"], "name": e["name"]}
}

func (e testEntry) Field(name string) (any, bool) {
	field, ok := e[name]
	return field, ok
}

// generator makes objects of one loose shape, and expressions that mostly fit it.
type generator struct {
	*rand.Rand
	// entries and nodes are the variables in scope.
	entries, nodes []string
}

// node has the scalars n and s, the nodes a and object, a list l and a map m of nodes.
func (g generator) node(depth int) map[string]any {
	node := map[string]any{"n": g.Int64N(3), "s": fmt.Sprint("k", g.IntN(2)), "kind": "Pod", "unread": g.Int64()}
	if depth > 0 {
		list := []any{}
		for range 1 + g.IntN(2) {
			list = append(list, g.node(depth-1))
		}
		node["l"], node["m"] = list, map[string]any{"k0": g.node(depth - 1), fmt.Sprint("k", g.IntN(3)): g.node(depth - 1)}
		node["a"], node["object"] = g.node(depth-1), g.node(0)
	}
	delete(node, []string{"n", "s", "a", "l", "", "", "", "", "", "", "", "", "", "", "", "", "", "", "", ""}[g.IntN(20)])
	return node
}

func (g generator) family(depth int) (entries []testEntry) {
	for i := range 2 + depth {
		entry := testEntry{"kind": []string{"Pod", "Service"}[g.IntN(2)], "name": fmt.Sprint(i), "object": g.node(3), "descendants": []testEntry{}}
		if depth > 0 {
			entry["descendants"] = g.family(depth - 1)
		}
		entries = append(entries, entry)
	}
	return entries
}

// The productions. Capitals stand for an Entry, a list of them (Family), a Node,
// a List of nodes, a Bool and any Value. What follows a lower-case e or x may use that variable.
var grammar = map[byte][]string{
	'F': {`children`, `‹E›.descendants`, `‹F›.filter(e, ‹B›)`, `‹F›.filter(e, e.kind == "Pod")`, `(‹F› + ‹F›)`, `‹F›.map(e, ‹F›).flatten()`,
		`‹F›.distinct()`, `‹F›.sortBy(e, ‹N›.n)`, `[‹E›, ‹E›]`, `‹F›.reverse()`, `[‹F›].flatten(1)`, `‹F›.map(e, ‹B›, e)`},
	'E': {`children[1]`, `‹F›[0]`, `‹F›.last().value()`, `(‹B› ? ‹E› : ‹E›)`, `{"kind": "Pod", "object": ‹E›}.object`, `steps.object`, `dyn(‹E›)`},
	'N': {`children[0].object`, `‹E›.object`, `‹E›["object"]`, `‹E›.?object.orValue({})`, `‹N›.a`, `‹N›.object`, `‹L›[0]`, `‹N›.m[‹N›.s]`, `‹N›.m.k0`, `‹L›.first().value()`,
		`(‹B› ? ‹N› : ‹N›)`, `‹N›.?a.or(optional.of(‹N›)).value()`, `{"k": ‹N›}.k`, `‹N›.?a.optMap(x, ‹N›).value()`, `‹L›[?1].orValue(‹N›)`},
	'L': {`children[0].object.l`, `‹N›.l`, `‹F›.map(e, ‹N›)`, `‹L›.map(x, ‹N›)`, `‹L›.filter(x, ‹B›)`, `(‹L› + ‹L›)`, `[‹N›, ?‹N›.?a]`, `‹L›.map(x, ‹L›).flatten()`,
		`‹L›.sortBy(x, x.n)`, `‹L›.slice(0, 1)`, `‹L›.reverse()`, `‹L›.distinct()`, `‹N›.?l.orValue([])`, `[‹L›, ‹L›].flatten(1)`},
	'B': {`true`, `has(‹N›.a)`, `‹N›.?n.hasValue()`, `(‹N›.n > 0)`, `(‹N› == ‹N›)`, `(‹E› == ‹E›)`, `(‹E›.kind == "Pod")`, `(‹E›.kind != "Pod")`, `(‹E›.kind in ["Service"])`,
		`(‹B› && ‹B›)`, `(‹B› || ‹B›)`, `!(‹B›)`, `‹L›.exists(x, ‹B›)`, `‹F›.all(e, ‹B›)`, `‹F›.exists_one(e, e.kind == "Pod" && ‹B›)`, `‹F›.all(e, ‹B› || e.kind != "Pod")`,
		`("k1" in ‹N›.m)`, `(‹N› in ‹L›)`, `(size(‹L›) > 1)`, `optional.ofNonZeroValue(‹N›.m).hasValue()`},
	'V': {`1`, `‹B›`, `‹N›.n`, `‹N›`, `‹L›`, `‹F›`, `‹N›.m.size()`, `‹N›.map(key, key)`, `‹L›.map(x, ‹V›)`, `‹F›.map(e, ‹V›)`, `‹F›.map(e, e.kind == "Pod" ? ‹V› : ‹V›)`,
		`(‹N›.s + ‹N›.s)`, `{‹N›.s: ‹V›}`, `"%s".format([‹N›])`, `‹N›.?a.?n`},
}

func (g generator) expression(sort byte, depth int) string {
	if variables := map[byte][]string{'E': g.entries, 'N': g.nodes}[sort]; len(variables) > 0 && (depth <= 0 || g.IntN(2) == 0) {
		return variables[g.IntN(len(variables))]
	}
	if depth <= 0 && sort == 'N' && len(g.entries) > 0 {
		return "e.object"
	} else if depth <= 0 {
		return grammar[sort][0]
	}
	var out strings.Builder
	for rest := grammar[sort][g.IntN(len(grammar[sort]))]; ; {
		before, after, found := strings.Cut(rest, "‹")
		if out.WriteString(before); !found {
			return out.String()
		}
		if strings.Contains(before, "(e, ") {
			g.entries = []string{"e"}
		} else if strings.Contains(before, "(x, ") {
			g.nodes = []string{"x"}
		}
		out.WriteString(g.expression(after[0], depth-1))
		rest = strings.TrimPrefix(after[1:], "›")
	}
}

func entryValues(entries []testEntry, cut func(kind string, object any) (any, bool)) []any {
	values := make([]any, len(entries))
	for i, entry := range entries {
		shown := testEntry{"kind": entry["kind"], "name": entry["name"], "descendants": entryValues(entry["descendants"].([]testEntry), cut)}
		if object, ok := cut(entry["kind"].(string), entry["object"]); ok {
			shown["object"] = object
		}
		values[i] = EntryValue(shown)
	}
	return values
}

func TestKeptFieldsGiveTheSameValueAsWholeObjects(t *testing.T) {
	const rounds = 2000
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	families := [][]testEntry{g.family(1), g.family(1), g.family(1)}
	telling := 0
	for round := range rounds {
		source := g.expression('V', 3+round%3)
		e, err := entryScope.Compile("f", source)
		if err != nil {
			continue // the type checker refuses some, such as a map of mixed keys
		}
		eval := func(cut func(string, any) (any, bool)) (any, string) {
			children := entryValues(families[round%len(families)], cut)
			result, err := e.Eval(NewBudget(), Vars{"children": children, "steps": map[string]any{"object": children[0]}})
			return result, fmt.Sprint(err)
		}
		want, wantErr := eval(func(_ string, object any) (any, bool) { return object, true })
		partial := false
		got, gotErr := eval(func(kind string, object any) (any, bool) {
			fields := e.ObjectFields().Of(kind)
			if fields == nil {
				return nil, false
			}
			partial = partial || !fields.Whole
			return fields.Cut(value.NewValueInterface(object)), true
		})
		if strings.Contains(wantErr, "exceeds the") {
			continue // whole objects cost more
		}
		if !cmp.Equal(want, got) || wantErr != gotErr {
			t.Fatalf("%s\nkeeps %v\nand gives %.300v (%s), want %.300v (%s)", source, e.ObjectFields(), fmt.Sprint(got), gotErr, fmt.Sprint(want), wantErr)
		}
		if partial && wantErr == "<nil>" {
			telling++
		}
	}
	if telling < rounds/5 {
		t.Errorf("only %d of %d expressions gave a value from part of an object", telling, rounds)
	}
}
