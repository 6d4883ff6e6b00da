// Command dist builds a release into dist/: an archive of both commands for each
// platform, install.yaml, the chart, a krew manifest, and checksums.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/internal/checkout"
)

const output = "dist"

type release struct {
	version, repository, tag string
	// url is where the archives will be published.
	url string
}

func main() {
	version := flag.String("version", "dev", "what --version prints")
	image := flag.String("image", "brood:dev", "image that install.yaml and the chart run, as REPOSITORY:TAG")
	platforms := flag.String("platforms", "", "OS/ARCH pairs, separated by spaces")
	url := flag.String("url", "", "where the archives will be published, for the krew manifest")
	flag.Parse()
	if err := run(context.Background(), *version, *image, *url, strings.Fields(*platforms)); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, version, image, url string, platforms []string) error {
	colon := strings.LastIndex(image, ":")
	if colon <= strings.LastIndex(image, "/") {
		return fmt.Errorf("the image %q has no tag: write it as REPOSITORY:TAG", image)
	}
	r := release{version: version, repository: image[:colon], tag: image[colon+1:], url: url}
	root, err := checkout.Root()
	if err != nil {
		return err
	}
	if err := errors.Join(os.Chdir(root), os.RemoveAll(output), os.Mkdir(output, 0o755)); err != nil {
		return err
	}
	install, err := r.installYAML(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(filepath.Join(output, "install.yaml"), install, 0o644), r.chart()); err != nil {
		return err
	}
	for _, platform := range platforms {
		fmt.Println("Building for", platform)
		if err := r.archive(ctx, platform, install); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	if err := r.krew(platforms); err != nil {
		return err
	}
	return checksums()
}

func (r release) installYAML(ctx context.Context) ([]byte, error) {
	servers, err := controlplane.FindBinaries(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, servers.Kubectl, "kustomize", "deploy")
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "KUBECONFIG="+os.DevNull, "KUBERC=off"), os.Stderr
	manifests, err := cmd.Output()
	return bytes.ReplaceAll(manifests, []byte("image: brood:dev\n"), []byte("image: "+r.repository+":"+r.tag+"\n")), err
}

var semanticVersion = regexp.MustCompile(`^v?(\d+\.\d+\.\d+.*)$`)

func (r release) chart() error {
	chart, err := loader.Load("deploy/chart")
	if err != nil {
		return err
	}
	chart.Metadata.AppVersion = r.tag
	if match := semanticVersion.FindStringSubmatch(r.version); match != nil {
		chart.Metadata.Version = match[1]
	}
	for _, file := range chart.Raw {
		if file.Name == chartutil.ValuesfileName {
			file.Data = bytes.Replace(file.Data, []byte("repository: brood\n"), []byte("repository: "+r.repository+"\n"), 1)
		}
	}
	_, err = chartutil.Save(chart, output)
	return err
}

func (r release) archive(ctx context.Context, platform string, install []byte) error {
	system, architecture, _ := strings.Cut(platform, "/")
	dir, err := os.MkdirTemp("", "brood-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-o", dir+string(filepath.Separator),
		"-ldflags", "-s -w -X brood.dev/brood/cmd/internal/version.stamped="+r.version, "./cmd/brood", "./cmd/kubectl-brood")
	build.Env, build.Stderr = append(build.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
	if err := errors.Join(build.Run(), os.WriteFile(filepath.Join(dir, "install.yaml"), install, 0o644)); err != nil {
		return err
	}
	name, pack := r.archiveName(system, architecture), packTarGz
	if filepath.Ext(name) == ".zip" {
		pack = packZip
	}
	var packed bytes.Buffer
	if err := pack(&packed, os.DirFS(dir)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(output, name), packed.Bytes(), 0o644)
}

func (r release) archiveName(system, architecture string) string {
	extension := "tar.gz"
	if system == "windows" {
		extension = "zip"
	}
	return fmt.Sprintf("brood_%s_%s_%s.%s", r.version, system, architecture, extension)
}

func packZip(to io.Writer, files fs.FS) error {
	archive := zip.NewWriter(to)
	return errors.Join(archive.AddFS(files), archive.Close())
}

func packTarGz(to io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

// checksums writes what `sha256sum --check` reads.
func checksums() error {
	files, err := os.ReadDir(output)
	if err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(output, file.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), file.Name())
	}
	fmt.Print(sums.String())
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), sums.Bytes(), 0o644)
}
