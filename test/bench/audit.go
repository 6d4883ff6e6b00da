package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// writes counts a subject's requests to store something.
type writes struct{ status, events, other int }

func (w writes) plus(v writes) writes {
	return writes{w.status + v.status, w.events + v.events, w.other + v.other}
}

func (w writes) total() int { return w.status + w.events + w.other }

// auditLog reads the API server's log of writes as it grows.
type auditLog struct {
	path   string
	offset int64
}

// next returns the writes since the last call.
func (a *auditLog) next() (writes, error) {
	file, err := os.Open(a.path)
	if err != nil {
		return writes{}, err
	}
	defer file.Close()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return writes{}, err
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return writes{}, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	a.offset += int64(len(data))
	return countWrites(data)
}

func countWrites(lines []byte) (w writes, err error) {
	for line := range bytes.Lines(lines) {
		var entry struct {
			UserAgent string
			ObjectRef struct{ Resource, Subresource string }
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return w, fmt.Errorf("reading the audit log: %w", err)
		}
		switch ref := entry.ObjectRef; {
		case entry.UserAgent == ownAgent:
		case ref.Resource == "events":
			w.events++
		case ref.Subresource == "status" && (ref.Resource == builtIn.resource.Resource || ref.Resource == custom.resource.Resource):
			w.status++
		default:
			w.other++
		}
	}
	return w, nil
}
