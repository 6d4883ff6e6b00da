package engine

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/debounce"
	"brood.dev/brood/reconcile/internal/problem"
)

// reporter keeps the status of every ParentKind and HealthRule. They are few, so
// one key stands for them all. Those from files have the log for a status.
type reporter struct {
	*Engine
	queue    *debounce.Queue[struct{}]
	notReady atomic.Int64
	// told is the last readiness that was delivered for each.
	told map[entryID]readiness
}

type entryID struct {
	kind, name string
	uid        types.UID
	generation int64
}

func newReporter(e *Engine) *reporter {
	return &reporter{Engine: e, queue: debounce.New[struct{}](e.options.Debounce, e.options.MaxWait)}
}

// review asks for a sync, unless the process is a standby: taking over brings one.
func (r *reporter) review() {
	if r.leads() {
		r.queue.Changed(struct{}{})
	}
}

func (r *reporter) faults() int { return int(r.notReady.Load()) }

func (r *reporter) run(ctx context.Context) {
	context.AfterFunc(ctx, r.queue.ShutDown)
	if !r.awaitLead(ctx) {
		return
	}
	r.review()
	failing := false
	for item, ok := r.queue.Next(); ok; item, ok = r.queue.Next() {
		err := r.reportAll(ctx)
		if err != nil && !failing && !apierrors.IsConflict(err) && ctx.Err() == nil {
			r.log.Error(err, "Cannot write the status of a ParentKind or HealthRule")
		}
		failing = err != nil
		r.queue.Done(item, debounce.Outcome{Failed: failing})
	}
}

func (r *reporter) reportAll(ctx context.Context) error {
	now := r.current.Load()
	told := make(map[entryID]readiness, len(now.Entries))
	var errs error
	notReady := int64(0)
	for _, entry := range now.Entries {
		id := entryID{entry.Kind.Kind, entry.Name, entry.UID, entry.Generation}
		v := r.judge(now, entry)
		if v.problem != nil {
			notReady++
		}
		last, known := r.told[id]
		delivered, err := r.deliver(ctx, now, entry, v, !known || !reflect.DeepEqual(last, v))
		if errs = errors.Join(errs, err); delivered {
			told[id] = v
		}
		if entry.UID == "" && v.problem != nil && !reflect.DeepEqual(last.problem, v.problem) {
			r.log.Error(errors.New(v.problem.Message), "Part of the configuration does not work", "kind", entry.Kind.Kind, "name", entry.Name, "reason", v.problem.Reason)
		}
	}
	r.told = told
	r.notReady.Store(notReady)
	return errs
}

// deliver puts a readiness in its object's status, and reports whether it is there.
func (r *reporter) deliver(ctx context.Context, now *current, entry config.Entry, v readiness, news bool) (bool, error) {
	// Processes that each watch some namespaces see different things. So that
	// they do not fight, each says only what is news to itself, and forgets no kind.
	shared := len(r.options.Namespaces) > 0
	if entry.UID == "" || shared && !news {
		return true, nil
	}
	obj := r.index.Snapshot().Object(entry.Kind.GroupKind(), types.NamespacedName{Name: entry.Name})
	resource, served := now.Catalog.Version(entry.Kind)
	if obj == nil || !served || obj.UID != entry.UID || obj.Generation != entry.Generation {
		return false, nil // the supervisor is about to catch up
	}
	var observed struct {
		Status v1alpha1.ParentKindStatus `json:"status"` // a HealthRule's is part of this
	}
	if err := obj.Decode(&observed); err != nil {
		return false, err
	}
	desired, sure := v.status(observed.Status, entry.Generation, shared)
	if reflect.DeepEqual(desired, observed.Status) {
		return sure, nil
	}
	_, err := r.kube.Status(ctx, resource, obj, desired)
	return err == nil && sure, err
}

// status applies a readiness to the status that is there. It is false if some of
// that status had to stand for want of knowledge.
func (v readiness) status(observed v1alpha1.ParentKindStatus, generation int64, shared bool) (v1alpha1.ParentKindStatus, bool) {
	status := *observed.DeepCopy()
	kinds := map[string]bool{}
	for _, kind := range v.kinds {
		kinds[kind] = true
	}
	for _, kind := range observed.Kinds {
		kinds[kind] = kinds[kind] || shared || !v.allKinds
	}
	maps.DeleteFunc(kinds, func(_ string, keep bool) bool { return !keep })
	status.Kinds = slices.Sorted(maps.Keys(kinds))

	// After a restart, good news waits until every parent has been seen again.
	if v.problem == nil && (v.starting || !v.visited && observed.ObservedGeneration == generation) {
		return status, false
	}
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue,
		Reason: problem.ReasonAccepted, Message: v.message, ObservedGeneration: generation,
	}
	if v.problem != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, v.problem.Reason, v.problem.Clipped().Message
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	status.ObservedGeneration = generation
	return status, true
}
