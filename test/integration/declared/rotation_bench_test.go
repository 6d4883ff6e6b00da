package declared

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// BenchmarkRotation measures the history that is written for each run, when every item
// has run before, the runs follow one another, and each lasts long enough to be seen running.
func BenchmarkRotation(b *testing.B) {
	stores := proxy.And(proxy.Resource("runhistories"), proxy.Verb("update"))
	for _, size := range []int{100, 2000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			e := harness.New(b)
			brood := startRotation(e, size)
			awaitStage := func(stage v1alpha1.TryStage) (pod string) {
				e.Until("a try is "+string(stage), func() bool {
					var history v1alpha1.RunHistory
					e.List("runhistories", "")[0].Into(&history)
					for _, run := range history.Runs {
						if run.Current != nil && run.Current.Stage == stage {
							pod = run.Current.Name
						}
					}
					return pod != ""
				})
				return pod
			}
			pod := awaitStage(v1alpha1.TryCreated)
			brood.Proxy.Forget()
			for b.Loop() {
				e.SetPod(pod, node.Run)
				awaitStage(v1alpha1.TryStarted)
				e.SetPod(pod, node.Succeed)
				pod = awaitStage(v1alpha1.TryCreated)
			}
			var writes, plain, packed float64
			for _, request := range brood.Proxy.Requests(stores) {
				var zipped bytes.Buffer
				zip := gzip.NewWriter(&zipped)
				_, _ = zip.Write(request.Body) // a Buffer never fails
				e.Must(zip.Close())
				writes, plain, packed = writes+1, plain+float64(len(request.Body)), packed+float64(base64.StdEncoding.EncodedLen(zipped.Len()))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(writes/float64(b.N), "writes/run")
			b.ReportMetric(plain/1024/float64(b.N), "KiB/run")
			b.ReportMetric(packed/1024/float64(b.N), "gzip-KiB/run")
		})
	}
}

// startRotation starts Brood on a rotation whose items all ran on one day, and are due again.
func startRotation(e *harness.Env, size int) *harness.Brood {
	random, day := rand.New(rand.NewPCG(1, 1)), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	items, runs := make([]string, size), make([]v1alpha1.Run, size)
	for i := range size {
		items[i] = fmt.Sprintf("volume-%04d", i)
		runs[i] = v1alpha1.Run{
			Child: "backup", Item: items[i], Tries: 100 + random.Int32N(10), LastDuration: (time.Duration(random.IntN(40)) * time.Second).String(),
			LastSuccess: v1alpha1.Timestamp{Time: day.Add(time.Duration(random.IntN(24*3600)) * time.Second)},
		}
	}
	asJSON := func(value any) []byte {
		text, err := json.Marshal(value)
		e.Must(err)
		return text
	}
	// A seed makes Brood store a history, which is then filled in.
	e.Create(harness.Parent("backups").With(`spec: {suspend: true, children: [{name: backup, forEach: {items: %s}, parallelism: 1, repeat: {every: 1d},
  seed: {runs: [{item: volume-0000, lastSuccess: "2025-01-01T00:00:00Z"}]}, `+pod+`}]}`, asJSON(items)))
	brood := e.StartBrood(fewKinds)
	e.Until("there is a history", func() bool { return len(e.List("runhistories", "")) == 1 })
	brood.Kill()
	e.Patch(e.List("runhistories", "")[0].Ref(), "runs: %s", asJSON(runs))
	e.Patch("parent/backups", "spec: {suspend: false}")
	brood.Start()
	return brood
}
