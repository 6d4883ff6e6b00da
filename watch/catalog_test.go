package watch

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// discovered builds a catalog from lines of "apiVersion Kind plural shortName...".
// The first version of a group is its preferred one.
func discovered(doubts map[string]string, previous *Catalog, lines ...string) *Catalog {
	groups, lists := map[string]*metav1.APIGroup{}, map[string]*metav1.APIResourceList{}
	var allGroups []*metav1.APIGroup
	var allLists []*metav1.APIResourceList
	for _, line := range lines {
		words := strings.Fields(line)
		kind := schema.FromAPIVersionAndKind(words[0], words[1])
		version := metav1.GroupVersionForDiscovery{GroupVersion: words[0], Version: kind.Version}
		if groups[kind.Group] == nil {
			groups[kind.Group] = &metav1.APIGroup{Name: kind.Group, PreferredVersion: version}
			allGroups = append(allGroups, groups[kind.Group])
		}
		if lists[words[0]] == nil {
			lists[words[0]] = &metav1.APIResourceList{GroupVersion: words[0]}
			allLists = append(allLists, lists[words[0]])
			groups[kind.Group].Versions = append(groups[kind.Group].Versions, version)
		}
		resource := metav1.APIResource{Name: words[2], Kind: kind.Kind, ShortNames: words[3:], Verbs: []string{"list", "watch"}}
		if kind.Kind == "Binding" {
			resource.Verbs = []string{"create"}
		}
		lists[words[0]].APIResources = append(lists[words[0]].APIResources, resource)
	}
	return newCatalog(allGroups, allLists, doubts, previous)
}

func sampleCatalog() *Catalog {
	return discovered(map[string]string{"down.io": "no backend"}, nil,
		"v1 Pod pods po", "v1 Pod pods/status", "v1 Binding bindings", "v1 Service services",
		"apps/v1 Deployment deployments deploy", "batch/v1 Job jobs", "a.io/v1 Job jobs", "a.io/v1 Service services",
		"a.io/v1 Backup backups", "b.io/v2 Backup backups", "b.io/v1 Backup backups", "b.io/v1 Old olds")
}

func TestCatalogHasOneVersionOfEachWatchableKind(t *testing.T) {
	var got []string
	for _, r := range sampleCatalog().Resources() {
		got = append(got, r.APIVersion()+" "+r.Kind+map[bool]string{true: " with status"}[r.HasStatus])
	}
	want := []string{
		"v1 Pod with status", "v1 Service", "a.io/v1 Backup", "a.io/v1 Job", "a.io/v1 Service",
		"apps/v1 Deployment", "b.io/v2 Backup", "b.io/v1 Old", "batch/v1 Job",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("resources (-want +got):\n%s", diff)
	}
}

func TestResolveTakesKubectlsSpellings(t *testing.T) {
	catalog := sampleCatalog()
	for spelling, want := range map[string]string{
		"Pod": "Pod", "po": "Pod", "PODS": "Pod", "pods.v1.": "Pod", "services": "Service",
		"Job": "Job.batch", "jobs": "Job.batch", "job.batch": "Job.batch", "Job.a.io": "Job.a.io",
		"deploy": "Deployment.apps", "deployments.v1.apps": "Deployment.apps", "backups.b.io": "Backup.b.io",
		"Thing.down.io": "Thing.down.io",
	} {
		if got, err := catalog.Resolve(spelling); err != nil || got.String() != want {
			t.Errorf("Resolve(%q) = %v, %v; want %s", spelling, got, err, want)
		}
	}
	for spelling, want := range map[string]string{
		"backups": "write Backup.a.io or Backup.b.io", "Binding": "no kind", "": "no kind", ".": "no kind",
		"Pod.apps": "no kind", "things.down.io": "no kind",
	} {
		if got, err := catalog.Resolve(spelling); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Resolve(%q) = %v, %v; want an error with %q", spelling, got, err, want)
		}
	}
}

func TestResolveNeedsNoServer(t *testing.T) {
	catalog := CatalogOf(GuessResource(schema.FromAPIVersionAndKind("a.io/v1", "Gateway")), GuessResource(schema.FromAPIVersionAndKind("a.io/v1", "Policy")))
	for spelling, want := range map[string]string{"gateways": "Gateway", "GATEWAY.a.io": "Gateway", "policies.v1.a.io": "Policy", "Policy.b.io": ""} {
		if got, err := catalog.Resolve(spelling); got.Kind != want || (err == nil) != (want != "") {
			t.Errorf("Resolve(%q) = %v, %v; want %q", spelling, got, err, want)
		}
	}
}

func TestKindIsGoneOnlyWhenASuccessfulDiscoveryOmitsIt(t *testing.T) {
	for doubted, kept := range map[string]bool{"a.io": true, AllGroups: true, "b.io": false} {
		next := discovered(map[string]string{doubted: "failed"}, sampleCatalog(), "v1 Pod pods")
		if _, has := next.Preferred(schema.GroupKind{Group: "a.io", Kind: "Backup"}); has != kept {
			t.Errorf("with %s in doubt, Backup.a.io is kept: %v; want %v", doubted, has, kept)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"Pod", "jobs.v1.batch", "..", "Thing.down.io", "İ.a.io"} {
		f.Add(seed)
	}
	catalog := sampleCatalog()
	f.Fuzz(func(t *testing.T, spelling string) {
		kind, err := catalog.Resolve(spelling)
		if err != nil {
			return
		}
		if _, served := catalog.Preferred(kind); !served && kind.Group != "down.io" {
			t.Fatalf("%q gives %v, which is not served", spelling, kind)
		}
		if again, err := catalog.Resolve(kind.String()); err != nil || again != kind {
			t.Fatalf("%q gives %v, which gives %v, %v", spelling, kind, again, err)
		}
	})
}
