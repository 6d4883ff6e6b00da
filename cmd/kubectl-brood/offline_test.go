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
		"a bad selector":        {"render", parentHead + "spec: {selector: {matchExpressions: [{key: a, operator: Is}]}}", 1, "", "not a valid selector operator"},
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
		"a kind that needs one":     {"render", sizedKind, 0, "", "add an object of kind X"},
		"a kind that needs none":    {"render", kindHead + "  children: [{name: a, job: {image: i}}]", 0, "parent.brood.dev/k: example", "an empty X"},
		"a kind's bad expression":   {"render", kindHead + "  when: 'parent.'", 1, "", "spec.when"},
		"a kind that never counts":  {"render", kindHead + "  childKinds: [A.b.example.com, Endpoints]", 1, "", "stdin:6: ParentKind k: spec.childKinds[1]: Endpoints only copies"},
		"a parent with no status":   {"render", strings.Replace(kindHead, "x.io/v1, kind: X", "v1, kind: ConfigMap", 1), 1, "", "a ConfigMap has no status"},
		"a policy of no child":      {"render", kindHead + "  childKinds: [Pod]\n  hook: {sync: {url: 'http://hook'}, updatePolicies: [{kind: Service, updatePolicy: Apply}]}", 1, "", "Service is not in spec.childKinds"},
		"a cluster-scoped child":    {"render", parentHead + "spec: {children: [{name: a, template: {apiVersion: v1, kind: Namespace}}]}", 1, "", "Namespace is cluster-scoped"},
		"one of a kind":             {"render", kindHead + "  children: [{name: a, template: {apiVersion: v1, kind: Namespace}}]", 1, "", "Namespace is cluster-scoped"},
		"one that is left out":      {"render", kindHead + "  children: [{name: a, when: 'false', template: {apiVersion: v1, kind: Namespace}}]", 0, "", "compiles"},
		"a child that never counts": {"render", parentHead + "spec: {children: [{name: a, template: {apiVersion: v1, kind: Endpoints}}]}", 1, "", "Endpoints is never counted"},
		"rights for one":            {"rbac --offline", kindHead + "  children: [{name: a, template: {apiVersion: v1, kind: Endpoints}}]", 1, "", "Endpoints is never counted"},
		"a kind with its version":   {"rbac --offline", kindHead + "  childKinds: [Widget.v1alpha1.example.com]\n  overrides: [{kind: Widget.example.com, ignore: true}]", 0, "- example.com\n", "widgets.example.com"},
		"a plural and its Kind":     {"render", kindHead + "  childKinds: [mice.y.example.com]\n  overrides: [{kind: Mouse, ignore: true}]", 0, "", "is valid"},
		"another group's CRD":       {"rbac --offline", kindHead + "  childKinds: [Pod]\n---\n{apiVersion: y.io/v1, kind: CustomResourceDefinition}", 0, "kind: ClusterRole", "was not found"},
		"a good one beside a bad":   {"render", parentHead + "spec: {minChildren: -1}\n---\n" + parentHead + "spec: {children: [{name: a, job: {image: i}}]}", 1, "kind: Job", "minChildren"},
		"nothing to render":         {"render", oneJob, 1, "", "no Parent or ParentKind"},
		"strings stay strings":      {"convert", oneJob, 0, "- \"yes\"\n      - \"010\"\n      - \"\\e[2J\"\n", ""},
		"two of one name":           {"convert", oneJob + "---\n" + oneJob, 1, "kind: Parent", "stdin:6: ManagedJob w: an earlier object"},
		"nothing to convert":        {"convert", parentHead, 1, "", "no ManagedJob or OaatGroup"},
		"an unknown format":         {"convert -o table", oneJob, 1, "", "use yaml or json"},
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

