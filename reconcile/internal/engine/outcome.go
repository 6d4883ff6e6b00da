package engine

import (
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// outcome is what one sync found, and when the next is due.
type outcome struct {
	observation
	// again asks for another sync at once, and wake for one then at the latest.
	again bool
	wake  time.Time
	// notBefore, if set, is the earliest time for a retry.
	notBefore time.Time
}

// observation is what is kept of a parent's last sync, for the status of its
// ParentKind and for the metrics.
type observation struct {
	// reported is true if the sync came as far as a report, which gives phase, kinds and sample.
	reported bool
	phase    v1alpha1.State
	kinds    []string
	sample   sample
	// partial is true unless the sync saw the whole family.
	partial bool
	// dependsOn has the kinds whose watches bear on the parent. It lacks the
	// declared ones if the declaration was rejected, which may be for one of them.
	dependsOn []schema.GroupKind
	rejected  bool
	failing   bool
	// problem is zero if there is nothing for a user to fix.
	problem problem.Problem
}

func (o *outcome) record(view *family.View, d *decide.Decision) {
	o.wake, o.notBefore = d.Wake, d.NotBefore
	o.partial, o.dependsOn = view.Blind != nil || d.Report == nil, view.DependsOn()
	o.rejected = view.Declared != nil && view.Declared.Err != nil
	if d.Report != nil {
		o.reported, o.phase, o.kinds = true, d.Report.Phase, family.Remembered(*d.Report)
		o.sample = sampleOf(view, d)
	}
	o.note(d.Problem)
}

// note keeps the first problem of a sync.
func (o *outcome) note(p *problem.Problem) {
	if p != nil && o.problem == (problem.Problem{}) {
		o.problem = p.Clipped()
	}
}

// conclude keeps what a sync found. A new problem or failure is logged once,
// however often the sync is retried.
func (c *controller) conclude(parent *index.Object, state *parentState, out *outcome, err error) {
	// A namespace that is being deleted refuses creates, and takes the parent next.
	terminating := apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
	if !terminating {
		out.note(problem.Of(err))
	}
	out.failing = err != nil && !terminating && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err)
	previous := c.parents.observe(state, &out.observation, err != nil)

	log := c.log.WithValues("kind", parent.Kind.Kind, "parent", parent.String())
	switch p := out.problem; {
	case p != problem.Problem{} && p != previous.problem:
		c.recordEvents(parent, plan.Event{Warning: true, Reason: p.Reason, Message: p.Message})
		log.Error(errors.New(p.Message), "A parent needs attention", "reason", p.Reason)
	case out.failing && !previous.failing:
		log.Error(err, "A rebuild failed and will be retried")
	case err != nil:
		log.V(2).Info("Retrying a rebuild", "err", err)
	}
}

func (c *controller) recordEvents(parent *index.Object, events ...plan.Event) {
	for _, event := range events {
		c.events.Record(c.kind.Load().Resource, parent, event.Warning, event.Reason, event.Message)
	}
}

// newWarnings returns those of a decision's warnings that have not been recorded
// yet. One that ends is forgotten, but only a decision with a report shows that.
func (s *parentState) newWarnings(d *decide.Decision) (fresh []plan.Event) {
	for _, warning := range d.Warnings {
		if !slices.Contains(s.warned, warning) {
			fresh = append(fresh, warning)
		}
	}
	if s.warned = append(s.warned, fresh...); d.Report != nil {
		s.warned = d.Warnings
	}
	return fresh
}
