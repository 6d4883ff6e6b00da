package expr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var testScope = NewScope("parent", "item")

func testVars() Vars {
	return Vars{
		"item": "${= 1 + 1 }",
		"parent": map[string]any{
			"name": "web", "replicas": int64(3), "ratio": 0.5, "zones": []any{"eu", "us"}, "nothing": nil,
			"labels": map[string]any{"app": "shop"}, "created": "2026-01-02T03:04:05Z",
		},
	}
}

func render(value any) (any, error) {
	template, err := testScope.Template("spec", value)
	if err != nil {
		return nil, err
	}
	return template.Render(NewBudget(), testVars())
}

func TestRender(t *testing.T) {
	for _, c := range []struct{ in, want any }{
		{"plain $HOME ${HOME} {{ helm }} $$", "plain $HOME ${HOME} {{ helm }} $$"},
		{"", ""},
		{"${= parent.replicas }", int64(3)},
		{"${=parent.zones}", []any{"eu", "us"}},
		{"${= parent.nothing }", nil},
		{"${= parent.name }-${= parent.replicas }/${= parent.ratio } ${= parent.zones }", `web-3/0.5 ["eu","us"]`},
		{"$${= parent.name } ${= parent.name }", "${= parent.name } web"},
		{"${= item }", "${= 1 + 1 }"},
		{`${= {"a": {"b": "}"}}.a.b }!`, "}!"},
		{`${= '\'}' + r'\' + """}"{""" }`, `'}\}"{`},
		{"${= 1 // it's } one\n }", int64(1)},
		{"${= parent.replicas > 2.5 && parent.name != 'x' }", true},
		{"${= parent.?size.orValue(7) }", int64(7)},
		{"${= parent.zones.map(z, z.upperAscii()).filter(z, z.startsWith('E')).join('+') }", "EU"},
		{"${= parent.?name.optMap(n, n + parent.?name.optMap(n, n + '!').value()).optMap(n, size(n)) }", int64(7)},
		{"${= parent.?size.optMap(n, n + 1).orValue(0) } ${= parent.?labels.optFlatMap(l, l.?app) }${= parent.?labels.optFlatMap(l, l.?tier) }", "0 shop"},
		{"${= parent.name.matches('^[a-z]{1,63}$') && [[1], [1], [2]].distinct() == [[1], [2]] }", true},
		{"${= math.greatest(lists.range(3)) }", int64(2)},
		{"${= parent.zones.exists(z, z.missing || z == 'us') && 'app' in parent.labels }", true},
		{"${= parent.name.matches('^w') ? '%s=%d'.format([parent.name, size(parent.zones)]) : '' }", "web=2"},
		{"${= timestamp(parent.created) + duration('1h') } ${= timestamp(parent.created).getHours() }", "2026-01-02T04:04:05Z 3"},
		{map[string]any{"${= parent.name }": true, "gone": "${= parent.?size }"}, map[string]any{"web": true}},
		{[]any{int64(1), "${= parent.?size }", "${= parent.?name }"}, []any{int64(1), "web"}},
	} {
		got, err := render(c.in)
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%v: %v\n%s", c.in, err, diff)
		}
	}
}

func TestErrorsNameFieldAndCause(t *testing.T) {
	for _, c := range []struct {
		in, want string
		missing  bool
	}{
		{"${= parnet.name }", "spec.a[0]: 1:1: undeclared reference to 'parnet', in `parnet.name`", false},
		{"${= 1 +\n * }", "spec.a[0]: 2:2: Syntax error", false},
		{"${= }", "spec.a[0]: 1:1: Syntax error", false},
		{"é ${= 'a }", `spec.a[0]: the "${=" at character 3 is not closed`, false},
		{"${= parent.size }", "spec.a[0]: no such key: size, in `parent.size`", true},
		{"${= parent.zones[2] }", "spec.a[0]: index out of bounds", true},
		{"${= parent.nothing.deeper }", "spec.a[0]: no such key: deeper", true},
		{"${= parent.name + 1 }", "spec.a[0]: no such overload", false},
		{"${= 1.0 / 0.0 }", "spec.a[0]: the double +Inf cannot be written as JSON", false},
		{"${= google.protobuf.ListValue{values: [1]} }", "spec.a[0]: cannot make a protobuf message", false},
		{"${= parent.?name.optMap(1, 1) }", "spec.a[0]: 1:21: optMap() variable name must be a simple identifier", false},
		{"${= {1: 2} }", "spec.a[0]: a map's keys must be strings", false},
	} {
		_, err := render(map[string]any{"a": []any{c.in}})
		if err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line that starts %q", c.in, err, c.want)
		}
		if IsMissing(err) != c.missing {
			t.Errorf("%s: IsMissing = %t", c.in, !c.missing)
		}
	}
}

