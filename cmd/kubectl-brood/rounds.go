package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/cmd/kubectl-brood/internal/show"
	"brood.dev/brood/reconcile/inspect"
)

// requested is the JSON output of rerun, cancel and approve, whose names are public.
type requested struct {
	inspect.Ref
	Round int32    `json:"round,omitempty"`
	Steps []string `json:"steps,omitempty"`
}

func newRerunCommand(c cluster) *cobra.Command {
	return requester{
		ask:   (*inspect.Sight).Rerun,
		suits: func(n *inspect.Node) bool { return n.Step.Repeats },
		tell: func(parent inspect.Ref, r *inspect.Request) (string, any) {
			if len(r.Steps) > 0 {
				return "running " + strings.Join(r.Steps, ", ") + " again", requested{Ref: parent, Steps: r.Steps}
			}
			return fmt.Sprint("starting round ", r.Round), requested{Ref: parent, Round: r.Round}
		},
	}.command(c, &cobra.Command{
		Use:   "rerun [KIND/]NAME [CHILD]",
		Short: "Start a new round, or make an item of a rotation due",
		Long: `Start a new round, in which every step that runs once runs again. This fails
while a round is under way. With CHILD, make items of a rotation due instead.`,
		Example: `  kubectl brood rerun nightly && kubectl brood wait nightly
  kubectl brood rerun backups 'backup[photos]'`,
	})
}

func newCancelCommand(c cluster) *cobra.Command {
	return requester{
		ask: func(sight *inspect.Sight, _ string) (*inspect.Request, error) { return sight.Cancel() },
		tell: func(parent inspect.Ref, r *inspect.Request) (string, any) {
			text := fmt.Sprint("cancelling round ", r.Round)
			if r.Again {
				text += ", and its runOn steps too"
			}
			return text, requested{Ref: parent, Round: r.Round}
		},
	}.command(c, &cobra.Command{
		Use:   "cancel [KIND/]NAME",
		Short: "Stop the round that is under way",
		Long: `Stop the tries of the round that is under way, and abort the steps that have not
started. Its runOn steps then run, unless it is cancelled a second time.`,
	})
}

func newApproveCommand(c cluster) *cobra.Command {
	cmd := requester{
		ask:   (*inspect.Sight).Approve,
		suits: func(n *inspect.Node) bool { return n.Step.AwaitsApproval },
		tell: func(parent inspect.Ref, r *inspect.Request) (string, any) {
			return "approved " + r.Steps[0], requested{parent, r.Round, r.Steps}
		},
	}.command(c, &cobra.Command{
		Use:     "approve [KIND/]NAME CHILD",
		Short:   "Let a step go on that is waiting for approval",
		Long:    "Let a step go on that is waiting for approval. That covers all its items, for this round.\nAn edit of a long-lived child needs another approval.",
		Example: "  kubectl brood approve release deploy",
	})
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 2 {
			return errors.New("name the parent and the step, as in kubectl brood approve NAME CHILD")
		}
		return nil
	}
	return cmd
}

func newHistoryCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{Use: "history [KIND/]NAME", Short: "List a parent's last 20 rounds"}
	subject, format := addSubject(cmd, c), addFormatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return subject.follow(cmd.Context(), args, func(sight *inspect.Sight) (bool, error) {
			rounds, err := sight.Rounds()
			switch {
			case err != nil:
			case len(rounds) == 0:
				cmd.PrintErrln("note:", output.Printable(sight.String()), "has had no round")
			case format.json():
				for _, round := range rounds {
					err = errors.Join(err, output.JSONLine(cmd.OutOrStdout(), round))
				}
			default:
				err = output.Table(cmd.OutOrStdout(), show.History(rounds, sight.Now))
			}
			return true, err
		})
	}
	return cmd
}
