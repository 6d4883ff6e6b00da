package harness

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"brood.dev/brood/test/proxy"
)

// ownerLabel names the test that a ParentKind or HealthRule belongs to. They are
// cluster-scoped, so without it every Brood would serve those of every test.
const ownerLabel = "test.brood.dev/owner"

// own marks a ParentKind or HealthRule as the test's, and leaves any other object as it is.
func (e *Env) own(o Object) Object {
	if kind := o.GetKind(); kind != "ParentKind" && kind != "HealthRule" {
		return o
	}
	return o.Label(ownerLabel, e.owner)
}

// hideOthers keeps what other tests own from the client behind p.
func (e *Env) hideOthers(p *proxy.Proxy) {
	p.Narrow(proxy.Resource("parentkinds", "healthrules"), "labelSelector", ownerLabel+"="+e.owner)
}

// NewClusterBrood returns a Brood for the whole cluster that has not been started.
// Its proxy shows it only the Parents of the test's namespace.
func (e *Env) NewClusterBrood(args ...string) *Brood {
	e.t.Helper()
	b := e.NewBrood(args...)
	b.Namespaces = nil
	b.Proxy.Narrow(proxy.Resource("parents"), "fieldSelector", "metadata.namespace="+e.Namespace)
	return b
}

// ParentKind returns a ParentKind of the test's own for a kind, whose children have label.
func (e *Env) ParentKind(k Kind, label string) Object {
	return e.named("ParentKind", k.Plural()).With(`spec: {parent: {apiVersion: %s/v1, kind: %s}, label: %q}`, k.Group, k.Kind, label)
}

// HealthRule returns a HealthRule of the test's own, with no rules yet.
func (e *Env) HealthRule(name, kind string) Object {
	return e.named("HealthRule", name).With(`spec: {kind: %q}`, kind)
}

func (e *Env) named(kind, name string) Object {
	return NewObject("brood.dev/v1alpha1", kind, name+"."+e.Namespace)
}

// WaitVerdict waits until the Ready condition of a ParentKind or HealthRule is of
// its current generation, has a reason, and has all the words in its message.
// The condition must be true for "Accepted" and false for any other reason.
func (e *Env) WaitVerdict(ref, reason string, words ...string) {
	e.t.Helper()
	e.WaitFor(ref, func(o Object) bool {
		ready := meta.FindStatusCondition(o.Status().Conditions, "Ready")
		return ready != nil && ready.ObservedGeneration == o.GetGeneration() && ready.Reason == reason &&
			(ready.Status == "True") == (reason == "Accepted") && hasWords(ready.Message, words)
	})
}

// WaitWarning waits for a Warning Event about the named object, with a reason
// and with all the words in its message.
func (e *Env) WaitWarning(name, reason string, words ...string) {
	e.t.Helper()
	e.Eventually(func() error {
		var others []string
		for _, event := range e.List("events", "") {
			if event.Field("involvedObject.name") != name || event.Field("type") != "Warning" {
				continue
			}
			if event.Field("reason") == reason && hasWords(event.Field("message"), words) {
				return nil
			}
			others = append(others, event.Field("reason")+": "+event.Field("message"))
		}
		return fmt.Errorf("%s has no Warning %s with %q, only %q", name, reason, words, others)
	})
}

func hasWords(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// RunAs makes Brood act as a new service account, which may use Brood's own
// kinds, follow CRDs and record Events. The function returned replaces its
// further rules, a YAML list.
func (b *Brood) RunAs(rules string, args ...any) (grant func(rules string, args ...any)) {
	e := b.e
	e.t.Helper()
	b.User = e.ServiceAccount("brood")
	grant = func(rules string, args ...any) {
		e.t.Helper()
		e.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules:
- {apiGroups: [brood.dev], resources: ["*"], verbs: ["*"]}
- {apiGroups: [apiextensions.k8s.io, apiregistration.k8s.io], resources: ["*"], verbs: [list, watch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
%[2]s
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, name: brood, namespace: %[1]s}]`, e.Namespace, format(rules, args))
	}
	grant(rules, args...)
	return grant
}
