// Package gcpace keeps a large heap close to what it holds. By default Go lets
// a heap double between collections, though an index hardly changes.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastPercent = 25
	// leastGrowth spares a small heap a collection for every few hundred objects decoded.
	leastGrowth = 16 << 20
	// smallestHeap is the size that Go takes any smaller heap to have.
	smallestHeap = 4 << 20
)

// Start paces the garbage collector for the rest of the process, unless GOGC is set.
func Start() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace runs again after the next collection, which frees the pointer made here.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func percent(live uint64) int {
	return max(leastPercent, int(100*leastGrowth/max(live, smallestHeap))) //nolint:gosec // It is at most 400.
}
