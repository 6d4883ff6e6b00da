package apply

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
)

// put sends an object that was worked out from its row. If the row was stale the
// server refuses, and the watch brings another sync.
func (r request) put(ctx context.Context) result {
	resource, desired, err := r.render()
	var observed *unstructured.Unstructured
	if err == nil && r.Object != nil {
		observed = &unstructured.Unstructured{}
		err = utiljson.Unmarshal(r.Object.JSON, &observed.Object)
	}
	if err != nil {
		return result{err: err}
	}
	stored, err := r.server.Put(ctx, resource, observed, desired)
	switch {
	case apierrors.IsAlreadyExists(err):
		return r.nameTaken(ctx)
	case observed != nil && (apierrors.IsConflict(err) || apierrors.IsNotFound(err)):
		return result{}
	case err != nil:
		return result{err: err}
	case rowOf(resource, stored).Declared.Child != rowOf(resource, desired).Declared.Child:
		return result{err: errLabelsRemoved}
	case observed != nil && stored.GetResourceVersion() == observed.GetResourceVersion():
		return result{}
	}
	return result{version: stored.GetResourceVersion(), rival: unknownRival}
}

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

// adopt decides on a declared child afresh, from a live read. A hook's comes as it is to be.
func (r request) adopt(ctx context.Context) result {
	if r.Desired != nil {
		return r.put(ctx)
	}
	r.Key = r.Instance.Key
	live, err := r.read(ctx)
	if live == nil || !r.adoptable(live) {
		return result{err: err}
	}
	taken := r.takeOver(ctx, live)
	taken.row = nil // nothing more is planned until the watch shows it
	return taken
}

func (r request) takeOver(ctx context.Context, live *liveObject) result {
	live.SetOwnerReferences(r.view.Parent.Adopting(live.GetOwnerReferences()))
	live.SetLabels(labels.Merge(live.GetLabels(), r.identity()))
	if r.input().Awaits(r.Action) && !live.row.Declared.Held {
		live.SetFinalizers(append(live.GetFinalizers(), v1alpha1.FinalizerResult))
	}
	stored, err := r.server.Adopt(ctx, *live.row.Resource, live)
	if err != nil {
		return result{err: err}
	}
	return result{row: rowOf(*live.row.Resource, stored), exists: true, adopted: true}
}

// whyTaken never advises deleting what Brood has made, which may hold a user's data.
func (r request) whyTaken(other *liveObject) string {
	const foreign = "an object that Brood did not create for this "
	var controller index.Owner
	var controlled bool
	if other != nil {
		controller, controlled = other.row.Controller()
	}
	switch compatible := r.view.Parent.Kind.Compatible(); {
	case compatible && controlled:
		return fmt.Sprintf("it belongs to %s/%s: have the hook choose another name", controller.Kind, controller.Name)
	case compatible:
		selector, _ := r.view.Parent.ClaimSelector() // without one there is no action
		return fmt.Sprintf("an object with no controller has the name: to have it adopted, give it labels that match %s", selector)
	case r.Desired != nil:
		return foreign + "parent has the name: delete it, or give it the parent's label; if Metacontroller made it, set spec.hook.compatibility"
	case other == nil || other.row.Declared.Instance == "":
		return foreign + "child has the name: delete or rename it, or change metadata.name"
	case controlled && controller.UID == r.view.Parent.UID:
		return foreign + "child has the name: change metadata.name"
	case controlled:
		return fmt.Sprintf("it belongs to another parent, %s/%s: change metadata.name, or orphan it and set spec.adopt: true", controller.Kind, controller.Name)
	case r.input().Adopt:
		return "it was made for another parent or child, so spec.adopt does not cover it: change metadata.name"
	}
	return "an earlier parent has left it: set spec.adopt: true to take it over, or change metadata.name"
}

// controls reports whether an object is the parent's by Metacontroller's rules,
// under which it does not matter who created it.
func (r request) controls(live *liveObject) bool {
	controller, _ := live.row.Controller()
	return r.view.Parent.Kind.Compatible() && controller.UID == r.view.Parent.UID
}

// announcements returns an Event for the objects that were adopted, and one for those let go.
func announcements(actions []plan.Action, results []result) (events []plan.Event) {
	const mostNamed = 5
	for _, news := range []struct {
		verb           plan.Verb
		reason, format string
	}{
		{plan.Adopt, problem.ReasonAdopted, "took over %s"},
		{plan.Orphan, problem.ReasonOrphaned, "let go of %s, which the selector no longer matches"},
	} {
		var names []string
		for i, r := range results {
			if actions[i].Verb == news.verb && r.version != "" || r.adopted && news.verb == plan.Adopt {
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
