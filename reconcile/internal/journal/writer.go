package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// Writer applies events to an index and records them in the same order. When
// the file is full it becomes FILE.1, and a new one begins.
//
// A journal must never harm what it records: after an error it says so once,
// and only applies events from then on.
type Writer struct {
	path    string
	maxSize int64
	index   *index.Index
	failed  func(error)

	mu    sync.Mutex
	file  *os.File // nil once closed or failed
	size  int64
	kinds []*parentkind.Kind
}

// Open appends to the journal at path, for an index that is still empty.
func Open(path string, maxSize int64, ix *index.Index, failed func(error)) (*Writer, error) {
	// It will be renamed, which must not happen to a device or a link to one.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write the journal: %s is no regular file: give the path of one", path)
	}
	w := &Writer{path: path, maxSize: maxSize, index: ix, failed: failed}
	if err := w.begin(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot write the journal: %w: give a path in a folder that exists and is writable", err), w.Close())
	}
	return w, nil
}

// Apply is the index's.
func (w *Writer) Apply(event index.Event) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := w.index.Apply(event)
	if w.file != nil {
		w.record(eventLine(event))
	}
	return changed
}

// SetKinds records the kinds of parent.
func (w *Writer) SetKinds(kinds []*parentkind.Kind) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.kinds = kinds; w.file != nil {
		w.record(kindsLine(kinds))
	}
}

// Close ends the recording.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.close()
}

func (w *Writer) close() error {
	if w.file == nil {
		return nil
	}
	file := w.file
	w.file = nil
	return file.Close()
}

// record comes after the change that it tells of, so a new file has it already.
func (w *Writer) record(l line) {
	err := w.append(w.file, l)
	if errors.Is(err, errFull) {
		err = w.rotate()
	}
	if err != nil {
		w.failed(errors.Join(err, w.close()))
	}
}

var errFull = errors.New("the index alone fills most of the journal: raise its maximum size")

func (w *Writer) append(to io.Writer, l line) error {
	encoded, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if w.size+int64(len(encoded)) >= w.maxSize {
		return errFull
	}
	written, err := to.Write(append(encoded, '\n'))
	w.size += int64(written)
	return err
}

func (w *Writer) rotate() error {
	if err := errors.Join(w.close(), os.Rename(w.path, w.path+".1")); err != nil {
		return err
	}
	if err := w.begin(); err != nil {
		return err
	}
	if w.size > w.maxSize/4*3 { // it would do little but rotate
		return errFull
	}
	return nil
}

// begin opens the file, and writes a start line and all that is held.
func (w *Writer) begin() error {
	// Parents are recorded whole, and their specs are not for everyone.
	file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	w.file = file
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if w.size = info.Size(); w.size > w.maxSize/4*3 {
		return w.rotate()
	}
	buffer := bufio.NewWriter(file)
	if w.size > 0 { // a crash may have torn the last line
		w.size++
		err = buffer.WriteByte('\n')
	}
	err = errors.Join(err, w.append(buffer, line{Time: time.Now(), Start: &start{FormatVersion: formatVersion}}), w.append(buffer, kindsLine(w.kinds)))
	for event := range w.index.Snapshot().Events() {
		if err != nil {
			break
		}
		err = w.append(buffer, eventLine(event))
	}
	return errors.Join(err, buffer.Flush())
}
