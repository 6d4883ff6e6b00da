package healthrules_test

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/healthrules"
	"brood.dev/brood/reconcile/internal/healthrule"
)

func (s sample) judge(obj *unstructured.Unstructured, subresource bool) health.Verdict {
	return health.Judge{Kind: s.kind, HasStatus: subresource, Rule: healthrule.Shipped(s.kind)}.Verdict(obj)
}

func TestOperators(t *testing.T) {
	t.Parallel()
	for _, s := range readSamples(t) {
		// With no cluster to ask, every kind is taken to have a status subresource.
		for _, subresource := range slices.Compact([]bool{true, s.subresource}) {
			v := s.judge(s.object, subresource)
			got, says := string(v.State), v.Reason+": "+v.Message
			if v.State == health.Ready && v.Nature == health.Passive {
				got = "Passive"
			}
			if got != s.want || !strings.Contains(says, s.says) || strings.Contains(says, "spec.rules[") {
				t.Errorf("%s: got %s (%s), want %s (%s)", s.name, got, says, s.want, s.says)
				break
			}
		}
	}
}

func TestWorkThatEndsAfterItsDeletionHasNotSucceeded(t *testing.T) {
	t.Parallel()
	endFields := map[string]string{
		"Workflow.argoproj.io/succeeded":                  "finishedAt",
		"SparkApplication.sparkoperator.k8s.io/completed": "terminationTime",
		"Backup.velero.io/completed":                      "completionTimestamp",
		"DataUpload.velero.io/completed":                  "completionTimestamp",
		"RayJob.ray.io/complete":                          "endTime",
	}
	for _, s := range readSamples(t) {
		field, chosen := endFields[s.name]
		if !chosen {
			continue
		}
		delete(endFields, s.name)
		for end, want := range map[string]health.State{"2026-01-01T00:10:00Z": health.Succeeded, "2026-01-01T00:10:01Z": health.Pending} {
			merge(s.object.Object, map[string]any{"metadata": map[string]any{"deletionTimestamp": "2026-01-01T00:10:00Z"}, "status": map[string]any{field: end}})
			if v := s.judge(s.object, true); v.State != want {
				t.Errorf("%s, deleted at 00:10:00 and ended at %s: got %s (%s), want %s", s.name, end, v.State, v.Reason, want)
			}
		}
	}
	if len(endFields) > 0 {
		t.Errorf("there are no such samples: %v", endFields)
	}
}

// Operators leave out what is empty, and some write it as null.
func TestRulesBearAnyFieldMissingOrNull(t *testing.T) {
	t.Parallel()
	for _, s := range readSamples(t) {
		rule := healthrule.Shipped(s.kind)
		if rule == nil {
			continue
		}
		withoutEachField(s.object.Object, func(change string) {
			if v, _ := rule(s.object); v.State == health.Unknown || strings.Contains(v.Reason+v.Message, "spec.rules[") {
				t.Errorf("%s, with %s: %s: %s", s.name, change, v.Reason, v.Message)
			}
		})
	}
}

func withoutEachField(value any, try func(change string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutEachField(item, try)
		}
	case map[string]any:
		for _, key := range slices.Collect(maps.Keys(value)) {
			kept := value[key]
			delete(value, key)
			try("no " + key)
			value[key] = nil
			try("a null " + key)
			value[key] = kept
			withoutEachField(kept, try)
		}
	}
}

func TestEveryRuleDecidesSomeSample(t *testing.T) {
	t.Parallel()
	samples := readSamples(t)
	for _, source := range readRules(t) {
		var objects []*unstructured.Unstructured
		for _, s := range samples {
			if matched, _ := path.Match(source.Spec.Kind, s.kind.String()); matched {
				objects = append(objects, s.object)
			}
		}
		for i, spec := range source.Spec.Rules {
			rule, err := healthrule.Compile(&v1alpha1.HealthRule{Spec: v1alpha1.HealthRuleSpec{Rules: []v1alpha1.Rule{spec}}})
			if err != nil {
				t.Fatalf("%s: rule %d: %v", source.Name, i, err)
			}
			before := len(objects)
			objects = slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool {
				_, matched := rule(obj)
				return matched
			})
			if len(objects) == before {
				t.Errorf("%s: rule %d decides no object of testdata: %s", source.Name, i, spec.When)
			}
		}
	}
}

func TestRulesCanBeAppliedTogether(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, source := range readRules(t) {
		if faults := validation.IsDNS1123Subdomain(source.Name); len(faults) > 0 {
			t.Errorf("name %q: %v", source.Name, faults)
		}
		if seen[source.Name] || seen[source.Spec.Kind] {
			t.Errorf("%s: its name or its kind %s is given twice", source.Name, source.Spec.Kind)
		}
		seen[source.Name], seen[source.Spec.Kind] = true, true
	}
}

func readRules(t *testing.T) []v1alpha1.HealthRule {
	t.Helper()
	files, err := fs.Glob(healthrules.Files, "*")
	if err != nil {
		t.Fatal(err)
	}
	var rules []v1alpha1.HealthRule
	for _, file := range files {
		content, err := healthrules.Files.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var list v1alpha1.HealthRuleList
		if err := yaml.UnmarshalStrict(content, &list); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		if list.GroupVersionKind() != v1alpha1.GroupVersion.WithKind("HealthRuleList") || len(list.Items) == 0 {
			t.Errorf("%s is no HealthRuleList with items", file)
		}
		for _, source := range list.Items {
			if !strings.HasSuffix(source.Spec.Kind+".yaml", "."+file) {
				t.Errorf("%s: %s belongs in the file of its group", file, source.Spec.Kind)
			}
		}
		rules = append(rules, list.Items...)
	}
	return rules
}
