package family

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

func TestAChildOpensOnlyTheKindsThatCanExplainIt(t *testing.T) {
	for written, want := range map[string]int{
		"Pod": 0, "Service": 0, "PersistentVolumeClaim": 0, "Ingress.networking.k8s.io": 0, "Parent.brood.dev": 0,
		"Deployment.apps": 2, "Widget.example.com": 6,
	} {
		kind := schema.ParseGroupKind(written)
		v := &View{World: World{Snapshot: index.New().Snapshot()}, Parent: &parentkind.Parent{Kind: &parentkind.Kind{Program: &parentkind.Program{}}}}
		row := &index.Child{Resource: &watch.Resource{Group: kind.Group, Kind: kind.Kind}, Namespace: "home", Clues: &index.Clues{}}
		row.Nature = health.LongLived
		newEvidence(v).Dependents(row)
		unforeseen := func(source watch.Source) bool { return !slices.Contains(KindsThatExplain(kind), source.Kind) }
		if len(v.Wants.Sources) != want || slices.ContainsFunc(v.Wants.Sources, unforeseen) {
			t.Errorf("%s opens %v, want %d of %v", kind, v.Wants.Sources, want, KindsThatExplain(kind))
		}
	}
}
