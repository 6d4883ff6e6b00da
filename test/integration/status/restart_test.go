package status_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestChangeWhileDownCorrectsThatParentAlone(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		for _, name := range []string{"changed", "same"} {
			e.Create(harness.Parent(name), harness.Pod(name, name).After(node.Run))
		}
		b.Start()
		e.WaitPhase("changed", "Running")
		e.WaitPhase("same", "Running")
		b.Settle()

		b.Kill()
		before := len(b.Writes())
		e.SetPod("changed", node.Fail)
		b.Start()
		e.WaitPhase("changed", "Failed")
		b.Settle()
		if diff := cmp.Diff([]string{"changed"}, written(b.Writes()[before:])); diff != "" {
			t.Errorf("writes after the restart (-want +got):\n%s", diff)
		}
	})
}

func TestOnlyChildDeletedWhileDownLeavesTheStatus(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Fail))
		b.Start()
		e.WaitPhase("web", "Failed")

		b.Kill()
		e.Delete("pod/a")
		b.Start()
		if s := e.WaitProgress("web", "Pending", "0/0"); len(s.Kinds)+len(s.Problems) > 0 {
			t.Errorf("the child lingers in %+v", s)
		}
	})
}

func TestOnlyChildDeletedDuringACutLeavesAtTheRelist(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Fail))
		b.Start()
		e.WaitPhase("web", "Failed")

		pods := proxy.Resource("pods")
		cut := b.Proxy.Cut(pods)
		e.Delete("pod/a")
		// A watch from before the deletion is refused as too old, so only a list can reveal it.
		afterwards := version(e.Create(harness.NewObject("v1", "Pod", "stranger").With(`spec: {containers: [{name: main, image: app}]}`)).GetResourceVersion())
		b.Proxy.Fail(proxy.And(pods, proxy.Verb("watch"), func(r proxy.Request) bool {
			return !proxy.StreamedLists(r) && version(r.URL.Query().Get("resourceVersion")) < afterwards
		}), http.StatusGone)
		cut.Lift()
		e.WaitProgress("web", "Pending", "0/0")
	})
}

func version(resourceVersion string) int {
	n, _ := strconv.Atoi(resourceVersion)
	return n
}

func TestNothingChangesNothingIsWritten(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.CrashLoop), harness.ConfigMap("b", "web"))
		b.Start()
		e.WaitProgress("web", "Degraded", "1/2")

		b.ExpectNoWrites(func() {
			e.Patch("pod/a", `metadata: {annotations: {note: irrelevant}}`)
			e.Patch("parent/web", `metadata: {annotations: {note: irrelevant}}`)
		})
		b.ExpectNoWrites(b.Restart)
	})
}

func TestFirstStatusWaitsForASlowKind(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		parents := e.Record("parents")
		e.Create(harness.Parent("web"), harness.ConfigMap("quick", "web"), harness.Pod("slow", "web").After(node.Fail))
		b.Proxy.Delay(proxy.Resource("pods"), 3*time.Second)
		b.Start()
		e.WaitProgress("web", "Failed", "1/2")
		wantOnly(t, parents.Statuses("web"), "Failed")
	})
}

func TestWriteOfAKilledProcessCannotUndoANewerOne(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	parents := e.Record("parents")
	e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Run))
	b := e.NewBrood()
	held := b.Proxy.Hold(proxy.First(1, proxy.StatusWrites))
	b.Start()
	e.Until("the write is in flight", func() bool { return held.Hits() == 1 })

	b.Kill()
	e.SetPod("a", node.Succeed)
	b.Start()
	e.WaitPhase("web", "Succeeded")
	held.Lift()
	e.Until("the old write has arrived", func() bool { return b.Writes()[0].Code != 0 })
	wantOnly(t, parents.Statuses("web"), "Succeeded")
}
