package expr

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"github.com/google/go-cmp/cmp"
)

var fuzzSeeds = []string{
	"parent.zones.map(z, z.upperAscii()).filter(z, z.startsWith('E')).join('+')",
	"parent.?name.optMap(n, n + '!').optFlatMap(n, optional.of(size(n))).orValue(0)",
	"{'a': [1, 2u, 0.5, b'x', null], item: parent.labels, ?'c': parent.?size}",
	"parent.replicas > 2.5 && 'app' in parent.labels || parent.zones[2] == item ? -1 : 7 % 2",
	"'%s=%.2f'.format([parent.zones, parent.ratio]).matches('^.{1,9}(?i)[a-z]')",
	"lists.range(4).reverse().sortBy(i, -i).slice(1, 3).distinct() + [[1], []].flatten()",
	"timestamp(parent.created).getHours('+01:00') + math.greatest(1, int(duration('1h').getSeconds()))",
	"has(parent.nothing) && parent.zones.all(z, z.split('').exists_one(c, c != 'u'))",
}

// FuzzTemplate requires one answer of any text, since two would change a child at every rebuild.
func FuzzTemplate(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add("${= " + seed + " }")
	}
	f.Add("$${= ${= parent.map(k, k) } ${= {'b': 1, 'a': 2, 3: 3, true: 4}.filter(k, true) }")
	f.Add("${= {'a': 1.0 / 0.0, 'b': type(1), 1: 1} }")
	f.Fuzz(func(t *testing.T, source string) {
		template, err := testScope.Template("spec", source)
		var answers [2]any
		for i := 0; i < len(answers) && template != nil; i++ {
			vars := testVars()
			if answers[i], err = template.Render(NewBudget(), vars); err != nil {
				answers[i] = err.Error()
			}
			if diff := cmp.Diff(testVars(), vars); diff != "" {
				t.Fatalf("the input changed:\n%s", diff)
			}
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "spec: ") || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "internal error")) {
			t.Errorf("%q is not one line that names the field and the user's fault", err)
		}
		if _, err := json.Marshal(answers[0]); err != nil {
			t.Error(err)
		}
		if diff := cmp.Diff(answers[0], answers[1]); diff != "" && !strings.Contains(fmt.Sprint(answers), "limit") {
			t.Errorf("two answers:\n%s", diff)
		}
	})
}

// FuzzAgreesWithPlainCEL checks the meter, which dispatches every call itself, and the macros.
func FuzzAgreesWithPlainCEL(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	plain, err := cel.NewEnv(cel.OptionalTypes(), ext.Strings(), ext.Lists(), ext.Math(), cel.CrossTypeNumericComparisons(true),
		cel.Variable("parent", cel.DynType), cel.Variable("item", cel.DynType))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := testScope.Compile("when", source)
		if err != nil || strings.Count(source, ".opt") > 6 { // plain CEL doubles with each
			return
		}
		got, gotErr := e.Eval(NewBudget(), testVars())
		if gotErr != nil && strings.Contains(gotErr.Error(), "limit") {
			return
		}
		checked, issues := plain.Compile(source)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		orderLoops(checked.NativeRep())
		planned, err := plain.Program(checked, cel.CustomDecoratorV2(order))
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := (&Expression{program: &program{Program: planned}}).Eval(NewBudget(), testVars())
		if diff := cmp.Diff(want, got); diff != "" || (gotErr == nil) != (wantErr == nil) {
			t.Errorf("got error %v, want %v (-want +got):\n%s", gotErr, wantErr, diff)
		}
	})
}
