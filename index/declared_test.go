package index

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

func TestDeclaredReadsTheNamesOfTheAPI(t *testing.T) {
	got := projectDeclared(&metav1.ObjectMeta{
		Labels:     map[string]string{v1alpha1.LabelChild: "a", v1alpha1.LabelInstance: "i", v1alpha1.LabelTry: "3", v1alpha1.LabelApplied: "d"},
		Finalizers: []string{v1alpha1.FinalizerResult},
	})
	if want := (Declared{Child: "a", Instance: "i", Try: 3, Held: true, Applied: "d", Fields: "none"}); *got != want {
		t.Errorf("got %+v", *got)
	}
	if got := projectDeclared(&metav1.ObjectMeta{Labels: map[string]string{v1alpha1.LabelParent: "p"}}); got != nil {
		t.Errorf("an observed child has %+v", *got)
	}
}

func TestFieldsDigestFollowsBroodsOwnFieldsInAnyOrder(t *testing.T) {
	managed := func(manager, subresource, fields string) Declared {
		entry := metav1.ManagedFieldsEntry{Manager: manager, Subresource: subresource, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: &metav1.FieldsV1{}}
		entry.FieldsV1.SetRawString(fields)
		return *DeclaredOf(&metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{entry}})
	}
	both := managed("brood", "", `{"f:a":{},"f:b":{}}`)
	if !both.Authored || both != managed("brood", "", `{"f:b":{},"f:a":{}}`) || both == managed("brood", "", `{"f:a":{}}`) {
		t.Errorf("the digest %+v does not follow the set of fields", both)
	}
	if managed("kubectl", "", `{}`).Authored || managed("brood", "status", `{}`).Authored {
		t.Error("an object that Brood did not create counts as its own")
	}
}
