package status_test

import (
	"path/filepath"
	"strings"
	"testing"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
)

func wantOneLineError(t *testing.T, e *harness.Env, args []string, words ...string) {
	t.Helper()
	r := e.Run(e.Command("brood", append(args, "--metrics-bind-address=0", "--health-probe-bind-address=0")...))
	if r.ExitCode == 0 || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("brood %v gave %+v, want a failure and one line on standard error", args, r)
	}
	for _, word := range words {
		if !strings.Contains(r.Stderr, word) {
			t.Errorf("brood %v said %q, which lacks %q", args, r.Stderr, word)
		}
	}
}

func TestBadConnectionGetsOneLineWithTheMend(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	silent, err := process.FreeAddress()
	e.Must(err)
	unreachable, stranger := e.Plane.Config(), e.Plane.Config()
	unreachable.Host = "https://" + silent.String()
	stranger.BearerToken = "unknown"
	missing, malformed := filepath.Join(t.TempDir(), "missing"), e.WriteFile("malformed", "clusters: [\n")

	wantOneLineError(t, e, []string{"--kubeconfig", e.Kubeconfig(unreachable)}, silent.String(), "kubeconfig")
	wantOneLineError(t, e, []string{"--kubeconfig", e.Kubeconfig(stranger)}, "credentials")
	wantOneLineError(t, e, []string{"--kubeconfig", missing}, missing, "--kubeconfig")
	wantOneLineError(t, e, []string{"--kubeconfig", malformed}, malformed, "--kubeconfig")
	wantOneLineError(t, e, []string{"--kubeconfig", e.Plane.Kubeconfig, "--context", "elsewhere"}, "elsewhere", "context")
}

func TestMissingCRDGetsOneLineWithTheMend(t *testing.T) {
	t.Parallel()
	e := harness.NewBare(t, controlplane.Options{NoControllerManager: true})
	wantOneLineError(t, e, []string{"--kubeconfig", e.Plane.Kubeconfig}, "CRD", "kubectl apply", "deploy/crds")
}

func TestSIGTERMEndsBroodCleanly(t *testing.T) {
	t.Parallel()
	if code := harness.New(t).StartBrood().Terminate(); code != 0 {
		t.Errorf("exit status %d, want 0", code)
	}
}
