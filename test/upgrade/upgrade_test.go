// Package upgrade_test kills a released Brood in the middle of its work, and has
// this one finish it. It runs only when told the release, as by make test-upgrade.
package upgrade_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/watch"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

var (
	commit = flag.String("release", "", "the commit to upgrade from")
	// release has that commit's files, and its commands in bin.
	release string
)

func TestMain(m *testing.M) {
	if flag.Parse(); *commit == "" {
		fmt.Println("No -release is given, so nothing runs: see make test-upgrade.")
		return
	}
	var err error
	if release, err = controlplane.Release(context.Background(), *commit, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	harness.Main(m)
}

// The Pods of these carry the label "step", and end when the test says so.
const parents = `
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: workflow}
spec:
  children:
  - {name: settings, template: {apiVersion: v1, kind: ConfigMap, metadata: {labels: {step: settings}}}}
  - {name: done, dependsOn: [settings], job: {image: app, labels: {step: done}}}
  - {name: ends-unseen, dependsOn: [done], job: {image: app, labels: {step: ends-unseen}}}
  - {name: fails-unseen, dependsOn: [done], retries: 1, job: {image: app, labels: {step: fails-unseen}}}
  - {name: runs-on, dependsOn: [done], job: {image: app, labels: {step: runs-on}}}
  - {name: last, dependsOn: [ends-unseen, fails-unseen, runs-on], job: {image: app, labels: {step: last}}}
---
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: rotation}
spec:
  children:
  - name: backup
    forEach: {items: [photos, mail, documents]}
    parallelism: 1
    repeat: {every: 1d}
    template: {apiVersion: v1, kind: Pod, metadata: {labels: {step: "${= item }"}}, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}`

// unsent has a try that is in the history, and whose create never reaches the server.
const unsent = `{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: unsent}, spec: {children: [{name: a, job: {image: app, labels: {step: unsent}}}]}}`

// The roles stay those of the release throughout. The CRDs are upgraded first by
// kubectl apply, and not at all by helm upgrade.
func TestWorkUnderWayIsFinishedAndNothingRunsTwice(t *testing.T) {
	for name, crdsFirst := range map[string]bool{"CRDs first": true, "controller first": false} {
		t.Run(name, func(t *testing.T) {
			c := install(t)
			created := []*harness.Recorder{c.Record("pods"), c.Record("configmaps")}
			c.begin()
			if crdsFirst {
				c.Must(c.Plane.InstallCRDs(t.Context()))
			}
			c.upgrade()
			c.finish()
			if !crdsFirst {
				// The old schema would drop the request.
				if got := c.Run(c.Command("kubectl-brood", "rerun", "workflow")); got.ExitCode != 1 || !strings.Contains(got.Stderr, "apply the CRDs") {
					t.Errorf("rerun gave %+v", got)
				}
			}
			c.Must(c.Plane.InstallCRDs(t.Context()))
			c.brood.ExpectNoWrites(c.brood.Restart)

			want := map[string]int{
				"settings": 1, "done": 1, "ends-unseen": 1, "fails-unseen": 2, "runs-on": 1, "last": 1, "unsent": 1,
				"photos": 1, "mail": 1, "documents": 1, "served": 1, "cleaner": 1,
			}
			if diff := cmp.Diff(want, countSteps(created)); diff != "" {
				t.Errorf("objects created for each step (-want +got):\n%s", diff)
			}
		})
	}
}

type cluster struct {
	*harness.Env
	t       *testing.T
	brood   *harness.Brood
	widgets harness.Kind
	// upgraded lets the finalize hook finish.
	upgraded atomic.Bool
}

// install starts the release, with its own CRDs and roles.
func install(t *testing.T) *cluster {
	e := harness.NewBare(t, controlplane.Options{})
	e.Kubectl("apply", "--server-side", "-k", filepath.Join(release, "deploy"))
	e.Must(e.Plane.AwaitCRDs(t.Context()))
	c := &cluster{Env: e, t: t, widgets: e.InstallKind("Widget")}

	server := httptest.NewServer(http.HandlerFunc(c.hook))
	t.Cleanup(server.Close)
	kind := e.Create(e.ParentKind(c.widgets, "example.com/widget").
		With(`spec: {childKinds: [ConfigMap], hook: {sync: {url: %[1]q}, finalize: {url: %[1]q}}}`, server.URL))
	rbac := e.Command("kubectl-brood", "rbac", "-f", "-", "--service-account=brood-system:brood")
	rbac.Path, rbac.Stdin = filepath.Join(release, "bin", "kubectl-brood"), strings.NewReader(e.Kubectl("get", kind.Ref(), "-o", "json"))
	e.Kubectl("apply", "-f", e.WriteFile("roles.yaml", e.Run(rbac).Stdout))

	c.brood = e.NewClusterBrood("--child-kinds=Pod,Job.batch,ConfigMap")
	c.brood.User = e.In("brood-system").ServiceAccount("brood")
	c.brood.Program = filepath.Join(release, "bin", "brood")
	c.brood.Start()
	return c
}

// hook wants one ConfigMap while its parent lives, and another while it finalizes.
func (c *cluster) hook(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Finalizing bool
		Children   map[string]map[string]any
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return // Brood was killed as it sent this.
	}
	child := "served"
	if request.Finalizing {
		child = "cleaner"
	}
	finalized := c.upgraded.Load() && request.Children["ConfigMap.v1"]["cleaner"] != nil
	fmt.Fprintf(w, `{"finalized": %t, "children": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %[2]q, "labels": {"step": %[2]q}}}]}`,
		finalized, child)
}

