package parentkind

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
)

// Hook returns the kind's hook, or nil.
func (p *Program) Hook() *v1alpha1.Hook {
	if p.Source == nil {
		return nil
	}
	return p.Source.Spec.Hook
}

// Compatible reports whether the kind's hook follows Metacontroller's rules.
func (p *Program) Compatible() bool {
	return p.Hook() != nil && p.Hook().Compatibility == v1alpha1.CompatibilityMetacontroller
}

// Rolls reports whether some of the hook's children have rolling updates.
func (p *Program) Rolls() bool {
	return slices.ContainsFunc(p.Hook().UpdatePolicies, func(policy v1alpha1.KindUpdatePolicy) bool { return policy.Rolling })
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
		{"customConditions", len(spec.CustomConditions) > 0},
		{"overrides", len(spec.Overrides) > 0},
		{"minChildren", spec.MinChildren != nil},
		{"keepResult", spec.KeepResult},
		{"adopt", spec.Adopt},
	} {
		if rival.set {
			return fmt.Errorf("spec.%s cannot be used with spec.hook, which decides the status and the children: remove one of the two", rival.field)
		}
	}
	if len(spec.ChildKinds) == 0 && hook.Compatibility == "" {
		return errors.New("a hook needs spec.childKinds: list the kinds that it receives")
	}
	if hook.Compatibility != "" && (spec.Selector != nil || spec.Owned) {
		return errors.New("spec.selector and spec.owned cannot be used with spec.hook.compatibility, under which each parent has a selector: remove them")
	}
	err := cmp.Or(checkCompatibility(hook), checkCABundle("spec.hook", hook.CABundle),
		checkDuration("spec.hook.timeout", hook.Timeout), checkDuration("spec.hook.resyncPeriod", hook.ResyncPeriod))
	for name, endpoint := range Endpoints(hook) {
		err = cmp.Or(err, checkEndpoint(name, endpoint))
	}
	for i, policy := range hook.UpdatePolicies {
		err = cmp.Or(err, checkPolicy(fmt.Sprintf("spec.hook.updatePolicies[%d]", i), policy))
	}
	return err
}

// Endpoints yields those that a hook has, under the names of their fields.
func Endpoints(hook *v1alpha1.Hook) iter.Seq2[string, *v1alpha1.HookEndpoint] {
	return func(yield func(string, *v1alpha1.HookEndpoint) bool) {
		_ = yield("sync", &hook.Sync) &&
			(hook.Finalize == nil || yield("finalize", hook.Finalize)) &&
			(hook.Customize == nil || yield("customize", hook.Customize))
	}
}

// References returns the values that a call of an endpoint needs.
func References(endpoint *v1alpha1.HookEndpoint) []*v1alpha1.KeyReference {
	all := []*v1alpha1.KeyReference{endpoint.CABundleFrom}
	if auth := endpoint.Authorization; auth != nil {
		all = append(all, auth.Token, auth.Username, auth.Password)
	}
	if pair := endpoint.ClientCertificate; pair != nil {
		all = append(all, &pair.Certificate, &pair.PrivateKey)
	}
	return slices.DeleteFunc(all, func(ref *v1alpha1.KeyReference) bool { return ref == nil })
}

func checkCompatibility(hook *v1alpha1.Hook) error {
	var field string
	switch {
	case hook.Compatibility == v1alpha1.CompatibilityMetacontroller:
		return nil
	case hook.Compatibility != "":
		return fmt.Errorf("spec.hook.compatibility: %.40q is unknown: use Metacontroller, or leave it out", hook.Compatibility)
	case hook.Customize != nil:
		field = "customize"
	case hook.GenerateSelector:
		field = "generateSelector"
	case len(hook.ChildVersions) > 0:
		field = "childVersions"
	case hook.SecretData:
		field = "secretData"
	default:
		return nil
	}
	return fmt.Errorf("spec.hook.%s needs compatibility: Metacontroller: set that, or remove it", field)
}

func checkEndpoint(name string, endpoint *v1alpha1.HookEndpoint) error {
	field, auth := "spec.hook."+name, endpoint.Authorization
	incomplete := func(ref *v1alpha1.KeyReference) bool {
		return ref.Namespace == "" || ref.Name == "" || ref.Key == "" || !slices.Contains([]string{"", "Secret", "ConfigMap"}, ref.Kind)
	}
	switch {
	case !isWebURL(endpoint.URL):
		return fmt.Errorf("%s.url is no URL: write it like http://host:8080/%s", field, name)
	case !slices.Contains([]string{"", "v1", "v2"}, endpoint.Version):
		return fmt.Errorf("%s.version: %.40q is unknown: use v1 or v2", field, endpoint.Version)
	case len(endpoint.CABundle) > 0 && endpoint.CABundleFrom != nil:
		return fmt.Errorf("%s has both caBundle and caBundleFrom: remove one", field)
	case auth != nil && ((auth.Token == nil) == (auth.Username == nil) || (auth.Username == nil) != (auth.Password == nil)):
		return fmt.Errorf("%s.authorization: give either token, or username and password", field)
	case slices.ContainsFunc(References(endpoint), incomplete):
		return fmt.Errorf("%s: give each credential the namespace, name and key of a Secret or ConfigMap", field)
	}
	return cmp.Or(checkCABundle(field, endpoint.CABundle), checkDuration(field+".timeout", endpoint.Timeout))
}

func checkPolicy(field string, policy v1alpha1.KindUpdatePolicy) error {
	policies := []v1alpha1.UpdatePolicy{v1alpha1.UpdateNever, v1alpha1.UpdateApply, v1alpha1.UpdateRecreate}
	switch {
	case !slices.Contains(policies, policy.UpdatePolicy):
		return fmt.Errorf("%s.updatePolicy: %.40q is no policy: use one of %v", field, policy.UpdatePolicy, policies)
	case policy.Rolling && policy.UpdatePolicy == v1alpha1.UpdateNever:
		return fmt.Errorf("%s.rolling has nothing to roll under the policy Never: use Apply or Recreate", field)
	case len(policy.StatusChecks) > 0 && !policy.Rolling:
		return fmt.Errorf("%s.statusChecks are for rolling updates: set rolling, or remove them", field)
	}
	return nil
}

func checkCABundle(field string, bundle []byte) error {
	if len(bundle) > 0 && !x509.NewCertPool().AppendCertsFromPEM(bundle) {
		return fmt.Errorf("%s.caBundle holds no certificate: give PEM certificates, encoded in base64", field)
	}
	return nil
}

func checkDuration(field string, text v1alpha1.Duration) error {
	if text == "" {
		return nil
	}
	switch duration, err := expr.ParseDuration(text); {
	case err != nil:
		return fmt.Errorf("%s: %w", field, err)
	case duration == 0:
		return fmt.Errorf("%s must be more than 0", field)
	}
	return nil
}

func isWebURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}
