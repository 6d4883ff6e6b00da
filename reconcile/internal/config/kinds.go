package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

func (r *Resolver) resolveKinds(s *Setup, watches *watchPlan, sources []*v1alpha1.ParentKind) {
	every := r.everyKind(s)
	if resource, served := s.Catalog.Version(parentkind.Builtin); served && !r.options.Standalone {
		program, _ := r.programs.get("", func() (*parentkind.Program, error) { return parentkind.Compile(nil) })
		kind := &parentkind.Kind{Program: program, Binding: parentkind.Binding{
			Resource: resource, Label: v1alpha1.LabelParent, Watched: every, Namespaces: r.options.Namespaces, ReadsRules: r.options.ReadsRules,
		}}
		bindUndeclarable(&kind.Binding, s.Catalog)
		watches.add(kind)
		s.Kinds, s.Claimed[resource.GroupKind()] = append(s.Kinds, kind), ""
	}
	for i, source := range sources {
		kind, fault := r.resolveKind(s, source, peersOf(source, sources), revision(source, i), every)
		if fault == nil {
			fault = watches.check(kind)
		}
		if fault == nil {
			watches.add(kind)
			s.Kinds = append(s.Kinds, kind)
		}
		entry := entryOf(ParentKinds, source, fault)
		entry.Parent = schema.FromAPIVersionAndKind(source.Spec.Parent.APIVersion, source.Spec.Parent.Kind).GroupKind()
		s.Entries = append(s.Entries, entry)
	}
}

// everyKind returns the kinds that are watched for a parent kind that lists none.
func (r *Resolver) everyKind(s *Setup) parentkind.KindSet {
	every := resolveAll(s, r.options.ChildKinds)
	if len(r.options.ChildKinds) == 0 {
		for _, resource := range s.Catalog.Resources() {
			addChildKind(every, s.Catalog, resource.GroupKind())
		}
	}
	return every
}

func addChildKind(set parentkind.KindSet, catalog *watch.Catalog, kind schema.GroupKind) {
	if _, served := catalog.Preferred(kind); served && index.CanBeChild(kind) {
		set[kind] = true
	}
}

