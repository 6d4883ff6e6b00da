package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/watch"
)

type rbacOptions struct {
	cluster    cluster
	files      *files
	childKinds []string
	offline    bool
	account    string
}

func newRBACCommand(c cluster) *cobra.Command {
	o := rbacOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "rbac -f FILE",
		Short: "Print the least RBAC that ParentKinds need",
		Long: `Print a role for each ParentKind in the files, with all that Brood needs to serve
it except a Lease. Nothing is changed.

By default it is a ClusterRole that an installed Brood takes up by aggregation.
With --namespace it is a Role and its binding, for a Brood that serves that
namespace and has the ParentKind from --config.

Custom kinds are looked up among the CRDs in the files, then in the cluster.`,
		Example: `  kubectl brood rbac -f parentkind.yaml | kubectl apply -f -
  kubectl brood rbac -f config.yaml -f crd.yaml --namespace shop --offline`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(o.files.paths) == 0 {
				return errors.New("name the ParentKinds with -f FILE, or -f - for standard input")
			}
			o.files.paths = append(o.files.paths, args...)
			return o.run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	o.files = addFileFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.account, "service-account", "", "bind the roles to `NAMESPACE:NAME` (default with --namespace: brood in it)")
	flags.StringSliceVar(&o.childKinds, "child-kinds", nil, "Brood's own --child-kinds, for ParentKinds that list none")
	flags.BoolVar(&o.offline, "offline", false, "ask no cluster")
	return cmd
}

// run prints nothing unless it can print all, since its output is piped to kubectl apply.
func (o rbacOptions) run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	to, err := o.grantee()
	if err != nil {
		return err
	}
	note := func(text string) { fmt.Fprintln(stderr, "note:", output.Printable(text)) }
	finder := &resourceFinder{note: note, catalog: sync.OnceValue(func() *watch.Catalog {
		if o.offline {
			return nil
		}
		return o.cluster.discover(ctx, note)
	})}
	kinds, err := o.read(stdin, finder)
	if err != nil {
		return err
	}

	var documents []string
	for _, kind := range kinds {
		if err := inspect.CheckParentKind(kind.ParentKind, finder.known); err != nil {
			return kind.document.Fault(err)
		}
		needs, err := inspect.NeedsOf(kind.ParentKind, inspect.Setting{ChildKinds: o.childKinds, FromFile: to.namespace != "", Find: finder.find})
		if err != nil {
			return kind.document.Fault(err)
		}
		for _, text := range needs.Notes {
			note("ParentKind " + kind.Name + ": " + text)
		}
		for _, object := range to.roles("brood-kind-"+kind.Name, needs.Rights) {
			document, err := yaml.Marshal(object)
			if err != nil {
				return err
			}
			documents = append(documents, string(document))
		}
	}
	_, err = io.WriteString(stdout, strings.Join(documents, "---\n"))
	return err
}

func (o rbacOptions) grantee() (grantee, error) {
	to := grantee{namespace: o.cluster.flags.Context.Namespace}
	if o.account == "" && to.namespace == "" {
		return to, nil
	}
	namespace, name, _ := strings.Cut(cmp.Or(o.account, to.namespace+":brood"), ":")
	if namespace == "" || name == "" || strings.Contains(name, ":") {
		return to, fmt.Errorf("--service-account %q is not of the form NAMESPACE:NAME", o.account)
	}
	to.subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}}
	return to, nil
}

type parentKindInFile struct {
	*v1alpha1.ParentKind
	document manifest.Document
}

// read returns the ParentKinds in the files, and tells the finder of their CRDs.
func (o rbacOptions) read(stdin io.Reader, finder *resourceFinder) ([]parentKindInFile, error) {
	documents, err := manifest.Read(o.files.paths, stdin, o.files.recursive)
	known, definitionErr := resourcesOf(documents)
	finder.known = known
	errs := []error{err, definitionErr}
	var kinds []parentKindInFile
	firstAt := map[string]string{}
	for _, d := range documents {
		switch name := d.Object.GetName(); {
		case d.Object.GetKind() != "ParentKind":
		case name == "":
			errs = append(errs, fmt.Errorf("%s: the ParentKind has no metadata.name", d.Position))
		case firstAt[name] != "":
			errs = append(errs, fmt.Errorf("%s: the ParentKind %s is at %s too: leave one out", d.Position, name, firstAt[name]))
		default:
			kind := &v1alpha1.ParentKind{}
			firstAt[name], kinds, errs = d.Position, append(kinds, parentKindInFile{kind, d}), append(errs, d.Into(kind))
		}
	}
	if err := errors.Join(errs...); err != nil || len(kinds) > 0 {
		return kinds, err
	}
	return nil, fmt.Errorf("no ParentKind in %s", strings.Join(o.files.paths, ", "))
}
