package parentkind

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

const defaultHookTimeout = "10s"

// Hook returns the kind's hook, or nil.
func (p *Program) Hook() *v1alpha1.Hook {
	if p.Source == nil {
		return nil
	}
	return p.Source.Spec.Hook
}

// checkHook checks all that the CRD does too, since a ParentKind from a file has
// met no API server.
func checkHook(spec *v1alpha1.ParentKindSpec) error {
	hook := spec.Hook
	if hook == nil {
		return nil
	}
	for _, rival := range []struct {
		field string
		set   bool
	}{
		{"children", len(spec.Children) > 0},
		{"statusTemplate", spec.StatusTemplate != nil},
		{"conditions", len(spec.Conditions) > 0},
		{"minChildren", spec.MinChildren != nil},
		{"keepResult", spec.KeepResult},
	} {
		if rival.set {
			return fmt.Errorf("spec.%s cannot stand beside spec.hook, which decides the status and the children: remove one of the two", rival.field)
		}
	}
	switch {
	case len(spec.ChildKinds) == 0:
		return errors.New("a hook needs spec.childKinds: list the kinds that it receives")
	case !isWebURL(hook.Sync.URL):
		return errors.New("spec.hook.sync.url is no URL: write it like http://host:8080/sync")
	case hook.Finalize != nil && !isWebURL(hook.Finalize.URL):
		return errors.New("spec.hook.finalize.url is no URL: write it like http://host:8080/finalize")
	case len(hook.CABundle) > 0 && !x509.NewCertPool().AppendCertsFromPEM(hook.CABundle):
		return errors.New("spec.hook.caBundle holds no certificate: give PEM certificates, encoded in base64")
	}
	if _, err := HookTimeout(hook); err != nil {
		return err
	}
	policies := []v1alpha1.UpdatePolicy{v1alpha1.UpdateNever, v1alpha1.UpdateApply, v1alpha1.UpdateRecreate}
	for i, child := range hook.UpdatePolicies {
		if !slices.Contains(policies, child.UpdatePolicy) {
			return fmt.Errorf("spec.hook.updatePolicies[%d].updatePolicy: %.40q is no policy: use one of %v", i, child.UpdatePolicy, policies)
		}
	}
	return nil
}

// HookTimeout returns the time that one call of a hook may take.
func HookTimeout(hook *v1alpha1.Hook) (time.Duration, error) {
	timeout, err := declare.ParseDuration(cmp.Or(hook.Timeout, defaultHookTimeout))
	switch {
	case err != nil:
		return 0, fmt.Errorf("spec.hook.timeout: %w", err)
	case timeout == 0:
		return 0, errors.New("spec.hook.timeout must be more than 0")
	}
	return timeout, nil
}

func isWebURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}
