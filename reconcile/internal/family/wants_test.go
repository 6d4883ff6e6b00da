package family

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/watch"
)

func TestASelectionIsUnseenUntilItsSourceIsLive(t *testing.T) {
	s := Selection{Kinds: []watch.Resource{{Version: "v1", Kind: "Pod", Namespaced: true}}, Namespace: "home"}
	for name, c := range map[string]struct {
		state  watch.State
		needed bool
		want   string
	}{
		"not open":             {watch.Stopped, false, "its list has not finished"},
		"listing":              {watch.Listing, false, "its list has not finished"},
		"failing":              {watch.Failing, false, "cannot read Pod"},
		"forbidden and needed": {watch.Forbidden, true, "cannot read Pod"},
		"forbidden":            {watch.Forbidden, false, ""},
		"over the limit":       {watch.OverLimit, false, "namespace home: it has more than 50000 objects"},
		"live":                 {watch.Live, true, ""},
	} {
		ix := index.New()
		ix.Apply(index.Event{Source: s.sources()[0], State: c.state})
		var wants Wants
		world, got := World{Snapshot: ix.Snapshot()}, ""
		world.Select(s, &wants)
		if blind := world.Unseen(wants, func(schema.GroupKind) bool { return c.needed }); blind != nil {
			got = blind.Err().Error()
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
