package parentkind

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/rollup"
)

// MaxStatusBytes bounds what Brood puts in a status.
const MaxStatusBytes = 16 << 10

// Report is what a status is made from.
type Report struct {
	v1alpha1.Summary
	Members []rollup.Member
	// Uncounted is true if only the phase and the message are known.
	Uncounted bool
}

// Status returns the status that the parent should have: the one that it has,
// with Brood's fields and conditions replaced. A field that cannot be rendered
// stays as it is, and is named in the error; the status is nil only if there is
// nothing to write.
func (p *Parent) Status(report Report, now time.Time) (map[string]any, error) {
	observed, err := p.Observed()
	if err != nil {
		return nil, err
	}
	status := make(map[string]any, len(observed))
	source := p.Kind.Source
	switch {
	case source == nil:
		return p.whole(report.Summary, observed, now), nil
	case source.Spec.StatusTemplate == nil:
		maps.Copy(status, observed)
		previous, _ := observed[defaultField].(map[string]any)
		status[defaultField] = p.whole(report.Summary, previous, now)
	default:
		maps.Copy(status, observed)
		err = p.renderFields(status, report, now)
	}
	if len(source.Spec.Conditions) > 0 {
		status["conditions"] = p.conditions(source.Spec.Conditions, report.Summary, status["conditions"], now)
	}
	return status, err
}

// whole returns a Parent's status.
func (p *Parent) whole(summary v1alpha1.Summary, previous map[string]any, now time.Time) map[string]any {
	status := toJSON(&v1alpha1.ParentStatus{ObservedGeneration: p.ObservedGeneration(), Summary: summary})
	status["conditions"] = p.conditions(conditionTypes, summary, previous["conditions"], now)
	return status
}

func (p *Parent) renderFields(status map[string]any, report Report, now time.Time) error {
	vars := p.statusVars(report)
	var firstErr error
	size := len("{")
	if types := p.Kind.Source.Spec.Conditions; len(types) > 0 {
		conditions, _ := json.Marshal(p.conditions(types, report.Summary, nil, now)) //nolint:errchkjson // They hold only strings and numbers.
		size += len(`"conditions":,`) + len(conditions)
	}
	for _, f := range p.Kind.fields {
		value, err := f.template.Render(p.Budget, vars)
		if err != nil {
			if !report.Uncounted { // then the field wants figures that nobody has
				firstErr = cmp.Or(firstErr, err)
			}
			continue
		}
		encoded, err := json.Marshal(value)
		if err == nil && size+f.nameBytes()+len(encoded) > MaxStatusBytes {
			err = fmt.Errorf("its %d bytes take the status over the limit of 16 KiB: use counts or problems, which do not grow", len(encoded))
		}
		if err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("spec.statusTemplate.%s: %w", f.path[0], err))
			continue
		}
		size += f.nameBytes() + len(encoded)
		set(status, f.path, value)
	}
	return firstErr
}

// nameBytes is the most that a field takes in JSON beside its value.
func (f field) nameBytes() int {
	bytes := 0
	for _, name := range f.path {
		bytes += len(name) + len(`{"":}`)
	}
	return bytes - len("{") // the outermost is counted once for all
}

func (p *Parent) statusVars(report Report) expr.Vars {
	vars := expr.Vars{"parent": p.Content, "phase": string(report.Phase), "message": report.Message}
	if report.Uncounted {
		return vars
	}
	vars["progress"] = report.Progress
	vars["counts"] = toJSON(&report.Counts)
	vars["problems"] = func() any {
		return entries(report.Problems, func(problem v1alpha1.ChildStatus) v1alpha1.ChildStatus { return problem })
	}
	vars["children"] = sync.OnceValue(func() any { return entries(report.Members, rollup.Member.Status) })
	return vars
}

func entries[T any](items []T, status func(T) v1alpha1.ChildStatus) []any {
	list := make([]any, len(items))
	for i, item := range items {
		entry := status(item)
		list[i] = toJSON(&entry)
	}
	return list
}

// set writes a value, or removes it if it is null. It copies the maps on its
// way, which the observed status still holds.
func set(object map[string]any, path []string, value any) {
	switch {
	case len(path) > 1:
		observed, exists := object[path[0]].(map[string]any)
		if exists || value != nil {
			nested := make(map[string]any, len(observed)+1)
			maps.Copy(nested, observed)
			set(nested, path[1:], value)
			object[path[0]] = nested
		}
	case value == nil:
		delete(object, path[0])
	default:
		object[path[0]] = value
	}
}

// toJSON converts one of our own API types, which cannot fail.
func toJSON(pointer any) map[string]any {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pointer)
	if err != nil {
		panic(err)
	}
	return converted
}
