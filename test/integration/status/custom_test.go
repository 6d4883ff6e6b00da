package status_test

import (
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

func TestReadinessOfAnOldGenerationIsPending(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		widget := e.InstallKind("Widget")
		b.Start()
		for name, status := range map[string]string{
			"on-status":    `status: {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}`,
			"on-condition": `status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`,
			"not-a-number": `status: {observedGeneration: 7f9c, conditions: [{type: Ready, status: "True"}]}`,
		} {
			e.Create(harness.Parent(name), widget.New(name).ChildOf(name).With(status))
			e.WaitPhase(name, "Ready")
		}

		b.ExpectNoWrites(func() { e.Patch(widget.Ref("not-a-number"), `spec: {size: 2}`) })
		for _, name := range []string{"on-status", "on-condition"} {
			e.Patch(widget.Ref(name), `spec: {size: 2}`)
			e.WaitProgress(name, "Pending", "0/1")
		}
		e.WaitPhase("not-a-number", "Ready")
	})
}

func TestNoStatusYetIsPendingAndNoStatusEverIsReady(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		widget, setting := e.InstallKind("Widget"), e.Kind("Setting")
		e.Create(
			setting.PlainCRD(),
			harness.Parent("yet"), widget.New("a").ChildOf("yet"),
			harness.Parent("ever"), harness.ConfigMap("b", "ever"), setting.New("c").ChildOf("ever"),
		)
		b.Start()
		e.WaitProgress("yet", "Pending", "0/1")
		e.WaitProgress("ever", "Ready", "2/2")
		e.PatchStatus(widget.Ref("a"), ready)
		e.WaitProgress("yet", "Ready", "1/1")
	})
}

func TestOddStatusGetsAStateAndHarmsNoOtherChild(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, e *harness.Env, b *harness.Brood) {
		widget := e.Kind("Widget")
		e.Create(widget.PlainCRD(), harness.Parent("odd"), harness.Parent("fine"))
		createAll := func(suffix string) {
			for name, status := range map[string]string{
				"string": `status: all is well`,
				"number": `status: 7`,
				"map":    `status: {conditions: {Ready: "True"}}`,
				"nulls":  `status: {conditions: [null, 3, {type: null}, {type: Ready, status: []}]}`,
				"huge":   `status: {conditions: [{type: Stalled, status: "True", message: ` + strings.Repeat("é", 500_000) + `}]}`,
			} {
				e.Create(widget.New(name + suffix).ChildOf("odd").With(status))
			}
			e.Create(widget.New("fine" + suffix).ChildOf("fine").With(ready))
		}
		createAll("-listed")
		b.Start()
		createAll("-watched")

		e.WaitProgress("fine", "Ready", "2/2")
		s := e.WaitStatus("odd", func(s harness.Status) bool { return s.Counts["total"] == 10 })
		if len(s.Problems) < 2 || !strings.Contains(s.Problems[0].Message, "ééé") {
			t.Errorf("problems are %+v, want the stalled ones first", s.Problems)
		}
		for _, p := range s.Problems {
			if p.State == "" || p.Reason == "" || len(p.Message) > 256 || strings.ContainsRune(p.Message, '\uFFFD') {
				t.Errorf("got %+v, want a state, a reason and a short message cut between characters", p)
			}
		}
	})
}

func TestCRDIsFollowedAsItComesAndGoes(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(_ *testing.T, e *harness.Env, b *harness.Brood) {
		widget := e.Kind("Widget")
		e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"))
		b.Start()
		e.WaitProgress("web", "Ready", "1/1")

		e.Create(widget.CRD(), widget.New("w").ChildOf("web").With(stalled))
		e.WaitStatus("web", func(s harness.Status) bool { return s.Progress == "1/2" && s.Problems[0].Reason == "GaveUp" })

		e.RemoveKind(widget)
		e.WaitProgress("web", "Ready", "1/1")

		e.Create(widget.CRD(), widget.New("w").ChildOf("web").With(ready))
		e.WaitProgress("web", "Ready", "2/2")
	})
}

func TestCRDRemovedWhileDownTakesItsChildren(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	widget := e.InstallKind("Widget")
	e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"), widget.New("w").ChildOf("web"))
	b := e.StartBrood()
	e.WaitProgress("web", "Pending", "1/2")

	b.Kill()
	e.RemoveKind(widget)
	b.Start()
	e.WaitProgress("web", "Ready", "1/1")
}
