package rollup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

const (
	// maxProblems keeps a status from growing with its family: every change of
	// it is sent whole to everyone who watches the parent's kind.
	maxProblems = 10
	// maxSummaryBytes leaves room, in a status of 16 KiB, for the conditions,
	// two of which repeat the message.
	maxSummaryBytes = 10 << 10
)

// Expectation is what a parent asks of its family.
type Expectation struct {
	MinChildren int32
	// Selector is the label, as key=value, to suggest while there are no children.
	Selector string
	// Selection says in words which objects are children without the label, if any are.
	Selection string
	// Hooked is true if a hook makes the children, so that nobody need label them.
	Hooked bool
}

// Summarize gives the phase of a family, and the reasons for it.
func Summarize(members []Member, expected Expectation) v1alpha1.Summary {
	var t tally
	for i := range members {
		t.add(&members[i])
	}
	summary := v1alpha1.Summary{
		Phase:    t.phase(expected.MinChildren),
		Progress: fmt.Sprintf("%d/%d", t.Ready+t.Succeeded, t.Total),
		Counts:   t.Counts,
	}
	summary.Message = t.message(summary.Phase, expected)
	for _, kind := range t.kinds {
		summary.Kinds = append(summary.Kinds, kind.String())
	}
	slices.Sort(summary.Kinds)
	for _, problem := range t.problems {
		summary.Problems = append(summary.Problems, problem.Status())
	}
	// Escaping can make a message six times its length.
	for len(summary.Problems) > 1 && encodedSize(summary) > maxSummaryBytes {
		summary.Problems = summary.Problems[:len(summary.Problems)-1]
	}
	return summary
}

func encodedSize(summary v1alpha1.Summary) int {
	encoded, _ := json.Marshal(summary) //nolint:errchkjson // It holds only strings and numbers.
	return len(encoded)
}

type tally struct {
	v1alpha1.Counts
	kinds    []schema.GroupKind
	problems []*Member
	// running is the member that speaks for those that run.
	running    *Member
	unfinished bool
	// lasting is true if some member is neither passive nor Succeeded.
	lasting bool
}

func (t *tally) add(m *Member) {
	t.Total++
	*t.counter(m.State)++
	t.unfinished = t.unfinished || m.unfinished()
	t.lasting = t.lasting || m.Nature != health.Passive && m.State != health.Succeeded
	if !slices.Contains(t.kinds, m.Kind) {
		t.kinds = append(t.kinds, m.Kind)
	}
	switch m.State {
	case health.Ready, health.Succeeded:
	case health.Running:
		if t.running == nil || explainedFirst(m, t.running) < 0 {
			t.running = m
		}
	default:
		if len(t.problems) < maxProblems || worseFirst(m, t.problems[maxProblems-1]) < 0 {
			at, _ := slices.BinarySearchFunc(t.problems, m, worseFirst)
			t.problems = slices.Insert(t.problems, at, m)[:min(len(t.problems)+1, maxProblems)]
		}
	}
}

// explainedFirst puts first the members that a descendant holds up.
func explainedFirst(a, b *Member) int {
	switch {
	case a.Via != nil && b.Via == nil:
		return -1
	case a.Via == nil && b.Via != nil:
		return 1
	}
	return a.compare(*b)
}

func worseFirst(a, b *Member) int {
	return cmp.Or(a.State.Compare(b.State), a.compare(*b))
}

func (t *tally) counter(state health.State) *int32 {
	switch state {
	case health.Pending:
		return &t.Pending
	case health.Running:
		return &t.Running
	case health.Ready:
		return &t.Ready
	case health.Succeeded:
		return &t.Succeeded
	case health.Degraded:
		return &t.Degraded
	case health.Failed:
		return &t.Failed
	case health.Suspended:
		return &t.Suspended
	case health.Aborted:
		return &t.Aborted
	default:
		return &t.Unknown
	}
}

func (t *tally) phase(minChildren int32) v1alpha1.State {
	lost := t.Failed+t.Aborted > 0
	switch {
	case lost && !t.unfinished:
		return v1alpha1.StateFailed
	case lost, t.Degraded > 0:
		return v1alpha1.StateDegraded
	case t.Unknown > 0:
		return v1alpha1.StateUnknown
	case t.Running > 0:
		return v1alpha1.StateRunning
	case t.Pending > 0:
		return v1alpha1.StatePending
	case t.Suspended > 0:
		return v1alpha1.StateSuspended
	case t.Total < minChildren:
		return v1alpha1.StatePending
	case t.Succeeded > 0 && !t.lasting:
		return v1alpha1.StateSucceeded
	}
	return v1alpha1.StateReady
}

func (t *tally) message(phase v1alpha1.State, expected Expectation) string {
	switch {
	case phase == v1alpha1.StateRunning:
		return t.running.String()
	case len(t.problems) > 0:
		return t.problems[0].String()
	case phase == v1alpha1.StatePending && t.Total == 0 && expected.Hooked:
		return "no children yet"
	case phase == v1alpha1.StatePending && t.Total == 0 && expected.Selection != "":
		return health.Clip("no children yet: nothing " + expected.Selection)
	case phase == v1alpha1.StatePending && t.Total == 0:
		return "no children yet: label them " + expected.Selector
	case phase == v1alpha1.StatePending:
		return fmt.Sprintf("waiting for children: %d of at least %d", t.Total, expected.MinChildren)
	case t.Total == 0:
		return "no children"
	case t.Succeeded == 0:
		return fmt.Sprintf("%d ready", t.Ready)
	case t.Ready == 0:
		return fmt.Sprintf("%d succeeded", t.Succeeded)
	}
	return fmt.Sprintf("%d succeeded, %d ready", t.Succeeded, t.Ready)
}
