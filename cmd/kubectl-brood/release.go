package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/watch"
)

type release struct {
	everywhere, dryRun bool
	namespace          string
	// parentKind and parentName are empty for every parent.
	parentKind schema.GroupKind
	parentName string

	client metadata.Interface
	remove func(context.Context, watch.Resource, metav1.Object, string) error
	out    io.Writer
	count  int
	errs   []error
}

func newReleaseCommand(c cluster) *cobra.Command {
	var r release
	cmd := &cobra.Command{
		Use:   "release [[KIND/]NAME]",
		Short: "Remove Brood's finalizers, when uninstalling it",
		Long: `Remove the finalizers by which Brood holds tries until their results are stored,
and parents until their finalize hooks have run. With a name, only that parent
and its tries are released. A bare name is a Parent's.

Stop Brood first, or it sets new ones. Nothing is deleted, but objects that were
only waiting for a finalizer now go. If Brood is started again, it counts a try
that went in the meantime as failed.

A Job gets back a ttlSecondsAfterFinished that was withheld for its output.`,
		Example: `  kubectl brood release --all-namespaces --dry-run
  kubectl brood release nightly`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if r.everywhere && len(args) > 0 {
				return errors.New("give a name or --all-namespaces, not both")
			}
			config, namespace, err := c.config()
			if err != nil {
				return err
			}
			if r.out = cmd.OutOrStdout(); !r.everywhere {
				r.namespace = namespace
			}
			return r.run(cmd.Context(), config, args, cmd.ErrOrStderr())
		},
	}
	cmd.Flags().BoolVarP(&r.everywhere, "all-namespaces", "A", false, "release in every namespace, and cluster-scoped parents too")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "only list what would be released")
	return cmd
}

// run looks at every kind and trusts no label, since the ParentKinds that could
// narrow the search may be gone.
func (r *release) run(ctx context.Context, config *rest.Config, args []string, warnings io.Writer) error {
	catalog, err := r.connect(ctx, config)
	if err == nil && len(args) > 0 {
		err = r.choose(catalog, args)
	}
	if err != nil {
		return err
	}
	unread := slices.Sorted(maps.Keys(catalog.Doubts()))
	for _, resource := range catalog.Resources() {
		if !index.CanBeChild(resource.GroupKind()) || !resource.Namespaced && !r.everywhere && resource.GroupKind() != r.parentKind {
			continue
		}
		switch err := r.releaseKind(ctx, resource); {
		case err == nil, apierrors.IsNotFound(err):
		case apierrors.IsForbidden(err) && resource.Kind != "Job" && resource.Kind != "Pod":
			unread = append(unread, resource.GroupResource().String())
		default:
			r.errs = append(r.errs, fmt.Errorf("listing %s: %w", resource.GroupResource(), err))
		}
	}
	if len(unread) > 0 {
		fmt.Fprintln(warnings, "warning: not searched, as you cannot list them:", output.Printable(strings.Join(unread, ", ")))
	}
	if r.count == 0 && len(r.errs) == 0 {
		fmt.Fprintln(r.out, "No finalizer of Brood's was found.")
		if len(args) > 0 && args[0] == r.parentName {
			fmt.Fprintf(warnings, "note: a bare name is a Parent's: for another kind, write KIND/%s\n", output.Printable(r.parentName))
		}
	}
	return errors.Join(r.errs...)
}

func (r *release) connect(ctx context.Context, config *rest.Config) (*watch.Catalog, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{} // it sends one request at a time
	reader, err := watch.NewClient(config)
	if err != nil {
		return nil, err
	}
	if r.client, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	if r.remove, err = inspect.Finalizers(config); err != nil {
		return nil, err
	}
	return reader.Discover(ctx)
}

// choose takes a bare name for a Parent's. The parent may be gone, and a live
// namesake of another kind must not be released in its place.
func (r *release) choose(catalog *watch.Catalog, args []string) (err error) {
	var kind string
	r.parentKind = v1alpha1.GroupVersion.WithKind("Parent").GroupKind()
	if kind, r.parentName, err = parseName(args); err == nil && kind != "" {
		r.parentKind, err = catalog.Resolve(kind)
	}
	return err
}

func (r *release) releaseKind(ctx context.Context, resource watch.Resource) error {
	client, namespace := r.client.Resource(resource.GroupVersionResource()), r.namespace
	if !resource.Namespaced {
		namespace = ""
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.Namespace(namespace).List(ctx, options)
	})
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		obj := item.(*metav1.PartialObjectMetadata)
		if !slices.ContainsFunc(obj.Finalizers, isBroods) || !r.chosen(resource, obj) {
			return nil
		}
		name, outcome := resource.GroupKind().String()+"/"+obj.Name, "would be released"
		if r.everywhere && resource.Namespaced {
			name += " in " + obj.Namespace
		}
		if !r.dryRun {
			outcome = "released"
			if err := r.removeFinalizers(ctx, resource, obj); err != nil {
				r.errs = append(r.errs, fmt.Errorf("releasing %s: %w", name, err))
				return nil
			}
		}
		r.count++
		fmt.Fprintln(r.out, output.Printable(name), outcome)
		return nil
	})
}

func (r *release) chosen(resource watch.Resource, obj metav1.Object) bool {
	if r.parentName == "" || resource.GroupKind() == r.parentKind && obj.GetName() == r.parentName {
		return true
	}
	return slices.ContainsFunc(index.OwnersOf(obj), func(o index.Owner) bool { return o.GroupKind() == r.parentKind && o.Name == r.parentName })
}

func isBroods(finalizer string) bool {
	return finalizer == v1alpha1.FinalizerResult || finalizer == v1alpha1.FinalizerHook
}

func (r *release) removeFinalizers(ctx context.Context, resource watch.Resource, obj metav1.Object) (err error) {
	for _, finalizer := range obj.GetFinalizers() {
		if isBroods(finalizer) {
			err = errors.Join(err, r.remove(ctx, resource, obj, finalizer))
		}
	}
	return err
}
