package apply

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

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
			if actions[i].Verb == news.verb && r.version != "" {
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
