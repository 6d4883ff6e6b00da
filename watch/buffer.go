package watch

import (
	"bufio"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

const watchBuffer = 64 << 10

// bufferedCodecs read a watch in large pieces. Read event by event, HTTP/2 answers
// nearly each with a window update, which costs both ends a system call.
type bufferedCodecs struct {
	runtime.NegotiatedSerializer
}

func (c bufferedCodecs) SupportedMediaTypes() []runtime.SerializerInfo {
	types := slices.Clone(c.NegotiatedSerializer.SupportedMediaTypes())
	for i, info := range types {
		if info.StreamSerializer != nil {
			stream := *info.StreamSerializer
			stream.Framer = bufferedFramer{stream.Framer}
			types[i].StreamSerializer = &stream
		}
	}
	return types
}

type bufferedFramer struct {
	runtime.Framer
}

func (f bufferedFramer) NewFrameReader(body io.ReadCloser) io.ReadCloser {
	return f.Framer.NewFrameReader(struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(body, watchBuffer), body})
}
