// Package chart_test keeps the Helm chart and the kustomizations from drifting apart.
package chart_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

func TestChartInstallsWhatKustomizeDoes(t *testing.T) {
	config, err := os.ReadFile(repoPath(t, "deploy/overlays/namespaced/config.yaml"))
	must(t, err)
	for dir, values := range map[string]map[string]any{
		"deploy":                       {},
		"deploy/overlays/observe-only": {"mode": "observe-only"},
		"deploy/overlays/namespaced":   {"mode": "namespaced", "config": string(config)},
	} {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			chart, err := render(t, "brood", values)
			must(t, err)
			if diff := cmp.Diff(kustomize(t, dir).normal(t), chart.normal(t)); diff != "" {
				t.Errorf("(-%s +chart):\n%s", dir, diff)
			}
		})
	}
}

func TestBothInstallEveryCRD(t *testing.T) {
	files, err := os.ReadDir(repoPath(t, "deploy/crds"))
	must(t, err)
	kustomized := 0
	for _, o := range kustomize(t, "deploy") {
		if o.GetKind() == "CustomResourceDefinition" {
			kustomized++
		}
	}
	if charted := len(load(t).CRDObjects()); kustomized != len(files) || charted != len(files) {
		t.Errorf("deploy/crds has %d files, of which kustomize installs %d and the chart %d", len(files), kustomized, charted)
	}
}

func TestTwoReleasesShareNoObjectAndNoLease(t *testing.T) {
	seen := map[string]bool{}
	for _, release := range []string{"east", "west"} {
		objects, err := render(t, release, map[string]any{"namespaces": []any{release + "-1", release + "-2"}})
		must(t, err)
		for id := range objects {
			if seen[id] {
				t.Errorf("both releases have %s", id)
			}
			seen[id] = true
		}
		args := typed[appsv1.Deployment](t, objects, "Deployment/"+namespace+"/"+release+"-brood").Spec.Template.Spec.Containers[0].Args
		for _, want := range []string{"--leader-election-id=" + release + "-brood", "--namespaces=" + release + "-1," + release + "-2"} {
			if !slices.Contains(args, want) {
				t.Errorf("the flags %v lack %s", args, want)
			}
		}
	}
}

func TestValuesReachTheObjects(t *testing.T) {
	const config = "# {{ not a template }}\nkind: \"${= x }\"\n"
	objects, err := render(t, "brood", map[string]any{
		"mode": "namespaced", "namespaces": []any{"a", "123"}, "childKinds": []any{"pods", "backups.example.io"},
		"config": config, "journal": true, "parentMetrics": true, "extraArgs": []any{"--workers=16"}, "nodeSelector": map[string]any{"pool": "system"},
		"image":      map[string]any{"repository": "registry.example/brood", "tag": "1.0"},
		"extraRules": []any{map[string]any{"apiGroups": []any{"example.io"}, "resources": []any{"backups/status"}, "verbs": []any{"patch"}}},
	})
	must(t, err)

	pod := typed[appsv1.Deployment](t, objects, "Deployment/"+namespace+"/brood").Spec.Template.Spec
	want := []string{"--namespaces=a,123", "--child-kinds=pods,backups.example.io", "--config=/etc/brood/config.yaml", "--journal=/journal/brood.jsonl", "--parent-metrics", "--workers=16"}
	if args := pod.Containers[0].Args; !slices.Equal(args[len(args)-len(want):], want) {
		t.Errorf("the flags are %v, want them to end in %v", args, want)
	}
	if image := pod.Containers[0].Image; image != "registry.example/brood:1.0" || pod.NodeSelector["pool"] != "system" || len(pod.Volumes) != 2 {
		t.Fatalf("image %s, node selector %v, volumes %v", image, pod.NodeSelector, pod.Volumes)
	}
	if got := typed[corev1.ConfigMap](t, objects, "ConfigMap/"+namespace+"/"+pod.Volumes[0].ConfigMap.Name).Data["config.yaml"]; got != config {
		t.Errorf("the configuration is %q, want %q", got, config)
	}
	for _, served := range []string{"a", "123"} {
		granted := rights(typed[rbacv1.Role](t, objects, "Role/"+served+"/brood").Rules)
		for right, want := range map[string]bool{"watch example.io/backups": true, "patch example.io/backups/status": true, "watch apps/daemonsets": false} {
			if slices.Contains(granted, right) != want {
				t.Errorf("in %s, %q is granted: %t, want %t", served, right, !want, want)
			}
		}
	}
}

func TestSelectorsAndCausesGetTheirFlagsAndRights(t *testing.T) {
	for _, explain := range []bool{true, false} {
		objects, err := render(t, "brood", map[string]any{"mode": "namespaced", "selectorKinds": []any{"backups.example.io"}, "explain": explain})
		must(t, err)
		args := typed[appsv1.Deployment](t, objects, "Deployment/"+namespace+"/brood").Spec.Template.Spec.Containers[0].Args
		if !slices.Contains(args, "--selector-kinds=backups.example.io") || slices.Contains(args, "--explain=false") == explain {
			t.Errorf("with explain: %t, the flags are %v", explain, args)
		}
		granted := rights(typed[rbacv1.Role](t, objects, "Role/"+namespace+"/brood").Rules)
		if !slices.Contains(granted, "watch example.io/backups") || slices.Contains(granted, "watch /events") != explain {
			t.Errorf("with explain: %t, the rights are %v", explain, granted)
		}
	}
}

func TestMistakenValuesAreRefusedByName(t *testing.T) {
	for name, value := range map[string]any{"mode": "observe", "replicaCount": 3, "childKinds": []any{"Job.batch"}} {
		if _, err := render(t, "brood", map[string]any{name: value}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v gave the error %v", name, value, err)
		}
	}
}
