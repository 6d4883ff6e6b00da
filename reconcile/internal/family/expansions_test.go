package family

import (
	"testing"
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
