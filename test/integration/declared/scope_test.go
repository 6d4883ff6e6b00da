package declared

import (
	"testing"

	"brood.dev/brood/test/harness"
)

func TestKindThatIsInstalledAgainAsNamespacedCanBeDeclared(t *testing.T) {
	e := newEnv(t)
	kind := e.Kind("Widget")
	e.Create(kind.CRD().With(`spec: {scope: Cluster}`))
	e.StartBrood("--child-kinds=ConfigMap," + kind.String())
	e.declare("p", `{name: a, template: {apiVersion: `+kind.Group+`/v1, kind: Widget}}`)
	e.waitProblem("p", "Unknown", "cluster-scoped")

	e.RemoveKind(kind)
	e.InstallKind("Widget")
	e.WaitStatus("p", func(s harness.Status) bool { return s.Phase != "Unknown" })
	e.Until("the child is created", func() bool { return len(e.List(kind.String(), "")) == 1 })
}
