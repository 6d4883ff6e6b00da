package hook

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// RelatedRule is one entry of a customize hook's reply.
type RelatedRule struct {
	APIVersion        string                `json:"apiVersion"`
	Resource          string                `json:"resource"`
	LabelSelector     *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	Namespace         string                `json:"namespace"`
	Names             []string              `json:"names"`
}

// Relations checks a customize hook's rules. One that cannot be answered is an
// error, since a hook would take an empty answer for objects that are gone.
func Relations(parent *parentkind.Parent, catalog *watch.Catalog, rules []*RelatedRule) (relations []family.Relation, _ error) {
	for i, rule := range rules {
		if rule == nil {
			continue
		}
		relation, err := rule.relation(parent, catalog)
		if err != nil {
			return nil, fmt.Errorf("relatedResources[%d]: %w", i, err)
		}
		relations = append(relations, relation)
	}
	return relations, nil
}

func (rule *RelatedRule) relation(parent *parentkind.Parent, catalog *watch.Catalog) (r family.Relation, err error) {
	version, _ := schema.ParseGroupVersion(rule.APIVersion)
	name := version.WithResource(rule.Resource)
	kind, _ := catalog.Resolve(name.GroupResource().String())
	if r.Kind, _ = catalog.Version(kind.WithVersion(name.Version)); r.Kind.Kind == "" || r.Kind.GroupVersionResource() != name {
		return r, fmt.Errorf("the server has no resource %.64q in %.64q", rule.Resource, rule.APIVersion)
	}
	if r.Names = rule.Names; r.Kind.Namespaced {
		r.Namespace = rule.Namespace
	}
	// In v1, a namespaced parent can look no further than its own namespace.
	confined := r.Kind.Namespaced && parent.Namespace != "" && parent.Kind.Hook().Customize.Version != "v2"
	switch {
	case len(rule.Names) > 0 && (rule.LabelSelector != nil || rule.NamespaceSelector != nil):
		return r, errors.New("give names or selectors, not both")
	case rule.NamespaceSelector != nil && (rule.Namespace != "" || !r.Kind.Namespaced):
		return r, errors.New("namespaceSelector is for namespaced kinds, and cannot be used with namespace")
	case confined && (rule.NamespaceSelector != nil || r.Namespace != "" && r.Namespace != parent.Namespace):
		return r, errors.New("a namespaced parent can look into other namespaces only with spec.hook.customize.version: v2")
	case r.Namespace == watch.AllNamespaces || !parent.Reaches(r.Namespace):
		return r, outOfReach(r.Namespace)
	case confined:
		r.Namespace = parent.Namespace
	}
	if r.Selector, err = selectorOf("labelSelector", rule.LabelSelector); err == nil {
		r.NamespaceSelector, err = selectorOf("namespaceSelector", rule.NamespaceSelector)
	}
	return r, err
}

func outOfReach(namespace string) error {
	return fmt.Errorf("the namespace %.64q is out of reach: add it to the ParentKind's childNamespaces, and to Brood's --namespaces if that is set", namespace)
}

func selectorOf(field string, given *metav1.LabelSelector) (selector labels.Selector, err error) {
	if given != nil {
		selector, err = parentkind.ParseSelector(field, given)
	}
	return selector, err
}
