package manifest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func asYAML(name string) string { return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\n" }

func asJSON(name string) string {
	return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "` + name + `"}}`
}

// outcome lists each document as "position kind name", and then each error.
func outcome(documents []Document, err error) (lines []string) {
	for _, d := range documents {
		lines = append(lines, strings.TrimSpace(filepath.ToSlash(d.Position)+" "+d.Object.GetKind()+" "+d.Object.GetName()))
	}
	if err != nil {
		lines = append(lines, strings.Split(err.Error(), "\n")...)
	}
	return lines
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func read(text string) []string { return outcome(Read([]string{"-"}, strings.NewReader(text), false)) }

// inFolder makes these files in a new working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := asYAML("café") + "---\n" + asJSON("b") + "\n"
	for name, e := range map[string]encoding.Encoding{
		"UTF-8":           unicode.UTF8,
		"UTF-8 marked":    unicode.UTF8BOM,
		"UTF-16LE marked": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE marked": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			for _, end := range []string{"\n", "\r\n", "\r"} {
				saved, err := e.NewEncoder().String(strings.ReplaceAll(clean, "\n", end))
				if err != nil {
					t.Fatal(err)
				}
				expect(t, read(saved), "stdin:1 Pod café", "stdin:5 Pod b")
			}
		})
	}
}

func TestOtherEncodingsAreRefusedAndNeverGuessed(t *testing.T) {
	const refusal = ": this line is not UTF-8 text; save the file as UTF-8"
	save := func(e encoding.Encoding, text string) string {
		saved, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return saved
	}
	for e, name := range map[encoding.Encoding]string{charmap.Windows1252: "café", charmap.Windows1251: "кафе"} {
		expect(t, read(save(e, asYAML(name)+"---\n"+asYAML("b"))), "stdin:5 Pod b", "stdin:3"+refusal)
		expect(t, read("\ufeff"+save(e, asJSON("a")+"\n"+asJSON(name)+"\n"+asJSON("b"))), "stdin:1 Pod a", "stdin:3 Pod b", "stdin:2"+refusal)
	}
	for _, e := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		expect(t, read(save(e, asYAML("a"))), "stdin:1"+refusal)
		expect(t, read(save(e, asJSON("a"))), "stdin:1"+refusal)
	}
}

func TestFormsOfDocuments(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"nothing", "# just a comment", nil},
		{"empty documents", "%YAML 1.2\n---\n--- # none\nnull\n---\n# a\n" + asYAML("a") + "...\n---", []string{"stdin:7 Pod a"}},
		{"joined files", "\ufeff" + asYAML("a") + "\ufeff---\n" + asYAML("b"), []string{"stdin:1 Pod a", "stdin:5 Pod b"}},
		{"a marker in a string", asYAML("a") + "data: |\n  ---\n  b\n", []string{"stdin:1 Pod a"}},
		{"no name", "apiVersion: v1\nkind: Pod", []string{"stdin:1 Pod"}},
		{"flow style", "--- {apiVersion: v1, kind: Pod}", []string{"stdin:1 Pod"}},
		{"JSON lines", asJSON("a") + "\n\n" + asJSON("b") + asJSON(`\ud83d\ude00`), []string{"stdin:1 Pod a", "stdin:3 Pod b", "stdin:3 Pod 😀"}},
		{"an array", "[\n\t" + asJSON("a") + ",\n\t" + asJSON("b") + "\n]", []string{"stdin:2 Pod a", "stdin:3 Pod b"}},
		{"a List", "kind: List\nitems:\n- " + asJSON("a") + "\n- {kind: List, items: [" + asJSON("b") + "]}", []string{"stdin:3 Pod a", "stdin:4 Pod b"}},
		{"an empty List", "kind: List\nitems: null", nil},
		{"a list as served", "apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}", []string{"stdin:4 Pod a"}},
		{"a kind named like a list", "apiVersion: example.io/v1\nkind: AllowList", []string{"stdin:1 AllowList"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, read(c.text), c.want...) })
	}
}

func TestABadDocumentIsNamedAndHidesNoOther(t *testing.T) {
	for bad, want := range map[string]string{
		"kind: Pod\nspec:\n\ta: b":       "stdin:7: invalid YAML: found character that cannot start any token; indent with spaces, not tabs",
		"{\"kind\": \"Pod\",\n \"a\" 1}": "stdin:6: invalid JSON: invalid character '1' after object key",
		"# why\nhello":                   "stdin:6: not a Kubernetes object: want a mapping with apiVersion and kind",
		"apiVersion: v1":                 "stdin:5: not a Kubernetes object: kind is missing or not a string",
		"kind: Pod":                      "stdin:5: Pod: apiVersion is missing or not a string",
		"kind: Pod.":                     `stdin:5: kind is "Pod.", want letters and digits`,
		"kind: Pod\napiVersion: a/b/c":   `stdin:5: Pod: apiVersion is "a/b/c", want GROUP/VERSION`,
		"kind: List\nitems:\n- 7":        "stdin:7: not a Kubernetes object: want a mapping with apiVersion and kind",
		asYAML("x") + asYAML("y"):        `stdin:8: "apiVersion" is given twice; is a line of --- missing between two objects?`,
	} {
		got := read(asYAML("a") + "---\n" + bad + "\n---\n" + asYAML("b"))
		expect(t, got, "stdin:1 Pod a", position("stdin", 7+strings.Count(bad, "\n"))+" Pod b", want)
	}
	expect(t, read(asJSON("a")+"\n{\"kind\": ]\n"+asJSON("b")),
		"stdin:1 Pod a", "stdin:3 Pod b", "stdin:2: invalid JSON: invalid character ']' looking for beginning of value")
}

func TestFolders(t *testing.T) {
	inFolder(t, map[string]string{
		"d/b.YML": asYAML("b"), "d/a.json": asJSON("a"), "d/notes.txt": asYAML("notes"),
		"d/sub/c.yaml": asYAML("c"), "d/..data/b.yml": asYAML("b"), "e/README": "",
	})
	expect(t, outcome(Read([]string{"d"}, nil, false)), "d/a.json:1 Pod a", "d/b.YML:1 Pod b")
	expect(t, outcome(Read([]string{"d"}, nil, true)), "d/a.json:1 Pod a", "d/b.YML:1 Pod b", "d/sub/c.yaml:1 Pod c")
	expect(t, outcome(Read([]string{"gone.yaml", "e", "-", "d/notes.txt"}, nil, false)), "d/notes.txt:1 Pod notes",
		"gone.yaml: no such file or directory", "e: no .yaml, .yml or .json file in this folder", "stdin: cannot be read here; name a file")
}

const healthRule = `apiVersion: brood.dev/v1alpha1
kind: HealthRule
metadata: {name: a}
spec:
  kind: Pod
  rules:
  - state: Ready
