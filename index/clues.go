package index

import (
	"bytes"
	"iter"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

var (
	pods   = schema.GroupKind{Kind: "Pod"}
	claims = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	jobs   = schema.GroupKind{Group: "batch", Kind: "Job"}
)

// Clues help to find the cause of an object's trouble. Only an object that is
// Pending or Degraded has them, or a running Job with Pods that are not ready.
type Clues struct {
	// Progress is when the object last moved on, in Unix seconds. An Event from before that is outdated.
	Progress int64 `json:",omitempty"`
	// Claims are those that a Pod without a node may be waiting for.
	Claims []string `json:",omitempty"`
	// Idle says that none of a running Job's Pods is ready.
	Idle bool `json:",omitempty"`
}

func (c *Clues) equal(o *Clues) bool {
	return c == o || c != nil && o != nil && c.Progress == o.Progress && c.Idle == o.Idle && slices.Equal(c.Claims, o.Claims)
}

func cluesOf(kind schema.GroupKind, obj watch.Object, state health.State) *Clues {
	switch {
	case state == health.Running && kind == jobs:
		status := typed[batchv1.Job](obj).Status
		if status.Ready != nil && *status.Ready < status.Active {
			return &Clues{Idle: *status.Ready == 0}
		}
		return nil
	case state != health.Pending && state != health.Degraded:
		return nil
	case kind == pods:
		return podClues(typed[corev1.Pod](obj))
	}
	return &Clues{Progress: max(lastWrite(kind, obj), lastTransition(obj))}
}

// typed returns an object as its k8s.io/api type. What is malformed gives no clues.
func typed[T any](obj watch.Object) *T {
	if as, ok := any(obj).(*T); ok {
		return as
	}
	as := new(T)
	if u, ok := obj.(*unstructured.Unstructured); ok {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, as)
	}
	return as
}

func podClues(pod *corev1.Pod) *Clues {
	clues := &Clues{}
	for _, c := range pod.Status.Conditions {
		clues.Progress = max(clues.Progress, transition(c.LastTransitionTime.Time, c.Status == corev1.ConditionTrue))
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c.State.Running != nil {
			clues.Progress = max(clues.Progress, c.State.Running.StartedAt.Unix())
		}
	}
	if pod.Spec.NodeName != "" {
		return clues
	}
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			clues.Claims = append(clues.Claims, claim.ClaimName)
		} else if volume.Ephemeral != nil {
			clues.Claims = append(clues.Claims, pod.Name+"-"+volume.Name)
		}
	}
	return clues
}

// transition dates a condition that is not true a second early: whoever sets one
// often sends the Event that tells why just before.
func transition(at time.Time, isTrue bool) int64 {
	if isTrue {
		return at.Unix()
	}
	return at.Unix() - 1
}

func lastTransition(obj watch.Object) (last int64) {
	u, ok := obj.(*unstructured.Unstructured)
	if !ok {
		return 0
	}
	found, _, _ := unstructured.NestedFieldNoCopy(u.Object, "status", "conditions")
	conditions, _ := found.([]any)
	for _, entry := range conditions {
		condition, _ := entry.(map[string]any)
		text, _ := condition["lastTransitionTime"].(string)
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			last = max(last, transition(at, condition["status"] == string(metav1.ConditionTrue)))
		}
	}
	return last
}

// lastWrite returns when the spec was last edited. For Kubernetes' own workloads
// a write of the status counts too: they have no heartbeat, and often no condition.
func lastWrite(kind schema.GroupKind, obj metav1.Object) (last int64) {
	workload := kind.Group == "apps" || kind == jobs || kind == schema.GroupKind{Kind: "ReplicationController"}
	for _, entry := range obj.GetManagedFields() {
		counts := workload
		if entry.Subresource == "" {
			counts = obj.GetGeneration() > 1 && entry.FieldsV1 != nil && namesSpec(entry.FieldsV1)
		}
		if counts && entry.Time != nil {
			last = max(last, entry.Time.Unix())
		}
	}
	return last
}

func namesSpec(fields *metav1.FieldsV1) bool {
	raw, _ := fields.MarshalJSON()
	return bytes.Contains(raw, []byte(`"f:spec"`))
}

// cause makes the row of an object that may explain a workload, or none. A Pod
// or a claim does so by its own trouble. Other kinds lead from a workload to its Pods.
func (p *Projection) cause(obj watch.Object) Row {
	kind, controller := p.Resource.GroupKind(), metav1.GetControllerOfNoCopy(obj)
	if controller == nil && kind != claims || obj.GetDeletionTimestamp() != nil {
		return nil
	}
	child := p.Child(obj)
	troubled := child.State == health.Pending || child.State == health.Degraded || child.Probation.Until > 0
	if child.Replaced || child.State == health.Succeeded || child.State == health.Failed || !troubled && (kind == pods || kind == claims) {
		return nil
	}
	child.Parent, child.Declared = ParentRef{Label: ForCauses, Value: ClaimTerm(child.Name), Namespace: child.Namespace}, nil
	if kind != claims {
		child.Parent.Value = OwnerTerm(controller.UID)
	}
	return child
}

// ClaimTerm returns the term of a claim, which Pods know by its name.
func ClaimTerm(name string) string { return "claim " + name }

// Causes returns the rows that are kept for causes under an [OwnerTerm] or a [ClaimTerm].
func (s Snapshot) Causes(namespace, term string) iter.Seq[*Child] {
	return s.Children(ParentRef{Label: ForCauses, Value: term, Namespace: namespace})
}
