package expr

import (
	"fmt"
	"reflect"
	"testing"
)

func TestPaths(t *testing.T) {
	for source, want := range map[string]string{
		`a.b.c + a["d-e"].?f.orValue(1)`: "[[b c] [d-e f]]",
		`has(a.b) && a[?"c"].hasValue()`: "[[b] [c]]",
		`a.list[0].b + a[other].c`:       "[[list] []]",
		`other[a.b].c`:                   "[[b]]",
		`a.list.map(a, a.hidden)`:        "[[list]]",
		`[1].map(x, a.b)`:                "[[b]]",
	} {
		e, err := NewScope("a", "other").Compile("field", source)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(e.Paths("a")); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestFromJSONKeepsWholeNumbersAndPaysForItsText(t *testing.T) {
	eval := func(source string) (any, error) {
		e, err := NewScope("text").Compile("field", source)
		if err != nil {
			t.Fatal(err)
		}
		return e.Eval(NewBudget(), Vars{"text": `{"n": [1, 2.5, null, "${= 1 }"]}`})
	}
	if got, err := eval(`fromJSON(text).n + [fromJSON(text).n[0] + 1]`); !reflect.DeepEqual(got, []any{int64(1), 2.5, nil, "${= 1 }", int64(2)}) {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, source := range []string{`fromJSON(text + "}")`, `fromJSON(dyn(1))`, `lists.range(40000).all(i, fromJSON(text) != null)`} {
		if _, err := eval(source); err == nil {
			t.Errorf("%s has a value", source)
		}
	}
}
