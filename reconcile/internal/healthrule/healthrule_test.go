package healthrule

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

func source(rules ...v1alpha1.Rule) *v1alpha1.HealthRule {
	return &v1alpha1.HealthRule{Spec: v1alpha1.HealthRuleSpec{Rules: rules}}
}

func TestFirstMatchWins(t *testing.T) {
	rule, err := Compile(source(
		v1alpha1.Rule{When: `object.status.stage == "stored"`, State: "Succeeded", Reason: "Stored", Message: "at ${= object.status.location }"},
		v1alpha1.Rule{When: `object.status.errors > 0`, State: "Degraded", Message: "${= object.status.errors }"},
	))
	if err != nil {
		t.Fatal(err)
	}
	for want, status := range map[string]map[string]any{
		"true Succeeded Stored [at ${= 1 + 1 }]": {"stage": "stored", "location": "${= 1 + 1 }", "errors": int64(1)},
		"true Succeeded Stored []":               {"stage": "stored"},
		"true Degraded HealthRule [2]":           {"errors": int64(2)},
		"true Unknown HealthRuleFailed [":        {"errors": "many"},
		"false   []":                             {},
	} {
		verdict, matched := rule(&unstructured.Unstructured{Object: map[string]any{"status": status}})
		if got := fmt.Sprintf("%v %s %s [%s]", matched, verdict.State, verdict.Reason, verdict.Message); !strings.HasPrefix(got, want) {
			t.Errorf("%v gives %q; want %q", status, got, want)
		}
	}
}

func TestCompileNamesTheFieldAtFault(t *testing.T) {
	for field, rules := range map[string][]v1alpha1.Rule{
		"spec.rules is empty":   nil,
		"spec.rules[0].state":   {{State: "Aborted"}},
		"spec.rules[1].when":    {{State: "Ready"}, {State: "Ready", When: "obj.x"}},
		"spec.rules[0].message": {{State: "Ready", Message: "${= 1 +"}},
	} {
		if _, err := Compile(source(rules...)); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("error %v does not say %q", err, field)
		}
	}
}

func FuzzRule(f *testing.F) {
	f.Add(`object.status.stage == "stored"`, "at ${= object.status.location }", `{"status": {"stage": "stored", "location": ["a\nb", 1.5]}}`)
	f.Add(`object.status.conditions.exists(c, c.type == 'Ready')`, "${= object.status.map(k, k) }", `{"status": {"conditions": [{}, {"type": "Ready"}], "a": null}}`)
	f.Add(`object.spec[0] > 1`, "${= object.?spec }", `{"spec": ["many"]}`)
	f.Fuzz(func(t *testing.T, when, message, text string) {
		obj := &unstructured.Unstructured{}
		rule, err := Compile(source(v1alpha1.Rule{When: when, State: "Failed", Reason: message, Message: message}, v1alpha1.Rule{State: "Suspended"}))
		if err != nil && !strings.HasPrefix(err.Error(), "spec.rules[0].") {
			t.Errorf("%q does not name the field", err)
		}
		if err != nil || json.Unmarshal([]byte(text), &obj.Object) != nil {
			return
		}
		judge := health.Judge{Kind: schema.GroupKind{Group: "a.io", Kind: "Backup"}, Rule: rule}
		v := judge.Verdict(obj)
		ruled := v.State == health.Failed || v.State == health.Suspended || v.State == health.Unknown && v.Reason == "HealthRuleFailed"
		if !ruled || v.Reason == "" || len(v.Message) > 256 || v != judge.Verdict(obj) && !strings.Contains(v.Message, "limit") {
			t.Errorf("%+v, then %+v", v, judge.Verdict(obj))
		}
	})
}
