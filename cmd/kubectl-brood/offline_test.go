package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

const (
	parentHead = "apiVersion: brood.dev/v1alpha1\nkind: Parent\nmetadata: {name: p}\n"
	kindHead   = "apiVersion: brood.dev/v1alpha1\nkind: ParentKind\nmetadata: {name: k}\nspec:\n  parent: {apiVersion: x.io/v1, kind: X}\n"
	sizedKind  = kindHead + "  children: [{name: a, job: {image: \"${= parent.spec.image }\"}}]\n"
	oneJob     = "apiVersion: jobsmanager.raczylo.com/v1beta1\nkind: ManagedJob\nmetadata: {name: w}\n" +
		"spec: {groups: [{name: g, jobs: [{name: a, image: i, args: [\"yes\", \"010\", \"\\e[2J\"]}]}]}\n"
)

func TestRenderAndConvert(t *testing.T) {
	for name, c := range map[string]struct {
		command, input string
		status         int
		stdout, stderr string
	}{
		"inherited parameters": {"render -n ops", parentHead + "spec: {defaults: {image: i}, children: [{name: a, job: {}}]}", 0, "namespace: ops", ""},
		"items and order": {"render", parentHead + `spec: {defaults: {image: i}, children: [{name: b, dependsOn: [a], forEach: {items: [x]}, job: {}}, {name: a, job: {}}]}`,
			0, "# Parent/p: b[x], after a\n", ""},
		"an unknown field":      {"render", parentHead + "spec:\n  chidren: []", 1, "", `stdin:5: Parent p: unknown field "spec.chidren"`},
		"one in a template":     {"render", parentHead + "spec: {children: [{name: a, template: {apiVersion: v1, kind: ConfigMap, dta: {}}}]}", 1, "", `unknown field "dta"`},
		"a misspelt group":      {"render", strings.Replace(parentHead, ".dev", ".io", 1), 1, "", "want brood.dev/v1alpha1"},
		"a cycle":               {"render", parentHead + "spec: {children: [{name: a, dependsOn: [a], job: {image: i}}]}", 1, "", "dependency cycle"},
		"no children":           {"render", parentHead, 0, "", "declares no children"},
		"a kind with an object": {"render -o json", sizedKind + "---\n{apiVersion: x.io/v1, kind: X, metadata: {name: x}, spec: {image: mine}}", 0, `"image":"mine"`, ""},
		"defaults from its CRD": {"render", sizedKind + `---
{apiVersion: x.io/v1, kind: X, metadata: {name: x}, spec: {}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: x.io
  names: {kind: X}
  versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {image: {default: usual}}}}}}}]`, 0, "image: usual", ""},
		"a kind that needs one":   {"render", sizedKind, 0, "", "add an object of kind X"},
		"a kind that needs none":  {"render", kindHead + "  children: [{name: a, job: {image: i}}]", 0, "parent.brood.dev/k: example", "an empty X"},
		"a kind's bad expression": {"render", kindHead + "  when: 'parent.'", 1, "", "spec.when"},
		"a good one beside a bad": {"render", parentHead + "spec: {minChildren: -1}\n---\n" + parentHead + "spec: {children: [{name: a, job: {image: i}}]}", 1, "kind: Job", "minChildren"},
		"nothing to render":       {"render", oneJob, 1, "", "no Parent or ParentKind"},
		"strings stay strings":    {"convert", oneJob, 0, "- \"yes\"\n      - \"010\"\n      - \"\\e[2J\"\n", ""},
		"two of one name":         {"convert", oneJob + "---\n" + oneJob, 1, "kind: Parent", "stdin:6: ManagedJob w: an earlier object"},
		"nothing to convert":      {"convert", parentHead, 1, "", "no ManagedJob or OaatGroup"},
		"an unknown format":       {"convert -o table", oneJob, 1, "", "use yaml or json"},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			status := run(t.Context(), append(strings.Fields(c.command), "-f", "-"), strings.NewReader(c.input), &stdout, &stderr)
			holds := func(text, want string) bool { return strings.Contains(text, want) && (want != "" || text == "") }
			if status != c.status || !holds(stdout.String(), c.stdout) || !holds(stderr.String(), c.stderr) {
				t.Errorf("got status %d,\n%s\nand\n%s\nwant %d, %q and %q", status, &stdout, &stderr, c.status, c.stdout, c.stderr)
			}
		})
	}
}

func TestTheExampleGraphRendersEveryJob(t *testing.T) {
	var stdout, stderr strings.Builder
	if status := run(t.Context(), []string{"render", "-f", "../../deploy/examples/workflow-graph.yaml"}, nil, &stdout, &stderr); status != 0 || strings.Count(stdout.String(), "\nkind: Job\n") != 6 {
		t.Errorf("got status %d,\n%s%s", status, &stdout, &stderr)
	}
}

func TestWithNoKubeconfigNoServerIsGuessed(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if config, _, err := addClusterFlags(&cobra.Command{}).config(); err == nil || !strings.Contains(err.Error(), "no cluster is configured") {
		t.Errorf("got %v and error %v", config, err)
	}
}
