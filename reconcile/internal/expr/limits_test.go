package expr

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// grow applies step to x so many times.
func grow(seed, step string, times int) string {
	return "[" + seed + "]" + strings.Repeat(".map(x, "+step+")", times) + "[0]"
}

func TestRunawayExpressionsMeetALimit(t *testing.T) {
	long := grow("'aaaaaaaa'", "x + x", 14)
	for name, source := range map[string]string{
		"doubled list":           grow("[1]", "x + x", 30),
		"doubled list, searched": "2 in " + grow("[1]", "x + x", 30),
		"doubled string":         grow("'a'", "x + x", 30) + " == ''",
		"swallowed by or":        grow("'a'", "x + x", 30) + " == '' || true",
		"nested list":            grow("1", "[x, x]", 30),
		"nested list, compared":  "[" + grow("1", "[x, x]", 30) + "].all(x, x == x)",
		"nested map":             grow("1", "{'a': x, 'b': x}", 30),
		"nested map, formatted":  "'%s'.format([" + grow("1", "{'a': x, 'b': x}", 30) + "])",
		"nested type":            grow("1", "{x: x}", 30),
		"deep type":              grow("1", "[[[[[[[[[[x]]]]]]]]]]", 40),
		"deep optional":          grow("1", "optional.of(optional.of(optional.of(x)))", 40),
		"untyped lists":          "[" + strings.Repeat("[][0]+[][0],", 650) + "]",
		"replace":                "[" + long + "].map(s, s.replace('a', s))",
		"join":                   "lists.range(100000).map(i, '').join(" + long + ")",
		"idle loops":             "[lists.range(100000)].map(l, l.map(a, l.filter(b, false)))",
		"range":                  "lists.range(1000000000)",
		"distinct":               "lists.range(100000).distinct()",
		"distinct lists":         "[lists.range(100)].map(l, lists.range(2500).map(i, l + [i]).distinct().size())",
		"list literals":          "lists.range(100000).map(i, [" + strings.Repeat("i,", 3000) + "]).size()",
		"empty literals":         "lists.range(100000).map(i, [" + strings.Repeat("{},[],", 400) + "]).size()",
		"map literals":           "lists.range(100000).map(i, " + strings.Repeat("{'a':", 20) + "i" + strings.Repeat("}", 20) + ").size()",
		"small maps":             "[lists.range(400).map(i, {'': 1})].map(l, lists.range(500).map(i, l))",
		"long numbers":           "'%s'.format([[" + grow("[1e308]", "x + x", 17) + "].map(l, [l, l, l, l, l])]).size()",
		"long precision":         grow("'%.100f'", "x + x", 17) + ".format(" + grow("[1.0]", "x + x", 17) + ").size()",
		"repeats in a pattern":   "'a'.matches(" + grow("'a{1000}b{1000}c{1000}'", "x + x", 10) + ")",
		"repeats, matched":       grow("'a'", "x + x", 16) + ".matches('" + strings.Repeat("(.?){999}", 11) + "b')",
		"classes in a pattern":   "'a'.matches(" + grow(`r'\pL'`, "x + x", 15) + ")",
		"folds in a pattern":     "'a'.matches('(?i)' + " + grow(`'[B-\U0001E942]'`, "x + x", 13) + ")",
		"chained optMap":         "optional.of([1])" + strings.Repeat(".optMap(x, x + x)", 30),
		"chained optFlatMap":     "optional.of([1])" + strings.Repeat(".optFlatMap(x, optional.of(x + x))", 30),
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := render("${= " + source + " }"); err == nil || !strings.Contains(err.Error(), "limit") {
				t.Errorf("got %v, want a limit", err)
			}
		})
	}
}

func TestLimitsOfOneExpressionAreMetExactly(t *testing.T) {
	text := func(bytes int) Vars { return Vars{"item": strings.Repeat("x", bytes)} }
	for _, c := range []struct {
		want  string
		limit int
		build func(n int) (string, Vars)
	}{
		{"limit 8192", 8192, func(n int) (string, Vars) { return "'" + strings.Repeat("é", n-2) + "'", nil }},
		{"maps; the limit is 1000", 1000, func(n int) (string, Vars) { return "[" + strings.Repeat("!true,", n-1) + "]", nil }},
		{"deep; the limit is 32", 32, func(n int) (string, Vars) { return grow("1", "[x]", n-1), nil }},
		{"keys; the limit is 10", 10, func(n int) (string, Vars) { return "[" + strings.Repeat("{item: 1},", n) + "]", text(1) }},
		{"cost limit of one expression (1000000)", 1_000_000, func(n int) (string, Vars) { return "size(item)", text((n - 1) * bytesPerUnit) }},
		{"one value (2 MiB)", 2 << 20, func(n int) (string, Vars) { return "item", text(n - nodeBytes) }},
		{"one value (50000 maps)", 50_000, func(n int) (string, Vars) {
			return "item", Vars{"item": slices.Repeat([]any{map[string]any{}}, n)}
		}},
	} {
		evaluate := func(n int) error {
			source, vars := c.build(n)
			e, err := testScope.Compile("when", source)
			if err == nil {
				_, err = e.Eval(NewBudget(), vars)
			}
			return err
		}
		if err := evaluate(c.limit); err != nil {
			t.Errorf("just within %q: %v", c.want, err)
		}
		if err := evaluate(c.limit + 1); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("just past %q: %v", c.want, err)
		}
	}
}

func TestLimitsOfARebuildAreMetExactly(t *testing.T) {
	// It costs one unit, and gives one node.
	e, _ := testScope.Compile("when", "size(item)")
	for _, c := range []struct {
		within, past Budget
		want         string
	}{
		{Budget{cost: 10_000_000 - 1}, Budget{cost: 10_000_000}, "cost limit of all of an object's expressions (10000000)"},
		{Budget{bytes: 32<<20 - nodeBytes}, Budget{bytes: 32<<20 - nodeBytes + 1}, "all that is rendered for an object (32 MiB)"},
		{Budget{elapsed: maxRebuildTime}, Budget{elapsed: maxRebuildTime + 1}, "time limit of all of an object's expressions (5s)"},
	} {
		if _, err := e.Eval(&c.within, Vars{"item": ""}); err != nil {
			t.Errorf("just within %q: %v", c.want, err)
		}
		if _, err := e.Eval(&c.past, Vars{"item": ""}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("just past %q: %v", c.want, err)
		}
	}
}

func TestAllowanceIsMetExactlyAndRepeatsAreFree(t *testing.T) {
	others := map[programKey]*program{}
	for i := range 4096 - 1 {
		others[programKey{source: fmt.Sprint(i)}] = &program{}
	}
	for want, nearlySpent := range map[string]*Allowance{
		"4096 different expressions": {programs: others},
		"(256 KiB)":                  {sourceBytes: 256<<10 - 1},
		"time limit for compiling":   {elapsed: maxCompileTime},
	} {
		scope := NewScope().Within(nearlySpent)
		if _, err := scope.Template("spec", "${= 1 }${= 1 }"); err != nil {
			t.Errorf("just within %q: %v", want, err)
		}
		if _, err := scope.Compile("when", "2"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("just past %q: %v", want, err)
		}
	}
}

func TestPathUnderLongKeysIsCut(t *testing.T) {
	var value any = "${= nobody }"
	for range 5000 {
		value = map[string]any{strings.Repeat("k", 150): []any{value}}
	}
	if _, err := render(value); err == nil || !strings.Contains(err.Error(), "k[0]…: 1:1: undeclared") || len(err.Error()) > 300 {
		t.Errorf("got %.400v", err)
	}
}
