package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/inspect"
)

func newReplayCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Rebuild every status from a journal, with no cluster",
		Long:  "Rebuild every status from a file that --journal wrote, as of its last line. FILE may be - for standard input.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "table" && format != "json" {
				return fmt.Errorf("--output %q is not known: use table or json", format)
			}
			parents, err := replay(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			return printReplayed(cmd.OutOrStdout(), parents, format)
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "table", "`format`: table, or json for one whole status a line")
	return cmd
}

func replay(path string, stdin io.Reader) ([]inspect.Replayed, error) {
	from := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	parents, err := inspect.Replay(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", path, output.Printable(err.Error()))
	}
	return parents, nil
}

func printReplayed(out io.Writer, parents []inspect.Replayed, format string) error {
	if format == "json" {
		for _, parent := range parents {
			if err := output.JSONLine(out, parent); err != nil {
				return err
			}
		}
		return nil
	}
	rows := [][]string{{"NAMESPACE", "NAME", "PHASE", "PROGRESS", "MESSAGE"}}
	for _, p := range parents {
		rows = append(rows, []string{p.Namespace, p.Kind + "/" + p.Name, string(p.Summary.Phase), p.Summary.Progress, cmp.Or(p.Note, p.Summary.Message)})
	}
	return output.Table(out, rows)
}
