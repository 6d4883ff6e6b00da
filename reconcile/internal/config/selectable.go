package config

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

const (
	viewRole = "view"
	// noKinds, as the one entry of SelectorKinds, turns Parents' selectors off.
	noKinds = "none"
)

var clusterRoles = rbacv1.SchemeGroupVersion.WithKind("ClusterRole")

// ViewRoleSpec returns the watch of the role that may read every Parent.
func ViewRoleSpec(resource watch.Resource) watch.Spec[index.Row] {
	spec := index.ObjectSpec(resource, "")
	spec.Use, spec.Fields = index.ForViewRole, fields.OneTermEqualSelector("metadata.name", viewRole).String()
	return spec
}

// Unlabelled returns what judges the objects of a kind for a source that is opened on demand.
func (s *Setup) Unlabelled(resource watch.Resource, use string) *index.Projection {
	if use == index.ForSecretData {
		return &index.Projection{Resource: resource, KeepJSON: true} // no rule may put the data in a message
	}
	rule := s.rules[resource.GroupKind()]
	projection := &index.Projection{Resource: resource, Rule: rule.judge, RuleRevision: rule.revision, KeepJSON: use == index.ForWholeSelection}
	for _, kind := range s.Kinds {
		if use != index.ForCauses && kind.Selects() && kind.Covers(resource.GroupKind()) {
			projection.Keep = fieldset.Union(projection.Keep, kind.FieldsOf(resource.GroupKind()))
		}
	}
	return projection
}

// bindOnDemand says what a kind's parents may ask of the sources that are opened on demand.
func (r *Resolver) bindOnDemand(s *Setup, kind *parentkind.Kind, snapshot index.Snapshot) {
	// A hook gets objects, and makes the status itself.
	kind.Explains = !r.options.NoExplain && (kind.Hook() == nil || r.options.Plugin)
	if kind.Source == nil {
		r.bindParentSelectors(s, &kind.Binding, snapshot)
	}
	if !kind.Selects() {
		return
	}
	kind.SelectsWhole = r.options.KeepJSON || kind.Hook() != nil
	for _, resource := range s.Catalog.Resources() {
		if kind.Watched[resource.GroupKind()] {
			kind.Selectable = append(kind.Selectable, resource)
		}
	}
}

// bindParentSelectors says which kinds a Parent's selector covers. Whoever has
// the role "view" reads the Parent, and so must learn of nothing else from it.
func (r *Resolver) bindParentSelectors(s *Setup, binding *parentkind.Binding, snapshot index.Snapshot) {
	covered := parentkind.KindSet{}
	binding.ByViewRole = len(r.options.SelectorKinds) == 0
	switch role, settled := readViewRole(snapshot, s.Catalog); {
	case slices.Equal(r.options.SelectorKinds, []string{noKinds}):
		binding.Unselectable = "this Brood has selectors turned off by --selector-kinds=none: label the children instead"
	case !binding.ByViewRole:
		covered = resolveAll(s, r.options.SelectorKinds)
	case !settled:
		return
	case role == nil && len(r.options.ChildKinds) > 0:
		covered = binding.Watched
	default:
		for kind := range binding.Watched {
			resource, _ := s.Catalog.Preferred(kind)
			covered[kind] = role != nil && lists(role, resource) || role == nil && !confidential(kind)
		}
	}
	for _, resource := range s.Catalog.Resources() {
		if covered[resource.GroupKind()] && resource.Namespaced && resource.GroupKind() != runHistories.GroupKind() {
			binding.Selectable = append(binding.Selectable, resource)
		}
	}
	if len(binding.Selectable) == 0 && binding.Unselectable == "" {
		binding.Unselectable = "it covers no kind: set Brood's --selector-kinds to kinds that the server has"
	}
}

// readViewRole returns nil for a role that is missing, empty or forbidden.
func readViewRole(snapshot index.Snapshot, catalog *watch.Catalog) (_ *rbacv1.ClusterRole, settled bool) {
	var role rbacv1.ClusterRole
	if obj := snapshot.Object(clusterRoles.GroupKind(), types.NamespacedName{Name: viewRole}); obj != nil && obj.Decode(&role) == nil && len(role.Rules) > 0 {
		return &role, true
	}
	for opened := range snapshot.AllOpened(index.ForViewRole) {
		return nil, opened.Filled || opened.State == watch.Forbidden
	}
	_, served := catalog.Version(clusterRoles)
	return nil, !served
}

func lists(role *rbacv1.ClusterRole, resource watch.Resource) bool {
	has := func(list []string, word string) bool {
		return slices.Contains(list, word) || slices.Contains(list, "*")
	}
	return slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return has(rule.Verbs, "list") && has(rule.APIGroups, resource.Group) && has(rule.Resources, resource.Plural) && len(rule.ResourceNames) == 0
	})
}

// confidential is true of the kinds that Kubernetes keeps from the role "view" on purpose.
// Without that role, a selector covers them only if an administrator lists them.
func confidential(kind schema.GroupKind) bool {
	return kind == schema.GroupKind{Kind: "Secret"} || kind.Group == rbacv1.GroupName
}

// resolveAll returns the kinds that can be children, of those that an option spells.
func resolveAll(s *Setup, spellings []string) parentkind.KindSet {
	kinds := parentkind.KindSet{}
	for _, spelling := range spellings {
		if kind, err := s.Catalog.Resolve(spelling); err != nil {
			s.UnknownKinds = append(s.UnknownKinds, err)
		} else {
			addChildKind(kinds, s.Catalog, kind)
		}
	}
	return kinds
}
