package hooks

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

// fight does its harm each time that Brood has undone it, five times over.
func (f *fixture) fight(ref string, harm func(), undone func(harness.Object) bool) {
	for range 5 {
		f.WaitFor(ref, undone)
		harm()
	}
	f.WaitFor(ref, undone)
}

func TestFightsOverAHooksChildAreSlowedAndReported(t *testing.T) {
	for name, c := range map[string]struct {
		spec, policy string
		deletes      bool
	}{
		"changed":   {policy: "Apply"},
		"deleted":   {policy: "Never", deletes: true},
		"merged":    {spec: "compatibility: Metacontroller, generateSelector: true,", policy: "Apply"},
		"recreated": {spec: "compatibility: Metacontroller, generateSelector: true,", policy: "Recreate"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, fmt.Sprintf(`{hook: {%s updatePolicies: [{kind: ConfigMap, updatePolicy: %s}]}}`, c.spec, c.policy),
				says(`children: [%s]`, configMap("a", `{v: one}`)))
			f.fight("configmap/a", func() {
				uid := string(f.Get("configmap/a").GetUID())
				f.waitCall("with the child", func(c call) bool { return strings.Contains(string(c.body), uid) })
				if c.deletes {
					f.Delete("configmap/a")
				} else {
					f.Patch("configmap/a", `data: {v: theirs}`)
				}
			}, func(o harness.Object) bool { return o.Field("data.v") == "one" })
			f.WaitWarning("w", "Contested", "ConfigMap/a", "repairs are slowed")
			f.WaitVerdict(f.kind, "Contested", "ConfigMap/a")
		})
	}
}

func TestRespeltValueAndAChildsOwnStatusAreNoDrift(t *testing.T) {
	// The server respells the limit, so the Pod never looks quite as the hook wants it.
	f := start(t, `{childKinds: [Pod], hook: {updatePolicies: [{kind: Pod, updatePolicy: Apply}]}}`,
		says(`children: [{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1e-1}, limits: {cpu: "2e-1"}}}]}}]`))
	f.waitExists("pod/p")
	f.WaitField(f.kind, "status.kinds", `["Pod"]`)
	f.brood.ExpectNoWrites(func() {
		f.PatchStatus("pod/p", `status: {message: changed}`)
		f.waitCall("with the Pod's status", func(c call) bool { return strings.Contains(string(c.body), `"message":"changed"`) })
	})
}

func TestResyncPeriodBringsCallsAndIgnoredStatusesNone(t *testing.T) {
	f := prepare(t, nil)
	f.answer(func(w http.ResponseWriter, c call) { says(`status: {at: "%d"}`, c.time.UnixNano())(w, c) })
	f.server.Start()
	f.Create(f.widgets.CRD())
	f.serve(`{hook: {ignoreStatusChanges: true}}`)
	f.waitObserved()
	f.brood.Settle() // which fails if each status brings the next

	before := len(f.received())
	f.Patch(f.kind, `spec: {hook: {resyncPeriod: 200ms}}`)
	f.Until("the hook is called again and again", func() bool { return len(f.received()) > before+5 })
}

func TestChildrenOfAnotherControllersMakingAreWarnedOf(t *testing.T) {
	f := start(t, `{}`, says(`children: []`))
	f.Create(harness.NewObject("v1", "ConfigMap", "old").Label(label, "w").ControlledBy(f.waitObserved()))
	f.WaitWarning("w", "Unmanaged", "ConfigMap/old", "spec.hook.compatibility")
	f.brood.Settle()
	f.Get("configmap/old")
}
