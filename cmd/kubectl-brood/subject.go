package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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

	// files is nil if the command works on parents alone, and has none of these flags.
	files         *files
	selector      string
	selectorKinds []string
	cmd           *cobra.Command
}

// addSubject lets the command take one further argument, which may be the NAME of KIND NAME.
func addSubject(cmd *cobra.Command, c cluster) *subject {
	s := &subject{cluster: c, cmd: cmd}
	cmd.Flags().StringArrayVar(&s.configPaths, "config", nil, "file or folder of ParentKinds and HealthRules, where you cannot list the cluster's; may be repeated")
	cmd.Flags().StringSliceVar(&s.selectorKinds, "selector-kinds", nil, "the controller's flag of this name, if it has been set")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 2 {
			return fmt.Errorf("name one object, as in %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
	cmd.ValidArgsFunction = s.complete
	return s
}

// addAnySubject is addSubject for a command that also takes any other object, -l or -f.
func addAnySubject(cmd *cobra.Command, c cluster) *subject {
	s := addSubject(cmd, c)
	s.files = addFileFlags(cmd)
	cmd.Flags().StringVarP(&s.selector, "selector", "l", "", "label selector, such as app=shop, among every kind in the namespace")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		byLabel, byFile := cmd.Flags().Changed("selector"), len(s.files.paths) > 0
		switch {
		case byLabel && (byFile || len(args) > 0):
			return errors.New("-l looks among every kind, and goes with neither a name nor -f")
		case !byLabel && !byFile && (len(args) == 0 || len(args) > 2):
			return fmt.Errorf("name one object, as in %s deploy/web, or several with -l SELECTOR or -f FILE", cmd.CommandPath())
		}
		return nil
	}
	return s
}

// query reads a name, or else -l or -f.
func (s *subject) query(args []string, namespace string) (q inspect.Query, err error) {
	q = inspect.Query{Namespace: namespace, AnyObject: s.files != nil, Memberships: s.explain, Events: s.explain, SelectorKinds: s.selectorKinds}
	if q.ParentKinds, q.HealthRules, err = manifest.Config(s.configPaths); err != nil {
		return q, err
	}
	switch {
	case s.files != nil && len(s.files.paths) > 0:
		q.Name = s.files.name(args)
		q.Objects, err = s.files.refs(s.cmd, args, namespace)
	case len(args) == 0:
		if q.Selector, err = labels.Parse(s.selector); err != nil {
			err = fmt.Errorf("-l %q is no selector: %w", s.selector, err)
		} else if q.Selector.Empty() {
			err = errors.New("-l is empty, and would select everything: give a selector such as app=shop")
		}
	default:
		q.Kind, q.Name, err = parseName(args)
	}
	return q, err
}

// parseName reads NAME, KIND/NAME or KIND NAME.
func parseName(args []string) (kind, name string, err error) {
	kind, name, hasKind := strings.Cut(strings.Join(args, "/"), "/")
	if !hasKind {
		kind, name = "", kind
	}
	if name == "" || hasKind && kind == "" || strings.Contains(name, "/") {
		err = fmt.Errorf("%q names no single object: write NAME or KIND/NAME", strings.Join(args, " "))
	}
	return kind, name, err
}

// follow is inspect.Follow, until visit is done or fails.
func (s *subject) follow(ctx context.Context, args []string, visit func(*inspect.Sight) (done bool, err error)) error {
	config, namespace, unconfigured := s.config()
	query, err := s.query(args, namespace)
	if err = cmp.Or(err, unconfigured); err != nil {
		return err
	}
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
