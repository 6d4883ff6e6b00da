package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const (
	// soonestResync keeps a hook that asks for no delay from having a worker to itself.
	soonestResync = 100 * time.Millisecond
	latestResync  = 365 * 24 * time.Hour
)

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
	// Related is the whole of a customize hook's answer.
	Related []*RelatedRule
}

// parseReply takes `children: null` for an empty list, since that is how Go encodes one.
func parseReply(body []byte, hook string, strict bool) (*Reply, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &fields); err != nil || fields == nil {
		return nil, fmt.Errorf("it is not a JSON object: %s", excerpt(body))
	}
	type field struct {
		name, want string
		into       any
	}
	reply := &Reply{HasChildren: fields["children"] != nil}
	var seconds float64
	known := []field{
		{"status", "an object", &reply.Status},
		{"children", "a list of objects", &reply.Children},
		{"resyncAfterSeconds", "a number", &seconds},
		{"finalized", "true or false", &reply.Finalized},
	}
	if hook == customizeHook {
		known = []field{{"relatedResources", "a list of rules", &reply.Related}}
	}
	for _, f := range known {
		if raw := fields[f.name]; raw != nil && utiljson.Unmarshal(raw, f.into) != nil {
			return nil, fmt.Errorf("%s must be %s, not %s", f.name, f.want, excerpt(raw))
		}
		delete(fields, f.name)
	}
	if strict && len(fields) > 0 {
		return nil, fmt.Errorf("the field %.64q is unknown: leave it out, or unset spec.hook.%s.strict", slices.Min(slices.Collect(maps.Keys(fields))), hook)
	}
	if len(encode(reply.Status)) > parentkind.MaxStatusBytes {
		return nil, errors.New("status is over the limit of 16 KiB: sum the children up rather than list them")
	}
	if seconds > 0 {
		reply.Resync = max(soonestResync, time.Duration(min(seconds, latestResync.Seconds())*float64(time.Second)))
	}
	return reply, nil
}

// ResyncPeriod returns the longest time between two calls of a hook, or 0 for no limit.
func ResyncPeriod(spec *v1alpha1.Hook) time.Duration {
	if spec.ResyncPeriod == "" {
		return 0
	}
	period, _ := expr.ParseDuration(spec.ResyncPeriod)
	return max(period, soonestResync)
}

// StatusOf returns the status that the parent should have. A reply with none
// leaves the fields that are there, but by Metacontroller's rules clears them.
func (r *Reply) StatusOf(parent *parentkind.Parent) map[string]any {
	given := r.Status
	if given == nil && !RulesOf(parent.Kind).clearsStatus {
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
