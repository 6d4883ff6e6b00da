package watch

import (
	"bytes"
	"io"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"
	"sigs.k8s.io/randfill"
)

func TestProtobufWatchDecodesAsClientGoDoes(t *testing.T) {
	stock := scheme.Codecs.WithoutConversion()
	info, _ := runtime.SerializerInfoForMediaType(stock.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	var wire bytes.Buffer
	events := restwatch.NewEncoder(streaming.NewEncoder(info.StreamSerializer.NewFrameWriter(&wire), info.StreamSerializer.Serializer),
		stock.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion))
	sent := []apiwatch.Event{{Type: apiwatch.Error, Object: &metav1.Status{Code: 410}}}
	for seed := range int64(20) {
		pod := &corev1.Pod{}
		randfill.NewWithSeed(seed).NumElements(0, 2).Fill(pod)
		sent = append(sent, apiwatch.Event{Type: apiwatch.Added, Object: pod})
	}
	for _, event := range sent {
		if err := events.Encode(&event); err != nil {
			t.Fatal(err)
		}
	}

	// All are read before any is compared, so that one which kept part of its frame would differ.
	read := func(codecs runtime.NegotiatedSerializer) (all []apiwatch.Event) {
		objects, frames, framer, _ := runtime.NewClientNegotiator(codecs, corev1.SchemeGroupVersion).StreamDecoder(runtime.ContentTypeProtobuf, nil)
		decoder := restwatch.NewDecoder(streaming.NewDecoder(framer.NewFrameReader(io.NopCloser(bytes.NewReader(wire.Bytes()))), frames), objects)
		for range sent {
			eventType, obj, err := decoder.Decode()
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, apiwatch.Event{Type: eventType, Object: obj})
		}
		return all
	}
	if !reflect.DeepEqual(read(protobufCodecs{stock}), read(stock)) {
		t.Error("the events differ")
	}
}

// Taken for an empty one, such a list would delete every child.
func TestProtobufListThatIsCutShortIsAnError(t *testing.T) {
	list := &corev1.PodList{Items: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "a"}}}}
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	data, err := runtime.Encode(scheme.Codecs.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), list)
	if err != nil {
		t.Fatal(err)
	}
	for size := range len(data) + 1 {
		obj, err := runtime.Decode(objectCodec{}, data[:size])
		if got, _ := obj.(*corev1.PodList); err == nil && len(got.Items) != 1 || err != nil && size == len(data) {
			t.Errorf("%d of %d bytes gave %v, %v", size, len(data), obj, err)
		}
	}
}
