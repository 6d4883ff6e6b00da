package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

const (
	sourceVariable = "BROOD_KUBE_SOURCE"
	condaVersion   = "1.34"
)

var kubePrograms = []string{"kube-apiserver", "kube-controller-manager", "kubectl"}

// Binaries holds the paths of a control plane's programs.
type Binaries struct {
	Etcd              string
	APIServer         string
	ControllerManager string
	Kubectl           string
}

// FindBinaries returns the programs, and first fetches or builds those that
// the user's cache lacks, telling progress about it.
//
// etcd is always built from its Go module, because packaged ones can be too
// old to stream lists. BROOD_KUBE_SOURCE picks the source of the rest: "path"
// (KUBEBUILDER_ASSETS or PATH), "conda" or "modules". By default it is the
// first of these that works.
func FindBinaries(ctx context.Context, progress io.Writer) (Binaries, error) {
	s := sources{progress: progress}
	bin, err := s.kubernetes(ctx, os.Getenv(sourceVariable))
	if err != nil {
		return Binaries{}, err
	}
	bin.Etcd, err = s.etcd(ctx)
	return bin, err
}

type sources struct{ progress io.Writer }

func (s sources) kubernetes(ctx context.Context, source string) (Binaries, error) {
	switch source {
	case "path":
		return installed()
	case "conda":
		return s.conda(ctx)
	case "modules":
		return s.modules(ctx)
	case "":
		return s.quickest(ctx)
	}
	return Binaries{}, fmt.Errorf("%s=%q: use path, conda or modules, or leave it unset", sourceVariable, source)
}

func (s sources) quickest(ctx context.Context) (Binaries, error) {
	if bin, err := installed(); err == nil {
		return bin, nil
	}
	bin, err := s.conda(ctx)
	if err == nil || ctx.Err() != nil {
		return bin, err
	}
	if !errors.Is(err, exec.ErrNotFound) {
		fmt.Fprintf(s.progress, "%v\nUsing Go modules instead; set %s=modules to go there at once.\n", err, sourceVariable)
	}
	return s.modules(ctx)
}

func installed() (Binaries, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if bin, err := lookIn(dir); err == nil {
			return bin, nil
		}
	}
	bin, err := lookIn("")
	if err != nil {
		return Binaries{}, fmt.Errorf("neither KUBEBUILDER_ASSETS nor PATH has all of %v: %w", kubePrograms, err)
	}
	return bin, nil
}

// lookIn finds Kubernetes' programs in dir, or on PATH if dir is empty.
func lookIn(dir string) (Binaries, error) {
	var paths []string
	for _, name := range kubePrograms {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			return Binaries{}, err
		}
		paths = append(paths, path)
	}
	return Binaries{APIServer: paths[0], ControllerManager: paths[1], Kubectl: paths[2]}, nil
}

func (s sources) conda(ctx context.Context) (Binaries, error) {
	dir, err := s.cached("kubernetes-conda-"+condaVersion, func(dir string) error {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return err
		}
		fmt.Fprintf(s.progress, "Installing Kubernetes %s from conda-forge, once.\n", condaVersion)
		prefix := filepath.Join(dir, "env")
		out, err := exec.CommandContext(ctx, micromamba, "create", "--yes", "--quiet", "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge",
			"kubernetes-server="+condaVersion, "kubernetes-client="+condaVersion).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
		for _, name := range kubePrograms {
			if err := os.Rename(filepath.Join(prefix, "bin", name), filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		return os.RemoveAll(prefix)
	})
	if err != nil {
		return Binaries{}, fmt.Errorf("installing Kubernetes from conda-forge: %w", err)
	}
	return lookIn(dir)
}

// cached returns the named directory of the user's cache, calling fill first
// if it is missing. One process fills it while the others wait, and it appears
// by a rename, so a directory that exists is complete.
func (s sources) cached(name string, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "brood", name+"-"+runtime.GOOS+"-"+runtime.GOARCH)
	if exists(dir) {
		return dir, nil
	}
	lock, err := s.lock(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(dir) {
		return dir, nil
	}

	staging := dir + ".partial"
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o750)); err != nil {
		return "", err
	}
	if err := fill(staging); err != nil {
		return "", errors.Join(err, os.RemoveAll(staging))
	}
	return dir, os.Rename(staging, dir)
}

// lock returns a file that holds an exclusive lock until it is closed or the process ends.
func (s sources) lock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		return f, nil
	}
	fmt.Fprintf(s.progress, "Waiting for another process, which holds %s.\n", path)
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
