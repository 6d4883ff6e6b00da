package family

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/plan"
)

// expectationTimeout ends an expectation that the watch never meets, as when an
// object comes and goes between two syncs.
const expectationTimeout = 5 * time.Second

// Expectations are what the server has answered to one parent's requests, and
// the watches have yet to show. Losing them only repeats a request.
type Expectations struct {
	// NextStore is the earliest time for storing the history again.
	NextStore time.Time
	// Findings are the answers to the last sync's actions.
	Findings map[declare.Key]plan.Finding

	objects map[plan.Ref]expectedObject
	// newHistory is set while it is newer than the index's.
	newHistory *v1alpha1.RunHistory
	// goneHistory is one that the server no longer has.
	goneHistory types.UID
}

// expectedObject has the metadata that the server gave. It has no verdict of
// its own: the end of a try is learnt from the index alone.
type expectedObject struct {
	row *index.Child
	// exists says that the object is there even if the index lacks it.
	exists bool
	until  time.Time
}

// ExpectObject notes an answer about an object, which is known to exist if it
// was created or read, and not if it was only released or deleted.
func (e *Expectations) ExpectObject(row *index.Child, exists bool, now time.Time) {
	if e.objects == nil {
		e.objects = map[plan.Ref]expectedObject{}
	}
	e.objects[plan.RefOf(row)] = expectedObject{row: row, exists: exists, until: now.Add(expectationTimeout)}
}

// ExpectHistory notes the history that the server has.
func (e *Expectations) ExpectHistory(history *v1alpha1.RunHistory) { e.newHistory = history }

// ExpectNoHistory notes that a history was deleted.
func (e *Expectations) ExpectNoHistory(gone types.UID) { e.newHistory, e.goneHistory = nil, gone }

// history returns the later of the index's history and the expected one.
func (e *Expectations) history(indexed *index.Object) (*v1alpha1.RunHistory, error) {
	if indexed == nil || indexed.UID == e.goneHistory && e.goneHistory != "" {
		return e.newHistory, nil
	}
	if e.newHistory != nil {
		if order, err := resourceversion.CompareResourceVersion(indexed.ResourceVersion, e.newHistory.ResourceVersion); order < 0 && err == nil {
			return e.newHistory, nil
		}
	}
	e.newHistory = nil
	return ReadHistory(indexed)
}

// overlay changes rows into what they will be once the watch has caught up. It
// also returns when the first expectation that is still unmet expires.
func (e *Expectations) overlay(rows []*index.Child, now time.Time) (_ []*index.Child, expires time.Time) {
	maps.DeleteFunc(e.objects, func(_ plan.Ref, o expectedObject) bool { return !now.Before(o.until) })
	if len(e.objects) == 0 {
		e.objects = nil
		return rows, time.Time{}
	}
	missing := maps.Clone(e.objects)
	for i, row := range rows {
		ref := plan.RefOf(row)
		o, expected := e.objects[ref]
		delete(missing, ref)
		switch {
		case !expected:
		case row.UID != o.row.UID && o.exists:
			rows[i] = o.row
		case row.UID != o.row.UID, o.metBy(row):
			delete(e.objects, ref)
		default:
			rows[i] = o.amend(row)
		}
	}
	for ref, o := range missing {
		if o.exists {
			rows = append(rows, o.row)
		} else {
			delete(e.objects, ref)
		}
	}
	for _, o := range e.objects {
		expires = Earliest(expires, o.until)
	}
	return rows, expires
}

func (o expectedObject) metBy(row *index.Child) bool {
	return row.Declared != nil && *row.Declared == *o.row.Declared && (row.Deleting || !o.row.Deleting)
}

func (o expectedObject) amend(row *index.Child) *index.Child {
	amended := *row
	amended.Declared, amended.Deleting = o.row.Declared, row.Deleting || o.row.Deleting
	if row.Declared == nil || row.Declared.Applied != o.row.Declared.Applied {
		amended.State, amended.Reason, amended.Message = health.Pending, "Updating", "being brought up to date"
	}
	return &amended
}
