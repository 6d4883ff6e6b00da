package chart_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/internal/checkout"
)

const namespace = "brood-system"

// manifests are objects by KIND/NAMESPACE/NAME.
type manifests map[string]*unstructured.Unstructured

func kustomize(t *testing.T, dir string) manifests {
	t.Helper()
	bin, err := controlplane.FindBinaries(t.Context(), os.Stderr)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), bin.Kubectl, "kustomize", repoPath(t, dir))
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "KUBECONFIG="+os.DevNull, "KUBERC=off"), os.Stderr
	out, err := cmd.Output()
	must(t, err)
	return parse(t, string(out))
}

func load(t *testing.T) *chart.Chart {
	t.Helper()
	loaded, err := loader.Load(repoPath(t, "deploy/chart"))
	must(t, err)
	return loaded
}

func render(t *testing.T, release string, values map[string]any) (manifests, error) {
	t.Helper()
	loaded := load(t)
	scope, err := util.ToRenderValues(loaded, values, common.ReleaseOptions{Name: release, Namespace: namespace, IsInstall: true}, nil)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(loaded, scope)
	must(t, err)
	var documents strings.Builder
	for _, text := range files {
		documents.WriteString("\n---\n" + text)
	}
	return parse(t, documents.String()), nil
}

func parse(t *testing.T, documents string) manifests {
	t.Helper()
	objects := manifests{}
	for decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(documents)); ; {
		var o *unstructured.Unstructured
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return objects
		}
		if must(t, err); o != nil {
			objects[o.GetKind()+"/"+o.GetNamespace()+"/"+o.GetName()] = o
		}
	}
}

var configDigest = regexp.MustCompile(`brood-config-\w+`)

// normal returns each object as YAML, without what rightly differs: Helm is
// given its namespace and keeps CRDs apart, and the two tools digest a
// configuration differently. Rules are compared by what they allow.
func (m manifests) normal(t *testing.T) map[string]string {
	t.Helper()
	normal := map[string]string{}
	for id, o := range m {
		if o.GetKind() == "Namespace" || o.GetKind() == "CustomResourceDefinition" {
			continue
		}
		o = o.DeepCopy()
		if o.GetNamespace() == "" && !strings.HasPrefix(o.GetKind(), "Cluster") {
			o.SetNamespace(namespace)
		}
		if subjects, ok := o.Object["subjects"].([]any); ok && o.GetKind() == "RoleBinding" {
			if subject := subjects[0].(map[string]any); subject["namespace"] == nil {
				subject["namespace"] = namespace
			}
		}
		if o.Object["rules"] != nil {
			o.Object["rules"] = rights(typed[rbacv1.ClusterRole](t, m, id).Rules)
		}
		text, err := yaml.Marshal(o.Object)
		must(t, err)
		normal[o.GetKind()+"/"+configDigest.ReplaceAllString(o.GetName(), "brood-config")] = configDigest.ReplaceAllString(string(text), "brood-config")
	}
	return normal
}

// rights spells rules out, as in "patch brood.dev/parents/status".
func rights(rules []rbacv1.PolicyRule) []string {
	var all []string
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					all = append(all, strings.Join(append([]string{verb, group + "/" + resource}, rule.ResourceNames...), " "))
				}
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func typed[T any](t *testing.T, m manifests, id string) (object T) {
	t.Helper()
	if m[id] == nil {
		t.Fatalf("there is no %s", id)
	}
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(m[id].Object, &object, true))
	return object
}

func repoPath(t *testing.T, path string) string {
	t.Helper()
	root, err := checkout.Root()
	must(t, err)
	return filepath.Join(root, path)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
