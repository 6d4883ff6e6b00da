// Package soak_test injects the faults of package chaos at random, under steady
// churn. It runs only when given a duration, as by make soak.
package soak_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
)

var (
	duration = flag.Duration("duration", 0, "how long to soak")
	seed     = flag.Uint64("seed", rand.Uint64(), "seed of the order of faults")
	pace     = flag.Duration("pace", 200*time.Millisecond, "time between two changes in each namespace")
)

const (
	parents = 50
	// heapGrowth is how much the last third of a run may hold beyond the first,
	// whose families are still filling.
	heapGrowth = 2 << 20
)

func TestMain(m *testing.M) {
	if flag.Parse(); *duration <= 0 {
		fmt.Println("No -duration is given, so nothing runs: see make soak.")
		return
	}
	harness.Main(m, controlplane.Options{NoControllerManager: true})
}

// strike is a fault and the rig that it is aimed at.
type strike struct {
	chaos.Fault
	rig *chaos.Rig
}

func TestStatusesStayRightAndMemoryFlat(t *testing.T) {
	t.Logf("seed %d", *seed)
	// A process that is killed cannot leak, so one lives through the whole run.
	pprof, err := process.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	single := chaos.NewRig(t, harness.New(t), chaos.Options{Parents: parents, Seed: *seed, Args: []string{"--pprof-bind-address=" + pprof.String()}})
	pair := chaos.NewRig(t, harness.New(t), chaos.Options{Parents: parents, Seed: *seed, Pair: true})
	checkSingle, checkPair := single.AddBystander(), pair.AddBystander()
	changes := churn(t, single, pair)

	var strikes []strike
	for _, fault := range slices.Concat(chaos.ConnectionFaults, chaos.ServerFaults) {
		strikes = append(strikes, strike{fault, single})
	}
	for _, fault := range chaos.LeaderFaults {
		strikes = append(strikes, strike{fault, pair})
	}

	var heaps []float64
	random, survivor := rand.New(rand.NewPCG(*seed, 1)), single.Broods[0]
	for began := time.Now(); time.Since(began) < *duration; {
		// Shuffled in rounds, so that a run of some minutes has every fault.
		at := len(heaps) % len(strikes)
		if at == 0 {
			random.Shuffle(len(strikes), func(i, j int) { strikes[i], strikes[j] = strikes[j], strikes[i] })
		}
		strikes[at].Inject(strikes[at].rig)
		single.Recover()
		pair.Recover()
		checkSingle()
		checkPair()

		// The second collection empties what the first left in pools.
		for range 2 {
			_, err := process.Fetch(t.Context(), http.MethodGet, "http://"+pprof.String()+"/debug/pprof/heap?gc=1", nil)
			single.Must(err)
		}
		heap := survivor.Metric("go_memstats_heap_alloc_bytes")
		heaps = append(heaps, heap)
		t.Logf("%6s  heap %4.1f MiB  resident %3.0f MiB  goroutines %.0f  after: %s", time.Since(began).Round(time.Second),
			heap/(1<<20), survivor.Metric("process_resident_memory_bytes")/(1<<20), survivor.Metric("go_goroutines"), strikes[at].Name)
	}

	third := max(1, len(heaps)/3)
	early, late := median(heaps[:third]), median(heaps[len(heaps)-third:])
	t.Logf("%d faults, %d changes of churn; live heap %.1f MiB in the first third, %.1f MiB in the last", len(heaps), changes.Load(), early/(1<<20), late/(1<<20))
	if late > early+heapGrowth {
		t.Error("the heap has grown")
	}
}

// churn changes the rigs' families until the test ends, and counts the changes.
func churn(t *testing.T, rigs ...*chaos.Rig) *atomic.Int64 {
	t.Helper()
	var changes atomic.Int64
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, rig := range rigs {
		running.Go(func() {
			for ticks := time.Tick(*pace); t.Context().Err() == nil; <-ticks {
				if rig.Step(t.Context()) == nil { // it fails while a server is down
					changes.Add(1)
				}
			}
		})
	}
	return &changes
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
