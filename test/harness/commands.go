package harness

import (
	"bytes"
	"errors"
	"os/exec"
	"strings"
	"time"
)

// Result is the outcome of a command.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Kubectl runs kubectl as the administrator in this namespace, and returns its output. It must succeed.
func (e *Env) Kubectl(args ...string) string {
	e.t.Helper()
	return e.output(e.Command("kubectl", args...))
}

// KubectlBrood is [Env.Kubectl] for the plugin.
func (e *Env) KubectlBrood(args ...string) string {
	e.t.Helper()
	return e.output(e.Command("kubectl-brood", args...))
}

// Command prepares "kubectl", "kubectl-brood" or "brood" to run at the top of
// the repository, as the administrator, with this namespace as its default.
// The test may set its input or add to its environment before [Env.Run].
func (e *Env) Command(program string, args ...string) *exec.Cmd {
	e.t.Helper()
	cmd := e.Plane.Kubectl(e.t.Context(), args...)
	if program != "kubectl" {
		cmd.Path = Binary(e.t, program)
		cmd.Args[0] = cmd.Path
	}
	cmd.Dir = shared.root
	cmd.Env = append(cmd.Env, "KUBECONFIG="+e.Kubeconfig(e.Plane.Config()))
	return cmd
}

// Run runs a command to its end, whatever its exit status.
func (e *Env) Run(cmd *exec.Cmd) Result {
	e.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	e.Must(cmd.Start())
	overdue := time.AfterFunc(Timeout, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if !overdue.Stop() {
		e.t.Fatalf("%s did not end within %s:\n%s%s", cmd, Timeout, &stdout, &stderr)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		e.Must(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

func (e *Env) output(cmd *exec.Cmd) string {
	e.t.Helper()
	r := e.Run(cmd)
	if r.ExitCode != 0 {
		e.t.Fatalf("%s: exit status %d\n%s%s", strings.Join(cmd.Args, " "), r.ExitCode, r.Stdout, r.Stderr)
	}
	return r.Stdout
}
