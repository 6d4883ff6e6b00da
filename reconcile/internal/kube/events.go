package kube

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"

	"brood.dev/brood/index"
	"brood.dev/brood/watch"
)

// Recorder sends Events in the background. They are news, not state: those
// still queued at a crash, or beyond the queue's length, are lost.
type Recorder struct {
	broadcaster record.EventBroadcaster
	recorder    record.EventRecorder
}

// NewRecorder returns a Recorder that works until Stop.
func (c *Client) NewRecorder(ctx context.Context) *Recorder {
	// The broadcaster would log each attempt, with the whole Event.
	quiet := klog.NewContext(ctx, klog.Logger{})
	broadcaster := record.NewBroadcaster(record.WithContext(quiet), record.WithCorrelatorOptions(record.CorrelatorOptions{
		// The defaults silence an object after 25 Events and merge those that
		// share a reason, as the steps of any graph do.
		BurstSize: 500,
		QPS:       1,
		KeyFunc: func(event *corev1.Event) (string, string) {
			group, message := record.EventAggregatorByReasonFunc(event)
			return group + message, message
		},
		LRUCacheSize: 1024,
	}))
	broadcaster.StartRecordingToSink(&sink{ctx: ctx, events: c.events})
	return &Recorder{
		broadcaster: broadcaster,
		recorder:    broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: fieldManager}),
	}
}

// Record queues an Event about an object.
func (r *Recorder) Record(resource watch.Resource, obj *index.Object, warning bool, reason, message string) {
	eventType := corev1.EventTypeNormal
	if warning {
		eventType = corev1.EventTypeWarning
	}
	r.recorder.Event(&corev1.ObjectReference{
		APIVersion: resource.APIVersion(), Kind: resource.Kind, Namespace: obj.Namespace, Name: obj.Name, UID: obj.UID,
	}, eventType, reason, message)
}

// Warnings lists the Warning Events that Brood has recorded about an object.
func (c *Client) Warnings(ctx context.Context, obj *index.Object) ([]corev1.Event, error) {
	selector := fields.Set{"involvedObject.uid": string(obj.UID), "type": corev1.EventTypeWarning, "source": fieldManager}
	list, err := c.children.Resource(corev1.SchemeGroupVersion.WithResource("events")).
		Namespace(cmp.Or(obj.Namespace, metav1.NamespaceDefault)).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	var events corev1.EventList
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &events)
	return events.Items, err
}

// Stop ends the sending.
func (r *Recorder) Stop() {
	r.broadcaster.Shutdown()
}

// sink sends nothing once its context has ended, and logs the first of a run of
// failures. One goroutine calls it.
type sink struct {
	ctx     context.Context // client-go's EventSink takes none
	events  typedcorev1.EventInterface
	failing bool
}

func (s *sink) Create(event *corev1.Event) (*corev1.Event, error) {
	return s.tell(s.events.CreateWithEventNamespaceWithContext(s.ctx, event))
}

func (s *sink) Update(event *corev1.Event) (*corev1.Event, error) {
	return s.tell(s.events.UpdateWithEventNamespaceWithContext(s.ctx, event))
}

func (s *sink) Patch(event *corev1.Event, patch []byte) (*corev1.Event, error) {
	return s.tell(s.events.PatchWithEventNamespaceWithContext(s.ctx, event, patch))
}

func (s *sink) tell(stored *corev1.Event, err error) (*corev1.Event, error) {
	if s.ctx.Err() != nil || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return stored, err
	}
	if err != nil && !s.failing {
		klog.FromContext(s.ctx).Error(err, "Cannot record Events")
	}
	s.failing = err != nil
	return stored, err
}
