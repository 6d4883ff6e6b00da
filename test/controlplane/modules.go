package controlplane

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"brood.dev/brood/test/internal/checkout"
)

const (
	etcdModule = "go.etcd.io/etcd/server/v3"
	kubeModule = "k8s.io/kubernetes"

	progressInterval = 10 * time.Second
)

func (s sources) etcd(ctx context.Context) (string, error) {
	v, err := pinned(ctx, etcdModule)
	if err != nil {
		return "", err
	}
	dir, err := s.cached("etcd-v"+v.String(), func(dir string) error {
		fmt.Fprintf(s.progress, "Building etcd %s from its Go module, once. It takes about a minute on two cores.\n", v)
		return s.build(ctx, filepath.Join(dir, "etcd"), "", etcdModule)
	})
	if err != nil {
		return "", fmt.Errorf("building etcd: %w", err)
	}
	return filepath.Join(dir, "etcd"), nil
}

func (s sources) modules(ctx context.Context) (Binaries, error) {
	v, err := pinned(ctx, kubeModule)
	if err != nil {
		return Binaries{}, err
	}
	dir, err := s.cached("kubernetes-v"+v.String(), func(dir string) error {
		fmt.Fprintf(s.progress, "Building Kubernetes %s from Go modules, once. It takes about 10 minutes on two cores;\n"+
			"with micromamba installed, it is a download instead.\n", v)
		var packages []string
		for _, name := range kubePrograms {
			packages = append(packages, kubeModule+"/cmd/"+name)
		}
		return s.build(ctx, dir, versionFlags(v), packages...)
	})
	if err != nil {
		return Binaries{}, fmt.Errorf("building Kubernetes: %w", err)
	}
	return lookIn(dir)
}

// versionFlags stamps the version in, as Kubernetes' own build does. The servers choose their features by it.
func versionFlags(v *version.Version) string {
	var flags strings.Builder
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		fmt.Fprintf(&flags, " -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=%[3]d -X %[1]s.gitMinor=%[4]d", pkg, v, v.Major(), v.Minor())
	}
	return flags.String()
}

// pinned returns a module's version in test/servers/go.mod, without the network.
func pinned(ctx context.Context, module string) (*version.Version, error) {
	cmd, err := goInServers(ctx, "mod", "edit", "-json")
	if err != nil {
		return nil, err
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("reading test/servers/go.mod: %w", err)
	}
	var mod struct {
		Require []struct{ Path, Version string }
	}
	if err := json.Unmarshal(out, &mod); err != nil {
		return nil, fmt.Errorf("reading test/servers/go.mod: %w", err)
	}
	for _, r := range mod.Require {
		if r.Path == module {
			return version.ParseSemantic(r.Version)
		}
	}
	return nil, fmt.Errorf("test/servers/go.mod does not require %s", module)
}

// build compiles packages into output, and reports at intervals how far it has come.
func (s sources) build(ctx context.Context, output, ldflags string, packages ...string) error {
	cmd, err := goInServers(ctx, append([]string{"build", "-v", "-o", output, "-ldflags", "-s -w" + ldflags}, packages...)...)
	if err != nil {
		return err
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}

	var downloaded, compiled int
	var complaints []string
	start, reported := time.Now(), time.Now()
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "go: downloading "):
			downloaded++
		case strings.Contains(line, " "):
			complaints = append(complaints, line)
		default:
			compiled++
		}
		if time.Since(reported) >= progressInterval {
			reported = time.Now()
			fmt.Fprintf(s.progress, "  %6s  %d modules downloaded, %d packages compiled\n", time.Since(start).Round(time.Second), downloaded, compiled)
		}
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w\n%s", err, strings.Join(complaints, "\n"))
	}
	fmt.Fprintf(s.progress, "  %6s  done\n", time.Since(start).Round(time.Second))
	return nil
}

func goInServers(ctx context.Context, args ...string) (*exec.Cmd, error) {
	root, err := checkout.Root()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = filepath.Join(root, "test", "servers")
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	return cmd, nil
}