func TestBoolRefusesOtherTypes(t *testing.T) {
	e, err := testScope.Compile("when", "parent.name")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := e.Bool(NewBudget(), testVars()); err == nil || !strings.Contains(err.Error(), "when: must be true or false, but is web") {
		t.Errorf("got %v", err)
	}
}

func TestLazyNameIsComputedOnceAndOnlyWhenUsed(t *testing.T) {
	for source, want := range map[string]int{"${= parent }": 0, "${= item + item }${= item }": 1} {
		template, err := testScope.Template("spec", source)
		if err != nil {
			t.Fatal(err)
		}
		calls := 0
		if _, err := template.Render(NewBudget(), Vars{"parent": "", "item": func() any { calls++; return "x" }}); err != nil {
			t.Fatal(err)
		}
		if calls != want || template.Uses("item") != (want > 0) {
			t.Errorf("%s: %d calls, Uses = %t", source, calls, template.Uses("item"))
		}
	}
}

func TestResultSharesNothingWithItsInput(t *testing.T) {
	template, _ := testScope.Template("spec", "${= parent.labels }")
	vars := testVars()
	got, _ := template.Render(NewBudget(), vars)
	got.(map[string]any)["app"] = "changed"
	if diff := cmp.Diff(testVars(), vars); diff != "" {
		t.Error(diff)
	}
}

func TestBudgetIsSharedByARebuild(t *testing.T) {
	for _, c := range []struct {
		value any
		fits  int
		want  error
	}{
		{strings.Repeat("x", 1<<20-nodeBytes), 32, errRebuildBytes},
		{"${= size(item) }", 19, errRebuildCost},
	} {
		template, _ := testScope.Template("spec", c.value)
		budget, vars := NewBudget(), Vars{"item": strings.Repeat("x", 4_000_000)}
		for i := range c.fits {
			if _, err := template.Render(budget, vars); err != nil {
				t.Fatalf("render %d: %v", i, err)
			}
		}
		if _, err := template.Render(budget, vars); err == nil || !strings.Contains(err.Error(), c.want.Error()) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
}

func TestSpentTimeEndsARebuild(t *testing.T) {
	e, _ := testScope.Compile("when", "lists.range(5000).all(i, i >= 0)")
	if _, err := e.Eval(&Budget{elapsed: maxRebuildTime}, nil); err == nil || !strings.Contains(err.Error(), "time limit") {
		t.Errorf("got %v", err)
	}
}

func TestTwentyThousandChildrenFitTheBudget(t *testing.T) {
	children := make([]any, 20_000)
	for i := range children {
		children[i] = map[string]any{"name": fmt.Sprint("child-", i), "state": "Ready"}
	}
	e, _ := testScope.Compile("count", "item.filter(c, c.state == 'Ready').map(c, c.name).size()")
	if got, err := e.Eval(NewBudget(), Vars{"item": children}); err != nil || got != int64(len(children)) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"", "a ${= b } c", "$${= a }", "$$${=", `${= "}" + '''{''' }`, `${= r'\' }`, "${= {{}", "${= // }\n}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		segments, _ := scan(s)
		for _, segment := range segments {
			if segment.isExpression && !strings.Contains(s, segment.text) {
				t.Errorf("expression %q is not in %q", segment.text, s)
			}
		}
		if got, err := render(strings.ReplaceAll(s, opener, "$"+opener)); len(s) < maxValueBytes/2 && (err != nil || got != s) {
			t.Errorf("escaped %q renders as %q, %v", s, got, err)
		}
	})
}

func TestLoopsTakeAMapsKeysInOrder(t *testing.T) {
	for source, want := range map[string]string{
		"parent.map(k, k)": "[created labels name nothing ratio replicas zones]",
		"[parent].map(p, p.filter(k, k < 'o').map(k, k))[0]":      "[created labels name nothing]",
		"{'b': 0, 10: 0, 'a': 0, 9: 0, true: 0, 2u: 0}.map(k, k)": "[true 9 10 a b 2]",
		"['b', 'a'].map(k, k)":                                    "[b a]",
	} {
		if got, err := render("${= " + source + " }"); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v; want %s", source, got, err, want)
		}
	}
}
