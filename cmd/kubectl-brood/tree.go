package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/cmd/kubectl-brood/internal/show"
	"brood.dev/brood/reconcile/inspect"
)

func newTreeCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tree ([KIND/]NAME | -l SELECTOR | -f FILE)",
		Short: "Show a parent or any other object, with all that is below it",
		Example: `  kubectl brood tree nightly -w
  kubectl brood tree deploy/web
  kubectl brood tree imagejob/cats -o mermaid`,
	}
	subject, format := addAnySubject(cmd, c), addFormatFlag(cmd, "text", "json", "mermaid")
	watch := cmd.Flags().BoolP("watch", "w", false, "keep it up to date until Ctrl-C")
	all := cmd.Flags().Bool("all", false, "fold, hide and wrap nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, last := &screen{Writer: cmd.OutOrStdout()}, ""
		return subject.follow(cmd.Context(), args, func(sight *inspect.Sight) (bool, error) {
			style := out.style()
			if *watch && format.name == "text" && style.Width > 0 {
				return false, out.redraw(show.Tree(sight, style, *all) + show.Notes(sight, style))
			}
			// The JSON has no ages, and so changes only when the family does.
			var asJSON strings.Builder
			if err := output.JSONLine(&asJSON, sight); err != nil || asJSON.String() == last {
				return false, err
			}
			if last != "" && !format.json() {
				fmt.Fprintln(out)
			}
			last = asJSON.String()
			text := last
			switch format.name {
			case "text":
				text = show.Tree(sight, style, *all)
			case "mermaid":
				text = show.Mermaid(sight, *all)
			}
			_, err := io.WriteString(out, text)
			if !format.json() {
				cmd.PrintErr(show.Notes(sight, style), show.NotParent(sight, style))
			}
			return !*watch, err
		})
	}
	return cmd
}
