package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// Field numbers, from the .proto files of k8s.io/api and k8s.io/apimachinery.
const (
	envelopeRaw                         = 2
	listMetadata, listItem              = 1, 2
	listVersion                         = 2
	eventObject, extensionRaw           = 2, 1
	podMetadata, podStatus              = 1, 3
	metaName, metaNamespace, metaLabels = 1, 3, 11
	entryKey, entryValue                = 1, 2
	statusPhase                         = 1
)

// magicLength is that of the "k8s\x00" before each envelope.
const magicLength = 4

type pod struct {
	namespace, name, parent string
	phase                   corev1.PodPhase
}

func (f *floor) pods() *rest.Request {
	return f.client.Get().AbsPath("/api/v1/pods").Param("labelSelector", f.Label).SetHeader("Accept", runtime.ContentTypeProtobuf)
}

// listPods decodes each Pod as it arrives.
func (f *floor) listPods(ctx context.Context) (pods []pod, version string, err error) {
	body, err := f.pods().Stream(ctx)
	if err != nil {
		return nil, "", err
	}
	defer body.Close()
	r := &reader{Reader: bufio.NewReaderSize(body, readBuffer)}
	r.take(magicLength)
	r.field() // the list's kind
	r.header()
	for number, value := r.field(); r.err == nil; number, value = r.field() {
		switch number {
		case listMetadata:
			version = string(at(value, listVersion))
		case listItem:
			pods = append(pods, f.decode(value))
		}
	}
	if !errors.Is(r.err, io.EOF) {
		return nil, "", r.err
	}
	return pods, version, nil
}

func (f *floor) watchPods(ctx context.Context, version string) error {
	body, err := f.pods().Param("watch", "true").Param("resourceVersion", version).Stream(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	r := &reader{Reader: bufio.NewReaderSize(body, readBuffer)}
	for {
		event := r.take(uint64(binary.BigEndian.Uint32(r.take(4))))
		if r.err != nil {
			return r.err
		}
		f.note(f.decode(at(at(event, eventObject, extensionRaw)[magicLength:], envelopeRaw)))
	}
}

func (f *floor) decode(message []byte) (p pod) {
	p.phase = corev1.PodPhase(at(message, podStatus, statusPhase))
	for number, value := range fields(at(message, podMetadata)) {
		switch {
		case number == metaName:
			p.name = string(value)
		case number == metaNamespace:
			p.namespace = string(value)
		case number == metaLabels && string(at(value, entryKey)) == f.Label:
			p.parent = string(at(value, entryValue))
		}
	}
	return p
}

// fields returns the strings and messages in a message.
func fields(message []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for rest := message; ; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			if value, _ := protowire.ConsumeBytes(rest[protowire.SizeTag(number):]); kind == protowire.BytesType && !yield(number, value) {
				return
			}
			rest = rest[size:]
		}
	}
}

// at returns the value at a path of field numbers, or nil.
func at(message []byte, path ...protowire.Number) []byte {
	if len(path) == 0 {
		return message
	}
	for number, value := range fields(message) {
		if number == path[0] {
			return at(value, path[1:]...)
		}
	}
	return nil
}

// reader keeps its first error. What it returns is valid until the next call.
type reader struct {
	*bufio.Reader
	buffer []byte
	err    error
}

func (r *reader) take(size uint64) []byte {
	r.buffer = slices.Grow(r.buffer[:0], int(size))[:size]
	if r.err == nil {
		_, r.err = io.ReadFull(r, r.buffer)
	}
	return r.buffer
}

func (r *reader) varint() (value uint64) {
	if r.err == nil {
		value, r.err = binary.ReadUvarint(r)
	}
	return value
}

// header reads up to the start of a string or a message.
func (r *reader) header() (number protowire.Number, size uint64) {
	number, _ = protowire.DecodeTag(r.varint())
	return number, r.varint()
}

func (r *reader) field() (protowire.Number, []byte) {
	number, size := r.header()
	return number, r.take(size)
}
