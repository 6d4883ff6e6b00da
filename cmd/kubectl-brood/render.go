package main

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/cmd/kubectl-brood/internal/render"
)

func newRenderCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f FILE",
		Short: "Check Parents and ParentKinds, and print what they would create and write, with no cluster",
		Long: `Check each Parent and ParentKind, and print the objects that Brood would create,
with inherited parameters filled in. A ParentKind is rendered for the objects of
its kind in the same input. Each of those is also printed with the status that it
would get, if the other objects in the input were all that the cluster held. For a
ParentKind that declares children, that takes some of those among them.

The exit status is 1 if anything is at fault; the rest is printed all the same.`,
		Example: `  kubectl brood render -f nightly.yaml
  kubectl brood render -f parentkind.yaml -f example-object.yaml
  kubectl brood render -f parentkind.yaml -f parent.yaml -f pods.yaml --now 2026-01-02T15:04:05Z`,
	}
	files, format := addFileFlags(cmd), addFormatFlag(cmd, "yaml", "json")
	now := cmd.Flags().Time("now", time.Time{}, []string{time.RFC3339}, "the `time` for now and olderThan, as in 2026-01-02T15:04:05Z (default the present)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		documents, readErr := files.read(cmd, args)
		errs, checked := []error{readErr}, false
		in := render.Cluster{Namespace: cmp.Or(c.flags.Context.Namespace, metav1.NamespaceDefault), Known: kindsAmong(documents), Now: cmp.Or(*now, time.Now())}
		for _, result := range render.All(cmd.Context(), documents, in) {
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
			if result.Status != nil {
				errs = append(errs, writeManifest(cmd, format, result.Parent+": its status", result.Status))
			}
		}
		if err := errors.Join(errs...); err != nil || checked {
			return err
		}
		return errors.New("the input holds no Parent or ParentKind")
	}
	return cmd
}
