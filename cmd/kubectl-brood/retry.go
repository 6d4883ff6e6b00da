package main

import (
	"strings"

	"github.com/spf13/cobra"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

func newRetryCommand(c cluster) *cobra.Command {
	return requester{
		ask:   (*inspect.Sight).Retry,
		suits: func(n *inspect.Node) bool { return n.Step.FailuresInARow > 0 || n.State == v1alpha1.StateFailed },
		tell: func(parent inspect.Ref, r *inspect.Request) (string, any) {
			return "retrying " + strings.Join(r.Steps, ", "), struct {
				inspect.Ref
				Retried []string `json:"retried"`
			}{parent, r.Steps}
		},
	}.command(c, &cobra.Command{
		Use:   "retry [KIND/]NAME [CHILD]",
		Short: "Give failed steps one more try",
		Long: `Give each failed step one more try, at once. What it aborted then goes on, and
what has succeeded does not run again, but for the runOn steps after it. CHILD is
a declared child, a group, or one item as in shard[eu].`,
		Example: `  kubectl brood retry nightly
  kubectl brood retry nightly 'shard[eu]'`,
	})
}
