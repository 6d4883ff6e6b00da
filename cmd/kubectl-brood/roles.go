package main

import (
	"cmp"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/inspect"
)

// aggregationLabel is the one that the shipped ClusterRole brood-extensions selects.
const aggregationLabel = "brood.dev/aggregate-to-brood"

var verbOrder = []string{"get", "list", "watch", "create", "update", "patch", "delete"}

// grantee is whom rights go to, and where.
type grantee struct {
	// namespace is empty for the whole cluster.
	namespace string
	// subjects is empty for whichever Brood aggregates roles.
	subjects []rbacv1.Subject
}

// roles returns the objects that grant the rights.
func (g grantee) roles(name string, rights []inspect.Right) []runtime.Object {
	var objects []runtime.Object
	clusterWide := metav1.ObjectMeta{Name: name}
	if g.namespace != "" {
		meta := metav1.ObjectMeta{Name: name, Namespace: g.namespace}
		local := slices.DeleteFunc(slices.Clone(rights), func(r inspect.Right) bool { return r.ClusterScoped })
		objects = append(objects,
			&rbacv1.Role{TypeMeta: rbacType("Role"), ObjectMeta: meta, Rules: rulesOf(local)},
			&rbacv1.RoleBinding{TypeMeta: rbacType("RoleBinding"), ObjectMeta: meta, RoleRef: roleRef("Role", name), Subjects: g.subjects})
		rights = slices.DeleteFunc(slices.Clone(rights), func(r inspect.Right) bool { return !r.ClusterScoped })
		clusterWide.Name += "-" + g.namespace
	}
	if len(rights) == 0 {
		return objects
	}
	role := &rbacv1.ClusterRole{TypeMeta: rbacType("ClusterRole"), ObjectMeta: clusterWide, Rules: rulesOf(rights)}
	if len(g.subjects) == 0 {
		role.Labels = map[string]string{aggregationLabel: "true"}
		return append(objects, role)
	}
	return append(objects, role, &rbacv1.ClusterRoleBinding{
		TypeMeta: rbacType("ClusterRoleBinding"), ObjectMeta: clusterWide, RoleRef: roleRef("ClusterRole", role.Name), Subjects: g.subjects,
	})
}

func rbacType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}

func roleRef(kind, name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name}
}

// rulesOf gives one rule to the resources of a group that have the same verbs.
func rulesOf(rights []inspect.Right) []rbacv1.PolicyRule {
	allowed := map[schema.GroupResource][]string{}
	for _, r := range rights {
		resource := schema.GroupResource{Group: r.Group, Resource: r.Resource}
		allowed[resource] = append(allowed[resource], r.Verb)
	}
	var rules []rbacv1.PolicyRule
	for _, r := range slices.SortedFunc(maps.Keys(allowed), func(a, b schema.GroupResource) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	}) {
		verbs := slices.DeleteFunc(slices.Clone(verbOrder), func(verb string) bool { return !slices.Contains(allowed[r], verb) })
		at := slices.IndexFunc(rules, func(rule rbacv1.PolicyRule) bool {
			return rule.APIGroups[0] == r.Group && slices.Equal(rule.Verbs, verbs)
		})
		if at < 0 {
			at, rules = len(rules), append(rules, rbacv1.PolicyRule{APIGroups: []string{r.Group}, Verbs: verbs})
		}
		rules[at].Resources = append(rules[at].Resources, r.Resource)
	}
	return rules
}
