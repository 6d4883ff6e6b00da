package parentkind

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	// Family has the members' descendants.
	Family rollup.Family
	// Wake is when an override will judge a child that has no row otherwise, or zero.
	Wake time.Time
	// Uncounted is true if only the phase and the message are known.
	Uncounted bool
}

// Status returns the status that the parent should have: the one that it has,
// with Brood's fields and conditions replaced. A field that cannot be rendered
// stays as it is, and is named in the error; the status is nil only if there is
// nothing to write. The clock learns when an olderThan will change it.
func (p *Parent) Status(report Report, clock *expr.Clock, dropped Dropped) (map[string]any, error) {
	observed, err := p.Observed()
	if err != nil {
		return nil, err
	}
	source := p.Kind.Source
	if source == nil {
		return p.whole(report.Summary, observed, clock.Now), nil
	}
	status, vars := make(map[string]any, len(observed)), p.statusVars(report, clock)
	maps.Copy(status, observed)
	custom, conditionErr := p.customConditions(report, vars)
	size := len("{")
	if conditions := append(phaseConditions(source.Spec.Conditions, report.Summary), custom...); len(conditions) > 0 {
		status["conditions"] = p.setConditions(observed["conditions"], conditions, clock.Now)
		own, _ := json.Marshal(p.setConditions(nil, conditions, clock.Now)) //nolint:errchkjson // They hold only strings and numbers.
		size += len(`"conditions":,`) + len(own)
	}
	if source.Spec.StatusTemplate == nil {
		previous, _ := observed[defaultField].(map[string]any)
		status[defaultField] = p.whole(report.Summary, previous, clock.Now)
		return status, conditionErr
	}

	rendered, err := p.renderFields(vars, clock.Now, MaxStatusBytes-size)
	if report.Uncounted { // a field that failed wants figures that nobody has
		err = nil
	}
	// The time alone is no reason to write, so a field that tells it waits for another change.
	for _, f := range rendered {
		if _, present, _ := unstructured.NestedFieldNoCopy(observed, f.path...); !f.readNow || !present {
			set(status, f.path, f.value)
		}
	}
	if !dropped.Same(status, observed) {
		for _, f := range rendered {
			set(status, f.path, f.value)
		}
	}
	return status, cmp.Or(err, conditionErr)
}

// Without returns a status that lacks the template's fields at or above some
// paths, such as status.pods[0].name. It is nil if the status has none of those.
func (p *Program) Without(status map[string]any, paths []string) (rest map[string]any) {
	for _, f := range p.fields {
		name := "status." + strings.Join(f.path, ".")
		named := slices.ContainsFunc(paths, func(path string) bool {
			return path == name || strings.HasPrefix(path, name+".") || strings.HasPrefix(path, name+"[")
		})
		if _, present, _ := unstructured.NestedFieldNoCopy(status, f.path...); named && present {
			if rest == nil {
				rest = maps.Clone(status)
			}
			set(rest, f.path, nil)
		}
	}
	return rest
}

// whole returns a Parent's status.
func (p *Parent) whole(summary v1alpha1.Summary, previous map[string]any, now time.Time) map[string]any {
	status := toJSON(&v1alpha1.ParentStatus{ObservedGeneration: p.ObservedGeneration(), Summary: summary})
	status["conditions"] = p.setConditions(previous["conditions"], phaseConditions(conditionTypes, summary), now)
	return status
}

type renderedField struct {
	path    []string
	value   any
	readNow bool
}

// renderFields returns the fields that can be rendered within so many bytes, and the first failure.
func (p *Parent) renderFields(vars expr.Vars, now time.Time, room int) (rendered []renderedField, firstErr error) {
	var readNow bool
	vars["now"] = func() any {
		readNow = true
		return now.UTC().Truncate(time.Second)
	}
	for _, f := range p.Kind.fields {
		readNow = false
		value, err := f.template.Render(p.Budget, vars)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		encoded, err := json.Marshal(value)
		if err == nil && f.nameBytes()+len(encoded) > room {
			err = fmt.Errorf("its %d bytes take the status over the limit of 16 KiB: use counts or problems, which do not grow", len(encoded))
		}
		if err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("spec.statusTemplate.%s: %w", f.path[0], err))
			continue
		}
		room -= f.nameBytes() + len(encoded)
		rendered = append(rendered, renderedField{f.path, value, readNow})
	}
	return rendered, firstErr
}

// nameBytes is the most that a field takes in JSON beside its value.
func (f field) nameBytes() int {
	bytes := 0
	for _, name := range f.path {
		bytes += len(name) + len(`{"":}`)
	}
	return bytes - len("{") // the outermost is counted once for all
}

func (p *Parent) statusVars(report Report, clock *expr.Clock) expr.Vars {
	vars := expr.Vars{"parent": p.Content, "phase": string(report.Phase), "message": report.Message, expr.ClockName: clock}
	if report.Uncounted {
		return vars
	}
	vars["progress"] = report.Progress
	vars["counts"] = toJSON(&report.Counts)
	vars["problems"] = func() any {
		problems := make([]any, len(report.Problems))
		for i := range problems {
			problems[i] = toJSON(&report.Problems[i])
		}
		return problems
	}
	vars["children"] = sync.OnceValue(func() any { return p.Entries(report.Family, clock.Now).list(report.Members) })
	return vars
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
