package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

type krewPlatform struct {
	Selector metav1.LabelSelector `json:"selector"`
	URI      string               `json:"uri"`
	SHA256   string               `json:"sha256"`
	Files    []krewFile           `json:"files"`
	Bin      string               `json:"bin"`
}

type krewFile struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// krew writes the plugin's manifest for the archives that are in dist/. krew
// wants the file named after the plugin, and a semantic version with a v.
func (r release) krew(platforms []string) error {
	var entries []krewPlatform
	for _, platform := range platforms {
		system, architecture, _ := strings.Cut(platform, "/")
		name, bin := r.archiveName(system, architecture), "kubectl-brood"
		if system == "windows" {
			bin += ".exe"
		}
		archive, err := os.ReadFile(filepath.Join(output, name))
		if err != nil {
			return err
		}
		entries = append(entries, krewPlatform{
			Selector: metav1.LabelSelector{MatchLabels: map[string]string{"os": system, "arch": architecture}},
			URI:      strings.TrimSuffix(r.url, "/") + "/" + name, SHA256: fmt.Sprintf("%x", sha256.Sum256(archive)),
			Files: []krewFile{{From: bin, To: "."}}, Bin: bin,
		})
	}
	version := "v0.0.0+" + r.version
	if match := semanticVersion.FindStringSubmatch(r.version); match != nil {
		version = "v" + match[1]
	}
	manifest, err := yaml.Marshal(map[string]any{
		"apiVersion": "krew.googlecontainertools.github.com/v1alpha2",
		"kind":       "Plugin",
		"metadata":   map[string]string{"name": "brood"},
		"spec": map[string]any{
			"version":          version,
			"shortDescription": "See why a family of objects is not ready",
			"description":      "Shows a parent's children as a tree, names the cause when one is in trouble,\nand waits for, retries and cancels Brood's workflows.\n",
			"platforms":        entries,
		},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(output, "brood.yaml"), manifest, 0o644)
}
