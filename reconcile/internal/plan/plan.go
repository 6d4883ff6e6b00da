// Package plan decides what happens next to a parent's declared children.
//
// [Make] is a pure function of the declaration, the index, the history and the
// time. A try runs once through any crash if the caller keeps to one order:
// store [Plan.Ledger], guarded by the version of the history that was planned
// from, and only then carry out [Plan.Actions]. That gives:
//   - A try is claimed in the history before it is created, so its slot is held
//     whatever the index shows, and creating it again meets the same name.
//   - A finalizer keeps a try until its result is in the history.
//   - The index not showing an object proves nothing. Only a live read does.
package plan

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/rollup"
)

// batch bounds the actions of each verb in one plan, and so the length of a sync.
const batch = 100

// Input is all that a plan depends on. Make changes none of it.
type Input struct {
	// Parent owns the objects. Seed is what their digests are made from: the UID
	// of the parent that began the history, which differs after an adoption.
	Parent, Seed types.UID
	// Adopt allows taking over what an earlier parent has left.
	Adopt bool
	// Declared is nil while the declaration has a fault. Results are then still
	// stored, but nothing is created, changed or deleted.
	Declared *declare.Expansion
	// Objects are those in the parent's namespace that have its label,
	// descendants included. A long-lived child's has the verdict that the status gives it.
	Objects []*index.Child
	// Judge returns the parent's override of a long-lived instance that no row speaks
	// for, if it has one, and when any of its answers so far may change. Judge may be nil.
	Judge func(Member) (*rollup.Override, time.Time, error)
	// Counted are the parent's children, among which strays are sought.
	Counted []*index.Child
	// Warnings has what Events say of the objects that they explain. It may lack
	// some while AwaitsWarnings.
	Warnings       map[types.UID]string
	AwaitsWarnings bool
	Ledger         v1alpha1.Ledger
	Now            time.Time

	// The rest is what earlier actions found. Losing it only repeats a request.
	Findings map[declare.Key]Finding
	Backoffs map[declare.Key]Backoff
	// CleanupBackoffs are those of objects that could not be released or deleted.
	CleanupBackoffs map[types.UID]Backoff
}

// Ref names an object in the parent's namespace.
type Ref struct {
	Kind schema.GroupKind
	Name string
}

// RefOf names a row's object.
func RefOf(object *index.Child) Ref { return Ref{object.Resource.GroupKind(), object.Name} }

func (r Ref) String() string { return r.Kind.Kind + "/" + r.Name }

// Finding is the server's answer to an instance's last action.
type Finding struct {
	Ref Ref
	// Absent says that no object of this instance has the name.
	Absent bool
	// Drained says that the instance has no unfinished Pod.
	Drained bool
	// Fields is [index.Declared.Fields] just after an apply.
	Fields string
	// Output, or else NoOutput, is what a Read found: see [OutputOf].
	Output   string
	NoOutput v1alpha1.NoOutput
}

// Backoff keeps an instance or an object from being acted on for a time.
type Backoff struct {
	Until time.Time
	// Reason and Message, if set, make the instance Degraded, even after Until.
	Reason, Message string
	// Digest is the instance's. Once that changes, it is void.
	Digest string
	// Invalid says that the fault is this instance's own, and tells nothing of others.
	Invalid bool
}

// Member is an instance as the parent's status counts it.
type Member struct {
	Key declare.Key
	// Ref names its latest try, or its next if there is none or that was refused.
	Ref Ref
	// Uncreated is true if the object that Ref names has yet to exist.
	Uncreated bool
	health.Verdict
	// Object is set if the verdict is this row's own, which descendants may explain.
	Object *index.Child
	// Override is what [Input.Judge] has made of the verdict, or nil.
	Override *rollup.Override
	// NotBefore is when it will next be due, if time is what it waits for.
	NotBefore time.Time
	// Place is its place in the line for a slot, from 1, if that is what it waits for.
	Place int
	// Edited is true if it has ended in this round, and has been edited since without rerun: OnChange.
	Edited bool
}

// forDependants returns the member as other steps see it. No override keeps
// the failure that has aborted it from them.
func (m Member) forDependants() Member {
	if o := m.Override; o != nil && m.State != health.Aborted {
		m.State, m.Reason, m.Message = cmp.Or(o.State, m.State), cmp.Or(o.Reason, m.Reason), cmp.Or(o.Message, m.Message)
	}
	return m
}

// AwaitsApproval reports whether only an approval keeps the instance from going on.
func (m Member) AwaitsApproval() bool { return m.Reason == reasonAwaitingApproval }

