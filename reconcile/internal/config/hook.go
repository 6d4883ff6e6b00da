package config

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// resolveHook finds the kinds that a hook receives, and their versions and policies.
func resolveHook(binding *parentkind.Binding, catalog *watch.Catalog, spec *v1alpha1.ParentKindSpec) *problem.Problem {
	if spec.Hook == nil {
		return nil
	}
	listed := func(field, spelling string) (schema.GroupKind, *problem.Problem) {
		kind, err := catalog.Resolve(spelling)
		if err != nil {
			return kind, problem.New(problem.ReasonUnknownKind, "spec.hook.%s: %v", field, err)
		} else if !slices.Contains(binding.Needed, kind) {
			return kind, problem.New(problem.ReasonInvalid, "spec.hook.%s: %s is not in spec.childKinds: add it there", field, kind)
		}
		return kind, nil
	}
	binding.HookPolicies = map[schema.GroupKind]v1alpha1.KindUpdatePolicy{}
	for i, policy := range spec.Hook.UpdatePolicies {
		field := "updatePolicies[" + strconv.Itoa(i) + "].kind"
		kind, fault := listed(field, policy.Kind)
		if _, repeated := binding.HookPolicies[kind]; repeated || fault != nil {
			return cmp.Or(fault, problem.New(problem.ReasonInvalid, "spec.hook.%s: %s has a policy already: list it once", field, kind))
		}
		binding.HookPolicies[kind] = policy
	}
	versions := map[schema.GroupKind]watch.Resource{}
	for _, spelling := range slices.Sorted(maps.Keys(spec.Hook.ChildVersions)) {
		kind, fault := listed("childVersions", spelling)
		resource, served := catalog.Version(kind.WithVersion(spec.Hook.ChildVersions[spelling]))
		if fault != nil || !served {
			return cmp.Or(fault, problem.New(problem.ReasonUnknownKind, "spec.hook.childVersions: the server has no %s at %q: see kubectl api-resources", kind, spec.Hook.ChildVersions[spelling]))
		}
		versions[kind] = resource
	}
	for _, spelling := range spec.ChildKinds {
		kind, _ := catalog.Resolve(spelling)
		if preferred, served := catalog.Preferred(kind); served && !slices.Contains(binding.HookKinds, cmp.Or(versions[kind], preferred)) {
			binding.HookKinds = append(binding.HookKinds, cmp.Or(versions[kind], preferred))
		}
	}
	return nil
}

// peersOf returns the other ParentKinds with which one shares its kind of parent.
// CompositeControllers may divide a kind among them by label, so those that stand
// for such may too.
func peersOf(source *v1alpha1.ParentKind, all []*v1alpha1.ParentKind) []*v1alpha1.ParentKind {
	divides := func(k *v1alpha1.ParentKind) bool {
		return k.Spec.When != "" && k.Spec.Hook != nil && k.Spec.Hook.Compatibility == v1alpha1.CompatibilityMetacontroller
	}
	return slices.DeleteFunc(slices.Clone(all), func(other *v1alpha1.ParentKind) bool {
		return !divides(source) || !divides(other) || other.Name == source.Name || other.Spec.Parent != source.Spec.Parent
	})
}
