package kinds

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestDefaultStatusIsAParentsUnderBrood(t *testing.T) {
	f := start(t)
	kind := f.Create(f.parentKind.With(`spec: {label: null, childKinds: null}`))
	w := f.widget("w", `status: {theirs: 1}`)
	f.Create(harness.NewObject("v1", "ConfigMap", "c").Label("parent.brood.dev/"+kind.GetName(), "w"))

	expect(t, f.WaitField(w, "status.brood.phase", "Ready"),
		"status.brood.progress", "1/1", "status.brood.observedGeneration", "1", "status.theirs", "1")
	f.WaitVerdict(kind.Ref(), "Accepted")
	f.WaitField(kind.Ref(), "status.kinds", `["ConfigMap"]`)
	f.brood.ExpectNoWrites(f.brood.Restart)
}

// expectNoRepeats fails the test if turns of a Widget send again what its schema
// drops. One may: Brood first reads the schema's version at no set time.
func (f *fixture) expectNoRepeats(t *testing.T, widget string) {
	t.Helper()
	// That one retry may conflict with a touch, and is then sent again.
	taken := proxy.And(proxy.Writes, proxy.Resource("widgets"), func(r proxy.Request) bool { return r.Code != http.StatusConflict })
	f.brood.Settle()
	before := len(f.brood.Proxy.Requests(taken))
	for i := range 4 {
		f.Patch(widget, `metadata: {annotations: {touched: "%d"}}`, i)
		f.brood.Settle()
	}
	if n := len(f.brood.Proxy.Requests(taken)) - before; n > 1 {
		t.Errorf("the dropped fields were sent %d more times", n)
	}
}

func TestClosedSchemaKeepsWhatItAllowsAndNamesTheRest(t *testing.T) {
	f := prepare(t)
	f.Create(f.closedCRD(`{type: object, properties: {state: {type: string}, message: {type: string}}}`))
	f.brood.Start()
	kind := f.serve(`{statusTemplate: {state: "${= phase }", message: "${= message }", done: "${= counts.succeeded }"}, conditions: [Ready]}`)
	f.Create(pod("a", "w", node.Fail))
	w := f.widget("w", `{}`)

	if got := f.WaitField(w, "status.state", "Failed").Field("status.message"); !strings.Contains(got, "Pod/a") {
		t.Errorf("the message %q does not name the Pod", got)
	}
	f.WaitVerdict(kind, "FieldsDropped", "status.conditions, status.done")
	f.expectNoRepeats(t, w)

	f.brood.Restart()
	f.brood.Settle()
	f.WaitVerdict(kind, "FieldsDropped", "status.conditions, status.done")

	f.setSchema(`{type: object, x-kubernetes-preserve-unknown-fields: true}`)
	f.WaitField(w, "status.done", "0")
	f.WaitVerdict(kind, "Accepted")
}

func TestSchemaThatDropsTheWholeDefaultStatusIsNamed(t *testing.T) {
	f := prepare(t)
	f.Create(f.closedCRD(`{type: object, properties: {state: {type: string}}}`))
	f.brood.Start()
	kind, w := f.serve(`{}`), f.widget("w", `{}`)
	f.WaitVerdict(kind, "FieldsDropped", "status.brood", "statusTemplate")
	f.expectNoRepeats(t, w)

	f.Patch(kind, "spec: "+stateTemplate)
	f.WaitField(w, "status.state", "Pending")
	f.WaitVerdict(kind, "Accepted")
}

func TestValueThatTheSchemaRefusesIsNamedAndWrittenOnceFixed(t *testing.T) {
	f := prepare(t)
	f.Create(f.closedCRD(`{type: object, properties: {state: {type: string, enum: [up, down]}}}`))
	f.brood.Start()
	kind, w := f.serve(stateTemplate), f.widget("w", `{}`)
	f.WaitVerdict(kind, "StatusRefused", "/w", "status.state", "Pending")
	f.WaitWarning("w", "StatusRefused", "status.state")
	f.brood.Settle()

	f.setSchema(`{type: object, properties: {state: {type: string}}}`)
	f.WaitField(w, "status.state", "Pending")
	f.WaitVerdict(kind, "Accepted")
}

