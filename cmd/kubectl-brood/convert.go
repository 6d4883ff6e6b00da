package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/cmd/kubectl-brood/internal/convert"
)

func newConvertCommand(_ cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Turn ManagedJobs, and OaatGroups with their OaatTypes, into Parents",
		Long: `Print a Parent for each ManagedJob and each OaatGroup. No cluster is needed.

From live objects, finished steps and run history carry over. Whatever cannot is
named in a warning. The exit status is 1 if any object could not be converted;
the others are printed all the same.`,
		Example: `  kubectl brood convert -f workflow.yaml
  kubectl get oaatgroups,oaattypes -o yaml | kubectl brood convert -f - > parents.yaml`,
	}
	files, format := addFileFlags(cmd), addFormatFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		documents, readErr := files.read(cmd, args)
		errs, converted := []error{readErr}, false
		objects := make([]*unstructured.Unstructured, len(documents))
		for i, d := range documents {
			objects[i] = d.Object
		}
		for i, result := range convert.All(objects, time.Now()) {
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
			case result.Parent != nil:
				errs, converted = append(errs, writeManifest(cmd, format, "", result.Parent)), true
			}
		}
		if err := errors.Join(errs...); err != nil || converted {
			return err
		}
		return errors.New("the input holds no ManagedJob or OaatGroup")
	}
	return cmd
}
