package kinds

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/reconcile"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestTemplateReadsOnlyTheFieldsThatItNames(t *testing.T) {
	f, journal := prepare(t), filepath.Join(t.TempDir(), "journal")
	f.Create(f.widgets.CRD())
	f.brood.Args = append(f.brood.Args, "--journal="+journal)
	f.brood.Proxy.Narrow(proxy.Resource("pods", "configmaps", "secrets"), "fieldSelector", "metadata.namespace="+f.Namespace)
	f.brood.Start()
	f.Create(pod("a", "w", node.Run).With(`metadata: {annotations: {other: a}}`), pod("b", "w", node.Run), harness.NewObject("v1", "ConfigMap", "c").Label(label, "w").With(`data: {color: red}`),
		harness.NewObject("v1", "Secret", "s").Label(label, "w").With(`{metadata: {annotations: {copy: example}}, stringData: {password: example}}`))
	parentKind := f.serve(`
  childKinds: [Pod, ConfigMap, Secret]
  statusTemplate:
    notes: '${= children.filter(c, c.kind == "Pod").map(c, c.?object.?metadata.?annotations.?note.orValue("")) }'
    color: '${= children.filter(c, c.kind == "ConfigMap")[0].object.data.color }'
    secret: '${= children.filter(c, c.kind == "Secret").map(c, [has(c.object.data), has(c.object.metadata.annotations), c.object.metadata.name]) }'
    fields: '${= children[0].map(key, key) }'`)
	widget := f.widget("w", `{}`)
	expect(t, f.WaitField(widget, "status.notes", `["",""]`), "status.color", "red", "status.secret", `[[false,false,"s"]]`,
		"status.fields", `["apiGroup","kind","message","name","namespace","reason","state"]`)

	f.WaitVerdict(parentKind, "Accepted")
	rowsPut := func() int {
		text, err := os.ReadFile(journal)
		f.Must(err)
		return strings.Count(string(text), `"Put":[{"Child"`)
	}
	before := rowsPut()
	f.Patch("pod/a", `metadata: {annotations: {other: x}}`)
	f.Patch("configmap/c", `data: {other: x}`)
	f.Patch("pod/a", `metadata: {annotations: {note: hello}}`)
	f.Patch("configmap/c", `data: {color: blue}`)
	f.WaitField(widget, "status.notes", `["hello",""]`)
	f.WaitField(widget, "status.color", "blue")
	if put := rowsPut() - before; put != 2 {
		t.Errorf("%d changes reached the index, want only the two to fields that are named", put)
	}
	for _, r := range f.brood.Proxy.Requests(proxy.Resource("pods")) {
		if !strings.Contains(r.Accept, "protobuf") {
			t.Errorf("%s accepts %q, and not protobuf", r, r.Accept)
		}
	}

	f.Patch("pod/a", `metadata: {annotations: {note: %s}}`, strings.Repeat("x", 17<<10))
	f.Patch("pod/b", `metadata: {annotations: {note: fine}}`)
	f.WaitField(widget, "status.notes", `["","fine"]`)
	f.WaitVerdict(parentKind, "ExpressionFailed", "Pod/a", "16 KiB")

	// The rows lack this field until they are listed again.
	f.Patch(parentKind, `spec: {statusTemplate: {notes: '${= children.filter(c, c.kind == "Pod").map(c, c.object.spec.restartPolicy) }'}}`)
	f.WaitField(widget, "status.notes", `["Never","Never"]`)
	f.WaitVerdict(parentKind, "Accepted")
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestOlderThanWakesTheParentAlsoAfterARestart(t *testing.T) {
	f := start(t)
	f.serve(`
  overrides:
  - {kind: Pod, when: 'child.name == "spare"', ignore: true}
  - {when: 'child.state == "Running" && olderThan(child.object.metadata.annotations.from, "1s")', state: Degraded, reason: Slow, message: '${= child.name } is slow'}
  statusTemplate:
    state: "${= phase }: ${= progress }"
    message: "${= message }"
    failingSince: '${= phase == "Degraded" ? parent.?status.?failingSince.orValue(now) : null }'
    touched: "${= now }"
  customConditions:
  - {type: GaveUp, when: 'olderThan(parent.?status.?failingSince, "2s")'}`)
	widget := f.widget("w", `{}`)
	f.Create(pod("a", "w", node.Run), pod("spare", "w", node.Fail))
	f.WaitField(widget, "status.state", "Running: 0/1")

	versions := f.Record(f.widgets.String())
	due := time.Now().Add(6 * time.Second).Truncate(time.Second)
	f.Patch("pod/a", `metadata: {annotations: {from: %q}}`, due.Add(-time.Second).Format(time.RFC3339))
	f.brood.Restart()
	var failing harness.Object
	f.Until("it has been Degraded", func() bool {
		return slices.ContainsFunc(versions.Changes(), func(c harness.Change) bool {
			failing = c.Object
			return c.Field("status.state") == "Degraded: 0/1"
		})
	})
	expect(t, failing, "status.message", "Pod/a: Slow: a is slow")
	if since, err := time.Parse(time.RFC3339, failing.Field("status.failingSince")); err != nil || since.Before(due) {
		t.Errorf("failing since %v (%v), before it was due at %v", since, err, due)
	}
	// Nothing but Brood's own write started this timer.
	gaveUp := f.WaitFor(widget, func(o harness.Object) bool { return o.Status().Conditions[0].Status == "True" })
	if gaveUp.Field("status.failingSince") != failing.Field("status.failingSince") || gaveUp.Field("status.touched") <= failing.Field("status.touched") {
		t.Errorf("from %s to %s, only touched should have moved", failing.Field("status"), gaveUp.Field("status"))
	}
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestWhatReadsAnotherFieldOfTheStatusCatchesUp(t *testing.T) {
	f := start(t)
	f.serve(`
  childKinds: [Pod]
  statusTemplate: {running: "${= counts.running }", copy: "${= parent.?status.?running.orValue(0) }"}
  customConditions: [{type: Ready, when: 'parent.?status.?running.orValue(0) > 0'}]`)
	widget := f.widget("w", `{}`)
	await := func(copied, ready string) {
		f.WaitFor(widget, func(o harness.Object) bool {
			return o.Field("status.copy") == copied && string(o.Status().Conditions[0].Status) == ready
		})
	}
	f.Create(pod("a", "w", node.Run))
	await("1", "True")
	f.SetPod("a", node.Fail)
	await("0", "False")
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestStatusCatchesUpAfterWritesThatFailed(t *testing.T) {
	f := start(t)
	f.serve(`
  statusTemplate: {expired: '${= olderThan(parent.spec.issued, "3s") }'}
  customConditions: [{type: Ready, when: '!parent.?status.?expired.orValue(false)'}]`)
	const failures = 4
	failing := f.brood.Proxy.Fail(proxy.First(failures, func(r proxy.Request) bool {
		return proxy.StatusWrites(r) && strings.Contains(string(r.Body), `"expired":true`)
	}), http.StatusInternalServerError)
	widget := f.widget("w", fmt.Sprintf(`spec: {issued: %q}`, time.Now().Format(time.RFC3339)))
	f.WaitFor(widget, func(o harness.Object) bool {
		return o.Field("status.expired") == "true" && o.Status().Conditions[0].Status == "False"
	})
	if failing.Hits() != failures {
		t.Errorf("%d writes failed, want %d", failing.Hits(), failures)
	}
}

func TestFunctionSeesSinceAndDescendants(t *testing.T) {
	f := prepare(t)
	top := f.Create(harness.ConfigMap("top", "").Label(label, "w"))
	f.Create(pod("below", "w", node.Run).ControlledBy(top))
	f.operate(t, operator{ChildKinds: []string{"Pod", "ConfigMap"}, Status: func(_ context.Context, _ *widget, children []reconcile.Child) (result, error) {
		var status widgetStatus
		for _, child := range children {
			for _, below := range child.Descendants {
				status.Seen = child.Name + ">" + below.Name + "@" + below.Since.Format(time.RFC3339)
			}
			encoded, err := json.Marshal(child)
			status.Note = fmt.Sprint(strings.Count(string(encoded), `":`), " fields, ", err)
		}
		return result{Status: status}, nil
	}})
	got := f.WaitField(f.widget("w", `{}`), "status.note", "7 fields, <nil>")
	expect(t, got, "status.seen", "top>below@"+f.Get("pod/below").Field("status.startTime"))
}
