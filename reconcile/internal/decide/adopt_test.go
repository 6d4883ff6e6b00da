package decide

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
)

func TestLatestParentsHistoryIsAdoptedInAnyOrderOfRestore(t *testing.T) {
	for _, order := range [][]int{{2001, 2002}, {2002, 2001}} {
		f := newFixture(t)
		f.kind.Resource.Version = "v1alpha1"
		createdIn := func(year int) *parentkind.Parent {
			obj := *f.parent("web", "", fmt.Sprintf(`{apiVersion: brood.dev/v1alpha1, kind: Parent,
metadata: {namespace: home, name: web, uid: "%d", creationTimestamp: "%[1]d-01-01T00:00:00Z"}, spec: {adopt: true, children: [{name: a, job: {image: app}}]}}`, year))
			obj.UID = types.UID(fmt.Sprint(year))
			parent, err := f.kind.Read(&obj)
			if err != nil {
				t.Fatal(err)
			}
			return parent
		}
		for i, year := range order {
			history := family.NewHistory(createdIn(year))
			history.OwnerReferences, history.CreationTimestamp = nil, metav1.NewTime(epoch.Add(time.Duration(i)*time.Second))
			history.Runs = []v1alpha1.Run{{Child: "a", Tries: 1}}
			content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(history)
			if err != nil {
				t.Fatal(err)
			}
			f.Apply(index.Put(index.NewObject(&unstructured.Unstructured{Object: content})))
		}
		restored := createdIn(2003)
		d := New(f.kind, Options{}).Decide(t.Context(), Input{View: f.world(0).View(restored, nil), Memory: &Memory{}})
		if d.History == nil {
			t.Fatalf("%v: no history is adopted", order)
		}
		if got := d.History.Parent; got.FirstUID != "2002" || got.CreatedAt.Year() != 2003 {
			t.Errorf("%v: got %+v, want the history of 2002, now dated 2003", order, got)
		}
	}
}
