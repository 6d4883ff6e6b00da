package main

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/cmd/kubectl-brood/internal/convert"
	"brood.dev/brood/watch"
)

func newConvertCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Turn ManagedJobs and OaatGroups into Parents, and CompositeControllers into ParentKinds",
		Long: `Print a Parent for each ManagedJob and each OaatGroup (give its OaatType too), and
a ParentKind for each CompositeController. A cluster is asked only about kinds
that are neither built in nor defined by a CRD in the input.

From live objects, finished steps and run history carry over. Whatever cannot is
named in a warning. The exit status is 1 if any object could not be converted;
the others are printed all the same.`,
		Example: `  kubectl brood convert -f workflow.yaml
  kubectl get oaatgroups,oaattypes -o yaml | kubectl brood convert -f - > parents.yaml
  kubectl get compositecontroller web -o yaml | kubectl brood convert -f -`,
	}
	files, format := addFileFlags(cmd), addFormatFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		documents, readErr := files.read(cmd, args)
		known, definitionErr := resourcesOf(documents)
		errs, converted := []error{readErr, definitionErr}, false
		objects := make([]*unstructured.Unstructured, len(documents))
		for i, d := range documents {
			objects[i] = d.Object
		}
		note := func(text string) { warn(cmd, "%s", text) }
		finder := &resourceFinder{known: known, catalog: sync.OnceValue(func() *watch.Catalog { return c.discover(cmd.Context(), note) })}
		for i, result := range convert.All(objects, time.Now(), finder.named) {
			d := documents[i]
			for _, warning := range result.Warnings {
				warn(cmd, "%s: %s", describe(d), warning)
			}
			// Of a key that is given twice, only the last has been read.
			if repeated := d.Into(new(any)); repeated != nil {
				warn(cmd, "%v, and the last counts", repeated)
			}
			switch {
			case result.Malformed != nil:
				errs = append(errs, documents[slices.Index(objects, result.Malformed)].Fault(result.Err))
			case result.Err != nil:
				errs = append(errs, fmt.Errorf("%s: %w", describe(d), result.Err))
			case result.ParentKind != nil:
				errs, converted = append(errs, writeManifest(cmd, format, "", result.ParentKind)), true
			case result.Parent != nil:
				errs, converted = append(errs, writeManifest(cmd, format, "", result.Parent)), true
			}
		}
		if err := errors.Join(errs...); err != nil || converted {
			return err
		}
		return errors.New("the input holds no ManagedJob or OaatGroup, and no CompositeController")
	}
	return cmd
}
