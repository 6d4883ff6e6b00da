package parentkind

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/healthrule"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

const maxOverrides = 64

var overrideScope = expr.NewShapedScope(map[string]expr.Shape{
	"parent": {}, "child": {Fields: entryFields, Entries: true}, expr.ClockName: {},
})

// Overrides are a parent's, compiled. They are never changed.
type Overrides []override

type override struct {
	field string
	// kind is empty for any.
	kind            schema.GroupKind
	when            *expr.Expression
	state           health.State
	reason, message *expr.Template
	ignore          bool
	reads           expr.ObjectFields
	// descends is true if it may read objects of other kinds than its own.
	descends bool
	// feedsBack is true if it reads the status that it helps to make.
	feedsBack bool
	broken    error
}

// compileOverrides checks all that the CRDs do too, since a file has met no API server.
func compileOverrides(source []v1alpha1.Override) (Overrides, error) {
	if len(source) > maxOverrides {
		return nil, fmt.Errorf("spec.overrides: has %d entries; the limit is %d", len(source), maxOverrides)
	}
	var all Overrides
	scope := overrideScope.Within(&expr.Allowance{})
	for i, given := range source {
		o := override{field: fmt.Sprintf("spec.overrides[%d]", i), kind: schema.ParseGroupKind(given.Kind), state: health.State(given.State), ignore: given.Ignore}
		if err := checkOverride(given); err != nil {
			return nil, fmt.Errorf("%s: %w", o.field, err)
		}
		var errs [3]error
		if given.When != "" {
			o.when, errs[0] = scope.Compile(o.field+".when", given.When)
		}
		o.reason, errs[1] = scope.Template(o.field+".reason", given.Reason)
		o.message, errs[2] = scope.Template(o.field+".message", given.Message)
		if err := cmp.Or(errs[:]...); err != nil {
			return nil, err
		}
		o.reads = o.when.ObjectFields().Union(o.reason.ObjectFields()).Union(o.message.ObjectFields())
		o.descends = strings.Contains(given.When+given.Reason+given.Message, "descendants")
		o.feedsBack = readsStatus(o.when, nil) || readsStatus(o.reason, nil) || readsStatus(o.message, nil)
		all = append(all, o)
	}
	return all, nil
}

func checkOverride(o v1alpha1.Override) error {
	switch {
	case o.Ignore == (o.State != "" || o.Reason != "" || o.Message != ""):
		return errors.New("give either ignore: true, or some of state, reason and message")
	case o.State != "" && !slices.Contains(healthrule.States, health.State(o.State)):
		return fmt.Errorf("%.40q is no state that it can give: use one of %v", o.State, healthrule.States)
	case strings.ContainsAny(o.Kind, "/ "):
		return fmt.Errorf("%.64q is no kind: write it like Pod or StatefulSet.apps", o.Kind)
	}
	return nil
}

// setOverrides compiles a Parent's own. If that fails, one that fails for every
// child stands in, so that no result is stored which they might have changed.
func (p *Parent) setOverrides(source []v1alpha1.Override) {
	var err error
	if p.Overrides, err = compileOverrides(source); err != nil {
		p.Overrides, p.Invalid = Overrides{{field: "spec.overrides", broken: err}}, cmp.Or(p.Invalid, err)
	}
}

// matchesKind takes a kind with no group for the core group's, if that has one, as kubectl does.
func (o *override) matchesKind(kind schema.GroupKind) bool {
	switch {
	case o.kind.Empty():
		return true
	case !strings.EqualFold(o.kind.Kind, kind.Kind) && o.kind.Kind != watch.GuessResource(kind.WithVersion("")).Plural:
		return false
	case o.kind.Group == "" && kind.Group != "":
		return !scheme.Scheme.Recognizes(corev1.SchemeGroupVersion.WithKind(kind.Kind))
	}
	return strings.EqualFold(o.kind.Group, kind.Group)
}

// CheckOverrides finds an override whose kind no child of this kind of parent can
// have. A declared kind will do, though the server may not have it yet.
func (k *Kind) CheckOverrides(all Overrides, declared []schema.GroupKind, catalog *watch.Catalog) *problem.Problem {
	for _, o := range all {
		if o.kind.Empty() || k.Watched[o.kind] || slices.ContainsFunc(slices.AppendSeq(slices.Clone(declared), maps.Keys(k.Watched)), o.matchesKind) {
			continue
		}
		reason := problem.ReasonUnknownKind
		if k.listsKinds() {
			reason = problem.ReasonInvalid
		}
		// A kind that resolves and matches may only be left out by --child-kinds, or by a discovery that fails.
		switch kind, err := catalog.Resolve(o.kind.String()); {
		case err == nil && !o.matchesKind(kind):
			// Short names and versions are known only to the catalog, on which no status depends.
			return problem.New(reason, "%s.kind: an override cannot name a kind as %.64q: write %s", o.field, o.kind, kind)
		case k.listsKinds():
			return problem.New(reason, "%s.kind: %.64q is none of spec.childKinds: write one of them like Pod or StatefulSet.apps", o.field, o.kind)
		case err != nil:
			return problem.New(reason, "%s.kind: the server has no kind %.64q: install its CRD, or write it like Pod or StatefulSet.apps", o.field, o.kind)
		}
	}
	return nil
}

// FieldsOf returns what the overrides read of the objects of one kind, or nil.
func (all Overrides) FieldsOf(kind schema.GroupKind) (fields *fieldset.Set) {
	for _, o := range all {
		if o.matchesKind(kind) || o.descends {
			fields = fieldset.Union(fields, o.reads.Of(kind.Kind))
		}
	}
	return fields
}

// Override returns a member as the first override that matches leaves it. One
// that fails makes it Unknown, since it might have found fault with it.
func (e *Entries) Override(m rollup.Member, clock *expr.Clock) (rollup.Member, error) {
	if len(e.parent.Overrides) == 0 {
		return m, nil
	}
	vars := expr.Vars{"parent": e.parent.Content, "child": expr.EntryValue(entry{e, &m}), expr.ClockName: clock}
	for i := range e.parent.Overrides {
		o := &e.parent.Overrides[i]
		if !o.matchesKind(m.Kind) {
			continue
		}
		switch decided, err := o.decide(e.parent.Budget, vars); {
		case err != nil:
			failed := rollup.Override{By: o.field, State: health.Unknown, Reason: "OverrideFailed", Message: health.Clip(err.Error())}
			return m.Overridden(failed), fmt.Errorf("%s/%s: %w", m.Kind.Kind, m.Name, err)
		case decided != nil:
			return m.Overridden(*decided), nil
		}
	}
	return m, nil
}

// decide returns nil if the override does not match.
func (o *override) decide(budget *expr.Budget, vars expr.Vars) (*rollup.Override, error) {
	if o.broken != nil {
		return nil, o.broken
	}
	if o.when != nil {
		if matches, err := o.when.Bool(budget, vars); expr.IsMissing(err) || err == nil && !matches {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	reason, reasonErr := renderText(o.reason, budget, vars)
	message, messageErr := renderText(o.message, budget, vars)
	return &rollup.Override{By: o.field, State: o.state, Reason: reason, Message: message, Ignore: o.ignore}, cmp.Or(reasonErr, messageErr)
}

// renderText returns one short line.
func renderText(template *expr.Template, budget *expr.Budget, vars expr.Vars) (string, error) {
	text, err := template.Text(budget, vars)
	return health.Clip(text), err
}
