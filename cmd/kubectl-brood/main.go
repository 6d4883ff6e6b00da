// Command kubectl-brood is Brood's kubectl plugin. Each subcommand has a file of
// its own, and writes only to its cobra streams, so that tests can run it whole.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/cmd/internal/version"
)

func main() {
	args := os.Args[1:]
	// kubectl completes a plugin's arguments by running a program of this name.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	os.Exit(run(context.Background(), args, os.Stdin, os.Stdout, os.Stderr))
}

// run executes one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			_, _ = fmt.Fprintln(stderr, "error:", output.Printable(line))
		}
		if errors.Is(err, errTimedOut) {
			return 2
		}
		return 1
	}
	return 0
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "kubectl-brood",
		Short:         "See how parents and their children are doing",
		Version:       version.String(),
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl brood"},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cluster := addClusterFlags(root)
	root.AddCommand(
		newTreeCommand(cluster), newWhyCommand(cluster), newWaitCommand(cluster), newLogsCommand(cluster),
		newRetryCommand(cluster), newSuspendCommand(cluster), newResumeCommand(cluster),
		newRerunCommand(cluster), newCancelCommand(cluster), newApproveCommand(cluster), newHistoryCommand(cluster),
		newRenderCommand(cluster), newConvertCommand(cluster),
		newHealthCommand(),
		newReleaseCommand(cluster),
		newRBACCommand(cluster),
	)
	return root
}
