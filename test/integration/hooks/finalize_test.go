package hooks

import (
	"net/http"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

// startHeld is start with a finalize hook. It returns once w has the child a.
func startHeld(t *testing.T, finalize handler) *fixture {
	f := prepare(t, syncOr(finalize))
	f.server.Start()
	f.Create(f.widgets.CRD())
	f.serve(`{when: "!has(parent.spec) || !has(parent.spec.legacy)", hook: {finalize: {url: "` + f.server.URL + `/finalize"}}}`)
	f.waitExists("configmap/a")
	f.WaitField(f.kind, "status.kinds", `["ConfigMap"]`)
	return f
}

func syncOr(finalize handler) handler {
	return func(w http.ResponseWriter, c call) {
		if c.Finalizing {
			finalize(w, c)
		} else {
			says(`children: [%s]`, configMap("a", `{}`))(w, c)
		}
	}
}

func TestFinalizeHookHoldsItsParentThroughARestart(t *testing.T) {
	f := startHeld(t, says(`{status: {stage: closing}, children: [%s], finalized: false}`, configMap("cleaner", `{}`)))
	if first := f.received()[0].parent(); !slices.Contains(first.GetFinalizers(), finalizer) || len(first.GetLabels()) > 0 {
		t.Errorf("the first sync must see the finalizer, and no label of Brood's to copy: %s", first.Field("metadata"))
	}
	f.brood.ExpectNoWrites(f.brood.Restart)

	f.brood.Kill()
	f.Delete(f.w)
	f.brood.Start()
	f.WaitField(f.w, "status.stage", "closing")
	f.WaitGone("configmap/a")
	f.Get("configmap/cleaner")

	f.brood.Kill()
	f.answer(syncOr(says(`finalized: true`)))
	f.brood.Start()
	f.WaitGone(f.w)
	for _, c := range f.received() {
		if deleting := c.parent().GetDeletionTimestamp() != nil; c.Finalizing != deleting || (c.path == "/finalize") != deleting {
			t.Errorf("%s was called with finalizing %t for a parent with %s", c.path, c.Finalizing, c.parent().Field("metadata"))
		}
	}
}

func TestFinalizedParentKeepsOthersFinalizersAndIsNotSyncedAgain(t *testing.T) {
	f := startHeld(t, says(`{status: {stage: closed}, finalized: true}`))
	f.Patch(f.w, `metadata: {finalizers: [%s, example.com/theirs]}`, finalizer)
	f.Delete(f.w)
	expect(t, f.WaitField(f.w, "metadata.finalizers", `["example.com/theirs"]`), "status.stage", "closed")
	f.brood.Settle()
	calls := len(f.received())

	f.brood.ExpectNoWrites(f.brood.Restart)
	if extra := f.received()[calls:]; len(extra) > 0 {
		t.Errorf("%s was called after the parent was finalized", extra[0].path)
	}
	f.Patch(f.w, `metadata: {finalizers: null}`)
}

func TestFailingFinalizeHookHoldsOn(t *testing.T) {
	f := startHeld(t, raw(http.StatusInternalServerError, `{"finalized": true}`))
	f.Delete(f.w)
	f.WaitWarning("w", "HookFailed", "the finalize hook answered 500")
	f.Get(f.w)
	f.answer(says(`finalized: true`))
	f.WaitGone(f.w)
}

func TestParentIsReleasedWhenNoFinalizeHookServesIt(t *testing.T) {
	for name, act := range map[string]func(*fixture){
		"finalize is removed":   func(f *fixture) { f.Patch(f.kind, `spec: {hook: {finalize: null}}`) },
		"hook is removed":       func(f *fixture) { f.Patch(f.kind, `spec: {hook: null}`) },
		"when stops selecting":  func(f *fixture) { f.Patch(f.w, `spec: {legacy: true}`) },
		"ParentKind is deleted": func(f *fixture) { f.Delete(f.kind) },
		"ParentKind is deleted while Brood is down": func(f *fixture) {
			f.brood.Kill()
			f.Delete(f.kind)
			f.brood.Start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := startHeld(t, says(`finalized: false`))
			expect(t, f.Get(f.w), "metadata.finalizers", `["`+finalizer+`"]`)
			act(f)
			f.WaitFor(f.w, func(o harness.Object) bool { return len(o.GetFinalizers())+len(o.GetLabels()) == 0 })
			f.brood.Settle()
			f.Get("configmap/a")
		})
	}
}

func TestInvalidParentKindHoldsOn(t *testing.T) {
	f := startHeld(t, says(`finalized: true`))
	f.Patch(f.kind, `spec: {when: "1 +"}`)
	f.WaitVerdict(f.kind, "Invalid")
	f.Delete(f.w)
	f.brood.ExpectNoWrites(f.brood.Restart)
	f.Get(f.w)

	f.Patch(f.kind, `spec: {when: null}`)
	f.WaitGone(f.w)
	f.waitCall("to finalize", func(c call) bool { return c.Finalizing })
}

func TestOrphanedChildrenAreNotDeletedByTheFinalizeHook(t *testing.T) {
	f := startHeld(t, says(`{children: [], finalized: true}`))
	f.brood.Settle()
	f.Kubectl("delete", f.w, "--cascade=orphan", "--wait=false")
	f.waitCall("to finalize", func(c call) bool { return c.Finalizing })
	f.Until("the parent is released", func() bool {
		o, err := f.TryGet(f.w)
		return apierrors.IsNotFound(err) || err == nil && !slices.Contains(o.GetFinalizers(), finalizer)
	})
	f.brood.Settle()
	f.Get("configmap/a")
}

// The collector takes a child's owner away before the parent's finalizer, but
// Brood may learn of the two in the other order. The test acts as the collector.
func TestChildThatWasOrphanedUnseenIsLeftAlone(t *testing.T) {
	for name, children := range map[string]string{"left out": "", "changed": configMap("a", `{stage: closing}`)} {
		t.Run(name, func(t *testing.T) {
			f := startHeld(t, says(`{status: {stage: closing}, children: [%s]}`, children))
			f.Patch(f.kind, `spec: {hook: {updatePolicies: [{kind: ConfigMap, updatePolicy: Apply}]}}`)
			f.WaitVerdict(f.kind, "Accepted")
			f.waitCall("with the child", func(c call) bool { return len(c.Children["ConfigMap.v1"]) == 1 })

			f.brood.Proxy.Stall(proxy.And(proxy.Verb("watch"), proxy.Resource("configmaps")))
			orphan := f.Patch("configmap/a", `metadata: {ownerReferences: null}`)
			f.Delete(f.w)
			f.WaitField(f.w, "status.stage", "closing")
			if now := f.Get("configmap/a"); now.GetResourceVersion() != orphan.GetResourceVersion() {
				t.Errorf("the orphan was changed, and has the owners %v", now.GetOwnerReferences())
			}
		})
	}
}

func TestDeletedParentIsFinalizedWhateverWhenGives(t *testing.T) {
	for name, when := range map[string]string{"an error": "parent.metadata.name", "false": "false"} {
		t.Run(name, func(t *testing.T) {
			f := startHeld(t, says(`finalized: true`))
			f.brood.Kill()
			f.Patch(f.kind, `spec: {when: %q}`, when)
			f.Delete(f.w)
			f.brood.Start()
			f.WaitGone(f.w)
			f.waitCall("to finalize", func(c call) bool { return c.Finalizing })
		})
	}
}
