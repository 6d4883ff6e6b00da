package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

// text is a record that can be nil.
type text interface{ Equal(text) bool }

type words string

func (w words) Equal(other text) bool { return w == other }

// rig drives partitions as a stream would. Each list of a namespace waits for the test's answer.
type rig struct {
	*partitions[text]
	t     *testing.T
	asked chan chan []string

	lock   sync.Mutex
	held   map[text]bool
	states map[string]State
}

func newRig(t *testing.T, spec Spec[text], namespaces ...string) *rig {
	r := &rig{t: t, asked: make(chan chan []string), held: map[text]bool{}, states: map[string]State{}}
	server := httptest.NewServer(http.HandlerFunc(r.serveList))
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	spec.Resource = Resource{Version: "v1", Kind: "Thing", Plural: "things", Namespaced: true}
	spec.Project = func(obj Object) text { return words(obj.GetName() + "=listed") }
	r.partitions = newPartitions(t.Context(), NewSet(client, r.sink), spec)
	t.Cleanup(r.halt)
	r.keep(namespaces)
	return r
}

func (r *rig) serveList(w http.ResponseWriter, request *http.Request) {
	answer := make(chan []string)
	select {
	case r.asked <- answer:
	case <-request.Context().Done():
		return
	}
	items := []any{}
	for _, name := range <-answer {
		items = append(items, map[string]any{"metadata": map[string]string{"namespace": strings.Split(request.URL.Path, "/")[4], "name": name}})
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(map[string]any{"apiVersion": "v1", "kind": "ThingList", "items": items}); err != nil {
		r.t.Log(err)
	}
}

func (r *rig) sink(event Event[text]) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.states[event.Source.Namespace] = event.State
	for _, change := range event.Changes {
		if delete(r.held, change.Old); change.New != nil {
			r.held[change.New] = true
		}
	}
}

func (r *rig) see(namespace, name string) {
	if r.admits(namespace) {
		r.put(types.NamespacedName{Namespace: namespace, Name: name}, words(name+"=watched"))
	}
}

func (r *rig) want(namespace string, state State, held string) {
	r.t.Helper()
	var got string
	err := wait.PollUntilContextTimeout(r.t.Context(), time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		r.lock.Lock()
		defer r.lock.Unlock()
		var records []string
		for record := range r.held {
			records = append(records, fmt.Sprint(record))
		}
		slices.Sort(records)
		got = fmt.Sprint(r.states[namespace], " ", strings.Join(records, " "))
		return got == fmt.Sprint(state, " ", held), nil
	})
	if err != nil {
		r.t.Fatalf("namespace %s: got %q, want %s %s", namespace, got, state, held)
	}
}

func TestANamespaceOfWhichNothingWasMissedNeedsNoList(t *testing.T) {
	r := newRig(t, Spec[text]{}, "a")
	r.keep([]string{"a", "during"})
	r.want("during", Listing, "")
	r.replace(nil, Live)
	r.keep([]string{"a", "after", "during"})
	r.see("after", "x")
	r.want("during", Live, "x=watched")
	r.want("after", Live, "x=watched")
	r.keep([]string{"a"})
	r.want("after", Stopped, "")
}

func TestTheWatchOutweighsAListThatRacesIt(t *testing.T) {
	r := newRig(t, Spec[text]{}, "a")
	r.replace(nil, Live)
	r.see("b", "missed")
	r.keep([]string{"a", "b"})
	answer := <-r.asked
	r.see("b", "changed")
	r.see("b", "new")
	r.remove(types.NamespacedName{Namespace: "b", Name: "deleted"})
	r.want("b", Listing, "")
	answer <- []string{"changed", "deleted", "missed"}
	r.want("b", Live, "changed=watched missed=listed new=watched")
}

func TestARelistSupersedesABackfill(t *testing.T) {
	r := newRig(t, Spec[text]{}, "a")
	r.replace(nil, Live)
	r.see("b", "missed")
	r.keep([]string{"a", "b"})
	answer := <-r.asked
	r.beginList()
	r.report(Failing, "away")
	r.want("b", Failing, "")
	r.replace(map[types.NamespacedName]text{{Namespace: "b", Name: "fresh"}: words("fresh=relisted")}, Live)
	answer <- []string{"stale"}
	r.halt()
	r.want("b", Live, "fresh=relisted")
}

func TestANamespaceOverTheLimitHoldsNothingUntilItFits(t *testing.T) {
	r := newRig(t, Spec[text]{Limit: NewLimit(2)}, "big", "small")
	r.replace(nil, Live)
	for _, name := range []string{"x", "y", "z"} {
		r.see("big", name)
	}
	r.see("small", "s")
	r.want("big", OverLimit, "s=watched")
	r.want("small", Live, "s=watched")
	r.remove(types.NamespacedName{Namespace: "big", Name: "x"})
	<-r.asked <- []string{"v", "w", "y", "z"}
	if err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.kept["big"].needs == 4, nil
	}); err != nil {
		t.Fatal("the list was not counted")
	}
	r.remove(types.NamespacedName{Namespace: "big", Name: "v"})
	r.remove(types.NamespacedName{Namespace: "big", Name: "w"})
	<-r.asked <- []string{"y", "z"}
	r.want("big", Live, "s=watched y=listed z=listed")
}

func TestANamespaceThatShrinksUnseenIsListedAgain(t *testing.T) {
	for name, shrink := range map[string]func(*rig){
		"during a list": func(r *rig) {
			r.remove(types.NamespacedName{Namespace: "big", Name: "x"})
			answer := <-r.asked
			r.remove(types.NamespacedName{Namespace: "big", Name: "w"})
			answer <- []string{"w", "y", "z"}
		},
		"during a gap": func(r *rig) {
			r.beginList()
			for range 3 {
				r.admits("big")
			}
			r.replace(nil, Live)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, Spec[text]{Limit: NewLimit(2)}, "big")
			r.replace(nil, Live)
			for _, name := range []string{"x", "y", "z"} {
				r.see("big", name)
			}
			shrink(r)
			go func() { <-r.asked <- []string{"y", "z"} }()
			r.want("big", Live, "y=listed z=listed")
		})
	}
}

func TestANamespaceThatStaysOverTheLimitIsListedEverLessOften(t *testing.T) {
	r := newRig(t, Spec[text]{Limit: NewLimit(2)}, "big")
	r.replace(nil, Live)
	r.mu.Lock()
	defer r.mu.Unlock()
	part := r.kept["big"]
	var rests []time.Duration
	for range 8 {
		r.install(part, nil, 3)
		rests = append(rests, part.rest)
	}
	r.install(part, nil, 0)
	if got := fmt.Sprint(rests, part.rest); got != "[1s 2s 4s 8s 16s 32s 1m0s 1m0s] 0s" {
		t.Errorf("the waits, and that once it fits: %s", got)
	}
}

func TestManyRecordsAreTrimmed(t *testing.T) {
	r := newRig(t, Spec[text]{Trim: func(records map[types.NamespacedName]text, _ int) {
		maps.DeleteFunc(records, func(name types.NamespacedName, _ text) bool { return name.Name != "7" })
	}}, "a")
	r.replace(nil, Live)
	for i := range trimFrom {
		r.see("a", fmt.Sprint(i))
	}
	r.want("a", Live, "7=watched")
}
