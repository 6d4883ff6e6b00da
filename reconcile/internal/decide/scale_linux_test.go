package decide_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	goruntime "runtime"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"brood.dev/brood/index"
	"brood.dev/brood/index/gcpace"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

const (
	manyParents  = 20_000
	childrenEach = 50
	// The recorded event has these in place of the numbers of its parent and its Pod.
	parentMark, podMark = "PPPPPPP", "CCCCCCC"
)

// BenchmarkMillionChildren plays a streamed list through the real client,
// projection and index, and then decides every status. Run it alone, with
// -benchtime 1x: the peak of memory is that of the whole process.
func BenchmarkMillionChildren(b *testing.B) {
	gcpace.Start()
	pods := watch.Resource{Version: "v1", Kind: "Pod", Plural: "pods", Namespaced: true, HasStatus: true}
	program, _ := parentkind.Compile(nil)
	kind := &parentkind.Kind{Program: program, Binding: parentkind.Binding{
		Resource: watch.GuessResource(parentkind.Builtin), Label: v1alpha1.LabelParent, Watched: map[schema.GroupKind]bool{pods.GroupKind(): true},
	}}
	kind.Resource.Namespaced = true
	client, err := watch.NewClient(&rest.Config{Host: "http://recording.invalid", Transport: recording{b}})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		rows, listed := index.New(), make(chan struct{})
		watches := watch.NewSet(client, func(event index.Event) {
			if rows.Apply(event) && event.State == watch.Live {
				close(listed)
			}
		})
		watches.Update(b.Context(), []watch.Spec[index.Row]{(&index.Projection{Resource: pods, Label: kind.Label}).Spec("")})
		for i := range manyParents {
			parent := &watch.RawObject{}
			parent.SetGroupVersionKind(parentkind.Builtin)
			parent.Namespace, parent.Name, parent.UID = "default", fmt.Sprintf("parent-%07d", i), types.UID(fmt.Sprint(i))
			rows.Apply(index.Put(index.NewObject(parent)))
		}
		<-listed

		began, decider := time.Now(), decide.New(kind, decide.Options{})
		world := family.World{Snapshot: rows.Snapshot(), Kinds: []*parentkind.Kind{kind}, Now: began}
		var running int32
		for obj := range world.Objects(kind.Resource.GroupKind()) {
			parent, err := world.Read(kind, obj)
			if err != nil {
				b.Fatal(err)
			}
			running += decider.Decide(b.Context(), decide.Input{View: world.View(parent, nil), Memory: &decide.Memory{}}).Report.Counts.Running
		}
		if running != manyParents*childrenEach {
			b.Fatalf("the statuses count %d running children", running)
		}
		b.ReportMetric(time.Since(began).Seconds(), "s-to-decide")
		reportMemory(b)
		watches.Stop()
		goruntime.KeepAlive(rows)
	}
}

func reportMemory(b *testing.B) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.HeapAlloc)/(manyParents*childrenEach), "live-B/child")
}

// recording answers a watch with every Pod and the end of the list, and then stays silent.
type recording struct{ *testing.B }

func (r recording) RoundTrip(request *http.Request) (*http.Response, error) {
	recorded := r.frame(apiwatch.Added, runningPod())
	end := r.frame(apiwatch.Bookmark, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		ResourceVersion: "2", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"},
	}})
	body, sink := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(sink, 64<<10)
		for i := range manyParents * childrenEach {
			event := bytes.ReplaceAll(recorded, []byte(podMark), fmt.Appendf(nil, "%07d", i))
			_, _ = out.Write(bytes.ReplaceAll(event, []byte(parentMark), fmt.Appendf(nil, "%07d", i/childrenEach)))
		}
		_, _ = out.Write(end)
		_ = out.Flush()
	}()
	return &http.Response{
		StatusCode: http.StatusOK, Request: request, Body: body,
		Header: http.Header{"Content-Type": {runtime.ContentTypeProtobuf + ";stream=watch"}},
	}, nil
}

func (r recording) frame(eventType apiwatch.EventType, pod *corev1.Pod) []byte {
	pod.APIVersion, pod.Kind = "v1", "Pod"
	object, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), pod)
	if err != nil {
		r.Error(err)
	}
	event, _ := (&metav1.WatchEvent{Type: string(eventType), Object: runtime.RawExtension{Raw: object}}).Marshal()
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event...)
}

func runningPod() *corev1.Pod {
	now := metav1.Now()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: "worker-546d4b659c-" + podMark, UID: "6f1c2b0e-93d4-4a57-b1e8-5c0a7" + podMark, ResourceVersion: "1", CreationTimestamp: now,
			Labels: map[string]string{v1alpha1.LabelParent: "parent-" + parentMark, "app.kubernetes.io/name": "worker"},
		},
		Spec: corev1.PodSpec{NodeName: "node-17", RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main", Image: "worker:1.4.2"}}},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, StartTime: &now,
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: now}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "main", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}}},
		},
	}
}
