package watch

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
)

const watchBuffer = 64 << 10

// protobufCodecs are client-go's, less a system call and two copies for each object
// of a watch. The copies would be a third of all garbage at a start.
type protobufCodecs struct {
	runtime.NegotiatedSerializer
}

func (c protobufCodecs) SupportedMediaTypes() []runtime.SerializerInfo {
	types := slices.Clone(c.NegotiatedSerializer.SupportedMediaTypes())
	for i, info := range types {
		if info.MediaType == runtime.ContentTypeProtobuf {
			stream := info.StreamSerializer
			types[i].Serializer = objectCodec{info.Serializer}
			types[i].StreamSerializer = &runtime.StreamSerializerInfo{Serializer: eventCodec{stream.Serializer}, Framer: bufferedFramer{stream.Framer}}
		}
	}
	return types
}

// bufferedFramer reads a watch in large pieces. Read event by event, HTTP/2 answers
// nearly each with a window update, which costs both ends a system call.
type bufferedFramer struct {
	runtime.Framer
}

func (f bufferedFramer) NewFrameReader(body io.ReadCloser) io.ReadCloser {
	return f.Framer.NewFrameReader(struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(body, watchBuffer), body})
}

// eventCodec leaves an event's object in the frame, which client-go decodes before it reads the next.
type eventCodec struct {
	runtime.Serializer
}

func (eventCodec) Decode(data []byte, _ *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	eventType, extension, err := firstTwoFields(data)
	object, _, objectErr := firstTwoFields(extension)
	*into.(*metav1.WatchEvent) = metav1.WatchEvent{Type: string(eventType), Object: runtime.RawExtension{Raw: object}}
	return into, nil, cmp.Or(err, objectErr)
}

// objectCodec decodes an object where it lies in its envelope, a runtime.Unknown.
type objectCodec struct {
	runtime.Serializer
}

var (
	envelopePrefix = []byte("k8s\x00")
	bareCodec      = protobuf.NewRawSerializer(scheme.Scheme, scheme.Scheme)
)

func (objectCodec) Decode(data []byte, _ *schema.GroupVersionKind, _ runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	typeMeta, object, err := firstTwoFields(bytes.TrimPrefix(data, envelopePrefix))
	apiVersion, name, typeErr := firstTwoFields(typeMeta)
	kind := schema.FromAPIVersionAndKind(string(apiVersion), string(name))
	into, kindErr := scheme.Scheme.New(kind)
	if err := cmp.Or(err, typeErr, kindErr); err != nil {
		return nil, nil, err
	}
	return bareCodec.Decode(object, &kind, into)
}

// firstTwoFields returns the strings or messages that have the numbers 1 and 2 in a message, uncopied.
func firstTwoFields(message []byte) (first, second []byte, _ error) {
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, nil, protowire.ParseError(size)
		}
		switch value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):size]); {
		case wireType == protowire.BytesType && number == 1:
			first = value
		case wireType == protowire.BytesType && number == 2:
			second = value
		}
		message = message[size:]
	}
	return first, second, nil
}
