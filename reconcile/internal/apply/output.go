package apply

import (
	"context"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

// readOutput asks the server's cache first, which is much the quicker. A Pod that
// has succeeded no longer changes, so only its absence needs a consistent read.
func (r request) readOutput(ctx context.Context) (answer result) {
	for _, cached := range []bool{true, false} {
		pods, err := r.server.SucceededPods(ctx, r.view.Parent.Namespace, v1alpha1.LabelInstance+"="+r.Instance.ID, cached)
		if err != nil {
			return result{err: err}
		}
		if answer.found = plan.OutputOf(r.Ref, pods); answer.found.NoOutput != v1alpha1.OutputLost {
			break
		}
	}
	return answer
}

// ReleaseTry lets go of an object that has the finalizer of a try, even if its controller awaits it.
func ReleaseTry(ctx context.Context, server Server, resource watch.Resource, obj metav1.Object) error {
	return release(ctx, server, rowOf(resource, obj))
}

// release gives a try the TTL that was withheld from it, and removes its finalizer.
func release(ctx context.Context, server Server, try *index.Child) error {
	controller, _ := try.Controller()
	return server.ReleaseTry(ctx, targetOf(try), controller.UID, withheldTTL(try))
}

// withheldTTL returns the TTL that a Job is to get at its release, or nil.
func withheldTTL(try *index.Child) *int64 {
	seconds, err := strconv.ParseInt(try.Declared.WithheldTTL, 10, 32)
	if err != nil || try.Deleting || plan.RefOf(try).Kind != declare.JobKind {
		return nil
	}
	return &seconds
}
