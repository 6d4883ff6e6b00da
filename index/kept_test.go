package index

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/watch"
)

func keeping(kind, fields string) *Projection {
	return &Projection{Resource: watch.Resource{Version: "v1", Kind: kind}, Label: "l", Keep: fieldset.Parse(fields)}
}

func keptPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "a", CreationTimestamp: metav1.NewTime(time.Unix(1e9, 0)), Labels: map[string]string{"l": "web"}},
		Spec: corev1.PodSpec{Priority: new(int32(0)), Containers: []corev1.Container{{
			Name:           "main",
			Resources:      corev1.ResourceRequirements{Limits: corev1.ResourceList{"cpu": resource.MustParse("0.5")}},
			ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(80)}}},
		}}},
		Status: corev1.PodStatus{PodIP: "10.0.0.1", ContainerStatuses: []corev1.ContainerStatus{{Name: "main"}}},
	}
}

func TestTypedAndWholeObjectsKeepTheSameFields(t *testing.T) {
	for fields, want := range map[string]string{
		`{"fields":{"kind":{},"status":{"fields":{"podIP":{"whole":true},"hostIP":{},"nope":{}}}}}`:      `{"kind":"Pod","status":{"podIP":"10.0.0.1"}}`,
		`{"fields":{"metadata":{"fields":{"creationTimestamp":{},"labels":{},"deletionTimestamp":{}}}}}`: `{"metadata":{"creationTimestamp":"2001-09-09T01:46:40Z","labels":{}}}`,
		`{"fields":{"status":{"fields":{"containerStatuses":{"each":{"fields":{"ready":{}}}}}}}}`:        `{"status":{"containerStatuses":[{"ready":false}]}}`,
		`{"fields":{"spec":{"each":{}}}}`: `{"spec":{"containers":[],"priority":0}}`,
		`{"fields":{"spec":{"fields":{"containers":{"whole":true}}}}}`: `{"spec":{"containers":[{"name":"main",` +
			`"readinessProbe":{"tcpSocket":{"port":80}},"resources":{"limits":{"cpu":"500m"}}}]}}`,
	} {
		p := keeping("Pod", fields)
		if form := p.Spec("").Form; form != watch.Typed {
			t.Errorf("Pods travel in form %d", form)
		}
		whole, err := runtime.DefaultUnstructuredConverter.ToUnstructured(keptPod())
		if err != nil {
			t.Fatal(err)
		}
		for _, obj := range []watch.Object{keptPod(), &unstructured.Unstructured{Object: whole}} {
			if got := p.Child(obj).Kept.JSON; got != want {
				t.Errorf("%s of a %T: got %s, want %s", fields, obj, got, want)
			}
		}
	}
}

func TestOnlyANamedFieldChangesARow(t *testing.T) {
	p, pod := keeping("Pod", `{"fields":{"status":{"fields":{"podIP":{}}}}}`), keptPod()
	before := p.Child(pod)
	if pod.Status.HostIP, pod.ResourceVersion = "10.1.0.1", "2"; !before.Equal(p.Child(pod)) {
		t.Error("a field that is not named changed the row")
	}
	if pod.Status.PodIP = "10.0.0.2"; before.Equal(p.Child(pod)) {
		t.Error("a named field did not change the row")
	}
	if pod.Status.PodIP = strings.Repeat("x", MaxKeptBytes); *p.Child(pod).Kept != (Kept{TooLarge: true}) {
		t.Error("fields past the limit are kept")
	}
}

func TestOfASecretOnlyMetadataWithoutAnnotationsIsKept(t *testing.T) {
	p := keeping("Secret", `{"whole":true}`)
	if form := p.Spec("").Form; form != watch.Metadata {
		t.Errorf("Secrets travel in form %d", form)
	}
	for _, obj := range []watch.Object{&metav1.PartialObjectMetadata{}, &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{"key": "c2VjcmV0"}}}} {
		obj.SetName("a")
		obj.SetAnnotations(map[string]string{"brood.dev/note": "secret"})
		if got, want := p.Child(obj).Kept.JSON, `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}`; got != want {
			t.Errorf("of a %T: got %s, want %s", obj, got, want)
		}
	}
}
