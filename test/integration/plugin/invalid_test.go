package plugin_test

import (
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestWaitEndsAtOnceIfOnlyAnEditCanHelp(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood("--child-kinds=Pod,Parent.brood.dev")
	for name, c := range map[string]struct{ child, cause string }{
		"syntax":  {`{name: a, when: "parent.", ` + pod + `}`, `spec.children\[a\].when: 1:8: Syntax error`},
		"cycle":   {`{name: a, dependsOn: [a], ` + pod + `}`, `dependency cycle`},
		"kind":    {`{name: a, template: {apiVersion: v1, kind: Namespace}}`, `Namespace is cluster-scoped`},
		"typo":    {`{name: a, job: {image: "${= parent.metadata.nmae }"}}`, `no such key: nmae`},
		"command": {`{name: a, job: {image: app, command: echo hi}}`, `spec.children\[a\].job.*command`},
	} {
		e.Create(harness.Parent(name).With(`spec: {children: [%s]}`, c.child))
		expect(t, plugin(e, "wait", name, "--timeout=30s"), 1, `^error: Parent/`+name+` cannot go on until it is edited: .*`+c.cause)
		expect(t, plugin(e, "wait", name, "--timeout=30s", "-o", "json"), 1, `"phase":"Unknown"`)
	}

	e.Create(harness.Parent("selector").With(`spec: {selector: {matchLabels: {a..b/c: x}}}`))
	expect(t, plugin(e, "wait", "selector", "--timeout=30s"), 1, `cannot go on until it is edited: spec.selector`)

	e.Create(harness.Parent("outer"))
	e.Patch("parent/cycle", `metadata: {labels: {%s: outer}}`, harness.ParentLabel)
	expect(t, plugin(e, "wait", "outer", "--timeout=30s"), 1, `^error: Parent/cycle cannot go on until it is edited`)
}

func TestWaitOutlastsAnUnknownThatCanPass(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	reports := e.InstallKind("Report")
	e.Create(e.ParentKind(reports, "example.com/report").
		With(`spec: {childKinds: [Pod], children: [{name: print, forEach: {expression: parent.status.pages}, %s}]}`, pod))
	b := e.NewClusterBrood("--child-kinds=Pod")
	b.Start()
	report := e.Create(reports.New("q1")).Ref()
	e.WaitField(report, "status.brood.phase", "Unknown")

	wait := start(t, e, "wait", report)
	wait.waitOutput(`Unknown`)
	e.PatchStatus(report, `status: {pages: [1]}`)
	e.SetPod(podOf(e, "print", 1), node.Succeed)
	expect(t, wait.result(), 0, `Succeeded`)
}

func TestAnUnknownThatOnlyTheControllerCanExplainIsShown(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.NewObject("v1", "ConfigMap", "a").ChildOf("p"),
		harness.Parent("p").With(`status: {observedGeneration: 1, phase: Unknown, message: its namespace is past the limit}`))
	awaitOutput(e, "why p", `its namespace is past the limit`)
}
