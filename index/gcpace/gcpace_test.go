package gcpace

import (
	"context"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func TestPercent(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 4 << 20: 400, 16 << 20: 100, 32 << 20: 50, 64 << 20: 25, 1 << 30: 25} {
		if got := percent(live); got != want {
			t.Errorf("percent(%d) = %d, want %d", live, got, want)
		}
	}
}

func TestThePaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	Start()
	await := func(want uint64) {
		t.Helper()
		gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			runtime.GC()
			metrics.Read(gogc)
			return gogc[0].Value.Uint64() == want, nil
		})
		if err != nil {
			t.Fatalf("GOGC is %d, want %d", gogc[0].Value.Uint64(), want)
		}
	}
	held := make([]byte, 128<<20)
	await(25)
	runtime.KeepAlive(held)
	await(400)
}
