package hooks

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestRequestHasTheFormOfACompositeControllers(t *testing.T) {
	f := start(t, `{childKinds: [cm, Secret, statefulsets]}`, says(`{}`))
	const hidden = "sesame-sesame"
	f.Create(harness.NewObject("v1", "ConfigMap", "c").Label(label, "w").With(`data: {k: v}`),
		harness.NewObject("v1", "ConfigMap", "stranger").Label(label, "w-2"),
		harness.NewObject("v1", "Secret", "s").Label(label, "w").With(`{metadata: {annotations: {copy: %[1]s}}, stringData: {k: %[1]s}}`, hidden))
	c := f.waitCall("with both children", func(c call) bool { return len(c.Children["ConfigMap.v1"])+len(c.Children["Secret.v1"]) == 2 })

	var fields map[string]json.RawMessage
	f.Must(json.Unmarshal(c.body, &fields))
	got := []any{
		c.path, c.header.Get("Content-Type"), slices.Sorted(maps.Keys(fields)), string(fields["related"]), string(fields["finalizing"]),
		c.Controller["kind"], c.parent().Ref(), c.Children["StatefulSet.apps/v1"],
		c.Children["ConfigMap.v1"]["c"]["data"], c.Children["ConfigMap.v1"]["c"]["apiVersion"], c.Children["Secret.v1"]["s"]["kind"],
	}
	want := []any{
		"/sync", "application/json", []string{"children", "controller", "finalizing", "parent", "related"}, "{}", "false",
		"ParentKind", f.w, map[string]map[string]any{},
		map[string]any{"k": "v"}, "v1", "Secret",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the request (-want +got):\n%s", diff)
	}
	if bytes.Contains(c.body, []byte(hidden)) || bytes.Contains(c.body, []byte(base64.StdEncoding.EncodeToString([]byte(hidden)))) {
		t.Errorf("the hook received a Secret's data: %s", c.body)
	}
}

func TestStatusReplacesTheParentsAndWritesStop(t *testing.T) {
	f := start(t, `{}`, says(`{status: {a: 1, big: 9007199254740993, half: 0.5}, unknown: true}`))
	f.WaitField(f.w, "status", `{"a":1,"big":9007199254740993,"half":0.5,"observedGeneration":1}`)
	f.change(says(`{status: {b: 2}}`))
	f.WaitField(f.w, "status", `{"b":2,"observedGeneration":2}`)
	f.WaitVerdict(f.kind, "Accepted")
	f.brood.ExpectNoWrites(f.brood.Restart)

	f.change(says(`{}`))
	f.WaitField(f.w, "status", `{"b":2,"observedGeneration":3}`)
}

func TestHookIsCalledAgainAfterItsStatusChanged(t *testing.T) {
	next := map[string]string{"": "one", "one": "two", "two": "three", "three": "three"}
	f := start(t, `{}`, func(w http.ResponseWriter, c call) {
		says(`status: {stage: %s}`, next[c.parent().Field("status.stage")])(w, c)
	})
	f.WaitField(f.w, "status.stage", "three")
	f.brood.ExpectNoWrites(func() {})
}

// The call that the new status brings asks for nothing, and must not cancel the wish.
func TestResyncBringsOneMoreCall(t *testing.T) {
	const resync = 1500 * time.Millisecond
	f := start(t, `{}`, func(w http.ResponseWriter, c call) {
		if c.parent().Field("status") == "" {
			says(`{status: {seen: true}, resyncAfterSeconds: %v}`, resync.Seconds())(w, c)
		} else {
			says(`{}`)(w, c)
		}
	})
	first := f.waitCall("at all", func(call) bool { return true })
	f.waitCall("after the time", func(c call) bool { return c.time.Sub(first.time) >= resync })
	f.brood.Settle()
	calls := len(f.received())
	for range 3 {
		f.brood.Settle()
	}
	// After a stall, the call that was waited for may be the new status's, with the resync still to come.
	if more := len(f.received()) - calls; more > 0 && calls+more > 3 {
		t.Errorf("%d more calls with no cause", more)
	}
}

