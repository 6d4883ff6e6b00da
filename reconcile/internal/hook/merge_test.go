package hook

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct{ observed, last, desired, want string }{
		"others' fields stay":     {`{a: 1, b: 1}`, `{a: 1}`, `{a: 2}`, `{a: 2, b: 1}`},
		"what was dropped goes":   {`{a: 1, b: {c: 1}}`, `{b: {c: 1}}`, `{}`, `{a: 1}`},
		"null keeps others' part": {`{m: {a: 1, b: 1}}`, `{m: {a: 1}}`, `{m: null, z: null}`, `{m: {b: 1}}`},
		"a plain list is whole":   {`{l: [a, b]}`, `{l: [a]}`, `{l: [a]}`, `{l: [a]}`},
		"a type changes":          {`{a: {b: 1}}`, `{}`, `{a: text}`, `{a: text}`},
		"items are merged by name": {
			`{l: [{name: theirs}, {name: a, default: 1}, {name: old}]}`, `{l: [{name: a}, {name: old}]}`,
			`{l: [{name: new}, {name: a, v: 1}]}`, `{l: [{name: theirs}, {name: a, default: 1, v: 1}, {name: new}]}`,
		},
		"a port goes before a name": {
			`{l: [{name: a, port: 80, nodePort: 1}]}`, `{}`, `{l: [{name: b, port: 80}]}`, `{l: [{name: b, port: 80, nodePort: 1}]}`,
		},
		"items that share a name stay apart": {
			`{l: [{name: A, v: 1}, {name: A, v: 2}]}`, `{l: [{name: A, v: 1}, {name: A, v: 2}]}`,
			`{l: [{name: A, v: 1}, {name: A, v: 3}]}`, `{l: [{name: A, v: 1}, {name: A, v: 3}]}`,
		},
	} {
		observed := parse[any](t, c.observed)
		if diff := cmp.Diff(parse[any](t, c.want), merge(observed, parse[any](t, c.last), parse[any](t, c.desired))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if !cmp.Equal(observed, parse[any](t, c.observed)) {
			t.Errorf("%s: the observed value has become %v", name, observed)
		}
	}
}