`

func TestConfig(t *testing.T) {
	inFolder(t, map[string]string{"c.yaml": healthRule + "---\napiVersion: brood.dev/v1alpha1\nkind: ParentKind\nmetadata: {name: a}\nspec: {label: owner}"})
	kinds, rules, err := Config([]string{"c.yaml"})
	if err != nil || len(kinds) != 1 || kinds[0].Spec.Label != "owner" || len(rules) != 1 || rules[0].Spec.Rules[0].State != "Ready" {
		t.Errorf("got %+v, %+v, %v", kinds, rules, err)
	}
}

func TestABadConfigIsRefusedWhole(t *testing.T) {
	for text, want := range map[string]string{
		healthRule + "  - state: Ready\n    whne: x":   `c.yaml:9: HealthRule a: unknown field "spec.rules[1].whne"`,
		healthRule + "    state: Failed":               `c.yaml:8: HealthRule a: "state" is given twice`,
		strings.Replace(healthRule, "Pod", "[Pod]", 1): `c.yaml:5: HealthRule a: spec.kind: found array, want a string (put it in quotes)`,
		strings.Replace(healthRule, "alpha1", "", 1):   `c.yaml:1: HealthRule a: apiVersion is "brood.dev/v1", want brood.dev/v1alpha1`,
		strings.Replace(healthRule, "name: a", "", 1):  `c.yaml:1: HealthRule: metadata.name is missing or not a string`,
		healthRule + "---\n" + healthRule:              `c.yaml:9: HealthRule a: this name is already used at c.yaml:1`,
		healthRule + "---\n" + asYAML("b"):             `c.yaml:9: Pod b: --config takes only ParentKinds and HealthRules; move this object to another file`,
	} {
		inFolder(t, map[string]string{"c.yaml": text})
		if _, rules, err := Config([]string{"c.yaml"}); err == nil || err.Error() != want || rules != nil {
			t.Errorf("got %d rules and %v, want %s", len(rules), err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(healthRule + "---\n" + asJSON("a") + "\n{[")
	f.Add("kind: PodList\napiVersion: v1\nitems:\n- {metadata: {name: a}}\n- [1]\n...\n%YAML 1.1\n--- # c\r\n<<: {a: |\n b}")
	f.Add("a: &a [*a]\n---\n!!null\n---\n&x\n---\n\x00")
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range read(text) {
			if !strings.HasPrefix(line, "stdin:") {
				t.Errorf("%q has no position", line)
			}
		}
		documents, _ := Read([]string{"-"}, strings.NewReader(asYAML("first")+"---\n"+text+"\n---\n"+asJSON("last")), false)
		if n := len(documents); n < 2 || documents[0].Object.GetName() != "first" || documents[n-1].Object.GetName() != "last" {
			t.Errorf("it hides a neighbour: %q", outcome(documents, nil))
		}
	})
}
