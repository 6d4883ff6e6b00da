package healthrule

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/healthrules"
)

// shipped maps a schema.GroupKind to its health.Rule, so that a kind is compiled
// once however often the configuration is resolved.
var shipped sync.Map

// Shipped returns the rule that Brood ships for a kind, or nil if its group has
// none. Every kind that a server offers is asked for, so nothing is read or
// compiled until the rule meets its first object.
func Shipped(kind schema.GroupKind) health.Rule {
	file, ok := shippedFile(kind.Group)
	if !ok {
		return nil
	}
	compiled := sync.OnceValue(func() health.Rule {
		rule, err := compileShipped(file, kind)
		if err != nil {
			return Broken(file, err)
		}
		return rule
	})
	rule, _ := shipped.LoadOrStore(kind, health.Rule(func(obj *unstructured.Unstructured) (health.Verdict, bool) {
		return compiled()(obj)
	}))
	return rule.(health.Rule)
}

// Or returns a rule that tries first, and with no match second. Either may be nil.
func Or(first, second health.Rule) health.Rule {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(obj *unstructured.Unstructured) (health.Verdict, bool) {
		if verdict, ok := first(obj); ok {
			return verdict, true
		}
		return second(obj)
	}
}

// shippedFile finds the file of a group, or else of the nearest domain above it.
func shippedFile(group string) (string, bool) {
	for domain := group; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		if _, err := fs.Stat(healthrules.Files, domain+".yaml"); err == nil {
			return domain + ".yaml", true
		}
	}
	return "", false
}

// compileShipped compiles the first HealthRule in a file that names the kind.
func compileShipped(file string, kind schema.GroupKind) (health.Rule, error) {
	content, err := healthrules.Files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var list v1alpha1.HealthRuleList
	if err := yaml.Unmarshal(content, &list); err != nil {
		return nil, err
	}
	for i := range list.Items {
		source := &list.Items[i]
		matched, err := path.Match(source.Spec.Kind, kind.String())
		if err != nil {
			return nil, fmt.Errorf("items[%d].spec.kind: %w", i, err)
		}
		if matched {
			rule, err := Compile(source)
			return func(obj *unstructured.Unstructured) (health.Verdict, bool) {
				return rule(&unstructured.Unstructured{Object: withoutNulls(obj.Object).(map[string]any)})
			}, err
		}
	}
	return func(*unstructured.Unstructured) (health.Verdict, bool) { return health.Verdict{}, false }, nil
}

// withoutNulls copies a value less its null fields, which to a rule would be
// errors. The API server drops them too, but only where a CRD has a schema.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = withoutNulls(item)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			if field != nil {
				fields[key] = withoutNulls(field)
			}
		}
		return fields
	}
	return value
}
