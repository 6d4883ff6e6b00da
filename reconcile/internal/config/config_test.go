package config

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/watch"
)

// catalog has the core kinds Pod and Event, and Widget and Gadget in a.io/v1.
func catalog(t *testing.T) *watch.Catalog {
	t.Helper()
	resources := func(version string, kinds ...string) (list metav1.APIResourceList) {
		list.GroupVersion = version
		for _, kind := range kinds {
			list.APIResources = append(list.APIResources,
				metav1.APIResource{Name: strings.ToLower(kind) + "s", Kind: kind, Namespaced: true, Verbs: []string{"list", "watch"}})
		}
		return list
	}
	documents := map[string]any{
		"/api":          metav1.APIVersions{Versions: []string{"v1"}},
		"/api/v1":       resources("v1", "Pod", "Event"),
		"/apis":         metav1.APIGroupList{Groups: []metav1.APIGroup{{Name: "a.io", Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: "a.io/v1", Version: "v1"}}}}},
		"/apis/a.io/v1": resources("a.io/v1", "Widget", "Gadget"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(documents[r.URL.Path]); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	client, err := watch.NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	discovered, err := client.Discover(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return discovered
}

// cluster holds objects of one kind, each older than the next, though its name sorts later.
func cluster(t *testing.T, kind string, specs ...string) index.Snapshot {
	t.Helper()
	ix := index.New()
	for i, spec := range specs {
		obj := &unstructured.Unstructured{}
		text := fmt.Sprintf(`{apiVersion: brood.dev/v1alpha1, kind: %s, spec: {%s},
  metadata: {name: n%[3]d, uid: u%[3]d, creationTimestamp: "2030-01-01T00:00:0%dZ"}}`, kind, spec, 9-i, i)
		if err := yaml.Unmarshal([]byte(text), obj); err != nil {
			t.Fatal(err)
		}
		ix.Apply(index.Put(index.NewObject(obj)))
	}
	return ix.Snapshot()
}

func verdicts(s *Setup) string {
	var all []string
	for _, entry := range s.Entries {
		if entry.Problem == nil {
			all = append(all, "ok")
		} else {
			all = append(all, entry.Problem.Reason+": "+entry.Problem.Message)
		}
	}
	return strings.Join(all, "; ")
}

const (
	widgets = "parent: {apiVersion: a.io/v1, kind: Widget}"
	gadgets = "parent: {apiVersion: a.io/v1, kind: Gadget}"
)

func TestEachObjectSaysWhatIsWrongWithIt(t *testing.T) {
	served := catalog(t)
	for _, test := range []struct {
		kind  string
		specs []string
		want  string
	}{
		{"ParentKind", []string{widgets, widgets}, "ok; Conflict: the older ParentKind n9"},
		{"ParentKind", []string{widgets + ", when: '1 +'", widgets, gadgets}, "delete one of the two; ok"},
		{"ParentKind", []string{"parent: {apiVersion: a.io/v2, kind: widget}"}, "it has Widget in a.io/v1"},
		{"ParentKind", []string{widgets + ", childKinds: [pods, Jobb]"}, `UnknownKind: spec.childKinds[1]: the server has no kind "Jobb"`},
		{"ParentKind", []string{widgets + ", childKinds: [events]"}, "Invalid: spec.childKinds[0]"},
		{"ParentKind", []string{widgets + ", overrides: [{kind: pods, ignore: true}, {kind: Gadgett.a.io, ignore: true}]"}, `UnknownKind: spec.overrides[1].kind: the server has no kind "Gadgett.a.io"`},
		{"ParentKind", []string{
			widgets + ", overrides: [{kind: Later.b.io, ignore: true}], children: [{name: a, template: {apiVersion: b.io/v1, kind: Later}}]",
			gadgets + ", overrides: [{kind: Widget, ignore: true}]",
		}, "ok; ok"},
		{"ParentKind", []string{widgets + ", label: 'a b'"}, "Invalid: spec.label"},
		{"ParentKind", []string{"parent: {apiVersion: v1, kind: Secret}"}, "Invalid: spec.parent"},
		{"HealthRule", []string{"kind: Pod, rules: [{state: Ready}]", "kind: pods, rules: [{state: Failed}]"}, "ok; Conflict: the older HealthRule n9"},
		{"HealthRule", []string{"kind: Nope, rules: [{state: Ready}]"}, "UnknownKind: spec.kind"},
	} {
		if got := verdicts(NewResolver(Options{}).Resolve(cluster(t, test.kind, test.specs...), served)); !strings.Contains(got, test.want) {
			t.Errorf("%s %q:\n got %s\nwant %s", test.kind, test.specs, got, test.want)
		}
	}
}

func TestWatchesAreSharedAndLimited(t *testing.T) {
	served := catalog(t)
	// In each namespace: two kinds of parent, and three kinds of child under one label.
	snapshot := cluster(t, "ParentKind", widgets+", label: app", gadgets+", label: app")
	for namespaces, want := range map[int]string{maxWatches / 5: "ok; ok", maxWatches/5 + 1: "ok; TooManyWatches: "} {
		var options Options
		for i := range namespaces {
			options.Namespaces = append(options.Namespaces, fmt.Sprint("ns", i))
		}
		s := NewResolver(options).Resolve(snapshot, served)
		if got := verdicts(s); !strings.HasPrefix(got, want) || len(s.Watches) != (3+len(s.Kinds))*namespaces {
			t.Errorf("in %d namespaces: %d watches, %s; want %s", namespaces, len(s.Watches), got, want)
		}
	}
}

func TestWatchLimitIsMetExactly(t *testing.T) {
	served := catalog(t)
	for _, c := range []struct {
		childKinds          string
		namespaces, watches int
		want                string
	}{
		{"pods", 2500, 5000, "ok"},
		{"pods, gadgets", 1667, 0, "TooManyWatches: its 5001 watches, beside the 0 in use, would pass the limit of 5000: list the kinds that it needs in spec.childKinds"},
	} {
		var options Options
		for i := range c.namespaces {
			options.Namespaces = append(options.Namespaces, fmt.Sprint("ns", i))
		}
		s := NewResolver(options).Resolve(cluster(t, "ParentKind", widgets+", childKinds: ["+c.childKinds+"]"), served)
		if got := verdicts(s); got != c.want || len(s.Watches) != c.watches {
			t.Errorf("in %d namespaces: %d watches, %s; want %s", c.namespaces, len(s.Watches), got, c.want)
		}
	}
}

func TestParentKindFromAFileNeedsAllOfTheChildKinds(t *testing.T) {
	var source v1alpha1.ParentKind
	source.Name, source.Spec.Parent = "widgets", v1alpha1.TypeReference{APIVersion: "a.io/v1", Kind: "Widget"}
	options := Options{ParentKinds: []v1alpha1.ParentKind{source}, ChildKinds: []string{"pods", "gadgets"}}
	if got := fmt.Sprint(NewResolver(options).Resolve(cluster(t, ""), catalog(t)).Kinds[0].Needed); got != "[Gadget.a.io Pod]" {
		t.Errorf("it needs %s", got)
	}
}

func TestOnlyAChangedSpecGivesANewProgram(t *testing.T) {
	served, resolver := catalog(t), NewResolver(Options{})
	snapshot := cluster(t, "ParentKind", widgets)
	first, second := resolver.Resolve(snapshot, served), resolver.Resolve(snapshot, served)
	resolver.Resolve(cluster(t, "ParentKind"), served)
	if third := resolver.Resolve(snapshot, served); first.Kinds[0].Program != second.Kinds[0].Program || first.Kinds[0].Program == third.Kinds[0].Program {
		t.Error("want a program to be kept while its spec is in use, and no longer")
	}
}
