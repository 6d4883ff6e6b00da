package main

import (
	"io"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/cmd/kubectl-brood/internal/show"
	"brood.dev/brood/reconcile/inspect"
)

func newWhyCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why ([KIND/]NAME | -l SELECTOR | -f FILE)",
		Short: "Explain why a parent or any other object is not ready, and whether it is counted",
		Example: `  kubectl brood why nightly
  kubectl brood why deploy/web
  kubectl brood why -l app.kubernetes.io/instance=shop`,
	}
	subject, format := addAnySubject(cmd, c), addFormatFlag(cmd, "text", "json")
	subject.explain = true
	tail := cmd.Flags().Uint16("tail", 10, "lines to show of a failed container's log; 0 reads no log")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out := &screen{Writer: cmd.OutOrStdout()}
		return subject.follow(cmd.Context(), args, func(sight *inspect.Sight) (bool, error) {
			if err := addLogs(cmd.Context(), c, show.AtFault(sight.Node), int64(*tail)); err != nil {
				return false, err
			}
			if format.json() {
				return true, output.JSONLine(out, struct {
					*inspect.Sight
					Causes []show.Cause `json:"causes"`
				}{sight, append([]show.Cause{}, show.Causes(sight.Node)...)})
			}
			_, err := io.WriteString(out, show.Why(sight, out.style()))
			cmd.PrintErr(show.Notes(sight, out.style()))
			return true, err
		})
	}
	return cmd
}
