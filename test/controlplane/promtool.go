package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const promtoolPackage = "github.com/prometheus/prometheus/cmd/promtool@v0.316.0"

// FindPromtool returns Prometheus' promtool from the PATH or the user's cache. It fills
// the cache from the system's apt sources, or else from the Go module, telling progress about it.
func FindPromtool(ctx context.Context, progress io.Writer) (string, error) {
	if path, err := exec.LookPath("promtool"); err == nil {
		return path, nil
	}
	dir, err := sources{progress: progress}.cached("promtool", func(dir string) error {
		fmt.Fprintln(progress, "Fetching promtool with apt-get, once.")
		err := unpackPromtool(ctx, dir)
		if err == nil {
			return nil
		}
		fmt.Fprintf(progress, "%v\nBuilding it from its Go module instead. That takes many minutes; one on the PATH would be used at once.\n", err)
		build := exec.CommandContext(ctx, "go", "install", "-ldflags", "-s -w", promtoolPackage)
		build.Env = append(build.Environ(), "GOBIN="+dir)
		return runIn(dir, build)
	})
	if err != nil {
		return "", fmt.Errorf("installing promtool: %w", err)
	}
	return filepath.Join(dir, "promtool"), nil
}

// unpackPromtool needs no root, and changes nothing outside dir: apt is given lists of its own.
func unpackPromtool(ctx context.Context, dir string) error {
	work := filepath.Join(dir, "apt")
	if err := os.MkdirAll(filepath.Join(work, "lists", "partial"), 0o750); err != nil {
		return err
	}
	// Up to Debian 12, promtool is part of the package prometheus.
	const script = `apt() { apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" "$@"; }
apt update
apt download promtool || apt download prometheus
dpkg-deb --extract ./*.deb .
mv usr/bin/promtool ..`
	return errors.Join(runIn(work, exec.CommandContext(ctx, "sh", "-ec", script)), os.RemoveAll(work))
}

func runIn(dir string, cmd *exec.Cmd) error {
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}
