package watch

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
)

type note struct{ Name, Text string }

func (n note) Equal(other note) bool { return n == other }

// follower is someone downstream, who knows only the events.
type follower struct {
	t      *testing.T
	held   map[string]note
	events []Event[note]
}

func (f *follower) sink(event Event[note]) {
	f.events = append(f.events, event)
	for _, change := range event.Changes {
		name := max(change.Old.Name, change.New.Name)
		if change.Old != f.held[name] || change.Old == change.New {
			f.t.Fatalf("change %+v does not follow from %+v", change, f.held[name])
		}
		if f.held[name] = change.New; change.New == (note{}) {
			delete(f.held, name)
		}
	}
}

func newFollowedStore(t *testing.T) (*store[note], *follower) {
	t.Helper()
	f := &follower{t: t, held: map[string]note{}}
	return &store[note]{sink: f.sink}, f
}

func listOf(notes map[string]note) map[types.NamespacedName]note {
	listed := map[types.NamespacedName]note{}
	for name, n := range notes {
		listed[types.NamespacedName{Name: name}] = n
	}
	return listed
}

func TestListMakesUpForAnyMissedEvents(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, f := newFollowedStore(t)
		server := map[string]note{}
		s.replace(listOf(server), Live)
		for range 60 {
			name, delivered := fmt.Sprint("n", random.IntN(8)), random.IntN(3) > 0
			switch random.IntN(6) {
			case 0:
				s.replace(listOf(server), Live)
				if !maps.Equal(server, f.held) {
					t.Fatalf("seed %d: after a list (-server +follower):\n%s", seed, cmp.Diff(server, f.held))
				}
			case 1, 2:
				if delete(server, name); delivered {
					s.remove(types.NamespacedName{Name: name})
				}
			default:
				if server[name] = (note{name, fmt.Sprint(random.IntN(3))}); delivered {
					s.put(types.NamespacedName{Name: name}, server[name])
				}
			}
		}
	}
}

func TestOnlyNewsMakesAnEvent(t *testing.T) {
	s, f := newFollowedStore(t)
	server := map[string]note{"a": {"a", "1"}, "b": {"b", "1"}}
	s.report(Listing, "")
	s.replace(listOf(server), Live)
	s.replace(listOf(server), Live)
	s.put(types.NamespacedName{Name: "a"}, server["a"])
	s.remove(types.NamespacedName{Name: "never-seen"})
	s.report(Failing, "refused")
	s.report(Failing, "refused, in other words")
	s.replace(listOf(server), Live)
	s.replace(nil, Stopped)

	var got []string
	for _, e := range f.events {
		got = append(got, fmt.Sprintf("%s %d %s", e.State, len(e.Changes), e.Cause))
	}
	want := []string{"Listing 0 ", "Live 2 ", "Failing 0 refused", "Live 0 ", "Stopped 2 "}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}
