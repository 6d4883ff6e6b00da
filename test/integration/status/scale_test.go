package status_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/test/harness"
)

func TestThousandParentsTakeOneWriteEachAndNoneAfterARestart(t *testing.T) {
	t.Parallel()
	const parents, podsEach = 1000, 5
	e := harness.New(t)
	e.SkipCleanup()
	var objects []harness.Object
	for i := range parents {
		name := fmt.Sprint("p", i)
		objects = append(objects, harness.Parent(name))
		for j := range podsEach {
			objects = append(objects, harness.Pod(fmt.Sprint(name, "-", j), name))
		}
	}
	e.CreateMany(objects)

	b := e.StartBrood("--kube-api-qps=1000")
	e.Until("every parent has been written", func() bool { return len(b.Writes()) >= parents })
	b.Settle()
	for _, parent := range e.List("parents", "") {
		if s := parent.Status(); s.Phase != "Pending" || s.Counts["pending"] != podsEach {
			t.Fatalf("%s is %s with counts %v, want %d Pending", parent.GetName(), s.Phase, s.Counts, podsEach)
		}
	}
	if n := len(b.Writes()); n != parents {
		t.Errorf("%d parents took %d writes", parents, n)
	}

	for _, mode := range listModes {
		b.Env = mode.env
		b.ExpectNoWrites(b.Restart)
	}
}

func TestHugeBusyFamilyKeepsExactCountsInASmallStatus(t *testing.T) {
	t.Parallel()
	const (
		children = 5000
		maxWait  = 500 * time.Millisecond
	)
	e := harness.New(t)
	e.SkipCleanup()
	widget := e.Kind("Widget")
	e.Create(widget.PlainCRD(), harness.Parent("big"))
	// JSON spends six bytes on each of these characters.
	waiting := widget.New("").ChildOf("big").
		With(`status: {conditions: [{type: Ready, status: "False", reason: Progressing, message: %q}]}`, strings.Repeat("<", 300))
	var objects []harness.Object
	for i := range children {
		objects = append(objects, waiting.With(`metadata: {name: w%d}`, i))
	}
	e.CreateMany(objects)

	// Each change makes one more child Ready, so each one changes the status.
	var changed atomic.Int64
	widgets := e.Resource(widget.String())
	churn := func(stop context.Context) error {
		for stop.Err() == nil && changed.Load() < children {
			patch := []byte(`{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
			if _, err := widgets.Patch(t.Context(), fmt.Sprint("w", changed.Load()), types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				return err
			}
			changed.Add(1)
		}
		return nil
	}

	parents := e.Record("parents")
	for _, mode := range listModes {
		// With every kind watched, other tests' CRDs would bring turns of their own.
		b := mode.newBrood(t, e, "--child-kinds="+widget.String(), "--debounce="+maxWait.String(), "--max-wait="+maxWait.String())
		began := time.Now()
		b.Start()
		ctx, stop := context.WithCancel(t.Context())
		var churning errgroup.Group
		churning.Go(func() error { return churn(ctx) })
		// The changes never pause, so only the maximum wait can bring these writes.
		for range 4 {
			seen := int(changed.Load())
			e.WaitStatus("big", func(s harness.Status) bool { return s.Counts["ready"] > seen })
		}
		stop()
		e.Must(churning.Wait())

		s := e.WaitStatus("big", func(s harness.Status) bool { return s.Progress == fmt.Sprintf("%d/%d", changed.Load(), children) })
		if want := children - int(changed.Load()); s.Counts["pending"] != want {
			t.Errorf("%s: counts are %v, want %d pending", mode.name, s.Counts, want)
		}
		b.Kill()
		if n, limit := len(b.Writes()), int(time.Since(began)/maxWait)+3; n > limit {
			t.Errorf("%s: %d writes in %s, want at most %d", mode.name, n, time.Since(began), limit)
		}
	}
	if slices.ContainsFunc(parents.Changes(), func(c harness.Change) bool { return len(c.Field("status")) > 16<<10 }) {
		t.Error("a status was over 16 KiB")
	}
}
