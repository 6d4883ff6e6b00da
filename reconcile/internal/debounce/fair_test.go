package debounce

import (
	"strings"
	"testing"
	"testing/synctest"
)

// shared returns a queue of keys such as "a1", whose group is their first letter,
// and a function that begins every sync that has a worker.
func shared(t *testing.T, share Share[string]) (*Queue[string], func() string) {
	share.Group = func(key string) string { return key[:1] }
	q := NewFair(pause, maxWait, share)
	begun := make(chan string, 100)
	go func() {
		for item, ok := q.Next(); ok; item, ok = q.Next() {
			begun <- item.Key
		}
	}()
	t.Cleanup(q.ShutDown)
	return q, func() string {
		synctest.Wait()
		var keys []string
		for len(begun) > 0 {
			keys = append(keys, <-begun)
		}
		return strings.Join(keys, " ")
	}
}

func TestSlowGroupKeepsNoOtherWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, begun := shared(t, Share[string]{Shared: 3, Spare: 3})
		for _, step := range []struct{ changed, done, want string }{
			{changed: "a1 a2 a3 a4", want: "a1 a2 a3"},
			{changed: "b1 b2", want: "b1"},
			{changed: "c1 d1", want: "c1"},
			{done: "b1", want: "b2"},
			{done: "b2", want: "d1"},
			{done: "c1 d1"},
			{done: "a1", want: "a4"},
		} {
			for key := range strings.FieldsSeq(step.changed) {
				q.Changed(key)
			}
			for key := range strings.FieldsSeq(step.done) {
				q.Done(Item[string]{Key: key}, Outcome{})
			}
			if got := begun(); got != step.want {
				t.Fatalf("%+v began %q", step, got)
			}
		}
	})
}

func TestGroupsTakeTurnsAndChangesGoBeforeTheBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, begun := shared(t, Share[string]{Shared: 1})
		q.Backlog("x0")
		order := []string{begun()}
		for key := range strings.FieldsSeq("a1 a2 a3 b1 b2") {
			q.Backlog(key)
		}
		for key := range strings.FieldsSeq("a3 c1 c2 c3 c4 c5 c6 c7 d1") {
			q.Changed(key)
		}
		for last := order[0]; last != ""; order = append(order, last) {
			q.Done(Item[string]{Key: last}, Outcome{})
			last = begun()
		}
		// The eighth sync is the backlog's, however many changes wait.
		if got := strings.Join(order, " "); got != "x0 a3 c1 d1 c2 c3 c4 a1 c5 c6 c7 b1 a2 b2 " {
			t.Errorf("the order was %s", got)
		}
	})
}
