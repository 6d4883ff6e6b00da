package parentkind

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// defaultField is where a ParentKind with no template keeps its status.
const defaultField = "brood"

// Parent is one parent, read for one sync.
type Parent struct {
	*index.Object
	Kind *Kind
	// Content is the object, but for a Parent's spec if no expression reads that. Nobody changes it.
	Content map[string]any
	// Budget is shared by all the expressions of this sync.
	Budget *expr.Budget

	// Selected is false if the ParentKind's `when` leaves this object alone.
	Selected bool
	// Leaving is true if it is Selected only until the finalize hook has let it go.
	Leaving         bool
	ChildNamespaces []string
	KeepResult      bool
	Declaration     *v1alpha1.Declaration
	Overrides       Overrides
	// Selector, if not nil, and Owned say which objects are children without the
	// label. BadSelector says why that is not known.
	Selector    labels.Selector
	Owned       bool
	BadSelector error
	// MinChildren is nil for the default.
	MinChildren *int32
	// Invalid says why the settings cannot be worked out for this parent.
	Invalid error
}

// Read decodes a parent and works out its settings. An error means that it is
// not known whether the object is Brood's to write.
func (k *Kind) Read(obj *index.Object) (*Parent, error) {
	p := &Parent{Object: obj, Kind: k, Budget: expr.NewBudget(), Selected: true, Overrides: k.Overrides}
	if k.Source == nil {
		spec := &v1alpha1.ParentSpec{}
		if err := p.decodeBuiltin(spec); err != nil {
			return nil, err
		}
		p.ChildNamespaces, p.KeepResult, p.Declaration, p.MinChildren = spec.ChildNamespaces, spec.KeepResult, &spec.Declaration, spec.MinChildren
		p.setOverrides(spec.Overrides)
		p.readSelector(spec.Selector)
		return p, nil
	}

	if err := obj.Decode(&p.Content); err != nil {
		return nil, err
	}
	spec := &k.Source.Spec
	p.ChildNamespaces, p.KeepResult, p.Declaration = spec.ChildNamespaces, spec.KeepResult, &spec.Declaration
	vars := expr.Vars{"parent": p.Content}
	if err := p.choose(vars); err != nil {
		return nil, err
	}
	if p.Selected {
		p.readSelector(nil)
	}
	if k.minChildren != nil && p.Selected {
		count, err := renderCount(k.minChildren, p.Budget, vars)
		if err != nil {
			p.Invalid = fmt.Errorf("ParentKind %s: %w", k.Name(), err)
		}
		p.MinChildren = &count
	}
	return p, nil
}

// decodeBuiltin decodes a Parent. Its spec goes into Content only if an expression
// may read it there, since as maps it can take fifty times its size.
func (p *Parent) decodeBuiltin(spec *v1alpha1.ParentSpec) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(p.JSON, &fields); err != nil {
		return err
	}
	if raw := fields["spec"]; raw != nil {
		if err := utiljson.Unmarshal(raw, spec); err != nil {
			p.Invalid = fmt.Errorf("the spec cannot be read: %w", err)
		}
		count := func(text string) int { return bytes.Count(raw, []byte(text)) }
		if count("parent") == count("parent.metadata")+count("parent.status") {
			delete(fields, "spec")
		}
	}
	p.Content = make(map[string]any, len(fields))
	for name, raw := range fields {
		var value any
		if err := utiljson.Unmarshal(raw, &value); err != nil {
			return err
		}
		p.Content[name] = value
	}
	return nil
}

// choose sets Selected and Leaving.
func (p *Parent) choose(vars expr.Vars) error {
	if p.Selected = !p.HeldByPeer(); !p.Selected || p.Kind.when == nil {
		return nil
	}
	// A parent that waits for the hook's finalizer is finalized, or else let go,
	// whatever `when` gives.
	waiting := p.Deleting && p.HeldByHook()
	finalizable := p.HeldByHook() && p.Kind.Hook() != nil && p.Kind.Hook().Finalize != nil
	if waiting && finalizable {
		return nil
	}
	selected, err := p.Kind.when.Bool(p.Budget, vars)
	if err != nil && !expr.IsMissing(err) && !waiting {
		return err
	}
	selected = selected && err == nil
	p.Leaving = !selected && finalizable && p.Kind.Compatible()
	p.Selected = selected || p.Leaving
	return nil
}

// HasFinalizer reports whether the parent has the named finalizer.
func (p *Parent) HasFinalizer(name string) bool {
	return slices.Contains((&unstructured.Unstructured{Object: p.Content}).GetFinalizers(), name)
}

// Observed returns the status that the parent has, which may be nil.
func (p *Parent) Observed() (map[string]any, error) {
	status, ok := p.Content["status"].(map[string]any)
	if !ok && p.Content["status"] != nil {
		return nil, fmt.Errorf(".status of %s is not an object, so Brood cannot keep fields in it: declare it as an object in the CRD", p.Kind.Resource.GroupKind())
	}
	return status, nil
}

// Previous returns the summary that the parent's status holds. There is none
// before the first write, or where a template has put it in other words.
func (p *Parent) Previous() (v1alpha1.ParentStatus, bool) {
	var previous v1alpha1.ParentStatus
	status, _ := p.Content["status"].(map[string]any)
	if p.Kind.Source != nil {
		if p.Kind.Source.Spec.StatusTemplate != nil {
			return previous, false
		}
		status, _ = status[defaultField].(map[string]any)
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(status, &previous)
	return previous, err == nil && previous.Phase != ""
}

// ObservedGeneration is 0, and so left out, where status is written through the
// main resource: each write would raise the generation that it had just observed.
func (p *Parent) ObservedGeneration() int64 {
	if !p.Kind.Resource.HasStatus {
		return 0
	}
	return p.Generation
}

// SpecFault returns what is wrong with the parent as it is written, or nil.
func (p *Parent) SpecFault() error {
	if p.Invalid != nil || p.Kind.Unselectable != "" {
		return p.Invalid
	}
	return p.BadSelector
}

// Behind reports whether a status from a hook or a template is known to be of an
// earlier spec. A missing observedGeneration proves nothing, as the schema may
// drop it, and neither does one that Brood does not write.
func (p *Parent) Behind() bool {
	kept := p.Kind.Hook() != nil || p.Kind.templates("observedGeneration")
	if !kept || !p.Kind.Resource.HasStatus {
		return false
	}
	status, _ := p.Observed()
	observed, known := status["observedGeneration"].(int64)
	return status == nil || known && observed < p.Generation
}
