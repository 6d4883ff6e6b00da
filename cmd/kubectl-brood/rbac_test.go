package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"
)

const (
	shopCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: shoppes.example.io},
  spec: {group: example.io, scope: Namespaced, names: {kind: Shop, plural: shoppes},
    versions: [{name: v0}, {name: v1, subresources: {status: {}}}]}}
---
`
	shopV1 = "parent: {apiVersion: example.io/v1, kind: Shop}"
)

func shopKind(spec string) string {
	return shopCRD + "{apiVersion: brood.dev/v1alpha1, kind: ParentKind, metadata: {name: shops}, spec: {" + spec + "}}"
}

func rbacOf(t *testing.T, input string, args ...string) result {
	t.Helper()
	return execute(t, input, append([]string{"rbac", "--offline", "-f", "-"}, args...)...)
}

// granted returns the verbs of a role by RESOURCE.GROUP.
func granted(t *testing.T, document string) map[string]string {
	t.Helper()
	var role rbacv1.ClusterRole
	if err := yaml.UnmarshalStrict([]byte(document), &role); err != nil {
		t.Fatal(err)
	}
	verbs := map[string]string{}
	for _, rule := range role.Rules {
		for _, resource := range rule.Resources {
			verbs[strings.TrimSuffix(resource+"."+rule.APIGroups[0], ".")] = strings.Join(rule.Verbs, " ")
		}
	}
	return verbs
}

func TestRBACGrantsWhatEachFeatureNeedsAndNoMore(t *testing.T) {
	const read, control, history = "list watch", "list watch create patch delete", "get list watch create update"
	const claims = "persistentvolumeclaims"
	for name, c := range map[string]struct {
		spec string
		// want is what differs from a ParentKind whose Pods Brood explains, less those Pods; "" takes a resource away.
		want map[string]string
		note string
	}{
		"listed kinds": {spec: shopV1 + ", childKinds: [Job.batch, pods, NetworkPolicy, ingresses.v1.networking.k8s.io]", want: map[string]string{
			"jobs.batch": "get " + read, "pods": read, "networkpolicies.networking.k8s.io": read, "ingresses.networking.k8s.io": read}},
		"every kind": {spec: shopV1, want: map[string]string{"*.*": read, "events": "create patch", claims: ""}, note: "Secrets included"},
		"the link from Pod to Deployment": {spec: shopV1 + ", childKinds: [Deployment.apps, Pod]", want: map[string]string{
			"deployments.apps": read, "pods": read, "replicasets.apps": "get " + read}},
		"owned children that have no Pods": {spec: shopV1 + ", childKinds: [Service], owned: true", want: map[string]string{"services": read, claims: ""}},
		"keepResult":                       {spec: shopV1 + ", childKinds: [Pod], keepResult: true", want: map[string]string{"pods": read, "runhistories.brood.dev": history}},
		"declared children": {
			spec: shopV1 + ", childKinds: [Service], children: [{name: a, job: {image: x}}, {name: b, template: {apiVersion: v1, kind: Secret}}]",
			want: map[string]string{
				"services": read, "pods": read, "jobs.batch": "get " + control, "secrets": control,
				"runhistories.brood.dev": history, "shoppes/finalizers.example.io": "update"}},
		"a kind from an expression": {
			spec: shopV1 + `, childKinds: [Pod], children: [{name: a, template: {apiVersion: v1, kind: "${= parent.spec.kind }"}}]`,
			want: map[string]string{"pods": read, "runhistories.brood.dev": history, "shoppes/finalizers.example.io": "update"},
			note: "an expression chooses the kind of the child a"},
		"a hook": {spec: shopV1 + ", childKinds: [Pod], hook: {sync: {url: 'http://hook'}}", want: map[string]string{
			"pods": control, "shoppes/finalizers.example.io": "update", "events": "create patch", claims: ""}},
		"a finalize hook": {spec: shopV1 + ", childKinds: [Pod], hook: {sync: {url: 'http://hook'}, finalize: {url: 'http://hook'}}", want: map[string]string{
			"pods": control, "shoppes/finalizers.example.io": "update", "shoppes.example.io": read + " patch", "events": "create patch", claims: ""}},
		"no status subresource": {spec: "parent: {apiVersion: example.io/v0, kind: Shop}, childKinds: [Pod]", want: map[string]string{
			"pods": read, "shoppes.example.io": read + " patch", "shoppes/status.example.io": ""}, note: "covers its spec too"},
		"a guessed plural": {spec: shopV1 + ", childKinds: [Gateway.example.io]", want: map[string]string{
			"gateways.example.io": read, "pods": read, "jobs.batch": read,
			"replicasets.apps": read, "deployments.apps": read, "statefulsets.apps": read, "daemonsets.apps": read}, note: "give the CRD with -f"},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[string]string{
				"events": read + " create patch", claims: read, "runhistories.brood.dev": "get " + read, "shoppes.example.io": read, "shoppes/status.example.io": "patch",
			}
			for _, own := range []string{"parents", "parentkinds", "healthrules"} {
				want[own+".brood.dev"], want[own+"/status.brood.dev"] = read, "patch"
			}
			want["parents.brood.dev"] = "get " + read
			for resource, verbs := range c.want {
				if want[resource] = verbs; verbs == "" {
					delete(want, resource)
				}
			}
			got := rbacOf(t, shopKind(c.spec))
			if diff := cmp.Diff(want, granted(t, got.Stdout)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if got.Status != 0 || !strings.Contains(got.Stderr, c.note) || c.note == "" && got.Stderr != "" {
				t.Errorf("status %d and %q, want the note %q", got.Status, got.Stderr, c.note)
			}
		})
	}
}

func TestRBACIsAggregatedBoundOrConfined(t *testing.T) {
	for _, c := range []struct{ childKind, flag, want string }{
		{"Pod", "--offline", "ClusterRole /brood-kind-shops map[brood.dev/aggregate-to-brood:true] []"},
		{"Pod", "--service-account=ops:mine", "ClusterRole /brood-kind-shops map[] []; ClusterRoleBinding /brood-kind-shops map[] [{ops mine}]"},
		{"Pod", "--namespace=a", "Role a/brood-kind-shops map[] []; RoleBinding a/brood-kind-shops map[] [{a brood}]"},
		{"PersistentVolume", "--namespace=a", "Role a/brood-kind-shops map[] []; RoleBinding a/brood-kind-shops map[] [{a brood}]; " +
			"ClusterRole /brood-kind-shops-a map[] []; ClusterRoleBinding /brood-kind-shops-a map[] [{a brood}]"},
	} {
		var got []string
		for document := range strings.SplitSeq(rbacOf(t, shopKind(shopV1+", childKinds: ["+c.childKind+"]"), c.flag).Stdout, "---\n") {
			var o struct {
				Kind     string
				Metadata struct {
					Namespace, Name string
					Labels          map[string]string
				}
				Subjects []struct{ Namespace, Name string }
			}
			if err := yaml.Unmarshal([]byte(document), &o); err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintf("%s %s/%s %v %v", o.Kind, o.Metadata.Namespace, o.Metadata.Name, o.Metadata.Labels, o.Subjects))
		}
		if !slices.Equal(got, strings.Split(c.want, "; ")) {
			t.Errorf("%s with %s gives %q, want %s", c.childKind, c.flag, got, c.want)
		}
	}
}

func TestRBACTakesEachParentKindAsTheControllerWould(t *testing.T) {
	got := rbacOf(t, shopKind(shopV1+", children: [{name: a, job: {image: x}}]"), "--child-kinds=Pod")
	if !strings.Contains(got.Stderr, "its children need Job.batch, which Brood does not watch") {
		t.Errorf("with a declared kind that is not watched: %+v", got)
	}
	const plural = shopV1 + ", childKinds: [widgets.example.com]"
	second := strings.Replace(shopKind(plural+", overrides: [{kind: Widget.example.com, ignore: true}]"), "{name: shops}", "{name: more}", 1)
	if got := rbacOf(t, shopKind(plural)+"\n---\n"+second); got.Status != 0 {
		t.Errorf("after a guess for an earlier ParentKind: %+v", got)
	}
}

func TestRBACPrintsNothingForBadInput(t *testing.T) {
	for input, want := range map[string]string{
		shopCRD:                       "no ParentKind in -",
		shopKind("childKinds: [Pod]"): "ParentKind shops: spec.parent: give its apiVersion and kind",
		shopKind(shopV1 + ", childKinds: [Widget]"):                                                                `spec.childKinds: the kind "Widget" is not known`,
		shopKind(shopV1 + ", label: 'a b'"):                                                                        "is no label key",
		shopKind(shopV1 + ", childKinds: [Endpoints]"):                                                             "is never counted",
		shopKind(shopV1 + ", childkinds: [Pod]"):                                                                   "childkinds",
		shopKind(shopV1 + ", when: 'parent.'"):                                                                     "spec.when",
		shopKind(shopV1 + ", children: [{name: a, template: {apiVersion: v1, kind: Namespace}}]"):                  "Namespace is cluster-scoped",
		shopKind(shopV1) + "\n---\n" + shopKind(shopV1):                                                            "leave one out",
		shopKind(shopV1) + "\n---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: 3}": "needs spec.group",
	} {
		if got := rbacOf(t, input); got.Status != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("got %+v, want an error with %q", got, want)
		}
	}
}
