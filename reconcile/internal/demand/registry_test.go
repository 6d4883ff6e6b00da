package demand

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/watch"
)

var pods = watch.Resource{Version: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}

// owned returns a parent, and its wants when it selects the Pods that it owns.
func owned(namespace string, uid types.UID) (key Key, wants family.Wants) {
	family.World{Snapshot: index.New().Snapshot()}.Select(family.Selection{Kinds: []watch.Resource{pods}, Namespace: namespace, Owner: uid}, &wants)
	return Key{NamespacedName: types.NamespacedName{Namespace: namespace, Name: string(uid)}}, wants
}

func podOf(namespace string, owner types.UID) index.Event {
	event := index.Put(&index.Child{Parent: index.ParentRef{Label: index.ForSelection, Namespace: namespace}, Owners: []index.Owner{{UID: owner}}})
	event.Source = watch.Source{Kind: pods.GroupKind(), Version: "v1", Use: index.ForSelection, Namespace: namespace}
	event.State = watch.Live
	return event
}

func TestNoEventFallsBetweenAViewAndItsWants(t *testing.T) {
	r := NewRegistry(func() {})
	key, wants := owned("home", "a")
	mark := r.Mark()
	if touched := r.Touched(podOf("home", "a"), false); len(touched) > 0 {
		t.Fatalf("before anything was wanted, an event touched %v", touched)
	}
	r.Touched(index.Event{Source: watch.Source{Use: index.ForSelection, Namespace: "home"}, State: watch.Stopped}, true)
	if !r.Want(key, wants, mark) {
		t.Error("a view that missed an event is not stale")
	}
	mark = r.Mark()
	if _, ok := r.Touched(podOf("home", "a"), false)[key]; !ok || r.Want(key, wants, mark) {
		t.Error("an event that is followed must touch the parent, and only that")
	}
	if n := len(r.Touched(podOf("home", "b"), false)) + len(r.Touched(podOf("away", "a"), true)); n > 0 {
		t.Error("another's Pod touched the parent")
	}
	if len(r.Touched(podOf("home", "b"), true)) != 1 {
		t.Error("a change of its source's state did not touch the parent")
	}
}

func TestOnlyTheLastListOfASelectionTouchesItsParent(t *testing.T) {
	for _, use := range []string{index.ForSelection, index.ForWholeSelection, index.ForSecretData} {
		r := NewRegistry(func() {})
		key, wants := owned("home", "a")
		secrets := podOf("home", "b")
		secrets.Source.Kind.Kind, secrets.Source.Use = "Secret", use
		wants.Sources = append(wants.Sources, secrets.Source)
		r.Want(key, wants, 0)
		if first, last := r.Touched(podOf("home", "a"), true), r.Touched(secrets, true); len(first) != 0 || len(last) != 1 {
			t.Errorf("%s: the first list touched %v, and the last %v", use, first, last)
		}
	}
}

func TestNamespacesShareAWatchThatOutlastsItsLastUser(t *testing.T) {
	r := NewRegistry(func() {})
	for _, namespace := range []string{"b", "a"} {
		key, wants := owned(namespace, "p")
		r.Want(key, wants, 0)
	}
	describe := func(confined bool, after time.Duration) (text string) {
		specs, _ := r.Specs(&config.Setup{Catalog: watch.CatalogOf(pods), Confined: confined}, time.Now().Add(after))
		for _, spec := range specs {
			text += fmt.Sprint(spec.Namespace, spec.Namespaces)
		}
		return text
	}
	if shared, confined := describe(false, time.Hour), describe(true, time.Hour); shared != "[a b]" || confined != "a[a]b[b]" {
		t.Errorf("got %s, and when confined %s", shared, confined)
	}
	r.ForgetKind(schema.GroupKind{}, "")
	if before, after := describe(false, -time.Hour), describe(false, selectionLinger); before != "[a b]" || after != "" {
		t.Errorf("with no user: first %q, then %q", before, after)
	}
	if len(r.wants)+len(r.sources)+len(r.followers) > 0 {
		t.Errorf("something is left: %+v", r)
	}
}
