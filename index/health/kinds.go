package health

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/strict"
)

// kindRule is the rule of one known kind.
type kindRule struct {
	// typedVersion is the version whose k8s.io/api type judge accepts, if any.
	typedVersion string
	judge        func(runtime.Object) Verdict
}

var kindRules = map[schema.GroupKind]kindRule{
	{Kind: "Pod"}:                   typed("v1", pod),
	{Kind: "Service"}:               typed("v1", service),
	{Kind: "PersistentVolumeClaim"}: typed("v1", claim),
	{Kind: "PersistentVolume"}:      typed("v1", volume),
	{Kind: "Namespace"}:             typed("v1", namespace),
	{Kind: "Node"}:                  typed("v1", node),
	{Kind: "ReplicationController"}: typed("v1", replicationController),

	{Group: "apps", Kind: "Deployment"}:  typed("v1", deployment),
	{Group: "apps", Kind: "ReplicaSet"}:  typed("v1", replicaSet),
	{Group: "apps", Kind: "StatefulSet"}: typed("v1", statefulSet),
	{Group: "apps", Kind: "DaemonSet"}:   typed("v1", daemonSet),
	{Group: "batch", Kind: "Job"}:        typed("v1", job),
	{Group: "batch", Kind: "CronJob"}:    typed("v1", cronJob),

	{Group: "networking.k8s.io", Kind: "Ingress"}:           typed("v1", ingress),
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}: typed("v2", autoscaler),
	{Group: "policy", Kind: "PodDisruptionBudget"}:          typed("v1", disruptionBudget),

	{Group: "apiregistration.k8s.io", Kind: "APIService"}:             untyped(apiService),
	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: untyped(definition),
	{Group: "brood.dev", Kind: "Parent"}:                              untyped(parent),
}

// builtInGroups are served by Kubernetes itself. Their kinds without a rule have
// no health, whatever their status holds. The suffix k8s.io is no guide: Gateway
// API and volume snapshots have it too.
var builtInGroups = map[string]bool{
	"": true, "apps": true, "autoscaling": true, "batch": true, "policy": true,
	"admissionregistration.k8s.io": true, "apiextensions.k8s.io": true, "apiregistration.k8s.io": true,
	"authentication.k8s.io": true, "authorization.k8s.io": true, "certificates.k8s.io": true,
	"coordination.k8s.io": true, "discovery.k8s.io": true, "events.k8s.io": true,
	"flowcontrol.apiserver.k8s.io": true, "internal.apiserver.k8s.io": true, "networking.k8s.io": true,
	"node.k8s.io": true, "rbac.authorization.k8s.io": true, "resource.k8s.io": true,
	"scheduling.k8s.io": true, "storage.k8s.io": true, "storagemigration.k8s.io": true,
}

// Typed reports whether objects of this kind may be given to a Judge as their
// k8s.io/api type, so that the caller can fetch them as protobuf.
func Typed(gvk schema.GroupVersionKind) bool {
	return gvk.Version != "" && kindRules[gvk.GroupKind()].typedVersion == gvk.Version
}

func (j Judge) builtIn(obj runtime.Object) Verdict {
	if rule, ok := kindRules[j.Kind]; ok {
		return rule.judge(obj)
	}
	if builtInGroups[j.Kind.Group] {
		return withoutRule(j.Kind)
	}
	u, err := j.unstructured(obj)
	if err != nil {
		return malformed(err)
	}
	return custom(j.Kind.Kind, u.Object, j.HasStatus)
}

// withoutRule judges a built-in kind that has no health, unless it is one that
// has, misspelt in a hand-written file.
func withoutRule(kind schema.GroupKind) Verdict {
	for known := range kindRules {
		if strings.EqualFold(known.Kind, kind.Kind) {
			return verdict(Unknown, "UnknownKind", fmt.Sprintf("there is no kind %s; check apiVersion and kind against %s", kind, known))
		}
	}
	return exists
}

// typed adapts a rule on a k8s.io/api type. Other versions of the kind are read
// as this one: the fields that the rules use mean the same in all of them.
func typed[T any](version string, rule func(*T) Verdict) kindRule {
	return kindRule{typedVersion: version, judge: func(obj runtime.Object) Verdict {
		if t, ok := any(obj).(*T); ok {
			return rule(t)
		}
		u, ok := obj.(*unstructured.Unstructured)
		if !ok {
			return unexpected(obj)
		}
		t := new(T)
		if err := convert(u, t); err != nil {
			return malformed(err)
		}
		return rule(t)
	}}
}

func untyped(rule func(fields) Verdict) kindRule {
	return kindRule{judge: func(obj runtime.Object) Verdict {
		if u, ok := obj.(*unstructured.Unstructured); ok {
			return rule(u.Object)
		}
		return unexpected(obj)
	}}
}

func unexpected(obj runtime.Object) Verdict {
	return malformed(fmt.Errorf("a %T is not an object of this kind", obj))
}

func convert(u *unstructured.Unstructured, into any) error {
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, into)
	if err == nil {
		return nil
	}
	// The converter does not say which field is at fault.
	_, located := strict.Decode("", u.Object, into)
	return cmp.Or(located, err)
}
