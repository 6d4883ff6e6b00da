// Package contract_test holds Brood to its public names, its stored formats and
// its manual. Each text file in testdata has one line for each name that was
// released. Lines are added, and never removed.
package contract_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/crds"
	"brood.dev/brood/test/internal/process"
)

var add = flag.Bool("add", false, "add new names to testdata")

func TestMain(m *testing.M) { harness.Main(m, controlplane.Options{NoControllerManager: true}) }

func pin(t *testing.T, file string, offered []string) {
	t.Helper()
	path := filepath.Join("testdata", file)
	text, err := os.ReadFile(path)
	must(t, err)
	released := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" })
	for _, name := range released {
		if !slices.Contains(offered, name) {
			t.Errorf("%s was released, and is gone or changed", name)
		}
	}
	if *add {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, offered))))
		must(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644))
		return
	}
	for _, name := range offered {
		if !slices.Contains(released, name) {
			t.Errorf("%s is new: if it is to be kept for ever, run go test ./contract -add", name)
		}
	}
}

func TestCRDFieldsAreKept(t *testing.T) {
	kinds, err := crds.Read()
	must(t, err)
	e := harness.New(t)
	var names []string
	for _, kind := range kinds {
		plural, _, _ := strings.Cut(kind.Resource, ".")
		for path := range strings.FieldsSeq(e.Kubectl("get", "crd", plural+".brood.dev", "-o", "jsonpath={.spec.versions[0].selectableFields[*].jsonPath}")) {
			names = append(names, kind.Name+" is selectable by "+path)
		}
		names = append(names, kind.Name+" is "+kind.Scope, kind.Name+" is served as "+kind.Resource)
		for _, alias := range kind.Aliases {
			names = append(names, kind.Name+" answers to "+alias)
		}
		for _, column := range kind.Columns {
			names = append(names, kind.Name+" column "+column)
		}
		for _, field := range kind.Fields {
			name := kind.Name + " " + field.Path + " " + field.Type
			if names = append(names, name); !field.Required {
				names[len(names)-1] += ", optional"
			}
			for _, value := range field.Values {
				names = append(names, kind.Name+" "+field.Path+" = "+value)
			}
		}
	}
	pin(t, "crds.txt", names)
}

var (
	subcommandLine = regexp.MustCompile(`(?m)^  ([a-z]+) +\S`)
	flagLine       = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)`)
)

// Flags that the plugin inherits from kubectl are kubectl's to keep.
func TestCommandsAndFlagsAreKept(t *testing.T) {
	var names []string
	var visit func(program string, words ...string)
	visit = func(program string, words ...string) {
		out, err := exec.CommandContext(t.Context(), harness.Binary(t, program), append(words, "--help")...).Output()
		must(t, err)
		command := strings.Join(append([]string{program}, words...), " ")
		names = append(names, command)
		for _, match := range flagLine.FindAllStringSubmatch(section(string(out), "Flags:"), -1) {
			if program == "brood" || len(words) > 0 {
				names = append(names, strings.TrimSpace(command+" "+match[2]+" "+match[1]))
			}
		}
		for _, match := range subcommandLine.FindAllStringSubmatch(section(string(out), "Available Commands:"), -1) {
			if match[1] != "help" && match[1] != "completion" {
				visit(program, match[1])
			}
		}
	}
	visit("brood")
	visit("kubectl-brood")
	pin(t, "commands.txt", names)
}

func section(help, heading string) string {
	_, rest, _ := strings.Cut(help, "\n"+heading+"\n")
	body, _, _ := strings.Cut(rest, "\n\n")
	return body
}

var (
	seriesLine = regexp.MustCompile(`(?m)^(brood_\w+)\{(.*)\}`)
	labelName  = regexp.MustCompile(`(\w+)="`)
)

func TestMetricsAndTheirLabelsAreKept(t *testing.T) {
	e := harness.New(t)
	b := e.StartBrood("--child-kinds=Job.batch", "--parent-metrics")
	// A round that has ended and a rotation give a parent every series.
	const seeded = `job: {image: app}, seed: {runs: [{lastSuccess: "2026-01-01T00:00:00Z"}]}`
	e.Create(harness.Parent("p").With("spec: {children: [{name: once, %s}, {name: again, repeat: {every: 5000 weeks}, %s}]}", seeded, seeded))
	e.WaitPhase("p", "Ready")
	b.Settle()
	page, err := process.Fetch(t.Context(), http.MethodGet, b.MetricsURL+"/metrics", nil)
	must(t, err)

	names := scan(t, `"(brood_\w+)"`, "reconcile/internal/metrics/*.go")
	for _, series := range seriesLine.FindAllStringSubmatch(string(page), -1) {
		for _, label := range labelName.FindAllStringSubmatch(series[2], -1) {
			names = append(names, series[1]+" label "+label[1])
		}
	}
	pin(t, "metrics.txt", names)
}

