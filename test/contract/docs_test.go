package contract_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

var (
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)\n *```|<<EOF\n(.*?)\nEOF")
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	unlinked  = regexp.MustCompile(`[^a-z0-9 -]`)
)

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(harness.RepoPath("docs/*.md"))
	must(t, err)
	return append(paths, harness.RepoPath("README.md"))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// The server checks each manifest's fields, and the plugin its expressions.
func TestEveryManifestInTheDocsIsValid(t *testing.T) {
	checked := 0
	for _, page := range pages(t) {
		for _, match := range yamlBlock.FindAllStringSubmatch(read(t, page), -1) {
			checked++
			t.Run(filepath.Base(page), func(t *testing.T) {
				e, manifest := harness.New(t), match[1]+match[2]
				if strings.Contains(manifest, "kind: Kustomization") {
					checkKustomization(t, e, manifest)
					return
				}
				file := e.WriteFile("manifest.yaml", manifest)
				e.Kubectl("apply", "--dry-run=server", "--validate=strict", "-f", file)
				switch {
				case strings.Contains(manifest, "kind: HealthRule"):
					e.KubectlBrood("health", "--config", file, "-f", file)
				case strings.Contains(manifest, "kind: Parent"):
					e.KubectlBrood("render", "-f", file)
				}
			})
		}
	}
	if checked == 0 {
		t.Error("no manifest was found")
	}
}

// checkKustomization builds one that stands beside a clone, and names another image.
func checkKustomization(t *testing.T, e *harness.Env, manifest string) {
	t.Helper()
	beside := t.TempDir()
	own := filepath.Join(beside, "own")
	must(t, os.Symlink(harness.RepoPath("."), filepath.Join(beside, "brood")))
	must(t, os.Mkdir(own, 0o750))
	must(t, os.WriteFile(filepath.Join(own, "kustomization.yaml"), []byte(manifest), 0o600))
	if built := e.Kubectl("kustomize", own); !strings.Contains(built, "image: registry.example/brood:1\n") {
		t.Error("the Deployment does not run the image that the kustomization names")
	}
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !anchors(read(t, target))[anchor] {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), match[0])
			}
		}
	}
}

func anchors(page string) map[string]bool {
	found := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		found[strings.ReplaceAll(unlinked.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")] = true
	}
	return found
}
