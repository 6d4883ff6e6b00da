// Package e2e_test installs Brood in a cluster with real kubelets, and tests it
// through kubectl and the plugin. It runs only when given a cluster, as by make e2e.
//
// The cluster needs Brood's image and busybox:1.36. Brood stays installed.
package e2e_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/internal/checkout"
)

const (
	system  = namespace("brood-system")
	timeout = 4 * time.Minute
	plugin  = "bin/kubectl-brood"
)

var (
	kubeconfig = flag.String("kubeconfig", "", "kubeconfig of a throw-away cluster")
	oneNode    = flag.Bool("one-node", false, "refuse a cluster of several nodes, since it was not named on purpose")
	image      = flag.String("image", "brood:dev", "Brood's image")
)

func TestMain(m *testing.M) {
	if flag.Parse(); *kubeconfig == "" {
		fmt.Println("No -kubeconfig is given, so nothing runs: see make e2e.")
		return
	}
	if nodes, err := system.try(context.Background(), "", "get", "nodes", "-o", "name"); *oneNode && (err != nil || len(strings.Fields(nodes)) != 1) {
		fmt.Fprintln(os.Stderr, "$KUBECONFIG names no one-node cluster. If it is a throw-away one, say so: make e2e KUBECONFIG=FILE")
		os.Exit(1)
	}
	for _, args := range [][]string{
		{"apply", "--server-side", "--force-conflicts", "-k", "deploy"},
		{"set", "image", "deployment/brood", "brood=" + *image},
		// The tag may have moved since an earlier run.
		{"rollout", "restart", "deployment/brood"},
		{"rollout", "status", "deployment/brood", "--timeout=" + timeout.String()},
	} {
		if _, err := system.try(context.Background(), "", args...); err != nil {
			fmt.Fprintf(os.Stderr, "Cannot install Brood. Has the cluster got the image %s?\n%v\n", *image, err)
			os.Exit(1)
		}
	}
	m.Run()
}

// namespace runs kubectl in itself, from the top of the repository.
type namespace string

func newNamespace(t *testing.T) namespace {
	t.Helper()
	name := namespace(system.send(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"generateName": "brood-e2e-"}}`,
		"create", "-f", "-", "-o", "jsonpath={.metadata.name}"))
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		if t.Failed() {
			objects, _ := name.try(ctx, "", "get", "parents,jobs,pods,events")
			log, _ := system.try(ctx, "", "logs", "-l", "app.kubernetes.io/name=brood", "--tail=30")
			t.Logf("%s\n%s", objects, log)
		}
		// It ends only if Brood leaves no finalizer behind.
		if _, err := name.try(ctx, "", "delete", "namespace", string(name), "--timeout="+timeout.String()); err != nil {
			t.Error(err)
		}
	})
	return name
}

func (n namespace) try(ctx context.Context, stdin string, args ...string) (string, error) {
	return n.run(ctx, "kubectl", stdin, args...)
}

func (n namespace) run(ctx context.Context, program, stdin string, args ...string) (string, error) {
	root, err := checkout.Root()
	if err != nil {
		return "", err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, append([]string{"--kubeconfig=" + *kubeconfig, "--namespace=" + string(n)}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.Env = root, strings.NewReader(stdin), &stderr, append(cmd.Environ(), "KUBERC=off")
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s %s: %w: %s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// brood runs the plugin, which must succeed.
func (n namespace) brood(t *testing.T, args ...string) string {
	t.Helper()
	out, err := n.run(t.Context(), plugin, "", args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func (n namespace) send(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	out, err := n.try(t.Context(), stdin, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func (n namespace) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return n.send(t, "", args...)
}

func (n namespace) apply(t *testing.T, documents string) {
	t.Helper()
	n.send(t, documents, "apply", "-f", "-")
}

func (n namespace) get(t *testing.T, object, jsonPath string) string {
	t.Helper()
	return n.kubectl(t, "get", object, "-o", "jsonpath="+jsonPath)
}

// await waits until what a JSONPath gives passes check.
func (n namespace) await(t *testing.T, object, jsonPath string, check func(string) bool) {
	t.Helper()
	eventually(t, func() string { return n.get(t, object, jsonPath) }, check)
}

func eventually(t *testing.T, read func() string, check func(string) bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(time.Second) {
		got := read()
		if check(got) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s, it is still:\n%s", timeout, got)
		}
	}
}

// awaitStatus waits for a Parent's phase and progress, as in "Ready 2/2".
func (n namespace) awaitStatus(t *testing.T, parent, want string) {
	t.Helper()
	n.await(t, "parent/"+parent, "{.status.phase} {.status.progress}", func(got string) bool { return got == want })
}
