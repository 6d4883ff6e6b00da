package journal_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/journal"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

var pods = &watch.Resource{Version: "v1", Kind: "Pod", Plural: "pods", Namespaced: true, HasStatus: true}

// recording is a journal, its index, and a source of random events.
type recording struct {
	*journal.Writer
	path     string
	index    *index.Index
	failures []error
	random   *rand.Rand
	held     map[string]index.Row
}

func record(t *testing.T, path string, maxSize int64, seed uint64) *recording {
	t.Helper()
	r := &recording{path: path, index: index.New(), random: rand.New(rand.NewPCG(seed, 0)), held: map[string]index.Row{}}
	var err error
	r.Writer, err = journal.Open(path, maxSize, r.index, func(err error) { r.failures = append(r.failures, err) })
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

// step adds, changes, moves or deletes a child, or changes its watch's state.
func (r *recording) step() {
	event := index.Event{Source: watch.Source{Kind: pods.GroupKind(), Label: "l"}, Time: time.Unix(r.random.Int64N(1000), 0).UTC(), State: watch.Live}
	name := fmt.Sprint("pod-", r.random.IntN(8))
	change := watch.Change[index.Row]{Old: r.held[name]}
	switch roll := r.random.IntN(8); {
	case roll == 0:
		event.State, event.Cause = watch.Failing, "cut\n\"off\""
	case roll > 2 || change.Old == nil:
		change.New = &index.Child{
			Parent: index.ParentRef{Label: "l", Value: fmt.Sprint("parent-", r.random.IntN(2)), Namespace: "n"}, Resource: pods, Namespace: "n", Name: name,
			Owners: []index.Owner{{Kind: "Job", Name: "j", UID: "u", Controller: true}}, Declared: &index.Declared{Child: "c", Try: 1, Held: true},
			Verdict: health.Verdict{State: health.Failed, Reason: "Error", Message: fmt.Sprint("<é> ", roll), Ended: 7},
		}
		fallthrough
	default:
		event.Changes, r.held[name] = append(event.Changes, change), change.New
	}
	r.Apply(event)
}

func (r *recording) content() []index.Event { return slices.Collect(r.index.Snapshot().Events()) }

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func wantFold(t *testing.T, data []byte, want []index.Event) {
	t.Helper()
	world, err := journal.Read(bytes.NewReader(data))
	must(t, err)
	if diff := cmp.Diff(want, slices.Collect(world.Events())); diff != "" {
		t.Fatalf("(-index +journal):\n%s", diff)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFileAlwaysFoldsIntoTheIndexAndStaysUnderItsCap(t *testing.T) {
	const maxSize = 12 << 10
	for seed := range uint64(3) {
		r := record(t, filepath.Join(t.TempDir(), "journal"), maxSize, seed)
		r.SetKinds([]*parentkind.Kind{{Binding: parentkind.Binding{Label: "l"}, Program: &parentkind.Program{}}})
		for range 60 {
			r.step()
			wantFold(t, read(t, r.path), r.content())
		}
		for _, path := range []string{r.path, r.path + ".1"} {
			data := read(t, path)
			if world, err := journal.Read(bytes.NewReader(data)); err != nil || len(world.Kinds) != 1 || len(data) > maxSize || r.failures != nil {
				t.Errorf("seed %d: %s has %d bytes and %d kinds; errors: %v, %v", seed, path, len(data), len(world.Kinds), err, r.failures)
			}
		}
	}
}

func TestLastLineMayBeTornAnywhereAndTheNextRunGoesOn(t *testing.T) {
	r := record(t, filepath.Join(t.TempDir(), "journal"), 1<<20, 1)
	for range 4 {
		r.step()
	}
	before, whole := r.content(), len(read(t, r.path))
	r.step()
	data := read(t, r.path)
	for end := whole; end < len(data)-1; end++ {
		wantFold(t, data[:end], before)
	}

	must(t, os.WriteFile(r.path, data[:len(data)-9], 0o600))
	next := record(t, r.path, 1<<20, 2)
	next.step()
	wantFold(t, read(t, r.path), next.content())
}

func TestJournalThatFailsSaysSoOnceAndTheIndexGoesOn(t *testing.T) {
	r, healthy := record(t, filepath.Join(t.TempDir(), "journal"), 1500, 1), record(t, filepath.Join(t.TempDir(), "journal"), 1<<20, 1)
	for range 50 {
		r.step()
		healthy.step()
	}
	if len(r.failures) != 1 || !strings.Contains(r.failures[0].Error(), "raise its maximum size") {
		t.Errorf("the failures are %v", r.failures)
	}
	if diff := cmp.Diff(healthy.content(), r.content()); diff != "" {
		t.Errorf("the index differs:\n%s", diff)
	}
}

func TestOpenRefusesWhatItCouldNotRotate(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink(filepath.Join(dir, "target"), filepath.Join(dir, "link")))
	for name, want := range map[string]string{"link": "no regular file", ".": "no regular file", "missing/journal": "a folder that exists"} {
		if _, err := journal.Open(filepath.Join(dir, name), 1<<20, index.New(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	const start, event = `{"Start":{"FormatVersion":1}}` + "\n", `{"Event":{}}` + "\n"
	for text, want := range map[string]string{
		"":                               "no journal",
		"kind: Parent\n":                 "no journal",
		event:                            "first line is missing",
		`{"Start":{"FormatVersion":2}}`:  "has format 2",
		start + "{\"Ev\n" + event:        "line 2 is damaged",
		start + `{"Event":{"Put":[{}]}}`: "line 2: an event has a row of no known sort",
	} {
		if _, err := journal.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
