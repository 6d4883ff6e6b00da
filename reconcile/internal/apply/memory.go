package apply

import (
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/plan"
)

const (
	// watchPatience is how long an answer stands in for the watch. The watch may
	// have come and gone between two turns, so no answer stands for ever.
	watchPatience = 5 * time.Second
	// troubleMemory is how long after its hold an instance's trouble is forgotten.
	troubleMemory = time.Minute
	firstDelay    = 500 * time.Millisecond
	longestDelay  = 30 * time.Second
	// invalidDelay follows a try that the server finds invalid. Each attempt stores
	// the history twice, and an edit of the object ends the wait anyway.
	invalidDelay = 10 * time.Minute
)

// memory is what is known of one parent beyond the index. A parent at rest has none.
type memory struct {
	uid types.UID
	// history is set while it is newer than the index's.
	history *v1alpha1.RunHistory
	// nextStore is the earliest time for storing the history again.
	nextStore time.Time
	answers   map[plan.Ref]answer
	findings  map[declare.Key]plan.Finding
	troubles  map[declare.Key]*trouble
	// untidy are the objects that could not be released or deleted.
	untidy map[types.UID]*trouble
	// stray is the last one announced.
	stray types.UID
}

// answer is an object's metadata as the server gave it. It carries no verdict:
// only the index judges, so that there is one source for the end of a try.
type answer struct {
	row *index.Child
	// exists says that the object is there even if the index lacks it.
	exists bool
	until  time.Time
}

// trouble paces an instance whose requests fail, or whose drift keeps coming back.
type trouble struct {
	plan.Backoff
	delays            backoff.BackOff
	failures, repairs int
	// version is the object's after the last repair.
	version string
}

func (x *Executor) take(parent *index.Object) *memory {
	x.mu.Lock()
	defer x.mu.Unlock()
	if m := x.memories[parent.NamespacedName]; m != nil && m.uid == parent.UID {
		return m
	}
	return &memory{uid: parent.UID}
}

func (x *Executor) keep(name types.NamespacedName, m *memory) {
	if m.history == nil && m.nextStore.IsZero() && len(m.answers)+len(m.findings)+len(m.troubles)+len(m.untidy) == 0 && m.stray == "" {
		x.Forget(name)
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.memories[name] = m
}

// Forget drops what is remembered of a parent that has no more turns here.
func (x *Executor) Forget(name types.NamespacedName) {
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.memories, name)
}

func (m *memory) forgetOld(now time.Time, indexed *v1alpha1.RunHistory) {
	if m.history != nil && indexed != nil {
		if order, err := resourceversion.CompareResourceVersion(indexed.ResourceVersion, m.history.ResourceVersion); order >= 0 || err != nil {
			m.history = nil
		}
	}
	if !now.Before(m.nextStore) {
		m.nextStore = time.Time{}
	}
	maps.DeleteFunc(m.answers, func(_ plan.Ref, a answer) bool { return !now.Before(a.until) })
	maps.DeleteFunc(m.troubles, func(_ declare.Key, t *trouble) bool { return !now.Before(t.expiry()) })
	maps.DeleteFunc(m.untidy, func(_ types.UID, t *trouble) bool { return !now.Before(t.expiry()) })
}

// nextExpiry is when forgetOld would next drop something, or zero.
func (m *memory) nextExpiry() time.Time {
	next := Result{Wake: m.nextStore}
	for _, a := range m.answers {
		next.wakeAt(a.until)
	}
	for _, t := range m.troubles {
		next.wakeAt(t.expiry())
	}
	for _, t := range m.untidy {
		next.wakeAt(t.expiry())
	}
	return next.Wake
}

// overlay returns the rows as they will be once the watch has caught up with
// the answers, and forgets the answers that it has caught up with.
func (m *memory) overlay(indexed []*index.Child) []*index.Child {
	if len(m.answers) == 0 {
		return indexed
	}
	rows, missing := slices.Clone(indexed), maps.Clone(m.answers)
	for i, row := range rows {
		ref := plan.RefOf(row)
		a, answered := m.answers[ref]
		delete(missing, ref)
		switch {
		case !answered:
		case row.UID != a.row.UID && a.exists:
			rows[i] = a.row
		case row.UID != a.row.UID, a.shownBy(row):
			delete(m.answers, ref)
		default:
			rows[i] = a.amend(row)
		}
	}
	for ref, a := range missing {
		if a.exists {
			rows = append(rows, a.row)
		} else {
			delete(m.answers, ref)
		}
	}
	return rows
}

func (a answer) shownBy(row *index.Child) bool {
	return row.Declared != nil && *row.Declared == *a.row.Declared && (row.Deleting || !a.row.Deleting)
}

func (a answer) amend(row *index.Child) *index.Child {
	amended := *row
	amended.Declared, amended.Deleting = a.row.Declared, row.Deleting || a.row.Deleting
	if row.Declared == nil || row.Declared.Applied != a.row.Declared.Applied {
		amended.State, amended.Reason, amended.Message = health.Pending, "Updating", "being brought up to date"
	}
	return &amended
}

func holdsOf[K comparable](troubles map[K]*trouble) map[K]plan.Backoff {
	holds := make(map[K]plan.Backoff, len(troubles))
	for key, t := range troubles {
		holds[key] = t.Backoff
	}
	return holds
}

func (t *turn) remember(row *index.Child, exists bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	put(&t.answers, plan.RefOf(row), answer{row: row, exists: exists, until: time.Now().Add(watchPatience)})
}

func (t *turn) found(action plan.Action, finding plan.Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	finding.Ref = action.Ref
	put(&t.findings, action.Key, finding)
}

// trouble returns an instance's record, which starts afresh when its object is edited.
// A plan has one action at most that uses it.
func (t *turn) trouble(action plan.Action) *trouble {
	t.mu.Lock()
	defer t.mu.Unlock()
	digest := ""
	if action.Instance != nil {
		digest = action.Instance.Digest
	}
	if known := t.troubles[action.Key]; known == nil || known.Digest != digest {
		put(&t.troubles, action.Key, newTrouble(digest))
	}
	return t.troubles[action.Key]
}

func newTrouble(digest string) *trouble {
	return &trouble{
		Backoff: plan.Backoff{Digest: digest, Until: time.Now()},
		delays: backoff.NewExponentialBackOff(backoff.WithInitialInterval(firstDelay), backoff.WithMaxInterval(longestDelay),
			backoff.WithMultiplier(2), backoff.WithRandomizationFactor(0.2), backoff.WithMaxElapsedTime(0)),
	}
}

func (t *trouble) expiry() time.Time { return t.Until.Add(troubleMemory) }

func (t *turn) foundAbsent(action plan.Action) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.findings[action.Key].Absent
}

func (t *turn) untroubled(action plan.Action) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.troubles, action.Key)
}

func (t *trouble) delay(reason, message string) {
	t.Until, t.Reason, t.Message = time.Now().Add(t.delays.NextBackOff()), reason, health.Clip(message)
	t.Invalid = false
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
