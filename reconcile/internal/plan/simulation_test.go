package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
)

// model is what the simulation knows of a child without asking the planner.
type model struct {
	needs                       []string
	items, parallelism, retries int
	succeeded                   map[string]bool
	failures                    map[string]int
}

type simulation struct {
	*world
	random  *rand.Rand
	models  map[string]*model
	views   [][]*index.Child // the server's past states, which the watch has yet to show
	checked int              // of created
}

func TestEachTryRunsOnceThroughCrashesAndLag(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSimulation(t, seed)
			for range 600 {
				s.step()
			}
			s.finish()
		})
	}
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	t.Helper()
	s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), models: map[string]*model{}, views: [][]*index.Child{nil}}
	var spec strings.Builder
	for i := range 2 + s.random.IntN(5) {
		m := &model{
			items: 1 + s.random.IntN(4), parallelism: 1 + s.random.IntN(2), retries: s.random.IntN(4),
			succeeded: map[string]bool{}, failures: map[string]int{},
		}
		for j := range i {
			if s.random.IntN(3) == 0 {
				m.needs = append(m.needs, fmt.Sprint("c", j))
			}
		}
		s.models[fmt.Sprint("c", i)] = m
		fmt.Fprintf(&spec, "- {name: c%d, dependsOn: [%s], forEach: {expression: lists.range(%d)}, parallelism: %d, retries: %d, job: {}}\n",
			i, strings.Join(m.needs, ","), m.items, m.parallelism, m.retries)
	}
	s.world = newWorld(t, "children:\n"+spec.String())
	return s
}

func (s *simulation) step() {
	switch s.random.IntN(5) {
	case 0, 1:
		s.turn()
	case 2:
		s.views = s.views[s.random.IntN(len(s.views)):]
	case 3:
		s.now = s.now.Add(time.Duration(s.random.IntN(2000)) * time.Millisecond)
	case 4:
		s.disturb()
	}
	s.views = append(s.views, slices.Clone(s.objects))
}

// turn may crash before the store, after it, or after any action.
func (s *simulation) turn() {
	p := s.plan(s.views[0])
	if s.random.IntN(8) == 0 {
		return
	}
	s.store(p)
	for _, action := range p.Actions {
		if s.random.IntN(8) == 0 {
			clear(s.findings)
			clear(s.holds)
			return
		}
		s.refused[action.Key.String()] = s.random.IntN(10) == 0 && !slices.Contains(s.created, fmt.Sprintf("%s#%d", action.Key, action.Try))
		s.do(action)
		s.checkCreates()
	}
}

// disturb ends or deletes a try. Finished ones go at once, as with a TTL of 0.
func (s *simulation) disturb() {
	if len(s.objects) == 0 {
		return
	}
	object := s.objects[s.random.IntN(len(s.objects))]
	if ended(object) || object.Deleting {
		return
	}
	state := []health.State{health.Pending, health.Failed, health.Succeeded, health.Succeeded, health.Succeeded}[s.random.IntN(5)]
	s.end(object, state)
}

func (s *simulation) end(object *index.Child, state health.State) {
	if m := s.models[object.Declared.Child]; state == health.Succeeded {
		m.succeeded[object.Declared.Instance] = true
	} else {
		m.failures[object.Declared.Instance]++
	}
	s.change(object, func(o *index.Child) { o.State, o.Deleting = state, true })
}

func (s *simulation) checkCreates() {
	for ; s.checked < len(s.created); s.checked++ {
		try := s.created[s.checked]
		if slices.Contains(s.created[:s.checked], try) {
			s.t.Fatalf("%s ran twice", try)
		}
		child, _, _ := strings.Cut(try, "[")
		for _, need := range s.models[child].needs {
			if m := s.models[need]; len(m.succeeded) < m.items {
				s.t.Fatalf("%s started before %s had succeeded", try, need)
			}
		}
	}
	running := map[string]int{}
	for _, object := range s.objects {
		d, m := object.Declared, s.models[object.Declared.Child]
		if ended(object) || object.Deleting {
			continue
		}
		if running[d.Child]++; running[d.Child] > m.parallelism || m.succeeded[d.Instance] || m.failures[d.Instance] > m.retries {
			s.t.Fatalf("%s runs beyond parallelism or retries, or after a success", object.Name)
		}
	}
}

// finish lets all that is left succeed, and compares the outcome with the model's.
func (s *simulation) finish() {
	clear(s.refused)
	for s.pass(time.Hour); len(s.objects) > 0 || !s.last.Wake.IsZero(); s.pass(time.Hour) {
		if s.checkCreates(); len(s.objects) > 0 {
			if s.objects[0].Deleting {
				s.t.Fatalf("%s was never released", s.objects[0].Name)
			}
			s.end(s.objects[0], health.Succeeded)
		}
	}
	for _, member := range s.last.Members {
		m, id := s.models[member.Key.Child], member.Key.ID(parentUID)
		want := health.Aborted
		switch {
		case m.succeeded[id]:
			want = health.Succeeded
		case m.failures[id] > m.retries:
			want = health.Failed
		case !slices.ContainsFunc(m.needs, func(need string) bool { return len(s.models[need].succeeded) < s.models[need].items }):
			s.t.Errorf("%s never finished, though nothing that it needs failed", member.Key)
		}
		if member.State != want || s.tries(member.Key) != m.failures[id]+map[bool]int{true: 1}[m.succeeded[id]] {
			s.t.Errorf("%s is %s after %d tries, want %s with %d failures", member.Key, member.State, s.tries(member.Key), want, m.failures[id])
		}
	}
}

func (s *simulation) tries(key declare.Key) int {
	for _, run := range s.ledger.Runs {
		if keyOf(&run) == key {
			return int(run.Tries)
		}
	}
	return 0
}
