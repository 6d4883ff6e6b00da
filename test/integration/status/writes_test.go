package status_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestRefusedWriteIsRetriedWithNoFurtherEvent(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		b.Start()
		for _, code := range []int{http.StatusConflict, http.StatusTooManyRequests, http.StatusInternalServerError} {
			name := fmt.Sprint("refused-", code)
			e.Create(harness.Parent(name))
			e.WaitPhase(name, "Pending")
			b.Settle()

			const refusals = 3
			rule := b.Proxy.Fail(proxy.First(refusals, proxy.And(proxy.StatusWrites, proxy.Name(name))), code)
			e.Create(harness.ConfigMap(name, name))
			e.WaitPhase(name, "Ready")
			if rule.Hits() != refusals {
				t.Errorf("%d writes got %d, want %d", rule.Hits(), code, refusals)
			}
		}
	})
}

func TestRetryWritesTheCurrentStateAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		parents := e.Record("parents")
		e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Run))
		rule := b.Proxy.Fail(proxy.And(proxy.StatusWrites, proxy.Name("web")), http.StatusInternalServerError)
		b.Args = []string{"--workers=1"}
		b.Start()
		e.Until("the write has been retried", func() bool { return rule.Hits() >= 2 })

		// Pods' changes arrive in order, so the other's status shows that Brood has seen the first.
		e.SetPod("a", node.Succeed)
		e.Create(harness.Parent("other"), harness.Pod("b", "other").After(node.Run))
		e.WaitPhase("other", "Running")
		rule.Lift()
		e.WaitPhase("web", "Succeeded")
		wantOnly(t, parents.Statuses("web"), "Succeeded")
		if rule.Hits() > 30 {
			t.Errorf("%d tries: retries do not back off", rule.Hits())
		}
	})
}

func TestOverwrittenStatusIsRepaired(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Fail))
		b.Start()
		want := e.WaitPhase("web", "Failed")
		for _, damage := range []string{
			`status: {phase: Ready, message: all is well}`,
			`status: {counts: {failed: 0}, problems: null}`,
			`status: {conditions: null}`,
			`status: null`,
		} {
			e.PatchStatus("parent/web", damage)
			e.WaitStatus("web", func(got harness.Status) bool {
				return cmp.Equal(want, got, cmpopts.IgnoreFields(metav1.Condition{}, "LastTransitionTime"))
			})
		}
	})
}

func TestLaggingParentWatchCausesNoSecondWrite(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Run))
	b := e.StartBrood()
	e.WaitPhase("web", "Running")
	b.Settle()

	before := len(b.Writes())
	stalledWatch := b.Proxy.Stall(proxy.And(proxy.Resource("parents"), proxy.Verb("watch")))
	e.Create(harness.ConfigMap("b", "web"))
	e.WaitProgress("web", "Running", "1/2")
	e.SetPod("a", node.Succeed)
	// Brood has not seen its first write come back, so the second can only start from the server's answer.
	e.WaitProgress("web", "Succeeded", "2/2")
	stalledWatch.Lift()
	b.Settle()
	if writes := b.Writes()[before:]; len(writes) != 2 {
		t.Errorf("two changes took these writes: %v", writes)
	}
}
