package main

import (
	"strings"
	"testing"
)

func TestRenderPrintsAStatus(t *testing.T) {
	const (
		kind = kindHead + `  label: x
  childKinds: [Pod, StatefulSet.apps, Other.y.example.com]
  overrides: [{when: 'child.name == "spare"', ignore: true}]
  statusTemplate:
    state: "${= phase } ${= progress }"
`
		parent = "---\n{apiVersion: x.io/v1, kind: X, metadata: {name: x}}\n"
		secret = `---
{apiVersion: v1, kind: Secret, metadata: {name: key, labels: {x: x}}, data: {key: c2VjcmV0}}
---
{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: secrets}, spec: {kind: Secret, rules: [{when: has(object.data), state: Failed}]}}
`
		set = "---\n{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: set, labels: {x: x}}}\n"
	)
	pod := func(name, metadata string) string {
		return "---\n{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", labels: {x: x}, " + metadata + "}, spec: {restartPolicy: Never}, status: {phase: Running, podIP: 10.0.0.1, startTime: '2026-01-02T15:00:00Z'}}\n"
	}
	const owned = "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: set, controller: true}]"
	for name, c := range map[string]struct {
		input          string
		status         int
		stdout, stderr string
	}{
		"no parent":                        {kind + pod("a", ""), 0, "", "add an object of kind X"},
		"no children":                      {kind + parent, 0, `"metadata":{"name":"x","namespace":"default"},"status":{"state":"Pending 0/0"}}`, ""},
		"an override":                      {kind + parent + pod("a", "") + pod("spare", "") + pod("b", "namespace: other"), 0, `"state":"Running 0/1"`, ""},
		"an absent owner":                  {kind + parent + pod("a", owned), 0, `"state":"Running 0/1"`, ""},
		"a descendant's field":             {kind + `    ips: '${= children[0].descendants.map(p, p.object.status.podIP) }'` + "\n" + parent + set + pod("a", owned), 0, `{"ips":["10.0.0.1"],"state":"Pending 0/1"}`, ""},
		"the time":                         {kind + `    at: '${= [now, olderThan(children[0].since, "4m"), olderThan(children[0].since, "5m")] }'` + "\n" + parent + pod("a", ""), 0, `"at":["2026-01-02T15:04:05Z",true,false]`, ""},
		"a selector":                       {kind + "  selector: {matchLabels: {app: a}}\n" + parent + strings.Replace(pod("a", ""), "x: x", "app: a", 1), 0, `"state":"Running 0/1"`, ""},
		"a field that fails":               {kind + "    size: ${= parent.spec.size }\n" + parent, 1, `"state":"Pending 0/0"`, "spec.statusTemplate.size: no such key: spec"},
		"an override of no child's kind":   {strings.Replace(kind, "[{when", "[{kind: Pot, when", 1) + parent, 1, "", `"Pot" is none of spec.childKinds`},
		"an override of an absent kind":    {kindHead + "  overrides: [{kind: Other.y.example.com, ignore: true}]\n" + parent, 0, `"progress":"0/0"`, ""},
		"an override of an unknown kind":   {kindHead + "  overrides: [{kind: Pot, ignore: true}]\n" + parent, 0, "", `the server has no kind "Pot"`},
		"a kind that only a cluster knows": {strings.Replace(kind, "[Pod,", "[Pod, gizmos,", 1) + parent, 0, "", "gives no status until"},
		"a parent with no name":            {kind + "---\n{apiVersion: x.io/v1, kind: X}", 1, "", "is no valid name"},
		"a Secret's data":                  {strings.Replace(kind, "[Pod,", "[Secret,", 1) + parent + secret, 0, `"state":"Ready 1/1"`, ""},
		"left alone":                       {kind + "  when: has(parent.spec)\n" + parent, 0, "", "leaves it alone"},
		"a child given twice":              {kind + parent + pod("a", "") + pod("a", ""), 1, "", "give each object once"},
		"no childKinds":                    {kindHead + "  statusTemplate: {a: '${= children[0].object }'}", 1, "", "needs spec.childKinds"},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			status := run(t.Context(), strings.Fields("render -o json --now 2026-01-02T15:04:05Z -f -"), strings.NewReader(c.input), &stdout, &stderr)
			holds := func(text, want string) bool { return strings.Contains(text, want) && (want != "" || text == "") }
			if status != c.status || !holds(stdout.String(), c.stdout) || !holds(stderr.String(), c.stderr) {
				t.Errorf("got status %d,\n%s\nand\n%s\nwant %d, %q and %q", status, &stdout, &stderr, c.status, c.stdout, c.stderr)
			}
		})
	}
}
