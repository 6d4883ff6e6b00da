// Package parentkind knows what differs from one kind of parent to another:
// where its settings come from, and where its status goes. The built-in Parent
// is one such kind. The package is pure.
package parentkind

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/watch"
)

// Builtin is the kind Parent.
var Builtin = v1alpha1.GroupVersion.WithKind("Parent")

// HealthRules is the kind HealthRule.
var HealthRules = v1alpha1.GroupVersion.WithKind("HealthRule").GroupKind()

var (
	parentScope     = expr.NewScope("parent")
	conditionShapes = map[string]expr.Shape{
		expr.ClockName: {},
		"parent":       {}, "phase": {}, "progress": {}, "message": {},
		"counts":   {Fields: fieldsOf(&v1alpha1.Counts{})},
		"problems": {Fields: fieldsOf(&v1alpha1.ChildStatus{}), List: true},
		"children": {Fields: entryFields, List: true, Entries: true},
	}
	conditionScope = expr.NewShapedScope(conditionShapes)
	statusScope    = func() *expr.Scope {
		shapes := maps.Clone(conditionShapes)
		shapes["now"] = expr.Shape{}
		return expr.NewShapedScope(shapes)
	}()
)

func fieldsOf(pointer any) []string { return slices.Sorted(maps.Keys(toJSON(pointer))) }

// Kind is a kind of parent, ready for use. It is never changed.
type Kind struct {
	Binding
	*Program
}

// KeepsResultInHistory reports whether keepResult is set for a kind whose status
// cannot tell its last result: a template has put it in other words, or there is
// no generation by which to tell which spec it was of.
func (k *Kind) KeepsResultInHistory() bool {
	return k.Source != nil && k.Source.Spec.KeepResult && (k.Source.Spec.StatusTemplate != nil || !k.Resource.HasStatus)
}

// Binding is what a ParentKind comes to on one server.
type Binding struct {
	// Resource is the parents' kind.
	Resource watch.Resource
	Label    string
	// Watched holds the kinds whose objects can be children.
	Watched KindSet
	// ClusterScoped and Unwatched hold the server's kinds that cannot be declared.
	ClusterScoped, Unwatched KindSet `json:",omitempty"`
	// Needed are the kinds that every parent needs: those that the ParentKind
	// lists, and those that it remembers children of.
	Needed []schema.GroupKind
	// Selectable are the kinds that a selector or owned covers, and SelectsWhole
	// asks for their objects' JSON.
	Selectable   []watch.Resource `json:",omitempty"`
	SelectsWhole bool             `json:",omitempty"`
	// ByViewRole says that Selectable follows the ClusterRole "view", and is empty until that is read.
	ByViewRole bool `json:",omitempty"`
	// Unselectable says why no parent can have a selector, if so.
	Unselectable string `json:",omitempty"`
	// Explains is true if Pods and Events outside a family may explain it.
	Explains bool `json:",omitempty"`
	// Namespaces are those that the process watches; none means all.
	Namespaces []string
	// ReadsRules is true if the process is meant to read the cluster's HealthRules.
	ReadsRules bool `json:",omitempty"`
	// WithoutRules is true if the children are judged without HealthRules that are missed.
	WithoutRules bool `json:",omitempty"`
	// HookKinds are those that a hook receives, each at its version.
	HookKinds []watch.Resource `json:",omitempty"`
	// Peers are the other ParentKinds of this kind of parent, as [HolderOf] names them.
	Peers []string `json:",omitempty"`
	// HookPolicies bear on no status, and so stay out of a journal.
	HookPolicies map[schema.GroupKind]v1alpha1.KindUpdatePolicy `json:"-"`
}

// MissesRules reports whether a gap is one in the HealthRules, and matters. A process
// that is not meant to read them does without only if it is refused.
func (b *Binding) MissesRules(gap *index.Gap) bool {
	return gap.Kind == HealthRules && (b.ReadsRules || gap.State != watch.Forbidden)
}

// Program is a ParentKind with its expressions compiled.
type Program struct {
	// Source is nil for the built-in Parent.
	Source *v1alpha1.ParentKind
	// Workflow is nil for the built-in Parent, whose objects each have their own.
	Workflow *declare.Workflow
	// Overrides are a ParentKind's, which hold for all its parents.
	Overrides Overrides

	when        *expr.Expression
	minChildren *expr.Template
	// At most one of the two is set.
	selector         labels.Selector
	selectorTemplate *expr.Template
	fields           []field
	custom           []customCondition
	// objectFields is what the template and the conditions read of children's objects.
	objectFields expr.ObjectFields
	// timed is true if they use olderThan. For feedsBack, see [Parent.FeedsBack].
	timed, feedsBack bool
}