// begin takes each piece of work to its middle.
func (c *cluster) begin() {
	c.Apply("%s", parents)
	c.end("done", node.Succeed)
	c.end("photos", node.Succeed)
	for _, step := range []string{"ends-unseen", "fails-unseen", "runs-on", "mail"} {
		c.unfinished(step)
	}

	widget := c.Create(c.widgets.New("w")).Ref()
	c.WaitField("configmap/served", "metadata.name", "served")
	c.Delete(widget)
	c.WaitField("configmap/cleaner", "metadata.name", "cleaner")
	c.WaitGone("configmap/served")
}

func (c *cluster) upgrade() {
	held := c.brood.Proxy.Hold(func(r proxy.Request) bool {
		return r.Verb == "create" && r.Resource == "jobs" && bytes.Contains(r.Body, []byte("unsent"))
	})
	c.Apply("%s", unsent)
	c.Until("the release sends the create", func() bool { return held.Hits() > 0 })
	c.brood.Kill()

	c.end("ends-unseen", node.Succeed)
	c.end("fails-unseen", node.Fail)
	if len(c.List("jobs", "step=unsent")) > 0 || c.Get(c.widgets.Ref("w")).GetDeletionTimestamp() == nil {
		c.t.Fatal("the release was not killed where the test meant it to be")
	}
	held.Lift()
	c.upgraded.Store(true)
	c.brood.Program = harness.Binary(c.t, "brood")
	c.brood.Start()
}

func (c *cluster) finish() {
	c.WaitGone(c.widgets.Ref("w"))
	c.brood.Settle()
	if early := c.List("pods", "step in (last, documents)"); len(early) > 0 {
		c.t.Errorf("%s started while a Pod that it must wait for still runs", early[0].GetName())
	}
	for _, step := range []string{"unsent", "mail", "documents", "runs-on", "fails-unseen", "last"} {
		c.end(step, node.Succeed)
	}
	c.WaitPhase("unsent", "Succeeded")
	c.WaitProgress("workflow", "Succeeded", "6/6")
	c.WaitProgress("rotation", "Ready", "3/3")
	c.Until("no object is held by a finalizer", func() bool {
		return !slices.ContainsFunc(append(c.List("jobs", ""), c.List("pods", "")...), func(o harness.Object) bool { return len(o.GetFinalizers()) > 0 })
	})
}

// unfinished waits for a step's Pod that has not ended, and returns its name.
func (c *cluster) unfinished(step string) (name string) {
	c.t.Helper()
	c.Until(step+" has an unfinished Pod", func() bool {
		for _, pod := range c.List("pods", "step="+step) {
			if pod.Field("status.phase") == "Pending" {
				name = pod.GetName()
			}
		}
		return name != ""
	})
	return name
}

func (c *cluster) end(step string, how node.Action) {
	c.t.Helper()
	c.SetPod(c.unfinished(step), how)
}

func countSteps(recorders []*harness.Recorder) map[string]int {
	counts := map[string]int{}
	for _, r := range recorders {
		for _, change := range r.Changes() {
			if step := change.GetLabels()["step"]; step != "" && change.Type == watch.Added {
				counts[step]++
			}
		}
	}
	return counts
}
