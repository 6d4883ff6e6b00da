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
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// flowStep is a declared step, and what the simulation has itself done to its tries.
type flowStep struct {
	name, runOn        string
	needs              []*flowStep
	reads              *flowStep
	approval, onChange bool

	approvedIn, succeededIn int32
	output                  string
	// mayRepeat is set by an edit or a retry that can make it run again in a round.
	mayRepeat bool
}

// flowSimulation runs rounds with outputs, runOn, approvals, edits and requests
// through crashes and a lagging watch.
type flowSimulation struct {
	*world
	random  *rand.Rand
	head    string
	steps   []*flowStep
	version int
	views   [][]*index.Child
	due     map[int32]time.Time // of each round that was ever stored
	counts  map[string]int
}

func TestRoundsKeepTheirPromisesThroughCrashesAndLag(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(32) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newFlowSimulation(t, seed, counts)
			for range 800 {
				s.step()
			}
			s.finish()
		})
	}
	for _, what := range []string{"output", "runOn", "approval", "rerun", "cancel", "retry", "edit", "later round"} {
		if counts[what] < 10 {
			t.Errorf("the simulation met %s only %d times", what, counts[what])
		}
	}
}

func newFlowSimulation(t *testing.T, seed uint64, counts map[string]int) *flowSimulation {
	t.Helper()
	s := &flowSimulation{random: rand.New(rand.NewPCG(seed, 1)), views: [][]*index.Child{nil}, due: map[int32]time.Time{}, counts: counts}
	s.head = []string{"", "roundTimeout: 40s", `schedule: {cron: "@every 20s"}`, `schedule: {cron: "* * * * *", overlap: Replace}`}[seed%4]
	for i := range 2 + s.random.IntN(4) {
		step := &flowStep{name: fmt.Sprint("c", i), runOn: "Success", approval: s.random.IntN(5) == 0, onChange: s.random.IntN(4) == 0}
		for _, earlier := range s.steps {
			if s.random.IntN(2) == 0 {
				step.needs = append(step.needs, earlier)
			}
		}
		switch kind := s.random.IntN(4); {
		case len(step.needs) == 0:
		case kind == 0:
			step.runOn = []string{"Always", "Failure"}[s.random.IntN(2)]
		case kind < 3 && step.needs[0].runOn != "Failure":
			step.reads = step.needs[0]
		}
		s.steps = append(s.steps, step)
	}
	s.world = newWorld(t, s.spec())
	return s
}

func (s *flowSimulation) spec() string {
	var spec strings.Builder
	spec.WriteString(s.head + "\nchildren:\n")
	for _, step := range s.steps {
		var needs []string
		for _, need := range step.needs {
			needs = append(needs, need.name)
		}
		arg, rerun := "none", ""
		if step.reads != nil {
			arg = "${= steps." + step.reads.name + ".output }"
		}
		if step.onChange {
			rerun = "OnChange"
		}
		fmt.Fprintf(&spec, "- {name: %s, dependsOn: [%s], runOn: %s, approval: %t, rerun: %q, retries: 1, job: {image: v%d, args: [%q]}}\n",
			step.name, strings.Join(needs, ","), step.runOn, step.approval, rerun, s.version, arg)
	}
	return spec.String()
}

func (s *flowSimulation) step() {
	switch n := s.random.IntN(20); {
	case n < 9:
		s.sync(true)
	case n < 13:
		s.views = s.views[s.random.IntN(len(s.views)):]
	case n < 15:
		s.now = s.now.Add(time.Duration(s.random.IntN(3000)) * time.Millisecond)
	case n < 18 && len(s.objects) > 0:
		s.end(s.objects[len(s.objects)-1-s.random.IntN(min(len(s.objects), 3))], s.random.IntN(4) > 0)
	default:
		s.request()
	}
	s.views = append(s.views, slices.Clone(s.objects))
}

// sync may crash before the store, after it, or after any action.
func (s *flowSimulation) sync(crashes bool) (idle bool) {
	p := s.plan(s.views[0])
	if crashes && s.random.IntN(8) == 0 {
		return false
	}
	s.store(p)
	s.checkRounds()
	s.forgetStopped()
	for _, action := range p.Actions {
		if crashes && s.random.IntN(8) == 0 {
			clear(s.findings)
			return false
		}
		before := len(s.created)
		if s.do(action); len(s.created) > before {
			s.checkCreate(action)
		}
	}
	return !p.Changed && len(p.Actions) == 0
}

func (s *flowSimulation) end(object *index.Child, well bool) {
	if ended(object) || object.Deleting {
		return
	}
	state := health.Failed
	if well {
		step := s.stepOf(object.Declared.Child)
		state, step.succeededIn, step.output = health.Succeeded, max(object.Declared.Round, 1), object.Name
		s.outputs[RefOf(object)] = step.output
	}
	s.change(object, func(o *index.Child) { o.State = state })
}