func TestValueThatTheSchemaRefusesLeavesNoStaleReady(t *testing.T) {
	f := prepare(t)
	f.Create(f.closedCRD(`{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {
		state: {type: string, enum: [Pending, Ready]}, all: {type: array, items: {type: string, enum: [Ready]}}}}`))
	f.brood.Start()
	kind := f.serve(`{conditions: [Ready], childKinds: [Pod, ConfigMap],
		statusTemplate: {state: "${= phase }", all: "${= children.map(c, c.state) }", total: "${= counts.total }"}}`)
	w := f.widget("w", `status: {theirs: 1}`)
	f.Create(harness.NewObject("v1", "ConfigMap", "c").Label(label, "w"))
	f.WaitField(w, "status.state", "Ready")

	f.Create(pod("a", "w", node.Fail))
	got := f.WaitField(w, "status.state", "")
	expect(t, got, "status.total", "2", "status.all", "", "status.theirs", "1")
	if conditions := got.Field("status.conditions"); !strings.Contains(conditions, `"status":"False"`) {
		t.Errorf("the conditions are %s", conditions)
	}
	f.WaitVerdict(kind, "StatusRefused", "/w", "status.state", "Failed")

	f.Delete("pod/a")
	f.WaitField(w, "status.state", "Ready")
	f.WaitVerdict(kind, "Accepted")
}

func TestFixedSchemaIsNoticedWhileOtherCRDsKeepChanging(t *testing.T) {
	f := prepare(t)
	f.Create(f.closedCRD(`{type: object, properties: {state: {type: string, enum: [up, down]}}}`))
	restless := f.InstallKind("Restless").CRD().Ref()
	f.brood.Start()
	kind, w := f.serve(stateTemplate), f.widget("w", `{}`)
	f.WaitVerdict(kind, "StatusRefused")

	f.setSchema(`{type: object, properties: {state: {type: string}}}`)
	changes := 0
	f.Until("the status is written", func() bool {
		changes++
		f.Patch(restless, `spec: {names: {categories: [c%d]}}`, changes)
		return f.Get(w).Field("status.state") == "Pending"
	})
}

func TestKindWithNoStatusSubresourceIsWrittenAndWritesStop(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.PlainCRD())
	f.brood.Start()
	kind, w := f.serve(`{conditions: [Ready]}`), f.widget("w", `spec: {size: 3}`)
	f.Create(pod("a", "w", node.Succeed))

	expect(t, f.WaitField(w, "status.brood.phase", "Succeeded"), "spec.size", "3", "status.brood.observedGeneration", "")
	f.WaitVerdict(kind, "Accepted")
	f.brood.ExpectNoWrites(f.brood.Restart)
	f.brood.ExpectNoWrites(func() { f.Patch(w, `spec: {size: 4}`) })
}