// field is a leaf of a status template. Brood owns its path and nothing beside it.
type field struct {
	path     []string
	template *expr.Template
}

// Name is that of the ParentKind, and empty for the built-in Parent.
func (p *Program) Name() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Name
}

// Compile checks a ParentKind's expressions. Nil gives the built-in Parent.
func Compile(source *v1alpha1.ParentKind) (*Program, error) {
	p := &Program{Source: source}
	if source == nil {
		return p, nil
	}
	var err error
	spec := source.Spec
	if err := checkHook(&spec); err != nil {
		return nil, err
	}
	if p.Workflow, err = declare.Compile(&spec.Declaration); err != nil {
		return nil, err
	}
	if err := p.compileSelector(); err != nil {
		return nil, err
	}
	if spec.When != "" {
		if p.when, err = parentScope.Compile("spec.when", spec.When); err != nil {
			return nil, err
		}
	}
	if spec.MinChildren != nil {
		if p.minChildren, err = compileMinChildren(*spec.MinChildren); err != nil {
			return nil, err
		}
		p.feedsBack = p.feedsBack || readsStatus(p.minChildren, nil)
	}
	if err := p.compileStatus(&spec); err != nil {
		return nil, err
	}
	return p, nil
}

// compileStatus compiles all that sees the children.
func (p *Program) compileStatus(spec *v1alpha1.ParentKindSpec) (err error) {
	if spec.StatusTemplate != nil {
		var template map[string]any
		if utiljson.Unmarshal(spec.StatusTemplate.Raw, &template) != nil {
			return errors.New("spec.statusTemplate must be a map of status fields")
		}
		if err := p.compileFields("spec.statusTemplate", nil, template); err != nil {
			return err
		}
	}
	switch {
	case !p.templates("conditions"):
	case len(spec.Conditions) > 0:
		return errors.New("spec.statusTemplate.conditions would overwrite those of spec.conditions: remove one of the two")
	case len(spec.CustomConditions) > 0:
		return errors.New("spec.statusTemplate.conditions would overwrite those of spec.customConditions: remove one of the two")
	}
	if p.Overrides, err = compileOverrides(spec.Overrides); err != nil {
		return err
	}
	for _, o := range p.Overrides {
		if err := p.mayRead(o.field, o.reads); err != nil {
			return err
		}
	}
	return p.compileConditions(spec)
}

// templates reports whether the status template has the named top-level field.
func (p *Program) templates(name string) bool {
	return slices.ContainsFunc(p.fields, func(f field) bool { return f.path[0] == name })
}

func compileMinChildren(value intstr.IntOrString) (*expr.Template, error) {
	var source any = value.StrVal
	if value.Type == intstr.Int {
		source = int64(value.IntVal)
	}
	template, err := parentScope.Template("spec.minChildren", source)
	if err == nil && !template.Uses("parent") {
		_, err = renderCount(template, expr.NewBudget(), nil)
	}
	return template, err
}

func renderCount(template *expr.Template, budget *expr.Budget, vars expr.Vars) (int32, error) {
	value, err := template.Render(budget, vars)
	if err != nil {
		return 0, err
	}
	count, ok := value.(int64)
	if !ok || count < 0 || count > 1<<30 {
		return 0, fmt.Errorf(`spec.minChildren: %.40q is no count: give a whole number, or an expression such as "${= parent.spec.replicas }"`, fmt.Sprint(value))
	}
	return int32(count), nil
}

func (p *Program) compileFields(where string, path []string, template map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(template)) {
		where, path := where+"."+name, append(slices.Clip(path), name)
		if nested, ok := template[name].(map[string]any); ok && len(nested) > 0 {
			if err := p.compileFields(where, path, nested); err != nil {
				return err
			}
			continue
		}
		compiled, err := statusScope.Template(where, template[name])
		if err != nil {
			return err
		}
		if err := p.reads(where, path, compiled); err != nil {
			return err
		}
		p.fields = append(p.fields, field{path: path, template: compiled})
	}
	return nil
}

// KindSet is a set of kinds. As JSON it is a list.
type KindSet map[schema.GroupKind]bool

// MarshalJSON implements json.Marshaler.
func (s KindSet) MarshalJSON() ([]byte, error) {
	names := make([]string, 0, len(s))
	for kind := range s {
		names = append(names, kind.String())
	}
	slices.Sort(names)
	return utiljson.Marshal(names)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *KindSet) UnmarshalJSON(data []byte) error {
	var names []string
	err := utiljson.Unmarshal(data, &names)
	*s = make(KindSet, len(names))
	for _, name := range names {
		(*s)[schema.ParseGroupKind(name)] = true
	}
	return err
}
