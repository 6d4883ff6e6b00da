package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/cmd/kubectl-brood/internal/render"
)

func newRenderCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f FILE",
		Short: "Check Parents and ParentKinds, and print what they would create, with no cluster",
		Long: `Check each Parent and ParentKind, and print the objects that Brood would create,
with inherited parameters filled in. A ParentKind is rendered for the objects of
its kind in the same input.

The exit status is 1 if anything is at fault; the rest is printed all the same.`,
		Example: `  kubectl brood render -f nightly.yaml
  kubectl brood render -f parentkind.yaml -f example-object.yaml`,
	}
	files, format := addFileFlags(cmd), addFormatFlag(cmd, "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		documents, readErr := files.read(cmd, args)
		errs, checked := []error{readErr}, false
		for _, result := range render.All(documents, cmp.Or(c.flags.Context.Namespace, metav1.NamespaceDefault)) {
			errs, checked = append(errs, result.Err), true
			if result.Note != "" {
				warn(cmd, "%s: %s", describe(result.Document), result.Note)
			}
			for _, child := range result.Children {
				comment := result.Parent + ": " + child.Step.String()
				if needs := child.Step.WaitsFor; len(needs) > 0 {
					comment += ", after " + strings.Join(needs, ", ")
				}
				errs = append(errs, writeManifest(cmd, format, comment, child.Object.Object))
			}
		}
		if err := errors.Join(errs...); err != nil || checked {
			return err
		}
		return errors.New("the input holds no Parent or ParentKind")
	}
	return cmd
}
