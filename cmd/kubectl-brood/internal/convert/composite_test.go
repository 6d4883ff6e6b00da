package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/watch"
)

func find(name schema.GroupVersionResource) (watch.Resource, error) {
	kind := map[string]string{"pods": "Pod", "secrets": "Secret", "deployments": "Deployment", "widgets": "Widget", "fleets": "Fleet"}[name.Resource]
	if kind == "" {
		return watch.Resource{}, errors.New("not known")
	}
	return watch.Resource{Group: name.Group, Version: name.Version, Kind: kind, Namespaced: kind != "Fleet"}, nil
}

const plainHooks = `hooks: {sync: {webhook: {url: "http://h/sync"}}}`

func composite(parent, spec string) string {
	return fmt.Sprintf("apiVersion: metacontroller.k8s.io/v1alpha1\nkind: CompositeController\nmetadata: {name: c}\nspec: {parentResource: {apiVersion: example.com/v1, resource: %s}, %s}", parent, spec)
}

func TestCompositeControllerBecomesAParentKind(t *testing.T) {
	result := first(t, composite(`widgets, ignoreStatusChanges: true, labelSelector: {matchLabels: {a: b},
    matchExpressions: [{key: c, operator: NotIn, values: [d, ""]}, {key: e, operator: Exists}, {key: f, operator: DoesNotExist}]}`, `
  resyncPeriodSeconds: 0, generateSelector: true,
  childResources: [
    {apiVersion: v1, resource: pods, updateStrategy: {method: RollingRecreate, statusChecks: {conditions: [{type: Ready, status: "True"}]}}},
    {apiVersion: apps/v1, resource: deployments, updateStrategy: {method: InPlace}}],
  endpointConfigs: [{host: "H.ns:443", caBundle: {configMapRef: {namespace: ns, name: ca}}, clientTLS: {secretRef: {namespace: ns, name: tls}},
    authorization: {secretRef: {namespace: ns, name: s, key: t}}}],
  hooks: {
    sync: {version: v2, webhook: {url: "https://h.ns/sync", timeout: 1m}},
    finalize: {version: v1, webhook: {url: "https://h.ns/end", basicAuth: {secretRef: {namespace: ns, name: s}, usernameKey: u}}},
    customize: {webhook: {service: {name: h, namespace: ns}, path: /related, etag: {enabled: true}}}}`))
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	expectYAML(t, result.ParentKind.Spec, `
parent: {apiVersion: example.com/v1, kind: Widget}
when: >-
  parent.metadata.?labels[?"a"].orValue("?") in ["b"] && !(parent.metadata.?labels[?"c"].orValue("?") in ["d", ""]) &&
  parent.metadata.?labels[?"e"].hasValue() && !(parent.metadata.?labels[?"f"].hasValue())
childKinds: [Pod, Deployment.apps]
hook:
  compatibility: Metacontroller
  generateSelector: true
  ignoreStatusChanges: true
  resyncPeriod: 1s
  childVersions: {Deployment.apps: v1}
  updatePolicies:
  - {kind: Pod, updatePolicy: Recreate, rolling: true, statusChecks: [{type: Ready, status: "True"}]}
  - {kind: Deployment.apps, updatePolicy: Apply}
  sync:
    url: https://h.ns/sync
    version: v2
    strict: true
    timeout: 1m
    caBundleFrom: {kind: ConfigMap, namespace: ns, name: ca, key: ca.crt}
    authorization: {token: {namespace: ns, name: s, key: t}}
    clientCertificate: {certificate: {namespace: ns, name: tls, key: tls.crt}, privateKey: {namespace: ns, name: tls, key: tls.key}}
  finalize:
    url: https://h.ns/end
    authorization: {username: {namespace: ns, name: s, key: u}, password: {namespace: ns, name: s, key: password}}
  customize: {url: "http://h.ns:80/related"}
`)
	wanted := []string{"etag", "one child at a time", "childNamespaces", "without their data"}
	if !slices.EqualFunc(result.Warnings, wanted, strings.Contains) {
		t.Errorf("the warnings are %q, want %q", result.Warnings, wanted)
	}
}

func TestClusterScopedParentOfSecretsReachesAllAndSaysSo(t *testing.T) {
	result := first(t, composite("fleets", `childResources: [{apiVersion: v1, resource: secrets}], `+plainHooks))
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	if spec := result.ParentKind.Spec; !spec.Hook.SecretData || !slices.Equal(spec.ChildNamespaces, []string{"*"}) ||
		!slices.EqualFunc(result.Warnings, []string{"secretData is set"}, strings.Contains) {
		t.Errorf("got %+v and %q", spec, result.Warnings)
	}
}

func TestControllersThatCannotWorkAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{apiVersion: metacontroller.k8s.io/v1alpha1, kind: DecoratorController, metadata: {name: d}}`: "a DecoratorController cannot be converted",
		composite("gadgets", plainHooks):                                                                                        "spec.parentResource: not known",
		composite("widgets", `hooks: {}`):                                                                                       "spec.hooks.sync.webhook is missing",
		composite("widgets", `hooks: {sync: {webhook: {path: /x}}}`):                                                            "give a url",
		composite("widgets", `hooks: {sync: {webhook: {url: h}}}`):                                                              "is no URL",
		composite("widgets", `childResources: [{resource: pods}], `+plainHooks):                                                 "spec.childResources[0]: give its apiVersion",
		composite("widgets", `childResources: [{apiVersion: v1, resource: pods, updateStrategy: {method: Roll}}], `+plainHooks): `"Roll" is unknown`,
	} {
		if result := first(t, text); result.ParentKind != nil || result.Err == nil || !strings.Contains(result.Err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, result.Err, want)
		}
	}
}
