package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

// printedCase is a ParentKind, and a scenario that uses all that it needs.
type printedCase struct {
	spec     string
	noStatus bool
	scenario func(e *harness.Env, b *harness.Brood, parent string)
}

var printedCases = map[string]printedCase{
	"observed kinds with a gap between them": {
		spec: `childKinds: [deploy, Pod]`,
		scenario: func(e *harness.Env, b *harness.Brood, parent string) {
			e.Create(harness.Deployment("web", "a"))
			e.WaitField(parent, "status.brood.phase", "Ready")
			e.Until("Brood has the Pod", func() bool { return b.Metric("brood_index_rows", `table="children"`) >= 2 })
			b.Settle()
			e.WaitField(parent, "status.brood.progress", "1/1")
		},
	},
	"no status subresource": {
		spec: `childKinds: [ConfigMap], statusTemplate: {state: "${= phase }"}`, noStatus: true,
		scenario: func(e *harness.Env, _ *harness.Brood, parent string) {
			e.Create(harness.ConfigMap("settings", "a"))
			e.WaitField(parent, "status.state", "Ready")
		},
	},
	"keepResult": {
		spec: `childKinds: [Job.batch], keepResult: true, statusTemplate: {state: "${= phase }"}`,
		scenario: func(e *harness.Env, b *harness.Brood, parent string) {
			e.Create(harness.Job("load", "a"))
			e.WaitField(parent, "status.state", "Succeeded")
			e.Delete("job/load")
			e.WaitGone("job/load")
			b.Restart()
			b.Settle()
			e.WaitField(parent, "status.state", "Succeeded")
		},
	},
	"hooks": {
		spec: `childKinds: [ConfigMap], hook: {sync: {url: "HOOK"}, finalize: {url: "HOOK"}, updatePolicies: [{kind: ConfigMap, updatePolicy: Apply}]}`,
		scenario: func(e *harness.Env, _ *harness.Brood, parent string) {
			e.WaitField(parent, "status.children", "1")
			e.Patch(parent, `spec: {size: large}`)
			e.WaitField("configmap/made", "data.generation", "2")
			e.Delete(parent)
			e.WaitGone(parent)
			e.WaitGone("configmap/made")
		},
	},
	"declared children": {
		spec: `childKinds: [ConfigMap], children: [{name: key, template: {apiVersion: v1, kind: Secret}}, {name: run, dependsOn: [key], job: {image: app}}]`,
		scenario: func(e *harness.Env, _ *harness.Brood, parent string) {
			e.WaitField(parent, "status.brood.phase", "Succeeded")
			e.Until("the Job is released", func() bool { return len(e.List("jobs", "")[0].GetFinalizers()) == 0 })
		},
	},
}

// hook wants one ConfigMap for as long as its parent lives.
func hook(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Parent     metav1.PartialObjectMetadata
		Children   map[string]map[string]json.RawMessage
		Finalizing bool
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	children := len(request.Children["ConfigMap.v1"])
	if request.Finalizing {
		fmt.Fprintf(w, `{"status": {}, "children": [], "finalized": %t}`, children == 0)
		return
	}
	fmt.Fprintf(w, `{"status": {"children": %d}, "children": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made"}, "data": {"generation": "%d"}}]}`, children, request.Parent.Generation)
}

