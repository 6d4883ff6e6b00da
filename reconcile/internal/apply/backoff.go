package apply

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

const (
	firstDelay   = 500 * time.Millisecond
	longestDelay = 30 * time.Second
	// invalidDelay follows a try that the server finds invalid. Each attempt stores
	// the history twice, and an edit of the object ends the wait anyway.
	invalidDelay = 10 * time.Minute
	// freeRepairs of one child are made at once. More, each within a minute of
	// the last, is a fight with another writer.
	freeRepairs = 3
)

// backoffs gathers one sync's changes to a parent's Backoff rows.
type backoffs struct {
	view *family.View
	// next has nil for a row that is to go.
	next map[index.Subject]*index.Backoff
}

// newBackoffs starts by dropping the rows that have expired.
func newBackoffs(view *family.View) *backoffs {
	b := &backoffs{view: view, next: map[index.Subject]*index.Backoff{}}
	for row := range view.World.Backoffs(view.Parent.UID) {
		if view.Backoffs[row.Subject] == nil {
			b.next[row.Subject] = nil
		}
	}
	return b
}

func (b *backoffs) update(a plan.Action, r result) {
	row := b.view.BackoffOf(a)
	switch {
	case r.err != nil:
		message := explain(a, r.err)
		if a.Key.Child == "" {
			message = fmt.Sprintf("cannot %s %s: %s", strings.ToLower(string(a.Verb)), a.Ref, message)
		}
		fail(&row, r.err, message)
		// Until the try is known to be absent, its claim stands and holds a slot.
		if a.Verb == plan.Create && row.Reason == problem.ReasonInvalid && r.found.Absent {
			row.Until, row.Invalid = time.Now().Add(invalidDelay), true
		}
	case r.handed != "" && a.Verb == plan.Adopt && a.Instance != nil:
		// Its name is no longer taken, and a child that is never updated has no other action to say so.
		b.clear(index.Subject{Child: a.Instance.Child, Item: a.Instance.Item})
		b.clear(row.Subject)
		return
	case r.busy:
		delay(&row, "", "")
	case a.Repair && r.version != "":
		repaired(&row, a, r)
	case a.Repair && a.Desired != nil && row.Failures == 0:
		return // it changed nothing, which neither adds to a fight nor ends one
	default:
		b.clear(row.Subject)
		return
	}
	b.next[row.Subject] = &row
}

// clear leaves a row that another action of this sync has just set.
func (b *backoffs) clear(subject index.Subject) {
	if b.view.Backoffs[subject] != nil && b.next[subject] == nil {
		b.next[subject] = nil
	}
}

// commit puts the changes in the index. The first refusal outdates the decision:
// a process that has just started knows none, and must not write a status without them.
func (b *backoffs) commit(record func(index.Event)) Progress {
	var event index.Event
	for subject, row := range b.next {
		if row == nil {
			event.Changes = append(event.Changes, watch.Change[index.Row]{Old: &index.Backoff{Parent: b.view.Parent.UID, Subject: subject}})
		} else {
			event.Changes = append(event.Changes, watch.Change[index.Row]{New: row})
		}
	}
	if len(event.Changes) > 0 {
		event.Time = time.Now()
		record(event)
	}
	if !anyRefusal(b.view.Backoffs) && anyRefusal(b.next) {
		return Outdated
	}
	for subject, row := range b.next {
		if old := b.view.Backoffs[subject]; row == nil && old != nil && old.Reason != "" {
			return Incomplete // the decision still tells of a refusal that has ended
		}
	}
	return Done
}

func anyRefusal(rows map[index.Subject]*index.Backoff) bool {
	for _, row := range rows {
		if row != nil && row.Reason != "" {
			return true
		}
	}
	return false
}

// fail keeps quiet about a first failure that may be a passing one.
func fail(row *index.Backoff, err error, message string) {
	row.Failures++
	reason := ""
	switch own := problem.Of(err); {
	case own != nil:
		reason = own.Reason
	case apierrors.IsForbidden(err):
		reason = problem.ReasonForbidden
	case invalid(err):
		reason = problem.ReasonInvalid
	case refused(err), row.Failures > 1:
		reason = problem.ReasonRequestFailed
	}
	delay(row, reason, message)
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok {
		row.Until = row.Until.Add(time.Duration(seconds) * time.Second)
	}
}

func repaired(row *index.Backoff, a plan.Action, r result) {
	// The same version again means that only the watch was behind.
	if r.version != row.Version {
		row.Repairs++
	}
	if row.Version, row.Failures = r.version, 0; row.Repairs > freeRepairs {
		delay(row, problem.ReasonContested, cmp.Or(a.Rival, r.rival+"; repairs are slowed: stop the other writer, or leave the field out of the template or the reply"))
	} else {
		row.Until, row.Reason, row.Message = time.Now(), "", ""
	}
}

func delay(row *index.Backoff, reason, message string) {
	const doublings = 7 // from firstDelay to beyond longestDelay
	policy := backoff.NewExponentialBackOff(backoff.WithInitialInterval(firstDelay), backoff.WithMaxInterval(longestDelay),
		backoff.WithMultiplier(2), backoff.WithRandomizationFactor(0.2), backoff.WithMaxElapsedTime(0))
	for range min(row.Delays, doublings) {
		policy.NextBackOff()
	}
	row.Delays++
	row.Until, row.Reason, row.Message, row.Invalid = time.Now().Add(policy.NextBackOff()), reason, health.Clip(message), false
}
