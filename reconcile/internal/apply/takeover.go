package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// input is what the plan was made from. A hook's parent has no plan, and so adopts nothing by it.
func (r request) input() *plan.Input {
	if r.view.Declared == nil {
		return &plan.Input{Parent: r.view.Parent.UID, Seed: r.view.Parent.UID}
	}
	return &r.view.Declared.Input
}

func (r request) matches(live *liveObject) bool { return r.input().Matches(r.Action, live.row) }

// adoptable takes only the parent's label, or else the instance's, to show whose an object was.
func (r request) adoptable(live *liveObject) bool {
	return r.input().Adoptable(r.Action, live.row) &&
		(family.Includes(r.view.Parent, live) || live.row.Declared.Instance == r.Key.ID(r.input().Seed))
}

// handOver adopts or orphans an object, at a version that is known to allow it.
// A hook's claim was made on the whole object, which the row holds. A declared
// child's row has no version, so that one is read live and decided afresh.
func (r request) handOver(ctx context.Context) result {
	if r.Instance == nil {
		claimed := &liveObject{&metav1.PartialObjectMetadata{}, r.Object}
		if err := json.Unmarshal(r.Object.JSON, claimed.PartialObjectMetadata); err != nil {
			return result{err: err}
		}
		return r.setOwner(ctx, r.Verb, claimed, declare.HookMark())
	}
	r.Key = r.Instance.Key
	live, err := r.read(ctx)
	if live == nil || !r.adoptable(live) {
		return result{err: err}
	}
	taken := r.setOwner(ctx, r.Verb, live, r.identity())
	taken.row = nil // nothing more is planned until the watch shows it
	return taken
}

// setOwner gives an object the parent as its controller, and the labels by which
// it is known. For the verb Orphan it takes both away.
func (r request) setOwner(ctx context.Context, verb plan.Verb, live *liveObject, identity labels.Set) result {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(live.PartialObjectMetadata)
	if err != nil {
		return result{err: err}
	}
	observed, parent := &unstructured.Unstructured{Object: content}, r.view.Parent
	desired := observed.DeepCopy()
	if verb == plan.Orphan {
		desired.SetOwnerReferences(slices.DeleteFunc(desired.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return o.UID == parent.UID }))
		for key := range identity {
			unstructured.RemoveNestedField(desired.Object, "metadata", "labels", key)
		}
	} else {
		desired.SetOwnerReferences(parent.Adopting(desired.GetOwnerReferences()))
		desired.SetLabels(labels.Merge(desired.GetLabels(), identity))
	}
	if r.input().Awaits(r.Action) && !slices.Contains(desired.GetFinalizers(), v1alpha1.FinalizerResult) {
		desired.SetFinalizers(append(desired.GetFinalizers(), v1alpha1.FinalizerResult))
		// The release that took the finalizer gave the TTL, which is to be withheld again.
		if ttl := withheldTTL(rowOf(*live.row.Resource, desired)); ttl != nil {
			observed.Object["spec"], desired.Object["spec"] = map[string]any{"ttlSecondsAfterFinished": *ttl}, map[string]any{}
		}
	}
	done := r.replace(ctx, *live.row.Resource, observed, desired).checkLabels(desired)
	if done.version != "" {
		done.handed = verb
	}
	return done
}

// whyTaken never advises deleting what Brood has made, which may hold a user's data.
func (r request) whyTaken(other *liveObject) string {
	const foreign = "an object that Brood did not create for this child has the name: "
	switch controller, controlled := other.row.Controller(); {
	case r.WhyTaken != nil:
		return r.WhyTaken(other)
	case other.row.Declared.Instance == "":
		return foreign + "delete or rename it, or change metadata.name"
	case controlled && controller.UID == r.view.Parent.UID:
		return foreign + "change metadata.name"
	case controlled:
		return fmt.Sprintf("it belongs to another parent, %s/%s: change metadata.name, or orphan it and set spec.adopt: true", controller.Kind, controller.Name)
	case r.input().Adopt:
		return "it was made for another parent or child, so spec.adopt does not cover it: change metadata.name"
	}
	return "an earlier parent has left it: set spec.adopt: true to take it over, or change metadata.name"
}

// announcements returns an Event for the objects that were adopted, and one for those released.
func announcements(actions []plan.Action, results []result) (events []plan.Event) {
	const mostNamed = 5
	for _, news := range []struct {
		verb           plan.Verb
		reason, format string
	}{
		{plan.Adopt, problem.ReasonAdopted, "took over %s"},
		{plan.Orphan, problem.ReasonOrphaned, "released %s, which the selector no longer matches"},
	} {
		var names []string
		for i, r := range results {
			if r.handed == news.verb {
				names = append(names, actions[i].Ref.String())
			}
		}
		list := strings.Join(names[:min(len(names), mostNamed)], ", ")
		if len(names) > mostNamed {
			list += fmt.Sprintf(" and %d more", len(names)-mostNamed)
		}
		if list != "" {
			events = append(events, plan.Event{Reason: news.reason, Message: fmt.Sprintf(news.format, list)})
		}
	}
	return events
}
