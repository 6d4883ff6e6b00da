package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/watch"
)

var (
	compositeControllers = schema.GroupKind{Group: "metacontroller.k8s.io", Kind: "CompositeController"}
	decoratorControllers = schema.GroupKind{Group: "metacontroller.k8s.io", Kind: "DecoratorController"}

	errDecorator = errors.New("a DecoratorController cannot be converted, as Brood has nothing like it: leave it to Metacontroller")
)

// Finder returns the kind that has a resource name at a version.
type Finder func(schema.GroupVersionResource) (watch.Resource, error)

type compositeSpec struct {
	ParentResource struct {
		resourceRule
		LabelSelector       *metav1.LabelSelector `json:"labelSelector"`
		IgnoreStatusChanges bool                  `json:"ignoreStatusChanges"`
		// RevisionHistory is covered by the warning about rolling updates.
		RevisionHistory any `json:"revisionHistory"`
	} `json:"parentResource"`
	ChildResources []childRule `json:"childResources"`
	Hooks          struct {
		Sync      *compositeHook `json:"sync"`
		Finalize  *compositeHook `json:"finalize"`
		Customize *compositeHook `json:"customize"`
	} `json:"hooks"`
	EndpointConfigs     []endpointConfig `json:"endpointConfigs"`
	ResyncPeriodSeconds *int32           `json:"resyncPeriodSeconds"`
	GenerateSelector    bool             `json:"generateSelector"`
}

type resourceRule struct {
	APIVersion string `json:"apiVersion"`
	Resource   string `json:"resource"`
}

type childRule struct {
	resourceRule
	UpdateStrategy struct {
		Method       string `json:"method"`
		StatusChecks struct {
			Conditions []v1alpha1.StatusCheck `json:"conditions"`
		} `json:"statusChecks"`
	} `json:"updateStrategy"`
}

func (r resourceRule) find(field string, find Finder) (watch.Resource, error) {
	version, err := schema.ParseGroupVersion(r.APIVersion)
	if err != nil || version.Version == "" || r.Resource == "" {
		return watch.Resource{}, fmt.Errorf("%s: give its apiVersion and resource", field)
	}
	resource, err := find(version.WithResource(r.Resource))
	if err != nil {
		return resource, fmt.Errorf("%s: %w", field, err)
	}
	return resource, nil
}

// compositeController keeps the name, by which Brood knows Metacontroller's finalizer.
func (c *conversion) compositeController(find Finder) (*v1alpha1.ParentKind, error) {
	var source struct {
		header
		Spec compositeSpec `json:"spec"`
	}
	if err := cmp.Or(c.decode(c.source, "", &source), c.checkName()); err != nil {
		return nil, err
	}
	from := source.Spec
	parent, err := from.ParentResource.find("spec.parentResource", find)
	if err != nil {
		return nil, err
	}
	annotations := c.source.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	kind := &v1alpha1.ParentKind{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ParentKind"},
		ObjectMeta: metav1.ObjectMeta{Name: c.source.GetName(), Labels: c.source.GetLabels(), Annotations: annotations},
		Spec:       v1alpha1.ParentKindSpec{Parent: v1alpha1.TypeReference{APIVersion: parent.APIVersion(), Kind: parent.Kind}},
	}
	spec := &kind.Spec
	if len(kind.Name) > validation.LabelValueMaxLength {
		spec.Label = v1alpha1.LabelPrefixParentKind + strings.TrimRight(kind.Name[:validation.LabelValueMaxLength], "-.")
	}
	if spec.When, err = whenOf(from.ParentResource.LabelSelector); err != nil {
		return nil, fmt.Errorf("spec.parentResource.labelSelector: %w", err)
	}
	if spec.Hook, err = c.hooks(from); err != nil {
		return nil, err
	}
	for i, child := range from.ChildResources {
		if err := addChild(spec, fmt.Sprintf("spec.childResources[%d]", i), child, find); err != nil {
			return nil, err
		}
	}
	if !parent.Namespaced {
		spec.ChildNamespaces = []string{"*"}
	}
	spec.Hook.SecretData = slices.Contains(spec.ChildKinds, "Secret")
	c.warnOfDifferences(spec, parent)
	if err := inspect.CheckParentKind(kind, []watch.Resource{parent}); err != nil {
		return nil, fmt.Errorf("its ParentKind would not work: %w", err)
	}
	return kind, nil
}

