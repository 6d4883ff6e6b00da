package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

func newSuspendCommand(c cluster) *cobra.Command {
	return withSuspension(c, true, &cobra.Command{
		Use:   "suspend [KIND/]NAME",
		Short: "Start no more of a parent's declared children, and leave those that run",
	})
}

func newResumeCommand(c cluster) *cobra.Command {
	return withSuspension(c, false, &cobra.Command{
		Use:   "resume [KIND/]NAME",
		Short: "Let a suspended parent go on",
	})
}

func withSuspension(c cluster, suspend bool, cmd *cobra.Command) *cobra.Command {
	subject, format := addSubject(cmd, c), addFormatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return subject.follow(cmd.Context(), args, func(sight *inspect.Sight) (bool, error) {
			if err := setSuspension(cmd.Context(), c, sight, suspend); err != nil {
				return false, err
			}
			switch {
			case !suspend && sight.Family.SuspendedBy != "":
				return false, fmt.Errorf("%s stays suspended, by %s", sight.Ref, sight.Family.SuspendedBy)
			case suspend && len(sight.Family.Graph) == 0:
				warn(cmd, "%s has no declared children, and Brood holds no others", sight.Ref)
			}
			if format.json() {
				return true, output.JSONLine(cmd.OutOrStdout(), struct {
					inspect.Ref
					Suspended bool `json:"suspended"`
				}{sight.Ref, suspend})
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), output.Printable(sight.String()), map[bool]string{true: "suspended", false: "resumed"}[suspend])
			return true, err
		})
	}
	return cmd
}

// setSuspension uses a Parent's spec, and an annotation on other kinds, whose
// spec is not Brood's. Resuming clears both.
func setSuspension(ctx context.Context, c cluster, sight *inspect.Sight, suspend bool) error {
	var patch string
	switch builtin := sight.APIGroup == v1alpha1.GroupVersion.Group; {
	case suspend && builtin:
		patch = `{"spec": {"suspend": true}}`
	case suspend:
		patch = fmt.Sprintf(`{"metadata": {"annotations": {%q: "true"}}}`, v1alpha1.AnnotationSuspend)
	case builtin:
		patch = fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}, "spec": {"suspend": null}}`, v1alpha1.AnnotationSuspend)
	default:
		patch = fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}}`, v1alpha1.AnnotationSuspend)
	}
	client, err := c.client(sight.Resource, sight.Namespace)
	if err != nil {
		return err
	}
	_, err = client.Patch(ctx, sight.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: fieldManager})
	return err
}
