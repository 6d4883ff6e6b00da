package hooks

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
)

const example = "deploy/examples/python-hook"

// startPython runs the example's hook on loopback, and returns its URL.
func startPython(t *testing.T, e *harness.Env) string {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Fatalf("this test runs %s/hook.py, and needs python3, 3.9 or later, on the PATH: %v", example, err)
	}
	address, err := process.FreeAddress()
	e.Must(err)
	host, port, err := net.SplitHostPort(address.String())
	e.Must(err)
	p, err := process.Start(filepath.Join(t.TempDir(), "hook.log"), nil, python, harness.RepoPath(example+"/hook.py"), host, port)
	e.Must(err)
	t.Cleanup(p.Kill)

	ctx, cancel := context.WithTimeout(t.Context(), harness.Timeout)
	defer cancel()
	e.Must(p.Await(ctx, func(ctx context.Context) error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address.String())
		if err != nil {
			return err
		}
		return connection.Close()
	}))
	return "http://" + address.String()
}

func TestPythonExample(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	url := startPython(t, e)
	e.Kubectl("apply", "--dry-run=server", "--namespace=default", "-k", example)
	b := newBrood(e)
	b.RunAs("")
	role := e.ApplyFile(example + "/rbac.yaml")
	e.Kubectl("create", "rolebinding", "brood", "--clusterrole="+role.GetName(), "--serviceaccount="+e.Namespace+":brood")
	e.ApplyFile(example + "/crd.yaml")
	kind := e.ApplyFile(example + "/parentkind.yaml").Ref()
	e.Patch(kind, `spec: {hook: {sync: {url: %[1]s/sync}, finalize: {url: %[1]s/finalize}}}`, url)
	e.StartNode(nil)
	b.Start()
	site := e.ApplyFile(example + "/sample.yaml").Ref()
	e.WaitField(site, "status", `{"observedGeneration":1,"ready":2,"state":"serving"}`)

	b.Kill()
	e.Patch(site, `spec: {text: Changed, replicas: 3}`)
	b.Start()
	e.WaitField(site, "status", `{"observedGeneration":2,"ready":3,"state":"serving"}`)
	e.WaitField("configmap/hello", "data", `{"index.html":"Changed"}`)
	e.WaitVerdict(kind, "Accepted")
	b.ExpectNoWrites(b.Restart)

	b.Kill()
	b.Proxy.Forget()
	e.Delete(site)
	b.Start()
	e.WaitGone(site)
	var deleted []string
	for _, write := range b.Writes() {
		if write.Verb == "delete" {
			deleted = append(deleted, write.Resource)
		}
	}
	if order := strings.Join(slices.Compact(deleted), " "); order != "deployments configmaps" {
		t.Errorf("the children were deleted in the order %q", order)
	}
}

func TestDocShowsTheExampleAsItIs(t *testing.T) {
	page, err := os.ReadFile(harness.RepoPath("docs/hooks.md"))
	if err != nil {
		t.Fatal(err)
	}
	if source, err := os.ReadFile(harness.RepoPath(example + "/parentkind.yaml")); err != nil || !bytes.Contains(page, source) {
		t.Errorf("docs/hooks.md does not show the example's ParentKind as it is (%v)", err)
	}
}
