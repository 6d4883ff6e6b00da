package controlplane

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"brood.dev/brood/test/internal/checkout"
)

// Release returns a directory of the user's cache that has the files of an
// earlier commit, and its commands in bin. The first call builds them.
func Release(ctx context.Context, commit string, progress io.Writer) (string, error) {
	root, err := checkout.Root()
	if err != nil {
		return "", err
	}
	return sources{progress}.cached("release-"+commit, func(dir string) error {
		run := func(in string, args ...string) error {
			cmd := exec.CommandContext(ctx, args[0], args[1:]...)
			cmd.Dir, cmd.Env = in, append(cmd.Environ(), "GOWORK=off")
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w\n%s", cmd, err, out)
			}
			return nil
		}
		if err := run(root, "git", "archive", "--output", filepath.Join(dir, "files.tar"), commit); err != nil {
			return fmt.Errorf("the release %s must be in this clone's history; if the clone is shallow, run git fetch --unshallow: %w", commit, err)
		}
		fmt.Fprintf(progress, "Building the release %s, once.\n", commit)
		if err := run(dir, "tar", "-xf", "files.tar"); err != nil {
			return err
		}
		return run(dir, "go", "build", "-buildvcs=false", "-ldflags", "-s -w", "-o", "bin/", "./cmd/...")
	})
}