func addChild(spec *v1alpha1.ParentKindSpec, field string, child childRule, find Finder) error {
	resource, err := child.find(field, find)
	if err != nil {
		return err
	}
	kind, hook := resource.GroupKind().String(), spec.Hook
	if slices.Contains(spec.ChildKinds, kind) {
		return fmt.Errorf("%s: %s is listed twice, and Brood watches a kind at one version: remove one", field, kind)
	}
	spec.ChildKinds = append(spec.ChildKinds, kind)
	if resource.Group != "" { // the core group has only one
		if hook.ChildVersions == nil {
			hook.ChildVersions = map[string]string{}
		}
		hook.ChildVersions[kind] = resource.Version
	}
	policy := v1alpha1.KindUpdatePolicy{Kind: kind}
	switch method := child.UpdateStrategy.Method; method {
	case "", "OnDelete":
		return nil
	case "InPlace", "RollingInPlace":
		policy.UpdatePolicy = v1alpha1.UpdateApply
	case "Recreate", "RollingRecreate":
		policy.UpdatePolicy = v1alpha1.UpdateRecreate
	default:
		return fmt.Errorf("%s.updateStrategy.method: %q is unknown: use OnDelete, InPlace, Recreate, RollingInPlace or RollingRecreate", field, method)
	}
	if policy.Rolling = strings.HasPrefix(child.UpdateStrategy.Method, "Rolling"); policy.Rolling {
		policy.StatusChecks = child.UpdateStrategy.StatusChecks.Conditions
	}
	hook.UpdatePolicies = append(hook.UpdatePolicies, policy)
	return nil
}

func (c *conversion) warnOfDifferences(spec *v1alpha1.ParentKindSpec, parent watch.Resource) {
	hook := spec.Hook
	if slices.ContainsFunc(hook.UpdatePolicies, func(p v1alpha1.KindUpdatePolicy) bool { return p.Rolling }) {
		c.warnf("a rolling update goes one child at a time, in the order of the reply, and keeps no old revision of the parent: a child that is deleted meanwhile comes back new")
	}
	if hook.Customize != nil && parent.Namespaced {
		c.warnf("related objects come only from the parent's own namespace: list any others in spec.childNamespaces")
	}
	if hook.SecretData {
		c.warnf("spec.hook.secretData is set, as Secrets are among the children: the hook receives the data of those, and of related Secrets. Remove it if their metadata is enough")
	} else if hook.Customize != nil {
		c.warnf("related Secrets come without their data: set spec.hook.secretData if the hook needs them")
	}
}

// whenOf returns the expression that passes the parents which a selector matches.
func whenOf(given *metav1.LabelSelector) (string, error) {
	if given == nil {
		return "", nil
	}
	selector, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return "", err
	}
	requirements, _ := selector.Requirements()
	terms := make([]string, len(requirements))
	for i, r := range requirements {
		label, values := fmt.Sprintf("parent.metadata.?labels[?%q]", r.Key()), r.ValuesUnsorted()
		for j, value := range values {
			values[j] = strconv.Quote(value)
		}
		// No label has the value "?".
		if terms[i] = label + `.orValue("?") in [` + strings.Join(values, ", ") + "]"; len(values) == 0 {
			terms[i] = label + ".hasValue()"
		}
		if r.Operator() == selection.NotIn || r.Operator() == selection.DoesNotExist {
			terms[i] = "!(" + terms[i] + ")"
		}
	}
	return strings.Join(terms, " && "), nil
}