// literalReasons, and the condition type Updated, have no constant that is named
// as a reason's. They are sought in every package, so their code may move.
const literalReasons = "FieldsTooLarge|HealthRuleFailed|NoStatusExpected|NotSatisfied|OnLatestRevision|OverrideFailed|" +
	"RolloutProgressing|RolloutWaiting|Satisfied|StatusNotRecognized|Updated|Vanished"

// Reasons of conditions, Events and refused children, which alerts and scripts match.
func TestReasonsAreKept(t *testing.T) {
	names := scan(t, `(?m)\b[Rr]eason[A-Z]\w* += "(\w+)"$`, "reconcile/internal/*/*.go")
	for _, glob := range []string{"index/*.go", "index/*/*.go", "reconcile/*.go", "reconcile/*/*.go", "reconcile/*/*/*.go"} {
		names = append(names, scan(t, `"(`+literalReasons+`)"`, glob)...)
	}
	pin(t, "reasons.txt", names)
}

func TestKeysOfJSONOutputAreKept(t *testing.T) {
	var names []string
	for what, glob := range map[string]string{
		"tree and why": "reconcile/inspect/node.go", "why's trouble": "reconcile/inspect/trouble.go", "override": "reconcile/inspect/override.go",
		"why's causes": "cmd/kubectl-brood/internal/show/*.go", "why": "cmd/kubectl-brood/why.go",
		"health": "cmd/kubectl-brood/health.go", "wait": "cmd/kubectl-brood/wait.go", "retry": "cmd/kubectl-brood/retry.go",
		"rerun, cancel and approve": "cmd/kubectl-brood/rounds.go", "suspend": "cmd/kubectl-brood/suspend.go", "replay": "reconcile/inspect/replay.go",
	} {
		for _, key := range scan(t, "`json:\"(\\w+)", glob) {
			names = append(names, what+": "+key)
		}
	}
	pin(t, "output.txt", names)
}

// scan returns the first group of every match in the product's files.
func scan(t *testing.T, pattern, glob string) (found []string) {
	t.Helper()
	expression := regexp.MustCompile(pattern)
	paths, err := filepath.Glob(filepath.Join(harness.RepoPath("."), glob))
	must(t, err)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		for _, match := range expression.FindAllStringSubmatch(read(t, path), -1) {
			found = append(found, match[1])
		}
	}
	return found
}

func TestGoAPIIsKept(t *testing.T) {
	var names []string
	for _, dir := range []string{"reconcile", "reconcile/api/v1alpha1"} {
		paths, err := filepath.Glob(filepath.Join(harness.RepoPath(dir), "*.go"))
		must(t, err)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "zz_generated") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			must(t, err)
			ast.FileExports(file)
			for _, name := range declarations(file) {
				names = append(names, file.Name.Name+" "+name)
			}
		}
	}
	pin(t, "api.txt", names)
}

func declarations(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil {
				name = "(" + types.ExprString(node.Recv.List[0].Type) + ")." + name
			}
			names = append(names, name+" "+types.ExprString(node.Type))
			return false
		case *ast.ValueSpec:
			names = append(names, node.Names[0].Name+" = "+types.ExprString(node.Values[0]))
		case *ast.TypeSpec:
			names = append(names, members(node)...)
		}
		return true
	})
	return names
}

func members(spec *ast.TypeSpec) []string {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{spec.Name.Name + " " + types.ExprString(spec.Type)}
	}
	names := []string{spec.Name.Name + " struct"}
	for _, field := range structure.Fields.List {
		if len(field.Names) == 0 {
			names = append(names, spec.Name.Name+" embeds "+types.ExprString(field.Type))
		}
		for _, name := range field.Names {
			names = append(names, fmt.Sprintf("%s.%s %s", spec.Name, name, types.ExprString(field.Type)))
		}
	}
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
