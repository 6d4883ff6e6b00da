package plan

import (
	"encoding/json"
	"slices"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// A history must fit in one value of etcd, 1.5 MB. The runs of the most
// instances that a parent may have take 720 KB at worst, without their current
// tries and their causes of failure.
const (
	runBytes      = 230 // the field names, numbers and times of a run
	tryBytes      = 120
	maxLedgerSize = 1_000_000
	maxCauseBytes = 128 << 10
)

func keyOf(run *v1alpha1.Run) declare.Key { return declare.Key{Child: run.Child, Item: run.Item} }

// openLedger copies the runs, and adds those that seeds and surviving objects
// speak for. A Current is replaced and never changed, so the copy can be shallow.
func (p *planner) openLedger() {
	p.runs = make(map[declare.Key]*v1alpha1.Run, len(p.Input.Ledger.Runs))
	runs := slices.Clone(p.Input.Ledger.Runs)
	for i := range runs {
		if p.runs[keyOf(&runs[i])] == nil {
			p.add(&runs[i])
		}
	}
	if p.Declared == nil {
		p.Plan.Ledger.Aborted = p.Input.Ledger.Aborted
		return
	}
	p.instances = make(map[declare.Key]*declare.Instance, len(runs))
	for _, step := range p.Declared.Steps {
		for _, in := range step.Instances {
			p.instances[in.Key] = in
			if p.runs[in.Key] == nil && (in.Seed != nil || len(p.tries[in.ID]) > 0) {
				p.record(in)
			}
		}
	}
}

func (p *planner) add(run *v1alpha1.Run) {
	p.runs[keyOf(run)], p.order = run, append(p.order, keyOf(run))
	p.size += sizeOf(run)
}

// record returns an instance's run, which it adds to the history if need be.
func (p *planner) record(in *declare.Instance) *v1alpha1.Run {
	if p.runs[in.Key] == nil {
		run := v1alpha1.Run{Child: in.Child, Item: in.Item}
		if in.Seed != nil {
			run = *in.Seed
		}
		p.add(&run)
	}
	return p.runs[in.Key]
}

// past returns an instance's run, or an empty one.
func (p *planner) past(key declare.Key) v1alpha1.Run {
	if run := p.runs[key]; run != nil {
		return *run
	}
	return v1alpha1.Run{}
}

func sizeOf(run *v1alpha1.Run) int {
	return runBytes + len(run.Child) + jsonLength(run.Item) + sizeOfTry(run.Current)
}

func sizeOfTry(try *v1alpha1.Try) int {
	if try == nil {
		return 0
	}
	return tryBytes + len(try.APIGroup) + len(try.Kind) + jsonLength(try.Name)
}

func jsonLength(s string) int {
	raw, _ := json.Marshal(s)
	return len(raw)
}

func lastTry(run *v1alpha1.Run) time.Time {
	if run.LastFailure.After(run.LastSuccess.Time) {
		return run.LastFailure.Time
	}
	return run.LastSuccess.Time
}

func (p *planner) closeLedger() {
	p.forgetRetired()
	room := maxCauseBytes
	for _, key := range p.order {
		run := p.runs[key]
		if run == nil {
			continue
		}
		if run.Reason != "" && run.Reason != string(health.Failed) || run.Message != "" {
			if size := jsonLength(run.Reason) + jsonLength(run.Message) + len(`"message":,`); size <= room {
				room -= size
			} else {
				run.Reason, run.Message = string(health.Failed), ""
			}
		}
		p.Plan.Ledger.Runs = append(p.Plan.Ledger.Runs, *run)
	}
	old := p.Input.Ledger
	p.Changed = !slices.Equal(old.Runs, p.Plan.Ledger.Runs) || !slices.Equal(old.Aborted, p.Plan.Ledger.Aborted)
}

// forgetRetired keeps the results of instances that are no longer declared for
// as long as there is room, so that one which comes back does not run again.
func (p *planner) forgetRetired() {
	if p.Declared == nil {
		return
	}
	var retired []*v1alpha1.Run
	for _, key := range p.order {
		switch run := p.runs[key]; {
		case p.instances[key] != nil || run.Current != nil:
		case lastTry(run).IsZero():
			delete(p.runs, key)
		default:
			retired = append(retired, run)
		}
	}
	if excess := len(retired) + len(p.instances) - declare.MaxInstances; excess > 0 {
		slices.SortStableFunc(retired, func(a, b *v1alpha1.Run) int { return lastTry(a).Compare(lastTry(b)) })
		for _, run := range retired[:excess] {
			delete(p.runs, keyOf(run))
		}
	}
}

// RequestRetry asks for one more try of each failed instance that the filter
// accepts, and returns those instances. What was aborted then resumes by itself.
func RequestRetry(ledger *v1alpha1.Ledger, filter func(declare.Key) bool) []declare.Key {
	var keys []declare.Key
	for i := range ledger.Runs {
		run := &ledger.Runs[i]
		if run.FailuresInARow > 0 && !underWay(run) && filter(keyOf(run)) {
			run.RetryRequested, keys = true, append(keys, keyOf(run))
		}
	}
	return keys
}