func TestAWrongValueIsNamedByItsFieldItsLineAndWhatItTakes(t *testing.T) {
	const (
		children = "  children:\n  - {name: a, job: {image: i}}\n  - name: b\n"
		parent   = parentHead + "spec:\n" + children // the last line is the seventh
		kind     = kindHead + children               // and here the eighth
		words    = `found "echo hi", want a list of strings, such as [a, b]`
	)
	for _, c := range []struct{ command, input, want string }{
		{"render", parent + "    job: {image: i}\n    retries: \"2\"",
			`stdin:9: Parent p: spec.children[1].retries: found "2", want a whole number, without quotes`},
		{"render", parent + "    seed:\n      runs:\n      - lastSuccess: 2025/01/31",
			`stdin:10: Parent p: spec.children[1].seed.runs[0].lastSuccess: found "2025/01/31", want a time such as 2025-01-31T09:00:00Z`},
		{"render", parent + "    job:\n      image: i\n      command: echo hi",
			"stdin:10: Parent p: spec.children[b].job.command: " + words},
		{"render", parent + "    job: {image: i, env: [{name: A}]}\n  defaults:\n    env:\n    - {name: B}\n    - {name: C, value: [x]}",
			"stdin:12: Parent p: spec.defaults.env[1].value: found array, want a string (put it in quotes)"},
		{"render", parent + "    job:\n      image: i\n      resources:\n        limits:\n          example.com/gpu: two",
			`stdin:12: Parent p: spec.children[b].job.resources.limits.example.com/gpu: found "two", want a quantity such as 500m or 2Gi`},
		{"render", parent + "    job:\n      image: i\n      pod: {hostPID: 'true'}",
			`stdin:10: Parent p: spec.children[b].job.pod.hostPID: found "true", want true or false, without quotes`},
		{"render", parent + "    template:\n      apiVersion: v1\n      kind: Pod\n      spec:\n        containers: [{command: echo hi}]",
			"stdin:12: Parent p: spec.children[b].template.spec.containers[0].command: " + words},
		{"render", parent + "    template:\n      apiVersion: v1\n      kind: ConfigMap\n      metadata:\n        labels: {version: 2}",
			"stdin:12: Parent p: spec.children[b].template.metadata.labels.version: found 2, want a string (put it in quotes); " +
				"metadata may give only name, labels, annotations and finalizers, all as strings"},
		{"render", parent + "    job: {image: i}\n    when: nobody", "stdin:9: Parent p: spec.children[b].when: 1:1: undeclared reference to 'nobody', in `nobody`"},
		{"render", kind + "    job: {image: i, command: echo hi}", "stdin:9: ParentKind k: spec.children[b].job.command: " + words},
		{"render", kind + "    job: {image: i, command: '${= parent.spec.run }'}\n---\n{apiVersion: x.io/v1, kind: X, metadata: {name: x}, spec: {run: echo hi}}",
			"stdin:9: ParentKind k: spec.children[b].job.command: " + words + " (for X x at stdin:11)"},
		{"rbac --offline", kindHead + "  childKinds: echo hi", "stdin:6: ParentKind k: spec.childKinds: " + words},
		{"rbac --offline", kindHead + "  when: nobody", "stdin:6: ParentKind k: spec.when: 1:1: undeclared reference to 'nobody', in `nobody`"},
		{"convert", strings.Split(oneJob, "spec:")[0] + "spec:\n  groups:\n  - jobs:\n    - {name: a, parallel: 'true'}",
			`stdin:7: ManagedJob w: spec.groups[0].jobs[0].parallel: found "true", want true or false, without quotes`},
		{"convert", "{apiVersion: kawaja.net/v1, kind: OaatGroup, spec: {oaatType: t}}\n---\napiVersion: kawaja.net/v1\nkind: OaatType\nmetadata: {name: t}\nspec: {podspec: []}",
			"stdin:6: OaatType t: spec.podspec: found array, want a mapping"},
	} {
		expect(t, execute(t, c.input, append(strings.Fields(c.command), "-f", "-")...), result{Status: 1, Stderr: "error: " + c.want + "\n"})
	}
}

func TestAGeneratedNameIsTheSameForChildrenAndStatus(t *testing.T) {
	const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {generateName: p-, labels: {x: a-xxxxx}}}\n"
	got := execute(t, kindHead+"  label: x\n  children: [{name: a, job: {image: i}}]\n---\n{apiVersion: x.io/v1, kind: X, metadata: {generateName: a-}}\n"+pod+pod, "render", "-f", "-")
	for _, want := range []string{"# X/a-xxxxx: a\n", "# X/a-xxxxx: its status\n", "progress: 0/3"} {
		if got.Status != 0 || !strings.Contains(got.Stdout, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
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
