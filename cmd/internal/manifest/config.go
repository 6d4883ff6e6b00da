package manifest

import (
	"errors"
	"fmt"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// Config reads the files and folders given to --config. Every object must be a
// ParentKind or a HealthRule with a name of its own. On any error nothing is
// returned: half a configuration would give wrong statuses.
func Config(paths []string) ([]v1alpha1.ParentKind, []v1alpha1.HealthRule, error) {
	documents, err := Read(paths, nil, false)
	errs := []error{err}
	var kinds []v1alpha1.ParentKind
	var rules []v1alpha1.HealthRule
	firstAt := map[[2]string]string{}
	for _, d := range documents {
		id := [2]string{d.Object.GetKind(), d.Object.GetName()}
		if err := checkConfig(d, firstAt[id]); err != nil {
			errs = append(errs, d.errorAt(d.source, err))
			continue
		}
		firstAt[id] = d.Position
		if d.Object.GetKind() == "ParentKind" {
			kinds = append(kinds, v1alpha1.ParentKind{})
			errs = append(errs, d.Into(&kinds[len(kinds)-1]))
		} else {
			rules = append(rules, v1alpha1.HealthRule{})
			errs = append(errs, d.Into(&rules[len(rules)-1]))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	return kinds, rules, nil
}

func checkConfig(d Document, firstAt string) error {
	switch kind, version := d.Object.GetKind(), v1alpha1.GroupVersion.String(); {
	case kind != "ParentKind" && kind != "HealthRule":
		return errors.New("--config takes only ParentKinds and HealthRules; move this object to another file")
	case d.Object.GetAPIVersion() != version:
		return fmt.Errorf("apiVersion is %q, want %s", d.Object.GetAPIVersion(), version)
	case d.Object.GetName() == "":
		return errors.New("metadata.name is missing or not a string")
	case firstAt != "":
		return fmt.Errorf("this name is already used at %s", firstAt)
	}
	return nil
}
