package family

import (
	"errors"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
)

func TestKeptExpansionsAreBoundedInBytes(t *testing.T) {
	c := NewExpansions()
	for _, step := range []struct {
		parent             string
		bytes, kept, total int
	}{
		{"a", keptBytes - 1, 1, keptBytes - 1},
		{"a", keptBytes - 2, 1, keptBytes - 2},
		{"b", 2, 2, keptBytes},
		{"c", 1, 2, 3},
		{"d", keptBytes + 1, 1, keptBytes + 1},
	} {
		if c.keep(step.parent, expanded{bytes: step.bytes}); c.byParent.Len() != step.kept || c.bytes != step.total {
			t.Fatalf("after %+v: %d entries of %d bytes", step, c.byParent.Len(), c.bytes)
		}
	}
}

// costly returns a Parent with one child, whose `when` takes some milliseconds.
func costly(t *testing.T) *parentkind.Parent {
	digits := "[0,1,2,3,4,5,6,7,8,9]"
	when := strings.Repeat(digits+".all(x, ", 4) + "x < 10" + strings.Repeat(")", 4)
	program, _ := parentkind.Compile(nil)
	parent, err := (&parentkind.Kind{Program: program}).Read(&index.Object{UID: "p", JSON: []byte(
		`{"metadata": {"namespace": "ns", "name": "p"}, "spec": {"children": [{"name": "a", "job": {"image": "app"}, "when": "` + when + `"}]}}`)})
	if err != nil {
		t.Fatal(err)
	}
	return parent
}

func TestCostlySpecIsNotEvaluatedAgain(t *testing.T) {
	c := NewExpansions()
	if first, second := c.expand(costly(t), "", time.Now()), c.expand(costly(t), "", time.Now()); first.err != nil || first.expansion != second.expansion {
		t.Errorf("got %+v, and then %+v", first, second)
	}
}

func TestTimeoutStandsForAWhileAndIsThenTriedAgain(t *testing.T) {
	c, parent, now := NewExpansions(), costly(t), time.Now()
	c.keep(parent.UID, expanded{input: InputDigest(parent), err: errors.New("too slow"), expires: now.Add(time.Second)})
	if soon, later := c.expand(parent, "", now), c.expand(parent, "", now.Add(time.Second)); soon.err == nil || later.err != nil {
		t.Errorf("got %v, and then %v", soon.err, later.err)
	}
}
