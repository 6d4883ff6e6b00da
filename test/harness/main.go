// Package harness tests Brood from outside: the real binaries, as processes,
// on a real control plane.
//
// A test package calls [Main] from TestMain, which starts one control plane
// for the package. Each test then takes a namespace of its own with [New]:
//
//	func TestFailedPodFailsItsParent(t *testing.T) {
//		t.Parallel()
//		e := harness.New(t)
//		b := e.StartBrood()
//		e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Fail))
//		e.WaitPhase("web", "Failed")
//		b.ExpectNoWrites(b.Restart)
//	}
//
// Objects are named as kubectl names them: "pod/a", "jobs.batch/load". A
// method fails the test on an error unless its name starts with Try, so only
// those may be called from other goroutines. Nothing here sleeps for a fixed
// time: see [Env.Eventually] and [Brood.Settle].
package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/internal/checkout"
)

// Tests mostly wait, so more of them than there are cores run at once.
const defaultParallel = "6"

// shared is set by Main before any test runs.
var shared struct {
	root   string
	plane  *controlplane.ControlPlane
	binDir func() (string, error)
}

// Main starts a control plane with Brood's CRDs, runs the package's tests and
// exits. It takes at most one Options.
func Main(m *testing.M, opts ...controlplane.Options) {
	_ = flag.Set("test.parallel", defaultParallel) // The flag exists, and the command line overrides it.
	flag.Parse()
	code, err := run(m, append(opts, controlplane.Options{})[0])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M, opts controlplane.Options) (code int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if shared.root, err = checkout.Root(); err != nil {
		return 0, err
	}
	if shared.plane, err = controlplane.Start(ctx, opts); err != nil {
		return 0, err
	}
	if err := shared.plane.InstallCRDs(ctx); err != nil {
		return 0, errors.Join(err, shared.plane.Stop())
	}
	shared.binDir = sync.OnceValues(func() (string, error) { return buildCommands(ctx) })

	done := make(chan int, 1)
	go func() { done <- m.Run() }()
	select {
	case code = <-done:
	case <-ctx.Done():
		code = 1
	}
	return code, shared.plane.Stop()
}

// buildCommands brings the repository's bin up to date, unless BROOD_BIN_DIR
// names binaries that are built already. Go links only what has changed.
func buildCommands(ctx context.Context) (string, error) {
	if dir := os.Getenv("BROOD_BIN_DIR"); dir != "" {
		return dir, nil
	}
	dir := filepath.Join(shared.root, "bin")
	cmd := exec.CommandContext(ctx, "go", "build", "-o", dir+"/", "./cmd/...")
	cmd.Dir = shared.root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the commands: %w\n%s", err, out)
	}
	return dir, nil
}

// Binary returns the path of "brood" or "kubectl-brood".
func Binary(t testing.TB, name string) string {
	t.Helper()
	dir, err := shared.binDir()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, name)
}

// RepoPath returns the absolute form of a path from the top of the repository.
func RepoPath(path string) string { return filepath.Join(shared.root, path) }
