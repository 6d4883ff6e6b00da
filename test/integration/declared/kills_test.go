package declared

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

var seed = flag.Uint64("seed", 1, "seed of the random graphs and kills")

const (
	kills         = 200
	killsPerGraph = 10
)

// step is a declared child, and what its tries are to do.
type step struct {
	needs                []*step
	name                 string
	parallelism, retries int
	// failures gives the number of tries that fail, for each item.
	failures []int
}

// succeeds says whether the step's every item succeeds in the end.
func (s *step) succeeds() bool { return s.starts() && slices.Max(s.failures) <= s.retries }

func (s *step) starts() bool {
	return !slices.ContainsFunc(s.needs, func(need *step) bool { return !need.succeeds() })
}

func randomGraph(random *rand.Rand, parent string) []*step {
	steps := make([]*step, 3+random.IntN(3))
	for i := range steps {
		s := &step{name: fmt.Sprint(parent, "-s", i), parallelism: 1 + random.IntN(2), retries: random.IntN(3)}
		for range 1 + random.IntN(3) {
			s.failures = append(s.failures, []int{0, 0, 0, 0, 0, 1, 1, 2}[random.IntN(8)])
		}
		for _, earlier := range steps[:i] {
			if random.IntN(3) == 0 {
				s.needs = append(s.needs, earlier)
			}
		}
		steps[i] = s
	}
	return steps
}

// declaration marks each Job with its step and item itself, so that the watcher
// relies on none of Brood's labels.
func (s *step) declaration() string {
	var needs, items []string
	for _, need := range s.needs {
		needs = append(needs, need.name)
	}
	for i, failures := range s.failures {
		items = append(items, fmt.Sprintf("{id: '%d', failures: '%d'}", i, failures))
	}
	return fmt.Sprintf(`{name: %[1]s, dependsOn: [%s], forEach: {items: [%s]}, parallelism: %d, retries: %d,
  template: {apiVersion: batch/v1, kind: Job, metadata: {labels: {step: %[1]s, item: "${= item.id }"}}, spec: {ttlSecondsAfterFinished: 0,
    template: {metadata: {labels: {failures: "${= item.failures }"}}, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}}`,
		s.name, strings.Join(needs, ","), strings.Join(items, ","), s.parallelism, s.retries)
}

var tryNumber = regexp.MustCompile(`-([0-9])$`)

func failAsPlanned(p *corev1.Pod) node.Behaviour {
	try := "1"
	if match := tryNumber.FindStringSubmatch(p.Labels["job-name"]); match != nil {
		try = match[1]
	}
	if try <= p.Labels["failures"] {
		return node.Behaviour{Action: node.Fail}
	}
	return node.Behaviour{}
}

func TestRandomGraphsRunEachTryOnceThroughTwoHundredKills(t *testing.T) {
	t.Logf("-seed=%d", *seed)
	e, random := newEnv(t), rand.New(rand.NewPCG(*seed, 0))
	e.StartNode(failAsPlanned)
	b, jobs := e.newBrood("--child-kinds=Job.batch,Pod"), e.Record("jobs")
	graphs, atWrites := map[string][]*step{}, 0
	// On a slow machine fewer kills find Brood at work, so there are more of them.
	for kill := 0; kill < kills || atWrites < kills/4; kill++ {
		if kill == 3*kills {
			t.Fatalf("only %d of %d kills came while Brood was at work", atWrites, kill)
		}
		if kill%killsPerGraph == 0 {
			parent, children := fmt.Sprint("g", len(graphs)), []string{}
			graphs[parent] = randomGraph(random, parent)
			for _, s := range graphs[parent] {
				children = append(children, s.declaration())
			}
			e.declare(parent, strings.Join(children, ","))
		}
		if runAndKill(b, random) {
			atWrites++
		}
	}
	t.Logf("%d kills came at a write", atWrites)

	b.Start()
	for parent, steps := range graphs {
		failed := slices.ContainsFunc(steps, func(s *step) bool { return !s.succeeds() })
		e.WaitPhase(parent, map[bool]string{true: "Failed", false: "Succeeded"}[failed])
	}
	e.Until("every Job is released, and so gone", func() bool { return len(e.List("jobs", "")) == 0 })
	changes := e.changes(jobs, "jobs")
	for _, steps := range graphs {
		for _, s := range steps {
			s.check(t, changes)
		}
	}
}

// runAndKill starts Brood behind a lagging watch, and kills it around one of its
// first writes: before the server has it, or before Brood has the answer. It
// reports false if Brood had too little to do for that.
func runAndKill(b *harness.Brood, random *rand.Rand) bool {
	lagging := []string{"jobs", "runhistories", "parents", "pods"}[random.IntN(4)]
	lag := time.Duration(random.IntN(150)) * time.Millisecond
	writesLeft, reached := 1+random.IntN(5), make(chan struct{})
	fatal := func(r proxy.Request) bool {
		if !proxy.Writes(r) || r.Resource != "jobs" && r.Resource != "runhistories" {
			return false
		}
		if writesLeft--; writesLeft == 0 {
			close(reached)
		}
		return writesLeft <= 0
	}
	if random.IntN(3) == 0 {
		defer b.Proxy.Cut(fatal).Lift()
	} else {
		defer b.Proxy.Stall(fatal).Lift()
	}
	b.Proxy.Forget()
	defer b.Proxy.Lag(proxy.And(proxy.Verb("watch"), proxy.Resource(lagging)), lag).Lift()
	b.Start()
	defer b.Kill()
	select {
	case <-reached:
		<-time.After(lag / 10)
		return true
	case <-time.After(300 * time.Millisecond):
		return false
	}
}

// check replays all that happened to Jobs, in the server's order.
func (s *step) check(t *testing.T, changes []harness.Change) {
	t.Helper()
	var own []harness.Change
	succeeded, tries := map[string]bool{}, make([]int, len(s.failures))
	for _, c := range changes {
		name, item := c.GetLabels()["step"], c.GetLabels()["item"]
		if strings.Contains(c.Field("status.conditions"), `"type":"Complete"`) {
			succeeded[name+"/"+item] = true
		}
		if name != s.name {
			continue
		}
		if own = append(own, c); c.Type != watch.Added {
			continue
		}
		i, _ := strconv.Atoi(item)
		tries[i]++
		for _, need := range s.needs {
			for j := range need.failures {
				if !succeeded[fmt.Sprint(need.name, "/", j)] {
					t.Errorf("%s started before item %d of %s had succeeded", c.GetName(), j, need.name)
				}
			}
		}
	}
	if n := mostAtOnce(own); n > s.parallelism {
		t.Errorf("%s ran %d at once, with a parallelism of %d", s.name, n, s.parallelism)
	}
	for i, failures := range s.failures {
		if want := map[bool]int{true: min(failures, s.retries) + 1}[s.starts()]; tries[i] != want {
			t.Errorf("item %d of %s ran %d times, want %d", i, s.name, tries[i], want)
		}
	}
}
