// Package plugin_test runs kubectl-brood against a real server and a real controller.
package plugin_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
)

// On a loaded machine etcd can miss the default of 2 s, and the plugin doubts the kinds of a server that is not ready.
func TestMain(m *testing.M) {
	harness.Main(m, controlplane.Options{APIServerFlags: []string{"--etcd-readycheck-timeout=1m"}})
}

func plugin(e *harness.Env, args ...string) harness.Result {
	return e.Run(e.Command("kubectl-brood", args...))
}

func lacking(text string, patterns []string) error {
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			return fmt.Errorf("nothing matches %q in:\n%s", pattern, text)
		}
	}
	return nil
}

// expect checks an exit status, and that each pattern is on standard output or error.
func expect(t *testing.T, got harness.Result, exitCode int, patterns ...string) {
	t.Helper()
	text := got.Stdout + got.Stderr
	if got.ExitCode != exitCode {
		t.Fatalf("exit status %d, want %d:\n%s", got.ExitCode, exitCode, text)
	}
	if err := lacking(text, patterns); err != nil {
		t.Fatal(err)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// running is a command in the background.
type running struct {
	*harness.Env
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func start(t *testing.T, e *harness.Env, args ...string) *running {
	t.Helper()
	r := &running{Env: e, cmd: e.Command("kubectl-brood", args...), log: filepath.Join(t.TempDir(), "output"), done: make(chan struct{})}
	log, err := os.Create(r.log)
	e.Must(err)
	r.cmd.Stdout, r.cmd.Stderr = log, log
	e.Must(r.cmd.Start())
	go func() {
		defer close(r.done)
		_ = r.cmd.Wait()
	}()
	t.Cleanup(func() {
		<-r.done // the test's context kills it
		_ = log.Close()
	})
	return r
}

func (r *running) output() string {
	text, err := os.ReadFile(r.log)
	r.Must(err)
	return string(text)
}

func (r *running) waitOutput(patterns ...string) {
	r.Eventually(func() error { return lacking(r.output(), patterns) })
}

func (r *running) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *running) result() harness.Result {
	r.Until("the command ends", r.ended)
	return harness.Result{Stdout: r.output(), ExitCode: r.cmd.ProcessState.ExitCode()}
}

// pod declares a step that is one Pod.
const pod = `template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}`

// podOf waits for a try of a step, and returns the name of its Pod.
func podOf(e *harness.Env, child string, try int) (name string) {
	e.Until(fmt.Sprintf("try %d of %s exists", try, child), func() bool {
		pods := e.List("pods", fmt.Sprintf("brood.dev/child=%s,brood.dev/try=%d", child, try))
		if len(pods) == 1 {
			name = pods[0].GetName()
		}
		return name != ""
	})
	return name
}
