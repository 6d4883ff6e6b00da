package kinds

import (
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

func TestBuiltInKindThatDropsAFieldIsNotSaidToHaveACRD(t *testing.T) {
	f := prepare(t)
	f.brood.Namespaces = []string{f.Namespace}
	f.brood.Start()
	service := f.Create(harness.NewObject("v1", "Service", "web").With(`spec: {ports: [{port: 80}]}`)).Ref()
	kind := f.serve(`{parent: {apiVersion: v1, kind: Service}, statusTemplate: {state: "${= phase }"}, conditions: [Ready]}`)
	f.WaitVerdict(kind, "FieldsDropped", "Service is built in", "status.state", "statusTemplate")
	if message := f.Get(kind).Field("status.conditions"); strings.Contains(message, "CRD") {
		t.Errorf("the message sends the user to a CRD: %s", message)
	}

	// The server leaves out an empty value of a field that it knows.
	f.Patch(kind, `spec: {statusTemplate: {state: null, loadBalancer: {ingress: []}}}`)
	f.Create(harness.NewObject("v1", "Service", "other").With(`spec: {ports: [{port: 80}]}`))
	f.WaitFor("service/other", func(o harness.Object) bool { return len(o.Status().Conditions) == 1 })
	f.brood.Settle()
	f.WaitVerdict(kind, "Accepted")
	f.brood.ExpectNoWrites(func() { f.Patch(service, `metadata: {annotations: {touched: "1"}}`) })
}