// request acts as the plugin does, from a plan of its own.
func (s *flowSimulation) request() {
	p, ledger := s.plan(s.objects), s.ledger.DeepCopy()
	done := func(what string, err error) bool {
		if err == nil {
			s.counts[what]++
		}
		return err == nil
	}
	switch n := s.random.IntN(24); {
	case n == 0:
		_, err := p.RequestCancel(ledger)
		done("cancel", err)
	case n == 1:
		s.version++
		s.declare(s.spec())
		s.repeatAfter("edit", func(step *flowStep) bool { return step.onChange })
	case n < 5:
		if len(p.RequestRetry(ledger, func(declare.Key) bool { return true })) > 0 {
			s.repeatAfter("retry", func(step *flowStep) bool { return step.runOn != "Success" })
		}
	case n < 10:
		_, err := p.RequestRound(ledger, s.now)
		done("rerun", err)
	default:
		if step := s.steps[s.random.IntN(len(s.steps))]; done("approval", p.RequestApproval(ledger, step.name)) {
			step.approvedIn = p.LatestRound().Number
		}
	}
	s.ledger = *ledger
}

// repeatAfter notes the steps that may run again. An edit may also reopen a cancelled round.
func (s *flowSimulation) repeatAfter(what string, repeats func(*flowStep) bool) {
	s.counts[what]++
	for _, step := range s.steps {
		step.mayRepeat = step.mayRepeat || repeats(step) || what == "edit" && step.runOn != "Success" ||
			slices.ContainsFunc(step.needs, func(need *flowStep) bool { return need.mayRepeat })
	}
}

func (s *flowSimulation) stepOf(name string) *flowStep {
	return s.steps[slices.IndexFunc(s.steps, func(step *flowStep) bool { return step.name == name })]
}

// forgetStopped takes back the success of a try that ended just as its round was stopped.
func (s *flowSimulation) forgetStopped() {
	for _, run := range s.ledger.Runs {
		if stopped(run.Reason) != "" && !UnderWay(&run) {
			s.stepOf(run.Child).succeededIn = 0
		}
	}
}

func (s *flowSimulation) checkRounds() {
	for i, r := range s.ledger.Rounds {
		if due, seen := s.due[r.Number]; seen && !due.Equal(r.ScheduledAt.Time) {
			s.t.Fatalf("round %d started twice", r.Number)
		}
		s.due[r.Number] = r.ScheduledAt.Time
		if i == 0 {
			continue
		}
		if before := s.ledger.Rounds[i-1]; r.Number != before.Number+1 || before.Result == "" || r.ScheduledAt.Before(before.ScheduledAt.Time) {
			s.t.Fatalf("round %+v follows %+v", r, before)
		}
	}
}

func (s *flowSimulation) checkCreate(a Action) {
	step, try, round := s.stepOf(a.Key.Child), s.created[len(s.created)-1], max(a.Round, 1)
	latest := latestOf(s.ledger.Rounds)
	running := func(name string, ofRound func(int32) bool) bool {
		return slices.ContainsFunc(s.objects, func(o *index.Child) bool {
			return !ended(o) && !o.Deleting && RefOf(o) != a.Ref && (name == "" || o.Declared.Child == name) && ofRound(max(o.Declared.Round, 1))
		})
	}
	anyRound := func(int32) bool { return true }
	for fault, happened := range map[string]bool{
		"twice":                       slices.Index(s.created, try) < len(s.created)-1,
		"beside another of its tries": running(step.name, anyRound),
		"beside another round":        running("", func(other int32) bool { return other != round }),
		"after its success":           step.succeededIn == round && !step.mayRepeat,
		"without its approval":        step.approval && step.approvedIn != round,
		"outside the latest round":    latest != nil && (latest.Number != round || latest.Result != ""),
		"in a round that was stopped": latest != nil && latest.Reason != "" && (step.runOn == "Success" || latest.CancelledAgain),
		"with another output":         step.reads != nil && s.args(step.name, "") != "["+step.reads.output+"]",
		"while a dependency runs":     slices.ContainsFunc(step.needs, func(need *flowStep) bool { return running(need.name, anyRound) }),
		"before a dependency's success": step.runOn == "Success" && slices.ContainsFunc(step.needs, func(need *flowStep) bool {
			return need.succeededIn != round && need.runOn != "Failure"
		}),
	} {
		if happened {
			s.t.Fatalf("%s started %s, in round %d of\n%s%+v", try, fault, round, s.spec(), s.ledger)
		}
	}
	for what, met := range map[string]bool{"output": step.reads != nil, "runOn": step.runOn != "Success", "later round": round > 1} {
		if met {
			s.counts[what]++
		}
	}
}

// finish takes the schedule away and lets all that is left succeed.
func (s *flowSimulation) finish() {
	s.head = ""
	s.declare(s.spec())
	for idle, n := false, 0; !idle || s.last.RoundUnderWay(); n++ {
		if n == 200 {
			s.t.Fatalf("never ends:\n%s%+v", s.spec(), s.last.Members)
		}
		s.now, s.views = s.now.Add(time.Second), [][]*index.Child{slices.Clone(s.objects)}
		idle = s.sync(false)
		for _, step := range s.steps {
			if !s.last.Changed && s.last.RequestApproval(&s.ledger, step.name) == nil {
				step.approvedIn = s.last.LatestRound().Number
			}
		}
		for _, object := range slices.Clone(s.objects) {
			s.end(object, true)
		}
	}
	r := s.last.LatestRound()
	for _, object := range s.objects {
		if round := max(object.Declared.Round, 1); object.Declared.Held || round != r.Number && round != s.ledger.LastFailedRound {
			s.t.Errorf("%s of round %d is left, or still held", object.Name, round)
		}
	}
	for _, step := range s.steps {
		if r.Result == v1alpha1.StateSucceeded && step.runOn != "Failure" && step.succeededIn != r.Number {
			s.t.Errorf("round %d has succeeded without %s", r.Number, step.name)
		}
	}
}
