package write

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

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
func (w *Writer) NewRecorder(ctx context.Context) *Recorder {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{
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
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: w.events})
	return &Recorder{
		broadcaster: broadcaster,
		recorder:    broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: FieldManager}),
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

// Stop ends the sending.
func (r *Recorder) Stop() {
	r.broadcaster.Shutdown()
}
