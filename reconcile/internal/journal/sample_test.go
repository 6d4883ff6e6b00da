package journal_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/reconcile/internal/journal"
)

// sample was written by a Brood on a cluster with a real kubelet. It is never
// regenerated: journals in old bug reports must go on opening.
const sample = "testdata/format-1.jsonl"

func TestFormat1AlwaysOpens(t *testing.T) {
	text := string(read(t, sample))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	want := map[string]string{
		"Parent/graph": "Succeeded 2/2",
		"Parent/web":   "Failed 1/3",
		"Parent/empty": "Pending 0/0",
		"Shop/corner":  "Ready 1/1",
	}
	for name, saved := range map[string]string{
		"as written": text, "with CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "with a BOM": "\ufeff" + text, "as UTF-16": utf16,
	} {
		parents, err := inspect.Replay(strings.NewReader(saved))
		must(t, err)
		got := map[string]string{}
		for _, p := range parents {
			got[p.Kind+"/"+p.Name] = string(p.Summary.Phase) + " " + p.Summary.Progress + p.Note
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// FuzzReplay appends any line to the sample. A journal comes from a stranger,
// so it may give an error, but no panic and no result that varies.
func FuzzReplay(f *testing.F) {
	lines := bytes.SplitAfter(read(f, sample), []byte("\n"))
	for i := 0; i < len(lines); i += 5 {
		f.Add(lines[i])
	}
	for _, line := range []string{
		`{"Kinds":[{}]}`, `{"Kinds":[{"ParentKind":{}}]}`, `{"Event":{"Put":[{"Child":{"Resource":{}}},{"Controllers":{}}]}}`,
		`{"Event":{"Put":[{"Object":{"Kind":{"Group":"brood.dev","Kind":"Parent"},"Name":"x"}}]}}`,
		`{"Event":{"Put":[{"Object":{"Kind":{"Group":"brood.dev","Kind":"Parent"},"Name":"x","JSON":{"spec":{"children":[{}]},"status":3}}}]}}`,
		`{"Event":{"Put":[{"Child":{"Family":{"Label":"brood.dev/parent","Value":"web","Namespace":"sample"},"Namespace":"sample","Resource":{"Kind":"Pod"},"State":"?"}}]}}`,
	} {
		f.Add([]byte(line))
	}
	whole := bytes.Join(lines, nil)
	f.Fuzz(func(t *testing.T, line []byte) {
		text := slices.Concat(whole, line)
		first, _ := inspect.Replay(bytes.NewReader(text))
		second, _ := inspect.Replay(bytes.NewReader(text))
		if diff := cmp.Diff(first, second); diff != "" {
			t.Errorf("two replays differ:\n%s", diff)
		}
	})
}

// FuzzRead puts any bytes before a start line, as a crash may, and tears the
// last line anywhere. Neither may change what the lines between them give.
func FuzzRead(f *testing.F) {
	lines := bytes.SplitAfter(read(f, sample), []byte("\n"))
	whole := bytes.Join(lines[:2], nil)
	want, err := journal.Read(bytes.NewReader(whole))
	must(f, err)
	for i := 2; i < len(lines); i += 9 {
		f.Add(slices.Concat(lines[0], lines[i], lines[i][:len(lines[i])/2]), uint16(i))
	}
	f.Add([]byte("\xff\xfe{\x00"), uint16(0))
	f.Fuzz(func(t *testing.T, before []byte, tear uint16) {
		last := bytes.TrimSpace(lines[2])
		got, err := journal.Read(bytes.NewReader(slices.Concat(before, []byte("\n"), whole, last[:int(tear)%len(last)])))
		if err != nil {
			if !strings.Contains(err.Error(), "line") {
				t.Errorf("%q names no line", err)
			}
			return
		}
		if !got.Now.Equal(want.Now) || len(got.Kinds) != len(want.Kinds) || !reflect.DeepEqual(slices.Collect(got.Events()), slices.Collect(want.Events())) {
			t.Errorf("got %d kinds and %v at %s", len(got.Kinds), slices.Collect(got.Events()), got.Now)
		}
	})
}