// start gives Brood what kubectl brood rbac prints, and nothing else.
func (c printedCase) start(t *testing.T, confined bool) (_ *harness.Env, _ *harness.Brood, parent string) {
	t.Helper()
	e := harness.New(t)
	e.StartNode(nil)
	kind := e.Kind("Shop")
	// A plural that cannot be guessed, so the command must ask the server.
	crd := kind.CRD().With(`{metadata: {name: stores.%s}, spec: {names: {plural: stores}}}`, kind.Group)
	if c.noStatus {
		crd = crd.With(`spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`)
	}
	e.Create(crd, kind.New("a"))
	server := httptest.NewServer(http.HandlerFunc(hook))
	t.Cleanup(server.Close)
	parentKind := fmt.Sprintf(`{apiVersion: brood.dev/v1alpha1, kind: ParentKind, metadata: {name: %s},
  spec: {parent: {apiVersion: %s/v1, kind: Shop}, label: %s, %s}}`, e.Namespace, kind.Group, harness.ParentLabel, strings.ReplaceAll(c.spec, "HOOK", server.URL))
	file := e.WriteFile("kind.yaml", parentKind)

	b := e.NewBrood("--child-kinds=Parent.brood.dev")
	b.User = e.ServiceAccount("least")
	args := []string{"rbac", "-f", file, "--service-account=" + e.Namespace + ":least"}
	if confined {
		args, b.Args = append(args, "--namespace="+e.Namespace), append(b.Args, "--config="+file)
	} else {
		b.Namespaces = nil
		e.Apply(parentKind)
	}
	e.Apply(e.KubectlBrood(args...))
	e.Until("the role is bound", func() bool {
		return chaos.May(t, b.User, authorizationv1.ResourceAttributes{Namespace: e.Namespace, Verb: "list", Group: kind.Group, Resource: "stores"})
	})
	b.Start()
	return e, b, kind.Ref("a")
}

func (c printedCase) run(t *testing.T, confined bool) {
	t.Helper()
	e, b, parent := c.start(t, confined)
	c.scenario(e, b, parent)
	// Brood tries some lists that it can do without. And the server refuses a kind
	// as an owner for its first seconds, so writes are judged by their outcome.
	if refused := b.Proxy.Requests(func(r proxy.Request) bool {
		return r.Code == http.StatusForbidden && r.Namespace == e.Namespace && (proxy.ReadsOne(r) || r.Verb == "watch" || r.Resource == "events")
	}); len(refused) > 0 {
		t.Errorf("the server refused %v", refused)
	}
	for line := range strings.Lines(b.Log()) {
		if strings.Contains(line, "forbidden") && !strings.Contains(line, "cannot find RESTMapping") {
			t.Errorf("Brood lacks a right: %s", line)
		}
	}
}

func TestPrintedRoleSuffices(t *testing.T) {
	t.Parallel()
	for name, c := range printedCases {
		t.Run(name, func(t *testing.T) { c.run(t, true) })
	}
}

// It runs alone, since its Brood serves every namespace.
func TestPrintedClusterRoleSuffices(t *testing.T) {
	printedCases["declared children"].run(t, false)
}

// A Pod that a ReplicaSet or a Widget controls counts on its own only if Brood cannot read that controller.
func TestEitherVerbIsEnoughToReadAController(t *testing.T) {
	t.Parallel()
	for _, verb := range []string{"get", "list"} {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t)
			e.StartNode(nil)
			widgets := e.InstallKind("Widget")
			b := e.NewBrood("--child-kinds=Deployment.apps,Pod,ConfigMap")
			b.RunAs(`
- {apiGroups: ["", apps], resources: [pods, configmaps, deployments], verbs: [list, watch]}
- {apiGroups: [apps, %s], resources: [replicasets, widgets], verbs: [%s]}`, widgets.Group, verb)
			e.Until("the role is bound", func() bool {
				return chaos.May(t, b.User, authorizationv1.ResourceAttributes{Verb: verb, Group: "apps", Resource: "replicasets"})
			})
			settings := e.Create(harness.Parent("web"), harness.Deployment("web", "web"), harness.ConfigMap("settings", "web"))
			e.Create(widgets.New("unrelated"))
			e.Create(harness.Pod("a", "web").ControlledBy(e.Create(widgets.New("w").ChildOf("web").ControlledBy(settings))))
			e.WaitField("deployment/web", "status.readyReplicas", "1")
			e.WaitField("pod/a", "status.phase", "Succeeded")

			b.Start()
			if status := e.WaitPhase("web", "Ready"); status.Progress != "2/2" {
				t.Errorf("the progress is %s; want only the Deployment and the ConfigMap to count", status.Progress)
			}
		})
	}
}
