// Package install_test gets Brood in each way that a user can, and uses it away
// from the checkout. It runs only when told the version in dist/, as by make test-dist.
package install_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/node"
)

var version = flag.String("version", "", "the version that make dist has built")

func TestMain(m *testing.M) {
	if flag.Parse(); *version == "" {
		fmt.Println("No -version is given, so nothing runs: see make test-dist.")
		return
	}
	harness.Main(m, controlplane.Options{NoControllerManager: true})
}

func TestEveryFileHasItsChecksum(t *testing.T) {
	sums := read(t, dist("SHA256SUMS"))
	files, err := filepath.Glob(dist("[a-z]*"))
	if err != nil || len(files) != strings.Count(sums, "\n") {
		t.Fatalf("the files are %v (%v), and the checksums:\n%s", files, err, sums)
	}
	for _, file := range files {
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, file))), filepath.Base(file)); !strings.Contains(sums, line) {
			t.Errorf("SHA256SUMS lacks %s", line)
		}
	}
}

func TestArchiveAloneInstallsAndRunsBrood(t *testing.T) {
	dir := t.TempDir()
	run(t, dir, "tar", "-xzf", dist(fmt.Sprintf("brood_%s_%s_%s.tar.gz", *version, runtime.GOOS, runtime.GOARCH)))
	e := harness.NewBare(t, controlplane.Options{NoControllerManager: true})
	e.Kubectl("apply", "--server-side", "-f", filepath.Join(dir, "install.yaml"), "--namespace=brood-system")
	e.Must(e.Plane.AwaitCRDs(t.Context()))
	e.In("brood-system").Get("deployment/brood")
	useCommands(t, e, dir, *version)
}

func TestKrewManifestLeadsToThePlugin(t *testing.T) {
	var manifest struct {
		Spec struct {
			Version   string
			Platforms []struct {
				Selector         struct{ MatchLabels struct{ OS, Arch string } }
				URI, SHA256, Bin string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(read(t, dist("brood.yaml"))), &manifest); err != nil {
		t.Fatal(err)
	}
	if _, err := utilversion.ParseSemantic(manifest.Spec.Version); err != nil || !strings.HasPrefix(manifest.Spec.Version, "v") {
		t.Errorf("krew takes no version %q (%v)", manifest.Spec.Version, err)
	}
	dir, bin := t.TempDir(), ""
	for _, p := range manifest.Spec.Platforms {
		archive := dist(path.Base(p.URI))
		if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, archive)))); sum != p.SHA256 {
			t.Errorf("%s has the checksum %s, not %s", archive, sum, p.SHA256)
		}
		if on := p.Selector.MatchLabels; on.OS == runtime.GOOS && on.Arch == runtime.GOARCH {
			bin = p.Bin
			run(t, dir, "tar", "-xzf", archive, bin)
		}
	}
	if got := run(t, dir, filepath.Join(dir, bin), "--version"); !strings.HasSuffix(got, *version) {
		t.Errorf("the plugin says %q", got)
	}
}

func TestChartCarriesTheCRDs(t *testing.T) {
	charts, err := filepath.Glob(dist("brood-*.tgz"))
	if err != nil || len(charts) != 1 {
		t.Fatalf("the charts are %v (%v)", charts, err)
	}
	chart, err := loader.Load(charts[0])
	if err != nil {
		t.Fatal(err)
	}
	crds, err := os.ReadDir(harness.RepoPath("deploy/crds"))
	if got := len(chart.CRDObjects()); err != nil || got != len(crds) {
		t.Errorf("it has %d of %d CRDs (%v)", got, len(crds), err)
	}
}

func TestGoInstallFromACloneKnowsItsCommit(t *testing.T) {
	source, dir := clone(t), t.TempDir()
	t.Setenv("GOBIN", dir)
	// Go's default, which GOFLAGS may have turned off.
	run(t, source, "go", "install", "-buildvcs=auto", "./cmd/...")
	revision := run(t, source, "git", "rev-parse", "--short=12", "HEAD")
	if tag := run(t, source, "git", "tag", "--points-at=HEAD", "v*"); tag != "" {
		revision = tag
	}
	e := harness.New(t)
	e.Must(os.RemoveAll(source))
	useCommands(t, e, dir, revision)
}

func TestAnotherModuleImportsTheLibrary(t *testing.T) {
	e, dir := harness.New(t), t.TempDir()
	e.Must(os.CopyFS(dir, os.DirFS(harness.RepoPath("deploy/examples/operator"))))
	run(t, dir, "go", "mod", "init", "example.com/quorum")
	run(t, dir, "go", "mod", "edit", "-require", "brood.dev/brood@v0.0.0", "-replace", "brood.dev/brood="+clone(t))
	run(t, dir, "go", "mod", "tidy")
	run(t, dir, "go", "build")

	e.ApplyFile("deploy/examples/operator/crd.yaml")
	e.ApplyFile("deploy/examples/operator/sample.yaml")
	operator, err := process.Start(filepath.Join(dir, "log"), []string{"KUBECONFIG=" + e.Plane.Kubeconfig}, filepath.Join(dir, "quorum"))
	e.Must(err)
	t.Cleanup(operator.Kill)
	e.SetPod("ledger-1", node.Run)
	e.WaitField("quorum/ledger", "status", `{"votes":1,"writable":false}`)
}

// useCommands has both commands in dir do their main job there.
func useCommands(t *testing.T, e *harness.Env, dir, wantVersion string) {
	t.Helper()
	t.Chdir(dir)
	for _, name := range []string{"./brood", "./kubectl-brood"} {
		if got := run(t, dir, name, "--version"); !strings.HasSuffix(got, wantVersion) {
			t.Errorf("%s --version says %q, want %s", name, got, wantVersion)
		}
	}
	b := e.NewBrood()
	b.Program = filepath.Join(dir, "brood")
	b.Start()
	e.Create(harness.Parent("web"), harness.Pod("a", "web").After(node.Fail))
	e.WaitPhase("web", "Failed")
	if why := run(t, dir, "./kubectl-brood", "why", "web", "--kubeconfig="+e.Kubeconfig(e.Plane.Config())); !strings.Contains(why, "Pod/a has failed") {
		t.Errorf("why says %q", why)
	}
}

func dist(name string) string { return filepath.Join(harness.RepoPath("dist"), name) }

func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, "git", "clone", "--quiet", "file://"+harness.RepoPath("."), ".")
	return dir
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
