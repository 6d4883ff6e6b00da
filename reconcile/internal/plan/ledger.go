package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// A history must fit in one value of etcd, 1.5 MB. The runs of the most
// instances that a parent may have take 850 KB at worst, without their current
// tries, their causes of failure and their outputs.
const (
	runBytes      = 230 // the field names, numbers and times of a run
	tryBytes      = 120
	stampBytes    = 45 // the digest and round of a run or a try that does not repeat
	maxLedgerSize = 1_000_000
	maxCauseBytes = 128 << 10
)

func keyOf(run *v1alpha1.Run) declare.Key { return declare.Key{Child: run.Child, Item: run.Item} }

// FormatOf returns the formatVersion under which a ledger is to be stored: the
// oldest that holds all of it, so that Brood can be rolled back where possible.
func FormatOf(l *v1alpha1.Ledger) int32 {
	hasOutput := func(run v1alpha1.Run) bool { return run.Output != "" || run.NoOutput != "" }
	if len(l.Rounds) > 0 || len(l.Approved) > 0 || l.Schedule.Cron != "" || l.Requests != (v1alpha1.RoundRequests{}) || slices.ContainsFunc(l.Runs, hasOutput) {
		return v1alpha1.HistoryFormatRounds
	}
	return v1alpha1.HistoryFormatVersion
}

// openLedger copies the history. A Current is replaced and never changed, so
// the copy of the runs can be shallow.
func (p *planner) openLedger() {
	old := p.Input.Ledger
	p.runs, p.runsOf = make(map[declare.Key]*v1alpha1.Run, len(old.Runs)), map[string][]*v1alpha1.Run{}
	p.instances = make(map[declare.Key]*declare.Instance, len(old.Runs))
	runs := slices.Clone(old.Runs)
	for i := range runs {
		if p.runs[keyOf(&runs[i])] == nil {
			p.add(&runs[i])
		}
	}
	l := &p.Plan.Ledger
	*l = old
	l.Runs, l.Rounds, l.Approved = nil, slices.Clone(old.Rounds), slices.Clone(old.Approved)
	if p.Rounds = l.Rounds; p.Declared != nil {
		l.Aborted = nil
	}
}

func (p *planner) add(run *v1alpha1.Run) {
	p.runs[keyOf(run)], p.order = run, append(p.order, keyOf(run))
	p.runsOf[run.Child] = append(p.runsOf[run.Child], run)
	p.size += sizeOf(run)
	p.outputBytes += sizeOfOutput(run.Output)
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
	size := runBytes + len(run.Child) + jsonLength(run.Item) + sizeOfTry(run.Current)
	if run.Digest != "" || run.Round != 0 {
		size += stampBytes
	}
	return size
}

func sizeOfTry(try *v1alpha1.Try) int {
	if try == nil {
		return 0
	}
	return tryBytes + stampBytes + len(try.APIGroup) + len(try.Kind) + jsonLength(try.Name) + sizeOfCause(try.Cause)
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
	p.limitCauses()
	l, old := &p.Plan.Ledger, p.Input.Ledger
	for _, key := range p.order {
		if run := p.runs[key]; run != nil {
			l.Runs = append(l.Runs, *run)
		}
	}
	if p.Declared != nil {
		l.Approved = slices.DeleteFunc(l.Approved, func(approval string) bool {
			s := p.stages[declare.ApprovedStep(approval)]
			return s == nil || !s.Approval
		})
	}
	p.Changed = !slices.Equal(old.Runs, l.Runs) || !slices.Equal(old.Aborted, l.Aborted) || !slices.Equal(old.Rounds, l.Rounds) ||
		!slices.Equal(old.Approved, l.Approved) || old.Schedule != l.Schedule || old.Requests != l.Requests || old.LastFailedRound != l.LastFailedRound
}

// limitCauses keeps as many causes of failure as there is room for, in the
// order in which a status lists its problems: the failed first, by kind and name.
func (p *planner) limitCauses() {
	var failed []*v1alpha1.Run
	size := func(run *v1alpha1.Run) int {
		return jsonLength(run.Reason) + jsonLength(run.Message) + len(`"message":,`)
	}
	room := maxCauseBytes
	for _, key := range p.order {
		if run := p.runs[key]; run != nil && (run.Reason != "" && run.Reason != string(health.Failed) || run.Message != "") {
			failed, room = append(failed, run), room-size(run)
		}
	}
	if room >= 0 {
		return
	}
	listed := slices.Clone(p.Members)
	slices.SortFunc(listed, func(a, b Member) int {
		return cmp.Or(a.State.Compare(b.State), cmp.Compare(a.Ref.Kind.Kind, b.Ref.Kind.Kind), cmp.Compare(a.Ref.Name, b.Ref.Name))
	})
	fromLast := make(map[declare.Key]int, len(listed))
	for i, m := range listed {
		fromLast[m.Key] = len(listed) - i
	}
	slices.SortStableFunc(failed, func(a, b *v1alpha1.Run) int { return cmp.Compare(fromLast[keyOf(a)], fromLast[keyOf(b)]) })
	for _, run := range failed {
		if room >= 0 {
			return
		}
		room += size(run)
		run.Reason, run.Message = string(health.Failed), ""
	}
}

// forgetRetired keeps the results of instances that are no longer declared for
// as long as there is room, so that one which comes back does not run again.
// The result of a round that the history has forgotten goes with its objects.
func (p *planner) forgetRetired() {
	if p.Declared == nil {
		return
	}
	var retired []*v1alpha1.Run
	for _, key := range p.order {
		run := p.runs[key]
		switch {
		case p.instances[key] != nil || run.Current != nil || p.stages[key.Child].itemsUnknown():
		case p.stages[key.Child].skipped() && key.Item == "" && !run.LastSuccess.IsZero():
		case lastTry(run).IsZero() && run.Tries == 0,
			run.Round > 0 && run.Round <= p.round.number-keptRounds && len(p.tries[key.ID(p.Seed)]) == 0:
			delete(p.runs, key)
		default:
			retired = append(retired, run)
		}
	}
	if excess := len(retired) + len(p.instances) - declare.MaxInstances; excess > 0 {
		slices.SortStableFunc(retired, func(a, b *v1alpha1.Run) int { return lastTry(a).Compare(lastTry(b)) })
		for _, run := range retired[:min(excess, len(retired))] {
			delete(p.runs, keyOf(run))
		}
	}
}
