package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// result is all that a user sees of one command.
type result struct {
	Status         int
	Stdout, Stderr string
}

func execute(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func expect(t *testing.T, got, want result) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}\n---\n"
	archive  = "{apiVersion: example.io/v1, kind: Archive, metadata: {name: a}, status: {stage: stored, location: shelf}}\n---\n"
)

func TestHealthPrintsATableAndSucceedsOnUnhealthyObjects(t *testing.T) {
	objects := settings + "{apiVersion: example.io/v1, kind: Widget}\n---\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, status: {phase: Failed, reason: Evicted, message: no disk}}"
	expect(t, execute(t, objects, "health", "-f", "-"), result{Stdout: `NAMESPACE   KIND        NAME       STATE     REASON     MESSAGE
shop        ConfigMap   settings   Ready     Exists
            Widget      <none>     Pending   NoStatus   its controller has not reported yet
shop        Pod         web        Failed    Evicted    no disk
`})
}

func TestHealthJudgesTheOthersBesideABadDocument(t *testing.T) {
	const line = `{"apiVersion":"v1","kind":"ConfigMap","namespace":"shop","name":"settings","state":"Ready","reason":"Exists","message":""}` + "\n"
	expect(t, execute(t, settings+"kind: Pod\n---\n"+settings, "health", "-f", "-", "-o", "json"),
		result{1, line + line, "error: stdin:3: Pod: apiVersion is missing or not a string\n"})
}

func TestHealthSendsNoEscapeCodes(t *testing.T) {
	const hostile = `"a\e[2J\u009b2J\u202e\tb"`
	objects := `{apiVersion: example.io/v1, kind: Widget, metadata: {name: ` + hostile + `, namespace: ` + hostile + `}, status: {phase: ` + hostile + `}}`
	for _, format := range []string{"table", "json"} {
		got := execute(t, objects, "health", "-f", "-", "-f", "missing\x1b[2J", "-o", format)
		if text := got.Stdout + got.Stderr; strings.ContainsAny(text, "\x1b\u009b\u202e\t") || got.Stdout == "" || got.Stderr == "" {
			t.Errorf("%s: %q", format, text)
		}
	}
	var line judged
	if err := json.Unmarshal([]byte(execute(t, objects, "health", "-f", "-", "-o", "json").Stdout), &line); err != nil || line.Name != "a\x1b[2J\u009b2J\u202e\tb" {
		t.Errorf("JSON changed the name to %q: %v", line.Name, err)
	}
}

func TestHealthTriesOutRules(t *testing.T) {
	withRule := func(kind, when string) result {
		config := filepath.Join(t.TempDir(), "rules.yaml")
		rule := `{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: archives}, spec: {kind: ` + kind +
			`, rules: [{when: '` + when + `', state: Succeeded, reason: Stored, message: "${= object.status.location }"}]}}`
		if err := os.WriteFile(config, []byte(rule), 0o644); err != nil {
			t.Fatal(err)
		}
		return execute(t, archive, "health", "-f", "-", "--config", config)
	}
	expect(t, withRule("Archive.example.io", `object.status.stage == "stored"`), result{Stdout: `KIND      NAME   STATE       REASON   MESSAGE
Archive   a      Succeeded   Stored   shelf
`})
	if got := withRule("Archive.example.io", `object.status.gone == 1`); !strings.Contains(got.Stdout, "Pending") || got.Stderr != "" {
		t.Errorf("with no match: %+v", got)
	}
	if got := execute(t, archive, "health", "-f", "-", "--config", os.DevNull); got.Stderr != "warning: --config holds no HealthRule\n" {
		t.Errorf("with an empty file: %+v", got)
	}
	if got := withRule("Archve.example.io", `true`); got.Status != 0 || got.Stderr != "warning: HealthRule archives: no object is of kind \"Archve.example.io\"\n" {
		t.Errorf("with a misspelt kind: %+v", got)
	}
	if got := withRule("Archive.example.io", `object.(`); got.Status != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, "rules.yaml: HealthRule archives: spec.rules[0].when") {
		t.Errorf("with a bad expression: %+v", got)
	}
}