func TestAnotherControllersFieldsAndConditionsSurvive(t *testing.T) {
	f := start(t)
	f.serve(`{statusTemplate: {state: "${= phase }", pods: {total: "${= counts.total }"}}, conditions: [Ready]}`)
	w := f.widget("w", `status: {url: here, pods: {zone: a}, conditions: [{type: Billed, status: "True", invoice: 7}]}`)
	f.Create(pod("a", "w", node.Run))
	f.WaitField(w, "status.state", "Running")

	const rounds = 20
	for i := range rounds {
		f.PatchStatus(w, `status: {beat%d: true}`, i)
		f.Create(pod(fmt.Sprint("p", i), "w", node.Succeed))
	}
	f.SetPod("a", node.Succeed)
	got := f.WaitFor(w, func(o harness.Object) bool {
		return o.Field("status.pods.total") == fmt.Sprint(rounds+1) && meta.IsStatusConditionTrue(o.Status().Conditions, "Ready")
	})
	expect(t, got, "status.url", "here", "status.pods.zone", "a")
	for i := range rounds {
		expect(t, got, fmt.Sprint("status.beat", i), "true")
	}
	if conditions := got.Field("status.conditions"); !strings.HasPrefix(conditions, `[{"invoice":7,"status":"True","type":"Billed"},`) {
		t.Errorf("the other writer's condition has changed: %s", conditions)
	}
	f.brood.ExpectNoWrites(func() { f.PatchStatus(w, `status: {url: there}`) })

	f.PatchStatus(w, `status: {state: theirs, conditions: [{type: Billed, status: "False"}]}`)
	if got := f.WaitField(w, "status.state", "Succeeded").Status().Conditions; len(got) != 2 || !meta.IsStatusConditionFalse(got, "Billed") {
		t.Errorf("after a repair the conditions are %v", got)
	}
}

func TestStatusThatIsAStringIsRefusedByName(t *testing.T) {
	f := prepare(t)
	f.Create(f.widgets.PlainCRD())
	f.brood.Start()
	kind := f.serve(stateTemplate)
	odd, fine := f.widget("odd", `status: busy`), f.widget("fine", `{}`)

	f.WaitVerdict(kind, "StatusRefused", "/odd", ".status", "not an object")
	f.WaitField(fine, "status.state", "Pending")
	f.brood.ExpectNoWrites(func() { f.Patch(odd, `spec: {size: 2}`) })
	expect(t, f.Get(odd), "status", "busy")

	f.Delete(odd)
	f.WaitVerdict(kind, "Accepted")
}

func TestSchemaWhoseStatusIsAStringIsRefusedWithNoLoop(t *testing.T) {
	f := prepare(t)
	f.Create(f.closedCRD(`{type: string}`))
	f.brood.Start()
	kind := f.serve(stateTemplate)
	f.widget("w", `{}`)

	f.WaitVerdict(kind, "StatusRefused", "/w", "status", "string")
	// Brood tries once more when it first reads the schema's version, at no set time.
	before := f.widgetWrites()
	for range 3 {
		f.brood.Settle()
	}
	if n := f.widgetWrites() - before; n > 1 {
		t.Errorf("the refused status was sent %d more times", n)
	}
}

func TestFieldOverTheSizeLimitIsNamedAndTheRestIsWritten(t *testing.T) {
	f := start(t)
	kind := f.serve(`{statusTemplate: {notes: "${= children.map(c, parent.spec.note) }", total: "${= counts.total }"}}`)
	w := f.widget("w", `spec: {note: `+strings.Repeat("x", 9<<10)+`}`)
	f.Create(pod("a", "w", node.Run))
	notes := f.WaitField(w, "status.total", "1").Field("status.notes")

	f.Create(pod("b", "w", node.Run))
	expect(t, f.WaitField(w, "status.total", "2"), "status.notes", notes)
	f.WaitVerdict(kind, "ExpressionFailed", "spec.statusTemplate.notes", "16 KiB")

	f.Delete("pod/b")
	f.WaitVerdict(kind, "Accepted")
}

func TestChildrensTextIsNeverEvaluated(t *testing.T) {
	f := start(t)
	f.serve(`{statusTemplate: {said: "${= children.map(c, c.message) }", literal: "$${= phase }"}}`)
	w := f.widget("w", `{}`)
	f.Create(pod("a", "w", node.Fail).With(`status: {reason: Evicted, message: "${= 1 + 1 }", containerStatuses: null}`))

	got := f.WaitFor(w, func(o harness.Object) bool { return strings.Contains(o.Field("status.said"), "${= 1 + 1 }") })
	expect(t, got, "status.literal", "${= phase }")
}
