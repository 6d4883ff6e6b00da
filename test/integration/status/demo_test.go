package status_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
)

func TestDemoTellsItsStoryAndCleansUpAfterCtrlC(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	program, log, scratch := filepath.Join(t.TempDir(), "demo"), filepath.Join(t.TempDir(), "log"), t.TempDir()
	if r := e.Run(exec.CommandContext(t.Context(), "go", "build", "-o", program, "brood.dev/brood/test/cmd/demo")); r.ExitCode != 0 {
		t.Fatal(r.Stderr)
	}
	demo, err := process.Start(log, []string{"TMPDIR=" + scratch}, program, "--stay", "--brood", harness.Binary(t, "brood"))
	e.Must(err)
	t.Cleanup(demo.Kill)

	// The demo checks each step itself, and says how to reach the cluster after the last.
	ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Timeout)
	defer cancel()
	e.Must(demo.Await(ctx, func(context.Context) error {
		if !strings.Contains(process.Tail(log, 20), "export KUBECONFIG=\""+scratch) {
			return errors.New("it has not come to its end")
		}
		return nil
	}))

	e.Must(demo.Signal(os.Interrupt))
	if code := demo.ExitCode(); code != 0 {
		t.Errorf("exit status %d, want 0:\n%s", code, process.Tail(log, 20))
	}
	left, err := os.ReadDir(scratch)
	e.Must(err)
	if len(left) > 0 {
		t.Errorf("it left %v behind", left)
	}
}