func TestHealthBindsARuleAsTheControllerDoes(t *testing.T) {
	config := filepath.Join(t.TempDir(), "rules.yaml")
	const rule = `{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: r}, spec: {kind: Service, rules: [{when: "true", state: Ready, reason: Mine}]}}`
	if err := os.WriteFile(config, []byte(rule), 0o644); err != nil {
		t.Fatal(err)
	}
	got := execute(t, "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a}}", "health", "-f", "-", "--config", config)
	if !strings.Contains(got.Stdout, "Pending") || !strings.Contains(got.Stderr, "write Service.serving.knative.dev") {
		t.Errorf("the rule is for the core Service, but got %+v", got)
	}
}

func TestHealthAndRenderSeeWhatTheControllerDoes(t *testing.T) {
	const (
		rule    = `{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: r}, spec: {kind: ConfigMap, rules: [{when: 'object.data.ok == "false"', state: Degraded, reason: NotOK}]}}`
		objects = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {x: p}}, data: {ok: "false"}}
---
{apiVersion: example.io/v1, kind: Widget, metadata: {name: w, labels: {x: p}}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.io, names: {kind: Widget, plural: widgets}, versions: [{name: v1}]}}
---
{apiVersion: x.io/v1, kind: X, metadata: {name: p}}`
	)
	config := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(config, []byte(rule), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := execute(t, objects, "health", "-f", "-", "--config", config, "-o", "json"); !strings.Contains(got.Stdout, `"c","state":"Degraded"`) || !strings.Contains(got.Stdout, `"w","state":"Ready"`) {
		t.Errorf("health gives %+v", got)
	}
	if got := execute(t, kindHead+"  label: x"+objects, "render", "-f", "-", "-f", config); !strings.Contains(got.Stdout, "progress: 1/2") {
		t.Errorf("render gives %+v", got)
	}
}

func TestHealthSaysWhatDecided(t *testing.T) {
	config := filepath.Join(t.TempDir(), "rules.yaml")
	const rule = `{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: lenient}, spec: {kind: Backup.velero.io,
  rules: [{when: object.status.errors < 3, state: Succeeded, reason: GoodEnough}]}}`
	if err := os.WriteFile(config, []byte(rule), 0o644); err != nil {
		t.Fatal(err)
	}
	const backups = `{apiVersion: velero.io/v1, kind: Backup, metadata: {name: a}, status: {phase: PartiallyFailed, errors: 1}}
---
{apiVersion: velero.io/v1, kind: Backup, metadata: {name: b}, status: {phase: PartiallyFailed, errors: 9}}
---
{apiVersion: velero.io/v1, kind: Schedule, metadata: {name: c}, status: {phase: Enabled}}`
	expect(t, execute(t, backups, "health", "-f", "-", "--config", config, "--decided-by"), result{Stdout: `KIND       NAME   STATE       REASON            DECIDED BY    MESSAGE
Backup     a      Succeeded   GoodEnough        HealthRule
Backup     b      Failed      PartiallyFailed   ShippedRule   it ended with 9 errors
Schedule   c      Ready       Enabled           BuiltIn       status.phase is Enabled
`})
	got := execute(t, backups, "health", "-f", "-", "--config", config, "-o", "json").Stdout
	if strings.Count(got, "decidedBy") != 2 || !strings.Contains(got, `"decidedBy":"HealthRule"`) || !strings.Contains(got, `"decidedBy":"ShippedRule"`) {
		t.Errorf("the JSON is %s", got)
	}
}

func TestHealthSaysHowToMendItsArguments(t *testing.T) {
	for args, want := range map[string]string{
		"health pod.yaml":    "name the objects with -f FILE, or -f - for standard input",
		"health -f - -o xml": `invalid argument "xml" for "-o, --output" flag: use table or json; see kubectl brood health --help`,
		"health -f -":        "the input holds no objects",
		"health --file x":    "unknown flag: --file; see kubectl brood health --help",
	} {
		expect(t, execute(t, "", strings.Fields(args)...), result{Status: 1, Stderr: "error: " + want + "\n"})
	}
}