func (r *Resolver) resolveKind(s *Setup, source *v1alpha1.ParentKind, peers []*v1alpha1.ParentKind, revision string, every parentkind.KindSet) (*parentkind.Kind, *problem.Problem) {
	spec := &source.Spec
	parent := schema.FromAPIVersionAndKind(spec.Parent.APIVersion, spec.Parent.Kind)
	if fault := claim(s, source.Name, peers, parent.GroupKind()); fault != nil {
		return nil, fault
	}
	program, err := r.programs.get(revision, func() (*parentkind.Program, error) { return parentkind.Compile(source) })
	if err != nil {
		return nil, problem.New(problem.ReasonInvalid, "%v", err)
	}
	label, err := LabelOf(source)
	if err != nil {
		return nil, problem.New(problem.ReasonInvalid, "%v", err)
	}
	kind := &parentkind.Kind{Program: program, Binding: parentkind.Binding{
		Label: label, Watched: every, Namespaces: r.options.Namespaces, ReadsRules: r.options.ReadsRules,
	}}
	for _, peer := range peers {
		kind.Peers = append(kind.Peers, parentkind.HolderOf(peer))
	}
	var served bool
	if kind.Resource, served = s.Catalog.Version(parent); !served {
		return nil, unknownParent(s.Catalog, spec.Parent)
	}
	if fault := resolveChildKinds(&kind.Binding, s.Catalog, source); fault != nil {
		return nil, fault
	}
	// One from a file has no status in which to remember its children's kinds.
	if source.UID == "" && len(spec.ChildKinds) == 0 && len(r.options.ChildKinds) > 0 {
		kind.Needed = slices.SortedFunc(maps.Keys(every), func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	}
	if fault := resolveHook(&kind.Binding, s.Catalog, spec); fault != nil {
		return nil, fault
	}
	if len(spec.Children) > 0 && !kind.Resource.Namespaced {
		return nil, problem.New(problem.ReasonInvalid, "spec.children: %s is cluster-scoped, and children are made in their parent's namespace: remove them", parent.Kind)
	}
	if kind.KeepsResultInHistory() && !kind.Resource.Namespaced {
		return nil, problem.New(problem.ReasonInvalid, "spec.keepResult: with a statusTemplate or no status subresource, the result is stored in the parent's namespace, "+
			"and %s is cluster-scoped: remove keepResult, or use the default status", parent.Kind)
	}
	if len(spec.ChildKinds) > 0 {
		for _, declared := range program.Workflow.Kinds() {
			addChildKind(kind.Watched, s.Catalog, declared)
		}
	}
	if fault := kind.CheckOverrides(program.Overrides, program.Workflow.Kinds(), s.Catalog); fault != nil {
		return nil, fault
	}
	if len(spec.Children) > 0 {
		bindUndeclarable(&kind.Binding, s.Catalog)
	}
	return kind, nil
}

// bindUndeclarable lists the kinds that a parent must not declare. A kind that
// the server lacks is not among them, since an earlier step may install it.
func bindUndeclarable(binding *parentkind.Binding, catalog *watch.Catalog) {
	binding.ClusterScoped, binding.Unwatched = parentkind.KindSet{}, parentkind.KindSet{}
	for _, resource := range catalog.Resources() {
		if kind := resource.GroupKind(); !resource.Namespaced {
			binding.ClusterScoped[kind] = true
		} else if !binding.Watched[kind] {
			binding.Unwatched[kind] = true
		}
	}
}

// LabelOf returns the key of the label that a ParentKind's children have.
func LabelOf(source *v1alpha1.ParentKind) (string, error) {
	label := cmp.Or(source.Spec.Label, v1alpha1.LabelPrefixParentKind+source.Name)
	if problems := validation.IsQualifiedName(label); len(problems) > 0 {
		return "", fmt.Errorf("spec.label: %q is no label key (%s): set spec.label to one", label, problems[0])
	}
	return label, nil
}

// claim comes before every other check, so that a mistake in the older of two
// ParentKinds freezes its parents, and does not hand them to the younger.
func claim(s *Setup, name string, peers []*v1alpha1.ParentKind, parent schema.GroupKind) *problem.Problem {
	winner, taken := s.Claimed[parent]
	switch {
	case parent.Group == v1alpha1.GroupVersion.Group:
		return problem.New(problem.ReasonInvalid, "spec.parent: Brood keeps the status of its own kinds already: name a kind of yours")
	case parent.Group == "" && (parent.Kind == "Secret" || parent.Kind == "ConfigMap"):
		return problem.New(problem.ReasonInvalid, "spec.parent: a %s has no status: name a kind that has one, or use a Parent", parent.Kind)
	case taken && slices.ContainsFunc(peers, func(peer *v1alpha1.ParentKind) bool { return peer.Name == winner }):
		return nil
	case taken:
		return problem.New(problem.ReasonConflict, "the older ParentKind %s already serves %s: delete one of the two", winner, parent)
	}
	s.Claimed[parent] = name
	return nil
}

func unknownParent(catalog *watch.Catalog, parent v1alpha1.TypeReference) *problem.Problem {
	fix := "install its CRD, or delete this ParentKind and create it with the right name (see kubectl api-resources)"
	group, _, _ := strings.Cut(parent.APIVersion, "/")
	for _, spelling := range []string{parent.Kind + "." + group, parent.Kind} {
		kind, _ := catalog.Resolve(spelling)
		if near, ok := catalog.Preferred(kind); ok {
			fix = "it has " + near.Kind + " in " + near.APIVersion()
			break
		}
	}
	return problem.New(problem.ReasonUnknownKind, "spec.parent: the server has no kind %s in %s: %s", parent.Kind, parent.APIVersion, fix)
}

func resolveChildKinds(binding *parentkind.Binding, catalog *watch.Catalog, source *v1alpha1.ParentKind) *problem.Problem {
	if len(source.Spec.ChildKinds) > 0 || source.Spec.Hook != nil {
		binding.Watched = parentkind.KindSet{}
	}
	for i, spelling := range source.Spec.ChildKinds {
		kind, err := catalog.Resolve(spelling)
		if err != nil {
			return problem.New(problem.ReasonUnknownKind, "spec.childKinds[%d]: %v", i, err)
		}
		// Metacontroller's rules go by owners, which no copied label can mislead.
		if !index.CanBeChild(kind) && source.Spec.Hook != nil && source.Spec.Hook.Compatibility != "" {
			binding.Watched[kind] = true
		} else if !index.CanBeChild(kind) {
			return problem.New(problem.ReasonInvalid, "spec.childKinds[%d]: %s only copies other objects' labels, and is never counted: remove it", i, kind)
		}
		addChildKind(binding.Watched, catalog, kind)
		binding.Needed = append(binding.Needed, kind)
	}
	for _, name := range source.Status.Kinds {
		if kind := schema.ParseGroupKind(name); !slices.Contains(binding.Needed, kind) {
			binding.Needed = append(binding.Needed, kind)
		}
	}
	return nil
}
