package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

func newRetryCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry [KIND/]NAME [CHILD]",
		Short: "Give failed steps one more try",
		Long: `Give each failed step one more try, at once. What it aborted then goes on, and
what has succeeded does not run again. CHILD is a declared child, a group, or one
item as in shard[eu].`,
		Example: `  kubectl brood retry nightly
  kubectl brood retry nightly 'shard[eu]'`,
	}
	subject, format := addSubject(cmd, c), addFormatFlag(cmd, "text", "json")
	subject.completeChild(cmd, func(n *inspect.Node) bool { return n.Step.FailuresInARow > 0 })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return subject.follow(cmd.Context(), args[:1], func(sight *inspect.Sight) (bool, error) {
			retried, err := requestRetry(cmd.Context(), c, sight, strings.Join(args[1:], ""))
			if apierrors.IsConflict(err) {
				return false, nil // the newer history is on its way
			} else if err != nil {
				return false, err
			}
			if sight.Family.Suspended {
				warn(cmd, "%s is suspended, so nothing starts before kubectl brood resume", sight.Ref)
			}
			names := make([]string, len(retried))
			for i, step := range retried {
				names[i] = step.String()
			}
			if format.json() {
				return true, output.JSONLine(cmd.OutOrStdout(), struct {
					inspect.Ref
					Retried []string `json:"retried"`
				}{sight.Ref, names})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), output.Printable(fmt.Sprintf("%s: retrying %s", sight.Ref, strings.Join(names, ", "))))
			return true, err
		})
	}
	return cmd
}

func requestRetry(ctx context.Context, c cluster, sight *inspect.Sight, child string) ([]*inspect.Step, error) {
	history, retried, err := sight.Retry(child)
	if err != nil {
		return nil, err
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(history)
	if err != nil {
		return nil, err
	}
	client, err := c.client(v1alpha1.GroupVersion.WithResource("runhistories"), history.Namespace)
	if err != nil {
		return nil, err
	}
	_, err = client.Update(ctx, &unstructured.Unstructured{Object: content}, metav1.UpdateOptions{FieldManager: fieldManager})
	return retried, err
}
