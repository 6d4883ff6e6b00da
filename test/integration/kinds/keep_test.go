package kinds

import (
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestResultOutlivesTheChildrenUntilTheSpecChangesOrWorkAppears(t *testing.T) {
	for name, c := range map[string]struct {
		crd         func(harness.Kind) harness.Object
		spec, phase string
	}{
		"default status":        {harness.Kind.CRD, `{}`, "status.brood.phase"},
		"template":              {harness.Kind.CRD, stateTemplate, "status.state"},
		"no status subresource": {harness.Kind.PlainCRD, `{}`, "status.brood.phase"},
	} {
		t.Run(name, func(t *testing.T) {
			f := prepare(t)
			f.Create(c.crd(f.widgets), f.parentKind.With(`spec: {keepResult: true}`).With("spec: "+c.spec))
			f.Create(pod("a", "w", node.Fail), pod("b", "w", node.Succeed))
			w := f.widget("w", `spec: {size: 1}`)
			f.brood.Start()
			f.WaitField(w, c.phase, "Failed")

			f.brood.Kill()
			f.Delete("pod/a")
			f.Patch(w, `metadata: {annotations: {note: "is no spec"}}`)
			f.brood.Start()
			f.brood.Settle()
			expect(t, f.Get(w), c.phase, "Failed")

			f.Create(pod("c", "w", node.Run))
			f.WaitField(w, c.phase, "Running")
			f.SetPod("c", node.Succeed)
			f.WaitField(w, c.phase, "Succeeded")
			f.Delete("pod/b")
			f.Delete("pod/c")
			f.brood.Restart()
			f.brood.Settle()
			expect(t, f.Get(w), c.phase, "Succeeded")

			f.Patch(w, `spec: {size: 2}`)
			f.WaitField(w, c.phase, "Pending")
			f.Patch(w, `spec: {size: 1}`)
			f.brood.Restart()
			f.brood.Settle()
			expect(t, f.Get(w), c.phase, "Pending")
		})
	}
}

func TestResultIsStoredBeforeItIsShown(t *testing.T) {
	f := start(t)
	refusal := f.brood.Proxy.Fail(proxy.And(proxy.Writes, proxy.Resource("runhistories")), 403)
	kind := f.serve(`{keepResult: true, statusTemplate: {state: "${= phase }"}}`)
	f.Create(pod("a", "w", node.Run))
	w := f.widget("w", `{}`)
	f.WaitField(w, "status.state", "Running")

	f.SetPod("a", node.Succeed)
	f.WaitVerdict(kind, "Forbidden", "spec.keepResult", "runhistories")
	expect(t, f.Get(w), "status.state", "Running")

	refusal.Lift()
	f.WaitField(w, "status.state", "Succeeded")
	f.WaitVerdict(kind, "Accepted")
}

func TestResultThatMayNotBeStoredNamesTheMissingRight(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD())
	f.brood.RunAs("")
	f.Patch("clusterrole/"+f.Namespace, `
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, patch]}
- {apiGroups: [""], resources: [events], verbs: [create]}`)
	f.brood.Start()
	kind := f.serve(`{keepResult: true, statusTemplate: {state: "${= phase }"}}`)
	f.Create(pod("a", "w", node.Succeed))
	f.widget("w", `{}`)
	f.WaitVerdict(kind, "Forbidden", "spec.keepResult", "runhistories.brood.dev", "grant Brood create and update")
	f.WaitWarning("w", "Forbidden", "grant Brood create and update")
}

func TestResultStandsWhileHistoriesCannotBeRead(t *testing.T) {
	f := start(t)
	f.serve(`{keepResult: true, statusTemplate: {state: "${= phase }"}}`)
	f.Create(pod("a", "w", node.Succeed))
	w := f.widget("w", `{}`)
	f.WaitField(w, "status.state", "Succeeded")

	f.brood.Kill()
	f.Delete("pod/a")
	f.brood.Proxy.Fail(proxy.Resource("runhistories"), 403)
	f.brood.Start()
	f.brood.Settle()
	expect(t, f.Get(w), "status.state", "Succeeded")
}

func TestClusterScopedKindWithATemplateCannotKeepAResult(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.CRD().With(`spec: {scope: Cluster}`))
	f.brood.Start()
	kind := f.serve(`{keepResult: true, statusTemplate: {state: "${= phase }"}}`)
	f.WaitVerdict(kind, "Invalid", "spec.keepResult", "cluster-scoped")

	f.Patch(kind, `spec: {statusTemplate: null}`)
	f.WaitVerdict(kind, "Accepted")
}