func TestBurstOfChangesIsDebounced(t *testing.T) {
	f := prepare(t, func(w http.ResponseWriter, c call) {
		says(`status: {count: %d}`, len(c.Children["ConfigMap.v1"]))(w, c)
	})
	f.server.Start()
	f.Create(f.widgets.CRD())
	f.brood.Args = append(f.brood.Args, "--debounce=1s", "--max-wait=1m")
	f.serve(`{}`)
	var burst []harness.Object
	for i := range 100 {
		burst = append(burst, harness.NewObject("v1", "ConfigMap", fmt.Sprint("c", i)).Label(label, "w"))
	}
	f.CreateMany(burst)
	f.WaitField(f.w, "status.count", "100")
	if calls := len(f.received()); calls > 30 {
		t.Errorf("%d calls for one burst", calls)
	}
}

func TestHookIsNotCalledWhileAKindOfChildCannotBeRead(t *testing.T) {
	f := start(t, `{}`, says(`children: [%s]`, configMap("a", `{}`)))
	f.waitCall("with the child", func(c call) bool { return len(c.Children["ConfigMap.v1"]) == 1 })
	f.brood.Settle()
	f.brood.Kill()
	calls := len(f.received())

	forbidden := f.brood.Proxy.Fail(proxy.Resource("configmaps"), http.StatusForbidden)
	f.brood.Start()
	f.change(says(`{}`))
	f.WaitVerdict(f.kind, "Forbidden", "configmaps")
	f.brood.Settle()
	if extra := f.received()[calls:]; len(extra) > 0 {
		t.Fatalf("the hook was called with %v", extra[0].Children)
	}
	forbidden.Lift()
	f.waitObserved()
}

func TestKindWithNoStatusSubresourceSettles(t *testing.T) {
	f := prepare(t, says(`{status: {a: 1}, children: [%s]}`, configMap("a", `{}`)))
	f.server.Start()
	f.Create(f.widgets.PlainCRD())
	f.serve(`{}`)
	f.WaitField(f.w, "status", `{"a":1}`)
	f.waitExists("configmap/a")
	f.WaitField(f.kind, "status.kinds", `["ConfigMap"]`)
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestHookThatQuotesTheGenerationSettlesWithNoStatusSubresource(t *testing.T) {
	f := prepare(t, func(w http.ResponseWriter, c call) {
		says(`status: {observedGeneration: %[1]d, seen: %[1]d}`, c.parent().GetGeneration())(w, c)
	})
	f.server.Start()
	f.Create(f.widgets.PlainCRD())
	f.serve(`{}`)
	f.WaitFor(f.w, func(o harness.Object) bool { return o.Field("status.seen") != "" })
	f.brood.Settle()
	f.brood.ExpectNoWrites(func() {})
	expect(t, f.Get(f.w), "status.observedGeneration", "")
}

func TestHookMayCopyTheLabelsOfANestedParent(t *testing.T) {
	f := start(t, `{}`, says(`{}`))
	f.Patch(f.w, `metadata: {labels: {team: a, brood.dev/parent: top, parent.brood.dev/others: top, %s: outer}}`, label)
	f.waitCall("with the labels", func(c call) bool { return c.parent().GetLabels()["team"] == "a" })
	f.change(func(w http.ResponseWriter, c call) {
		says(`children: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: %s}}]`, c.parent().Field("metadata.labels"))(w, c)
	})
	got := f.waitExists("configmap/a").GetLabels()
	delete(got, "brood.dev/applied")
	if diff := cmp.Diff(map[string]string{"team": "a", label: "w", "brood.dev/child": "hook"}, got); diff != "" {
		t.Errorf("the child's labels (-want +got):\n%s", diff)
	}
}

func TestHookIsRefusedBesideWhatItReplaces(t *testing.T) {
	f := start(t, `{statusTemplate: {a: b}}`, says(`{}`))
	f.WaitVerdict(f.kind, "Invalid", "spec.statusTemplate", "spec.hook")
	for _, c := range []struct{ spec, field string }{
		{`{statusTemplate: null, children: [{name: a, job: {image: app}}]}`, "spec.children"},
		{`{children: null, hook: {caBundle: bm8=}}`, "spec.hook.caBundle"},
		{`{hook: {caBundle: null, updatePolicies: [{kind: Pod, updatePolicy: Apply}]}}`, "spec.hook.updatePolicies[0].kind"},
	} {
		f.Patch(f.kind, "spec: "+c.spec)
		f.WaitVerdict(f.kind, "Invalid", c.field)
	}
	if calls := f.received(); len(calls) > 0 {
		t.Errorf("the hook of an invalid ParentKind was called %d times", len(calls))
	}
	f.Patch(f.kind, `spec: {hook: {updatePolicies: null}}`)
	f.waitObserved()
}
