package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

const (
	fieldManager      = "kubectl-brood"
	completionTimeout = 3 * time.Second
)

// subject is the [KIND/]NAME of every command that works on one object.
type subject struct {
	cluster
	configPaths []string
	explain     bool
}

// addSubject lets the command take one further argument, which may be the NAME of KIND NAME.
func addSubject(cmd *cobra.Command, c cluster) *subject {
	s := &subject{cluster: c}
	cmd.Flags().StringArrayVar(&s.configPaths, "config", nil, "file or folder of ParentKinds and HealthRules, where you cannot list the cluster's; may be repeated")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 2 {
			return fmt.Errorf("name one object, as in %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
	cmd.ValidArgsFunction = s.complete
	return s
}

// follow is inspect.Follow for NAME, KIND/NAME or KIND NAME, until visit is done or fails.
func (s *subject) follow(ctx context.Context, args []string, visit func(*inspect.Sight) (done bool, err error)) error {
	query := inspect.Query{Name: strings.Join(args, "/"), Memberships: s.explain, Events: s.explain}
	kind, name, hasKind := strings.Cut(query.Name, "/")
	if hasKind {
		query.Kind, query.Name = kind, name
	}
	if query.Name == "" || hasKind && kind == "" || strings.Contains(query.Name, "/") {
		return fmt.Errorf("%q names no single object: write NAME or KIND/NAME", strings.Join(args, " "))
	}
	var err error
	if query.ParentKinds, query.HealthRules, err = manifest.Config(s.configPaths); err != nil {
		return err
	}
	config, namespace, err := s.config()
	if err != nil {
		return err
	}
	query.Namespace = namespace
	var failure error
	if err := inspect.Follow(ctx, config, query, func(sight *inspect.Sight) bool {
		var done bool
		done, failure = visit(sight)
		return !done && failure == nil
	}); err != nil {
		return err
	}
	return failure
}

func (c cluster) client(resource schema.GroupVersionResource, namespace string) (dynamic.ResourceInterface, error) {
	config, _, err := c.config()
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return client.Resource(resource).Namespace(namespace), nil
}

// complete offers the names of Parents, or after KIND/ those of that kind.
func (s *subject) complete(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	_, namespace, err := s.config()
	if len(args) > 0 || err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	resource, prefix := v1alpha1.GroupVersion.WithResource("parents"), ""
	if kind, _, hasKind := strings.Cut(typed, "/"); hasKind {
		resource, err = s.resourceOf(cmd.Context(), kind)
		if prefix = kind + "/"; err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
	return s.names(cmd.Context(), resource, namespace, prefix, typed), cobra.ShellCompDirectiveNoFileComp
}

// resourceOf resolves any of kubectl's spellings of a kind, for completion.
func (c cluster) resourceOf(ctx context.Context, spelling string) (schema.GroupVersionResource, error) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	catalog, err := c.catalog(ctx)
	if err != nil {
		return schema.GroupVersionResource{}, err
	}
	kind, err := catalog.Resolve(spelling)
	resource, _ := catalog.Preferred(kind)
	return resource.GroupVersionResource(), err
}

// completeChild makes the command's second argument a declared child that suits it.
func (s *subject) completeChild(cmd *cobra.Command, suits func(*inspect.Node) bool) {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		if len(args) != 1 {
			return s.complete(cmd, args, typed)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		_ = s.follow(ctx, args, func(sight *inspect.Sight) (bool, error) {
			for _, child := range sight.Children {
				if child.Step != nil && suits(child) {
					names = append(names, child.Step.Child)
				}
			}
			return true, nil
		})
		return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
	}
}

// names is for completion, which has no way to show an error.
func (c cluster) names(ctx context.Context, resource schema.GroupVersionResource, namespace, prefix, typed string) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	client, err := c.client(resource, namespace)
	if err != nil {
		return nil
	}
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	for _, item := range list.Items {
		if name := prefix + output.Printable(item.GetName()); strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	return names
}
