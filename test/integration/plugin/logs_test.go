package plugin_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

// serveLogs registers a Node, named as the namespace, whose kubelet answers requests for logs.
func serveLogs(t *testing.T, e *harness.Env, log func(r *http.Request) string) {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, log(r)) })
	kubelet := httptest.NewTLSServer(routes)
	t.Cleanup(kubelet.Close)
	address := kubelet.Listener.Addr().(*net.TCPAddr)
	e.Create(harness.NewObject("v1", "Node", e.Namespace).
		With(`status: {addresses: [{type: InternalIP, address: %q}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}`, address.IP.String(), address.Port))
}

func TestWhyShowsTheEndOfAFailedContainersLog(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	serveLogs(t, e, func(r *http.Request) string {
		return fmt.Sprintf("%s, previous=%s, tail=%s\n\x1b[31mpanic\x1b[0m: no\x1b[2J database\n%s", r.PathValue("pod"), r.FormValue("previous"), r.FormValue("tailLines"), strings.Repeat("x", 5000))
	})
	e.StartBrood()
	onNode := func(name, node string) harness.Object {
		return harness.Pod(name, "web").With("spec: {nodeName: %s}", node)
	}
	e.Create(harness.Parent("web"), onNode("once", e.Namespace).After(node.Fail), onNode("loop", e.Namespace).With("spec: {restartPolicy: Always}").After(node.CrashLoop),
		onNode("image", e.Namespace).After(node.PullError))
	status := e.WaitStatus("web", func(s harness.Status) bool { return s.Counts["failed"] == 1 && s.Counts["degraded"] == 2 })

	// The plugin gives a log only a few seconds.
	var got harness.Result
	e.Eventually(func() error {
		got = plugin(e, "why", "web")
		return lacking(got.Stdout, []string{`\| once, previous=`, `\| loop, previous=`})
	})
	expect(t, got, 0, `The log of container \w+ ends:\n +\| once, previous=, tail=10\n +\| panic: no�\[2J database\n +\| x{300}…$`, `\| loop, previous=true`)
	if strings.Contains(got.Stdout, "| image") || strings.Contains(got.Stdout, "\x1b") || strings.Contains(fmt.Sprint(status), "panic") {
		t.Errorf("got %q, with the status %v", got.Stdout, status)
	}
	awaitOutput(e, "why pod/once --tail=3", `\| once, previous=, tail=3`)
	awaitOutput(e, "why web -o json", `"log":{"container":"\w+","lines":\["once, `)
	if got := e.KubectlBrood("why", "web", "--tail=0"); strings.Contains(got, "panic") {
		t.Errorf("--tail=0 gave:\n%s", got)
	}

	e.Kubectl("create", "role", "no-logs", "--verb=get,list,watch", "--resource=pods,parents.brood.dev")
	user := "--kubeconfig=" + e.Kubeconfig(e.ServiceAccount("no-logs"))
	e.Kubectl("create", "rolebinding", "no-logs", "--role=no-logs", "--serviceaccount", e.Namespace+":no-logs")
	e.Eventually(func() error {
		return lacking(plugin(e, user, "why", "web").Stdout, []string{`^Pod/once has failed`, `Its log cannot be read: .*forbidden.*pods/log`})
	})
}

func TestLogsAreMarkedWithTheirStepsAndFollowed(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	serveLogs(t, e, func(r *http.Request) string { return "from " + r.PathValue("container") + "\a\n" })
	e.StartBrood()
	e.Apply(`
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: nightly}
spec:
  children:
  - name: fetch
    forEach: {items: [eu]}
    template: {apiVersion: v1, kind: Pod, spec: {nodeName: %[1]s, restartPolicy: Never, containers: [{name: main, image: busybox}]}}
  - name: publish
    dependsOn: [fetch]
    template: {apiVersion: v1, kind: Pod, spec: {nodeName: %[1]s, restartPolicy: Never, containers: [{name: a, image: busybox}, {name: b, image: busybox}]}}`, e.Namespace)
	first := podOf(e, "fetch", 1)
	expect(t, plugin(e, "logs", "nightly", "publish"), 0, `there is no Pod to read`)
	expect(t, plugin(e, "logs", "nightly", "pubilsh"), 1, `no declared child, group or item "pubilsh"`)

	followed := start(t, e, "logs", "nightly", "-f")
	e.SetPod(first, node.Run)
	followed.waitOutput(`^fetch\[eu\]: from main`)
	e.SetPod(first, node.Succeed)
	e.SetPod(podOf(e, "publish", 1), node.Succeed)
	got := followed.result()
	expect(t, got, 0, `^publish/a: from a`, `^publish/b: from b`)
	if lines := strings.Count(got.Stdout, "\n"); lines != 3 {
		t.Errorf("want each of three lines once, got:\n%s", got.Stdout)
	}
	expect(t, plugin(e, "logs", "nightly"), 0, `\Afetch\[eu\]: from main�\npublish/a: from a�\npublish/b: from b�\n\z`)
	expect(t, plugin(e, "logs", "nightly", "fetch[eu]"), 0, `\Afetch\[eu\]: from main�\n\z`)
}
