package debounce

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	pause   = 200 * time.Millisecond
	maxWait = time.Second
)

// play changes one key at the given milliseconds, on a fake clock, and returns
// those at which its turns began.
func play(t *testing.T, changes []int, work func(turn int) Outcome) (turns []int) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		q, start := New[string](pause, maxWait), time.Now()
		var worker sync.WaitGroup
		worker.Go(func() {
			for turn, ok := q.Next(); ok; turn, ok = q.Next() {
				turns = append(turns, int(time.Since(start).Milliseconds()))
				q.Done(turn, work(len(turns)))
			}
		})
		for _, at := range changes {
			time.Sleep(time.Duration(at)*time.Millisecond - time.Since(start))
			q.Changed("key")
			synctest.Wait()
		}
		time.Sleep(2 * time.Hour)
		if q.Len() != 0 {
			t.Errorf("%d keys are still busy", q.Len())
		}
		q.ShutDown()
		worker.Wait()
	})
	return turns
}

func succeed(int) Outcome { return Outcome{} }

func first(outcome Outcome) func(int) Outcome {
	return func(turn int) Outcome {
		if turn == 1 {
			return outcome
		}
		return Outcome{}
	}
}

// slowly makes each turn take 20 ms.
func slowly(work func(int) Outcome) func(int) Outcome {
	return func(turn int) Outcome {
		time.Sleep(20 * time.Millisecond)
		return work(turn)
	}
}

func TestWhenTurnsCome(t *testing.T) {
	for name, test := range map[string]struct {
		changes []int
		work    func(int) Outcome
		want    []int
	}{
		"a quiet key is served at once":        {[]int{0, 500}, succeed, []int{0, 500}},
		"a burst waits for its pause":          {[]int{0, 10, 100, 250}, succeed, []int{0, 450}},
		"steady change is served at max wait":  {[]int{0, 150, 300, 450, 600, 750, 900, 1050, 1200}, succeed, []int{0, 1150, 1400}},
		"a change does not cut a retry short":  {[]int{0, 300}, first(Outcome{Failed: true, After: 5 * time.Second}), []int{0, 5000}},
		"a wake-up comes with no change":       {[]int{0}, first(Outcome{After: time.Minute}), []int{0, 60000}},
		"an earlier turn replaces the wake-up": {[]int{0, 300}, first(Outcome{After: time.Minute}), []int{0, 300}},
		"a wake-up comes amid a gathering":     {[]int{0, 10, 20}, first(Outcome{After: 50 * time.Millisecond}), []int{0, 50, 220}},
		"a wake-up outlives its turn's change": {[]int{0, 10}, slowly(first(Outcome{After: 50 * time.Millisecond})), []int{0, 70, 210}},
		"a gathering replaces a later wake-up": {[]int{0, 10}, first(Outcome{After: time.Minute}), []int{0, 210}},
		"a key that was gone is quiet":         {[]int{0, 10}, first(Outcome{Gone: true}), []int{0, 10}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, play(t, test.changes, test.work)); diff != "" {
				t.Errorf("turns (-want +got):\n%s", diff)
			}
		})
	}
}

func TestRetriesSlowDownAndNeverGiveUp(t *testing.T) {
	const failures = 200 // more than the backoff library's default limit of 15 minutes
	turns := play(t, []int{0}, func(turn int) Outcome { return Outcome{Failed: turn <= failures} })
	if len(turns) != failures+1 {
		t.Fatalf("%d turns; want %d", len(turns), failures+1)
	}
	if first, last := turns[1], turns[failures]-turns[failures-1]; first > 100 || last < 5000 || last > 15000 {
		t.Errorf("the first delay is %d ms and the last %d ms", first, last)
	}
}

func TestEveryChangeIsFollowedByATurnWithinMaxWait(t *testing.T) {
	const longestTurn = 90
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		changes := []int{0}
		for range 50 {
			changes = append(changes, changes[len(changes)-1]+1+random.IntN(260))
		}
		turns := play(t, changes, func(int) Outcome {
			time.Sleep(time.Duration(random.IntN(longestTurn)) * time.Millisecond)
			return Outcome{}
		})
		for _, change := range changes {
			if next, _ := slices.BinarySearch(turns, change); next == len(turns) || turns[next]-change > int(maxWait.Milliseconds())+longestTurn {
				t.Fatalf("seed %d: the change at %d ms is not served in time by the turns at %v", seed, change, turns)
			}
		}
	}
}

func TestEveryWakeUpIsMetWhateverChanges(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		changes := []int{0}
		for range 50 {
			changes = append(changes, changes[len(changes)-1]+1+random.IntN(260))
		}
		var due []int // after each turn's start
		turns := play(t, changes, func(turn int) Outcome {
			if turn > 100 {
				return Outcome{}
			}
			work, after := random.IntN(90), 1+random.IntN(400)
			time.Sleep(time.Duration(work) * time.Millisecond)
			due = append(due, work+after)
			return Outcome{After: time.Duration(after) * time.Millisecond}
		})
		for i, within := range due {
			if i+1 == len(turns) || turns[i+1]-turns[i] > within {
				t.Fatalf("seed %d: the turn at %d ms wanted another within %d ms, and they came at %v", seed, turns[i], within, turns)
			}
		}
	}
}

func TestBusyKeyGoesToTheBackOfTheLine(t *testing.T) {
	q := New[string](pause, maxWait)
	defer q.ShutDown()
	q.Now("busy")
	q.Now("quiet")
	turn, _ := q.Next()
	q.Now("busy")
	q.Done(turn, Outcome{})
	if next, _ := q.Next(); next.Key != "quiet" {
		t.Errorf("the next turn is for %q", next.Key)
	}
}

func TestOnlyAResetEndsARetrysDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New[string](pause, maxWait)
		defer q.ShutDown()
		q.Now("key")
		turn, _ := q.Next()
		q.Now("key")
		q.Done(turn, Outcome{Failed: true, After: time.Hour})
		q.Now("key")
		start := time.Now()
		time.AfterFunc(time.Minute, func() { q.ResetBackoff("key") })
		if q.Next(); time.Since(start) != time.Minute {
			t.Errorf("the turn came after %v; want a minute", time.Since(start))
		}
	})
}

func TestHurryAddsAnEarlyTurnAndKeepsTheDebouncedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type begun struct {
			At    time.Duration
			Early bool
		}
		q, start := New[string](pause, maxWait), time.Now()
		var turns []begun
		var worker sync.WaitGroup
		worker.Go(func() {
			for turn, ok := q.Next(); ok; turn, ok = q.Next() {
				turns = append(turns, begun{time.Since(start), turn.Early})
				q.Done(turn, Outcome{})
			}
		})
		for range 3 {
			q.Hurry("key")
			time.Sleep(pause / 2)
		}
		time.Sleep(time.Hour)
		q.ShutDown()
		worker.Wait()
		want := []begun{{0, false}, {pause / 2, true}, {pause, true}, {2 * pause, false}}
		if diff := cmp.Diff(want, turns); diff != "" {
			t.Errorf("turns (-want +got):\n%s", diff)
		}
	})
}
