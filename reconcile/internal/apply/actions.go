package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/watch"
)

const (
	// parallelRequests is also the most by which one parent can be ahead of
	// another in the queue of the shared rate limit.
	parallelRequests = 8
	// sendingTime is how long a turn goes on starting requests. What is left
	// is planned again.
	sendingTime = time.Second
)

// inParallel goes on after a failure, and returns the first.
func inParallel[T any](ctx context.Context, work []T, do func(context.Context, T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	deadline := time.Now().Add(sendingTime)
	for _, item := range work {
		if time.Now().After(deadline) {
			break
		}
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

// do turns a failure into a hold, which shows in the status and delays nothing else.
func (t *turn) do(ctx context.Context, a plan.Action) {
	var err error
	switch a.Verb {
	case plan.Release, plan.Delete:
		t.tidy(ctx, a)
	case plan.Create:
		err = t.create(ctx, a)
	case plan.Apply:
		err = t.apply(ctx, a)
	case plan.Inspect:
		if _, err = t.inspect(ctx, a); err == nil {
			t.untroubled(a)
		}
	case plan.Drain:
		err = t.drain(ctx, a)
	}
	if err != nil && ctx.Err() == nil {
		t.failed(a, err)
	}
}

// refusal is an answer of Brood's own that is as certain as the server's.
type refusal struct{ reason, message string }

func (r refusal) Error() string { return r.message }

// refused reports whether a write surely did not happen.
func refused(err error) bool {
	return errors.As(err, &refusal{}) || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsRequestEntityTooLargeError(err) ||
		apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook")
}

// lacksRight tells a refusal by RBAC from one by a quota or an admission policy.
func lacksRight(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ") && strings.Contains(err.Error(), " resource ")
}

func (t *turn) failed(a plan.Action, err error) {
	trouble := t.trouble(a)
	trouble.fail(err, explain(a, err))
	// Until the try is known to be absent, its claim stands and holds a slot.
	if a.Verb == plan.Create && trouble.Reason == reasonInvalid && t.foundAbsent(a) {
		trouble.Until, trouble.Invalid = time.Now().Add(invalidDelay), true
	}
}

// fail keeps quiet about a first failure that may be a passing one.
func (t *trouble) fail(err error, message string) {
	t.failures++
	reason := ""
	switch own := (refusal{}); {
	case errors.As(err, &own):
		reason = own.reason
	case apierrors.IsForbidden(err):
		reason = reasonForbidden
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		reason = reasonInvalid
	case refused(err), t.failures > 1:
		reason = reasonRequestFailed
	}
	t.delay(reason, message)
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok {
		t.Until = t.Until.Add(time.Duration(seconds) * time.Second)
	}
}

// explain leaves out the object's name and the reason, which stand before the
// message and would crowd the cause out of it.
func explain(a plan.Action, err error) string {
	message := err.Error()
	if _, cause, named := strings.Cut(message, strconv.Quote(a.Ref.Name)+" is "); named {
		message = strings.TrimPrefix(strings.TrimPrefix(cause, "invalid: "), "forbidden: ")
	}
	if lacksRight(err) {
		return fmt.Sprintf("an administrator must grant Brood get, create, patch and delete on %s: %s", a.Ref.Kind, message)
	}
	return message
}

func (t *turn) render(a plan.Action) (watch.Resource, *unstructured.Unstructured, error) {
	resource, served := t.catalog.Version(a.Instance.Kind)
	if !served {
		return resource, nil, refusal{reasonUnknownKind, fmt.Sprintf("the server has no kind %s in %s: install its CRD, or correct the template",
			a.Instance.Kind.Kind, a.Instance.Kind.GroupVersion())}
	}
	obj, err := t.declared.Input.Declared.Object(a.Instance, a.Try)
	return resource, obj, err
}

var errNameTaken = refusal{reasonNameTaken, "an object that Brood did not create for this child has the name: delete or rename it, or change metadata.name"}

func (t *turn) create(ctx context.Context, a plan.Action) error {
	resource, obj, err := t.render(a)
	if err == nil {
		obj, err = t.writer.Create(ctx, resource, obj)
	}
	switch {
	case err == nil:
		t.remember(rowOf(resource, obj), true)
	case apierrors.IsAlreadyExists(err), refused(err):
		// Admission comes before the name is looked at, so even a refusal may
		// be due to an earlier create of this try.
		if ours, readErr := t.inspect(ctx, a); !ours {
			if apierrors.IsAlreadyExists(err) {
				return firstOf(readErr, errNameTaken)
			}
			return err
		}
	default:
		return err
	}
	t.untroubled(a)
	return nil
}

func firstOf(err, otherwise error) error {
	if err != nil {
		return err
	}
	return otherwise
}

// inspect reads the action's object live. If it is the instance's own, it gets
// back any label that it has lost, and with that returns to the index.
func (t *turn) inspect(ctx context.Context, a plan.Action) (ours bool, err error) {
	resource, served := t.catalog.Preferred(a.Ref.Kind)
	var live *metav1.PartialObjectMetadata
	// Users may edit a history, so what it names is not taken on trust.
	if served = served && resource.Namespaced; served {
		live, err = t.writer.Metadata(ctx, resource, t.nameOf(a.Ref))
	}
	if !served || apierrors.IsNotFound(err) || err == nil && !a.Matches(rowOf(resource, live), t.parent.UID) {
		t.found(a, plan.Finding{Absent: true})
		return false, nil
	}
	if err != nil {
		return false, err
	}
	labels := a.Key.Labels(t.parent.Kind.Label, t.parent.Name, t.parent.UID, a.Try)
	for key, value := range labels {
		if live.Labels[key] != value {
			if live, err = t.writer.Label(ctx, kube.Target{Resource: resource, NamespacedName: t.nameOf(a.Ref), UID: live.UID}, labels); err != nil {
				return false, err
			}
			break
		}
	}
	t.remember(rowOf(resource, live), true)
	return true, nil
}

func (t *turn) drain(ctx context.Context, a plan.Action) error {
	pods, _ := t.catalog.Preferred(declare.PodKind)
	busy, err := t.writer.Exists(ctx, pods, t.parent.Namespace,
		v1alpha1.LabelInstance+"="+a.Key.ID(t.parent.UID), "status.phase!=Succeeded,status.phase!=Failed")
	if busy {
		t.trouble(a).delay("", "")
	} else if err == nil {
		t.untroubled(a)
		t.found(a, plan.Finding{Drained: true})
	}
	return err
}

func (t *turn) tidy(ctx context.Context, a plan.Action) {
	row, declared := *a.Object, *a.Object.Declared
	row.Declared = &declared
	var err error
	if a.Verb == plan.Release {
		declared.Held, err = false, t.writer.RemoveFinalizer(ctx, targetOf(&row), v1alpha1.FinalizerResult)
	} else {
		row.Deleting, err = true, t.writer.Delete(ctx, targetOf(&row))
	}
	if err == nil {
		t.remember(&row, false)
	}
	if ctx.Err() == nil {
		t.tidied(a, err)
	}
}

// tidied ends or prolongs an object's hold, and announces each new cause once.
func (t *turn) tidied(a plan.Action, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	uid := a.Object.UID
	if err == nil {
		delete(t.untidy, uid)
		return
	}
	if t.untidy[uid] == nil {
		put(&t.untidy, uid, newTrouble(""))
	}
	trouble := t.untidy[uid]
	before := trouble.Reason
	trouble.fail(err, fmt.Sprintf("cannot %s %s: %s", strings.ToLower(string(a.Verb)), a.Ref, explain(a, err)))
	// One Event a turn for each reason, so that the refusal of a whole fan-out floods nothing.
	told := slices.ContainsFunc(t.Events, func(e plan.Event) bool { return e.Reason == trouble.Reason })
	if trouble.Reason != "" && trouble.Reason != before && !told {
		t.Events = append(t.Events, plan.Event{Warning: true, Reason: trouble.Reason, Message: trouble.Message})
	}
}

func (t *turn) nameOf(ref plan.Ref) types.NamespacedName {
	return types.NamespacedName{Namespace: t.parent.Namespace, Name: ref.Name}
}

func targetOf(row *index.Child) kube.Target {
	return kube.Target{Resource: *row.Resource, NamespacedName: types.NamespacedName{Namespace: row.Namespace, Name: row.Name}, UID: row.UID}
}

// rowOf leaves Deleting out with the verdict: a try that has ended and is being
// deleted must not be taken for one that was deleted before its end.
func rowOf(resource watch.Resource, obj metav1.Object) *index.Child {
	return &index.Child{
		Resource: &resource, Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(),
		Created: obj.GetCreationTimestamp().Unix(), Owners: index.OwnersOf(obj), Declared: index.DeclaredOf(obj),
		Verdict: health.Verdict{State: health.Pending, Reason: "Creating", Message: "being created", Nature: health.LongLived},
	}
}
