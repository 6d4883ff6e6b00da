package parentkind

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

func TestMistakesInWhatSeesTheChildrenAreFoundAtOnce(t *testing.T) {
	for spec, want := range map[string]string{
		`statusTemplate: {a: "${= children[0].object.x }"}`:                               "spec.statusTemplate.a: reads a child's object, which needs spec.childKinds",
		`customConditions: [{type: A, when: "has(children[0].object)"}]`:                  "spec.customConditions[0]: reads a child's object",
		`overrides: [{message: "${= child.object.x }"}]`:                                  "spec.overrides[0]: reads a child's object",
		`overrides: [{when: "child.descendants.all(d, d.sinse)", reason: A}]`:             `spec.overrides[0].when: 1:27: no field "sinse"`,
		`overrides: [{when: "now > child.since", reason: A}]`:                             "spec.overrides[0].when: 1:1: undeclared reference to 'now'",
		`overrides: [{when: "true"}]`:                                                     "give either ignore",
		`overrides: [{ignore: true, state: Ready}]`:                                       "give either ignore",
		`overrides: [{state: Aborted}]`:                                                   "is no state that it can give",
		`overrides: [{kind: apps/v1, ignore: true}]`:                                      "is no kind",
		`overrides: [` + strings.Repeat("{ignore: true},", 65) + `]`:                      "the limit is 64",
		`customConditions: [` + strings.Repeat("{type: A},", 17) + `]`:                    "the limit is 16",
		`customConditions: [{type: A, when: "true", message: "${= now }"}]`:               "undeclared reference to 'now'",
		`customConditions: [{type: A, when: "true", reason: two words}]`:                  "is no reason",
		`customConditions: [{type: A}]`:                                                   "when is missing",
		`{conditions: [Ready], customConditions: [{type: Ready, when: "true"}]}`:          "Ready is in spec.conditions",
		`{statusTemplate: {conditions: []}, customConditions: [{type: A, when: "true"}]}`: "would overwrite",
	} {
		if _, err := compile(t, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", spec, err, want)
		}
	}
}

func TestTheFirstOverrideThatMatchesWins(t *testing.T) {
	parent := read(t, `
overrides:
- {when: parent.spec.missing, state: Failed}
- {kind: Service, state: Suspended}
- {kind: statefulsets, when: 'child.name == "a"', reason: First, message: 'of ${= parent.spec.missing }'}
- {kind: StatefulSet.apps, state: Degraded, message: '${= child.name } was ${= child.state }'}
- {when: 'child.name == "spare"', ignore: true}
- {when: 'child.name == "bad" && 1 / 0 == 1', state: Ready}`, `spec: {}`)
	for child, want := range map[string]string{
		"Service/a":                     "Suspended Own: own",
		"Service.serving.knative.dev/a": "Ready Own: own",
		"StatefulSet.apps/a":            "Ready First: own",
		"StatefulSet.apps/b":            "Degraded Own: b was Ready",
		"StatefulSet.apps.kruise.io/b":  "Ready Own: own",
		"Pod/spare":                     "ignored",
		"Pod/bad":                       "Unknown OverrideFailed: spec.overrides[5].when: division by zero",
	} {
		kind, name, _ := strings.Cut(child, "/")
		m := rollup.Member{Kind: schema.ParseGroupKind(kind), Name: name, State: health.Ready, Reason: "Own", Message: "own"}
		m, err := parent.Entries(rollup.Family{}, noon).Override(m, &expr.Clock{Now: noon})
		got := fmt.Sprintf("%s %s: %s", m.State, m.Reason, m.Message)
		if m.Ignored() {
			got = "ignored"
		}
		if !strings.HasPrefix(got, want) || (err != nil) != (name == "bad") {
			t.Errorf("%s: got %s (%v), want %s", child, got, err, want)
		}
	}
}

func TestAnOverrideIsToldHowToSpellItsKind(t *testing.T) {
	deployments := watch.GuessResource(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"})
	for spec, want := range map[string]string{
		`overrides: [{kind: deployments, ignore: true}]`:                                              "",
		`overrides: [{kind: Deploymnet, ignore: true}]`:                                               "UnknownKind spec.overrides[0].kind: the server has no kind",
		`overrides: [{kind: deployments.v1.apps, ignore: true}]`:                                      `UnknownKind spec.overrides[0].kind: an override cannot name a kind as "deployments.v1.apps": write Deployment.apps`,
		`{childKinds: [deployments.v1.apps], overrides: [{kind: deployments.v1.apps, ignore: true}]}`: "write Deployment.apps",
		`{childKinds: [Pod], overrides: [{kind: Deployment, ignore: true}]}`:                          `Invalid spec.overrides[0].kind: "Deployment" is none of spec.childKinds`,
	} {
		program, err := compile(t, spec)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if fault := (&Kind{Program: program}).CheckOverrides(program.Overrides, nil, watch.CatalogOf(deployments)); fault != nil {
			got = fault.Reason + " " + fault.Message
		}
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestNowAloneIsNoReasonToWrite(t *testing.T) {
	const spec = `statusTemplate: {state: "${= phase }", lost: 1, at: {time: "${= now }"}}`
	for observed, want := range map[string]string{
		`{state: Ready, at: {time: earlier}}`:   `{state: Ready, lost: 1, at: {time: earlier}}`,
		`{state: Pending, at: {time: earlier}}`: `{state: Ready, lost: 1, at: {time: "2030-01-01T12:00:00Z"}}`,
		`{state: Ready}`:                        `{state: Ready, lost: 1, at: {time: "2030-01-01T12:00:00Z"}}`,
	} {
		got, err := read(t, spec, "status: "+observed).Status(ready, &expr.Clock{Now: noon.Add(123456)}, Dropped{"status.lost": true})
		if diff := cmp.Diff(object(t, want), got); err != nil || diff != "" {
			t.Errorf("from %s: %v\n%s", observed, err, diff)
		}
	}
}

func TestCustomConditions(t *testing.T) {
	blind := ready
	blind.Phase, blind.Uncounted = "Unknown", true
	for _, c := range []struct {
		condition string
		report    Report
		want      string
		fails     bool
	}{
		{`when: "counts.ready == 2", message: "${= progress }"`, ready, "True Satisfied 2/2", false},
		{`when: "parent.spec.missing", reason: "${= phase }"`, ready, "False Ready ", false},
		{`when: "counts.ready == 2"`, blind, "Unknown Unknown 2 ready", false},
		{`when: "counts.ready"`, ready, "Unknown ExpressionFailed spec.customConditions[0].when: must be true or false", true},
		{`when: "true", reason: "${= message }"`, ready, `Unknown ExpressionFailed spec.customConditions[0].reason: "2 ready" is no reason`, true},
	} {
		parent := read(t, `customConditions: [{type: Mine, `+c.condition+`}]`, `status: {conditions: [{type: Theirs}, {type: Mine, status: "True"}]}`)
		status, err := parent.Status(c.report, &expr.Clock{Now: noon}, nil)
		conditions := status["conditions"].([]any)
		mine := conditions[1].(map[string]any)
		if got := fmt.Sprint(mine["status"], " ", mine["reason"], " ", mine["message"]); len(conditions) != 2 || !strings.HasPrefix(got, c.want) || (err != nil) != c.fails {
			t.Errorf("%s: got %v (%v), want %s", c.condition, conditions, err, c.want)
		}
	}
}
