package healthrule

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A built-in kind that had a rule would be read as JSON, at several times the cost.
func TestNothingIsShippedForOtherGroups(t *testing.T) {
	for _, group := range []string{"", "apps", "networking.k8s.io", "storage.k8s.io", "brood.dev", "notvelero.io", "velero.io.example.com", "../velero.io"} {
		if Shipped(schema.GroupKind{Group: group, Kind: "Backup"}) != nil {
			t.Errorf("the group %q has a rule", group)
		}
	}
}

func TestShippedRuleJudgesOnlyItsOwnKind(t *testing.T) {
	completed := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"phase": "Completed"}}}
	for kind, want := range map[string]bool{"Backup.velero.io": true, "Backup.plugin.velero.io": false, "Widget.velero.io": false} {
		if _, matched := Shipped(schema.ParseGroupKind(kind))(completed); matched != want {
			t.Errorf("%s: matched is %v", kind, matched)
		}
	}
}

func TestShippedRuleIsNotCompiledBeforeItsFirstObject(t *testing.T) {
	kinds := []string{"Workflow", "Rollout", "Application"}
	allocations := testing.AllocsPerRun(len(kinds)-1, func() {
		Shipped(schema.GroupKind{Group: "argoproj.io", Kind: kinds[0]})
		kinds = kinds[1:]
	})
	if allocations > 30 {
		t.Errorf("asking for a rule took %v allocations; reading its file takes thousands", allocations)
	}
}