// Plan is what to do now, and how things stand.
type Plan struct {
	// Ledger is the new history, which need be stored only if Changed.
	Ledger  v1alpha1.Ledger
	Changed bool
	// Events tell of the change, and are recorded once it is stored.
	Events  []Event
	Actions []Action
	// Adoptions, if there are any, are carried out instead of all the above.
	Adoptions []Action
	// Wake is when to plan again though nothing changes, or zero. After any
	// action there is more to plan at once.
	Wake time.Time

	Members []Member
	// JudgeErr is the first error of [Input.Judge], and Rejudge is when to ask it again, or zero.
	JudgeErr error
	Rejudge  time.Time
	// Represented are the objects that Members stand for, which do not count again.
	Represented map[types.UID]bool
	// Strays take up slots of the children that repeat and have a parallelism.
	Strays []*index.Child
	// Note says what a rotation runs now, or what is next and when.
	Note string

	// Steps are the declared steps, with the instances that each has in this plan.
	// A child that has none is left out.
	Steps []*declare.Step
	// Rounds are those of the ledger, or else the first round, which needs no record.
	Rounds []v1alpha1.Round
	// NextRound is the schedule's next firing, or zero.
	NextRound time.Time

	suspended     bool
	outcomes      map[string]outcome
	withdrawn     map[declare.Key]bool // the failed instances that no retry can start
	rotation      rotation
	cleanupErrors []string // the refusals to release or delete
}

// Met reports whether a step lets those that need it start.
func (p *Plan) Met(step string) bool { return !p.outcomes[step].inRound().closed() }

type planner struct {
	Input
	Plan

	instances   map[declare.Key]*declare.Instance
	runs        map[declare.Key]*v1alpha1.Run
	order       []declare.Key              // of runs
	runsOf      map[string][]*v1alpha1.Run // by child
	stages      map[string]*stage          // the steps that have been advanced
	resolver    *declare.Resolver
	round       roundState
	outputBytes int
	size        int // at least that of runs as JSON
	slots       map[string]int
	leaving     map[string]bool // children with a slot held by an instance that is no longer declared

	byRef   map[Ref]*index.Child
	tries   map[string][]*index.Child // by instance ID, oldest first
	pods    map[string][]*index.Child // by instance ID
	lasting map[string]*index.Child   // long-lived objects by instance ID, under any name
	current map[types.UID]bool        // tries whose result is not yet in the history

	verbs        map[Verb]int
	converging   bool // a long-lived child is missing, outdated, about to be applied, or refused
	notices      []notice
	predecessors map[string][]*index.Child // by child: one unfinished object for each instance of an earlier parent
	cleaningUp   map[string]string         // by step: a runOn step after it that has a try
	straysSought bool
}

// Make plans one sync.
func Make(in Input) Plan {
	p := &planner{
		Input: in, Plan: Plan{Represented: map[types.UID]bool{}, outcomes: map[string]outcome{}, withdrawn: map[declare.Key]bool{}},
		stages: map[string]*stage{}, slots: map[string]int{}, leaving: map[string]bool{}, current: map[types.UID]bool{}, verbs: map[Verb]int{},
	}
	p.sortObjects()
	p.openLedger()
	p.findPredecessors()
	if p.Declared != nil {
		p.resolver, p.suspended = p.Declared.NewResolver(), p.Declared.Suspended
		p.openRound()
		p.findCleanUps()
		for _, step := range p.Declared.Steps {
			p.advance(step)
		}
		p.closeRound()
	}
	for _, key := range p.order {
		if p.stages[key.Child] == nil {
			p.updateRun(p.runs[key])
		}
	}
	p.findAdoptions()
	p.cleanUp()
	p.representPods()
	p.closeLedger()
	p.Events, p.Note = summarise(p.notices), p.rotation.note(p.Strays, "")
	return p.Plan
}

// act reports whether the batch had room for the action.
func (p *planner) act(action Action) bool {
	if p.verbs[action.Verb] == batch {
		return false
	}
	p.verbs[action.Verb]++
	p.Actions = append(p.Actions, action)
	return true
}

// waitsUntil reports whether t is still to come, and if so asks to be woken.
func (p *planner) waitsUntil(t time.Time) bool {
	if !t.After(p.Now) {
		return false
	}
	if p.Wake.IsZero() || t.Before(p.Wake) {
		p.Wake = t
	}
	return true
}

func (p *planner) backoff(key declare.Key) Backoff {
	backoff := p.Backoffs[key]
	if in := p.instances[key]; in != nil && in.Digest != backoff.Digest {
		return Backoff{}
	}
	return backoff
}

func (p *planner) finding(key declare.Key, ref Ref) Finding {
	if finding := p.Findings[key]; finding.Ref == ref {
		return finding
	}
	return Finding{}
}

// mayStart is false while the declaration has a fault, or is suspended.
func (p *planner) mayStart() bool { return p.Declared != nil && !p.Declared.Suspended }
