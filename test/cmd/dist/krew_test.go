package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKrewManifestNamesEachArchive(t *testing.T) {
	for version, want := range map[string]string{"v1.2.3": "v1.2.3", "1.2.3-4-gabc-dirty": "v1.2.3-4-gabc-dirty", "0123456": "v0.0.0+0123456"} {
		t.Chdir(t.TempDir())
		r := release{version: version, url: "https://downloads.example/x/"}
		if err := os.Mkdir(output, 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(output, r.archiveName("windows", "amd64")), []byte("abc"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := r.krew([]string{"windows/amd64"}); err != nil {
			t.Fatal(err)
		}
		manifest, err := os.ReadFile(filepath.Join(output, "brood.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{
			"version: " + want, "os: windows", "arch: amd64", "bin: kubectl-brood.exe", "from: kubectl-brood.exe",
			"uri: https://downloads.example/x/brood_" + version + "_windows_amd64.zip",
			"sha256: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		} {
			if !strings.Contains(string(manifest), " "+line+"\n") {
				t.Errorf("%q is not in:\n%s", line, manifest)
			}
		}
	}
}
