package family

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

func TestAParentThatMatchesItsOwnSelectorGainsNoChildren(t *testing.T) {
	kind := watch.Resource{Group: "example.com", Version: "v1", Kind: "Widget", Namespaced: true}
	ix := index.New()
	put := func(name string, set index.Labels, controller types.UID) {
		ix.Apply(index.Put(&index.Child{
			Parent: index.ParentRef{Label: index.ForSelection, Value: "v1", Namespace: "home"}, Resource: &kind, Verdict: health.Verdict{Nature: health.LongLived},
			Namespace: "home", Name: name, UID: types.UID(name), Labels: set, Owners: []index.Owner{{UID: controller, Controller: true}},
		}))
	}
	put("parent", "app=shop,", "other")
	put("unmatched", "", "parent")
	put("matched", "app=shop,", "parent")
	put("below", "", "matched")

	s := Selection{Kinds: []watch.Resource{kind}, Namespace: "home", Selector: labels.SelectorFromSet(labels.Set{"app": "shop"})}
	var got []string
	for _, row := range (World{Snapshot: ix.Snapshot()}).selectedBy(&parentkind.Parent{Object: &index.Object{UID: "parent"}}, s, &Wants{}) {
		got = append(got, row.Name)
	}
	if want := []string{"matched", "below", "parent"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
