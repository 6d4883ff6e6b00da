package apply

import (
	"strings"
	"testing"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
)

func TestTakenNameUnderMetacontrollersRulesAdvisesNoDeletion(t *testing.T) {
	kind := &parentkind.Kind{Program: &parentkind.Program{Source: &v1alpha1.ParentKind{Spec: v1alpha1.ParentKindSpec{
		Hook: &v1alpha1.Hook{Compatibility: v1alpha1.CompatibilityMetacontroller, GenerateSelector: true},
	}}}}
	r := request{view: &family.View{Parent: &parentkind.Parent{Object: &index.Object{UID: "new"}, Kind: kind}}}
	for want, owners := range map[string][]index.Owner{
		"labels that match controller-uid=new": nil,
		"belongs to StatefulSet/db":            {{Kind: "StatefulSet", Name: "db", UID: "db", Controller: true}},
	} {
		if got := r.whyTaken(&liveObject{row: &index.Child{Owners: owners}}); !strings.Contains(got, want) || strings.Contains(got, "delete") {
			t.Errorf("got %q, want %q and no advice to delete", got, want)
		}
	}
}
