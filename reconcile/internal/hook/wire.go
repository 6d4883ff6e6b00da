// Package hook speaks the wire format of Metacontroller's CompositeController,
// and works out what a reply asks of a parent's children.
//
// Invariants:
//   - A reply is checked whole before any of it is used.
//   - No action concerns an object that Brood did not create for this parent's hook.
//   - Only [Client] does any I/O, and it never calls the API server.
package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

const (
	// soonestResync keeps a hook that asks for no delay from having a worker to itself.
	soonestResync = 100 * time.Millisecond
	latestResync  = 365 * 24 * time.Hour
)

// Request is the body of a call.
type Request struct {
	Controller *v1alpha1.ParentKind `json:"controller"`
	Parent     map[string]any       `json:"parent"`
	// Children maps Kind.apiVersion to names to objects.
	Children   map[string]map[string]json.RawMessage `json:"children"`
	Related    struct{}                              `json:"related"`
	Finalizing bool                                  `json:"finalizing"`
}

// NewRequest returns the request for a parent and the children that count. Each
// of the listed kinds is in it, with or without children.
func NewRequest(parent *parentkind.Parent, listed []watch.Resource, members []rollup.Member, finalizing bool) Request {
	controller := *parent.Kind.Source
	controller.Status = v1alpha1.ParentKindStatus{} // it is as old as the spec
	request := Request{
		Controller: &controller, Parent: shown(parent), Finalizing: finalizing,
		Children: make(map[string]map[string]json.RawMessage, len(listed)),
	}
	add := func(resource watch.Resource) map[string]json.RawMessage {
		key := resource.Kind + "." + resource.APIVersion()
		if request.Children[key] == nil {
			request.Children[key] = map[string]json.RawMessage{}
		}
		return request.Children[key]
	}
	for _, resource := range listed {
		add(resource)
	}
	for _, m := range members {
		name := m.Name
		if m.Namespace != "" && m.Namespace != parent.Namespace {
			name = m.Namespace + "/" + name
		}
		add(*m.Row.Resource)[name] = m.Row.JSON
	}
	return request
}

// shown hides the labels that a child may not have, since hooks often copy a
// parent's labels into its children and their selectors.
func shown(parent *parentkind.Parent) map[string]any {
	content := &unstructured.Unstructured{Object: parent.Content}
	labels := content.GetLabels()
	all := len(labels)
	maps.DeleteFunc(labels, func(key, value string) bool {
		if key == parent.Kind.Label {
			return value != parent.Name && value != string(parent.UID)
		}
		return declare.Reserved(key)
	})
	if len(labels) < all {
		content = content.DeepCopy()
		content.SetLabels(labels)
	}
	return content.Object
}

// Reply is what a hook answers.
type Reply struct {
	// Status is nil if the hook gave none.
	Status map[string]any
	// Children lists all the desired objects, if HasChildren.
	Children    []map[string]any
	HasChildren bool
	// Resync is 0 unless the hook asks for another call.
	Resync    time.Duration
	Finalized bool
}

// parseReply ignores fields that it does not know. It takes `children: null` for
// an empty list, since that is how Go encodes one.
func parseReply(body []byte) (*Reply, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &fields); err != nil || fields == nil {
		return nil, fmt.Errorf("it is not a JSON object: %s", excerpt(body))
	}
	reply := &Reply{HasChildren: fields["children"] != nil}
	var seconds float64
	for _, f := range []struct {
		name, want string
		into       any
	}{
		{"status", "an object", &reply.Status},
		{"children", "a list of objects", &reply.Children},
		{"resyncAfterSeconds", "a number", &seconds},
		{"finalized", "true or false", &reply.Finalized},
	} {
		if raw := fields[f.name]; raw != nil && utiljson.Unmarshal(raw, f.into) != nil {
			return nil, fmt.Errorf("%s must be %s, not %s", f.name, f.want, excerpt(raw))
		}
	}
	if encoded, _ := json.Marshal(reply.Status); len(encoded) > parentkind.MaxStatusBytes { //nolint:errchkjson // It was decoded from JSON.
		return nil, errors.New("status is over the limit of 16 KiB: sum the children up rather than list them")
	}
	if seconds > 0 {
		reply.Resync = max(soonestResync, time.Duration(min(seconds, latestResync.Seconds())*float64(time.Second)))
	}
	return reply, nil
}

// StatusOf returns the status that the parent should have. A reply with none
// leaves the fields that are there.
func (r *Reply) StatusOf(parent *parentkind.Parent) map[string]any {
	given := r.Status
	if given == nil {
		given, _ = parent.Observed()
	}
	status := make(map[string]any, len(given)+1)
	maps.Copy(status, given)
	if generation := parent.ObservedGeneration(); generation > 0 {
		status["observedGeneration"] = generation
	} else {
		delete(status, "observedGeneration") // the write would outdate the hook's own
	}
	return status
}

// excerpt quotes the start of a hook's text.
func excerpt(text []byte) string {
	return fmt.Sprintf("%.120q", bytes.TrimSpace(text[:min(len(text), 1024)]))
}
