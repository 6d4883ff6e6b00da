package inspect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// ErrNeedsCluster is for a ParentKind that names a kind which a cluster may have, and the files do not.
var ErrNeedsCluster = errors.New("gives no status until each kind is built in, written as Kind.group, or has its CRD in the input")

// CheckParentKind returns the fault that the controller would find in a ParentKind,
// as far as the known kinds tell. A kind that is not known is no fault.
func CheckParentKind(source *v1alpha1.ParentKind, known []watch.Resource) error {
	if source.Spec.Parent.APIVersion == "" || source.Spec.Parent.Kind == "" {
		return errors.New("spec.parent: give its apiVersion and kind")
	}
	// A plural does not give its Kind away, and a wrong guess could make a right override look wrong.
	named := slices.DeleteFunc(kindsNamedBy(source), func(spelling string) bool { return spelling == strings.ToLower(spelling) })
	if _, err := resolveKind(source, nil, guessCatalog(source, known, named)); err != nil && !errors.Is(err, ErrNeedsCluster) {
		return err
	}
	program, err := parentkind.Compile(source)
	for _, child := range source.Spec.Children {
		// The controller checks only the children that a parent turns out to have.
		if err == nil && child.When == "" && child.ForEach == nil {
			err = checkDeclared(known, program.Workflow.KindOf(child.Name).WithVersion(""))
		}
	}
	return err
}

// checkDeclared is the controller's check of declared kinds, for one that watches them all.
func checkDeclared(known []watch.Resource, kinds ...schema.GroupVersionKind) error {
	binding := parentkind.Binding{ClusterScoped: parentkind.KindSet{}}
	for _, resource := range known {
		binding.ClusterScoped[resource.GroupKind()] = binding.ClusterScoped[resource.GroupKind()] || !resource.Namespaced
	}
	return family.CheckKinds(&binding, kinds...)
}

// resolveKind returns the setup of a controller that has the one ParentKind, which is the last of its Kinds.
func resolveKind(source *v1alpha1.ParentKind, rules []v1alpha1.HealthRule, catalog *watch.Catalog) (*config.Setup, error) {
	setup := resolve(config.Options{ParentKinds: []v1alpha1.ParentKind{*source}, HealthRules: rules}, catalog)
	for _, entry := range setup.Entries {
		switch {
		case entry.Kind != config.ParentKinds || entry.Problem == nil:
		case entry.Problem.Reason == problem.ReasonUnknownKind:
			return nil, fmt.Errorf("%w: %s", ErrNeedsCluster, entry.Problem.Message)
		default:
			return nil, errors.New(entry.Problem.Message)
		}
	}
	return setup, nil
}

// resolve returns the controller's setup for a cluster that holds nothing.
func resolve(options config.Options, catalog *watch.Catalog) *config.Setup {
	return config.NewResolver(options).Resolve(index.New().Snapshot(), catalog)
}

// kindsNamedBy starts with the overrides, which spell a kind as Kind.
func kindsNamedBy(source *v1alpha1.ParentKind) (spellings []string) {
	for _, override := range source.Spec.Overrides {
		spellings = append(spellings, override.Kind)
	}
	return append(spellings, source.Spec.ChildKinds...)
}

var versioned = regexp.MustCompile(`^(v\d+(?:(?:alpha|beta)\d+)?)\.(.+\..+)$`)

// GuessKind reads the Kind.version.group or Kind.group of a custom kind. The latter is taken to be at v1.
func GuessKind(spelling string) schema.GroupVersionKind {
	kind := schema.ParseGroupKind(strings.TrimSpace(spelling)).WithVersion("v1")
	if parts := versioned.FindStringSubmatch(kind.Group); parts != nil {
		kind.Version, kind.Group = parts[1], parts[2]
	}
	return kind
}

// guessCatalog adds to the known kinds a ParentKind's parent, and the custom kinds among some spellings.
func guessCatalog(source *v1alpha1.ParentKind, known []watch.Resource, spellings []string) *watch.Catalog {
	// Of two resources at one version, a catalog takes the first.
	known = append(slices.Clip(known), watch.GuessResource(schema.FromAPIVersionAndKind(source.Spec.Parent.APIVersion, source.Spec.Parent.Kind)))
	for _, spelling := range spellings {
		// Every custom resource's group has a dot.
		if _, err := watch.CatalogOf(known...).Resolve(spelling); err != nil && strings.Count(spelling, ".") > 1 {
			known = append(known, watch.GuessResource(GuessKind(spelling)))
		}
	}
	return watch.CatalogOf(known...)
}
