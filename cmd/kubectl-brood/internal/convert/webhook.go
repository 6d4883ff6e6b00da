package convert

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

type compositeHook struct {
	Version string   `json:"version"`
	Webhook *webhook `json:"webhook"`
}

type webhook struct {
	security
	URL     string  `json:"url"`
	Path    *string `json:"path"`
	Service *struct {
		objectName
		Port     int32  `json:"port"`
		Protocol string `json:"protocol"`
	} `json:"service"`
	Timeout        string `json:"timeout"`
	UnmarshallMode string `json:"responseUnMarshallMode"`
}

type endpointConfig struct {
	security
	Host string `json:"host"`
}

// security is taken whole from a webhook, or else from the entry for its host.
type security struct {
	CABundle *struct {
		Inline       string   `json:"inline"`
		SecretRef    *keyName `json:"secretRef"`
		ConfigMapRef *keyName `json:"configMapRef"`
	} `json:"caBundle"`
	ClientTLS *struct {
		SecretRef     objectName `json:"secretRef"`
		CertKey       string     `json:"certKey"`
		PrivateKeyKey string     `json:"privateKeyKey"`
	} `json:"clientTLS"`
	Authorization *struct {
		Type      string  `json:"type"`
		SecretRef keyName `json:"secretRef"`
	} `json:"authorization"`
	BasicAuth *struct {
		SecretRef   objectName `json:"secretRef"`
		UsernameKey string     `json:"usernameKey"`
		PasswordKey string     `json:"passwordKey"`
	} `json:"basicAuth"`
}

type objectName struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

type keyName struct {
	objectName
	Key string `json:"key"`
}

func (o objectName) key(given, byDefault string) *v1alpha1.KeyReference {
	return &v1alpha1.KeyReference{Namespace: o.Namespace, Name: o.Name, Key: cmp.Or(given, byDefault)}
}

func (c *conversion) hooks(from compositeSpec) (*v1alpha1.Hook, error) {
	hook := &v1alpha1.Hook{
		Compatibility: v1alpha1.CompatibilityMetacontroller, GenerateSelector: from.GenerateSelector, IgnoreStatusChanges: from.ParentResource.IgnoreStatusChanges,
	}
	if seconds := from.ResyncPeriodSeconds; seconds != nil {
		hook.ResyncPeriod = fmt.Sprint(max(*seconds, 1), "s")
	}
	var sync *v1alpha1.HookEndpoint
	for _, h := range []struct {
		name string
		from *compositeHook
		into **v1alpha1.HookEndpoint
	}{{"sync", from.Hooks.Sync, &sync}, {"finalize", from.Hooks.Finalize, &hook.Finalize}, {"customize", from.Hooks.Customize, &hook.Customize}} {
		if h.from == nil || h.from.Webhook == nil {
			continue
		}
		var err error
		if *h.into, err = h.from.endpoint(from.EndpointConfigs); err != nil {
			return nil, fmt.Errorf("spec.hooks.%s.webhook: %w", h.name, err)
		}
	}
	if sync == nil {
		return nil, errors.New("spec.hooks.sync.webhook is missing, and a ParentKind's hook needs one")
	}
	hook.Sync = *sync
	return hook, nil
}

func (h *compositeHook) endpoint(configs []endpointConfig) (*v1alpha1.HookEndpoint, error) {
	w := h.Webhook
	endpoint := &v1alpha1.HookEndpoint{URL: w.URL, Strict: w.UnmarshallMode == "strict" || w.UnmarshallMode == "" && h.Version == "v2"}
	if h.Version != "v1" {
		endpoint.Version = h.Version
	}
	// A timeout that is not above 0 stands for the default.
	if timeout, err := time.ParseDuration(w.Timeout); err != nil || timeout > 0 {
		endpoint.Timeout = w.Timeout
	}
	if s := w.Service; w.URL == "" {
		if s == nil || s.Name == "" || s.Namespace == "" || w.Path == nil {
			return nil, errors.New("give a url, or a path and a service with its name and namespace")
		}
		endpoint.URL = fmt.Sprintf("%s://%s.%s:%d%s", cmp.Or(s.Protocol, "http"), s.Name, s.Namespace, cmp.Or(s.Port, 80), *w.Path)
	}
	settings := w.security
	if at := slices.IndexFunc(configs, func(c endpointConfig) bool { return hasHost(endpoint.URL, c.Host) }); at >= 0 && settings == (security{}) {
		settings = configs[at].security
	}
	return endpoint, settings.addTo(endpoint)
}

// hasHost takes a scheme's usual port and none for the same.
func hasHost(address, host string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	usual := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	return strings.EqualFold(strings.TrimSuffix(parsed.Host, usual), strings.TrimSuffix(host, usual))
}

func (s security) addTo(endpoint *v1alpha1.HookEndpoint) error {
	switch ca := s.CABundle; {
	case ca == nil:
	case ca.SecretRef != nil:
		endpoint.CABundleFrom = ca.SecretRef.key(ca.SecretRef.Key, "ca.crt")
	case ca.ConfigMapRef != nil:
		endpoint.CABundleFrom = ca.ConfigMapRef.key(ca.ConfigMapRef.Key, "ca.crt")
		endpoint.CABundleFrom.Kind = "ConfigMap"
	default:
		endpoint.CABundle = []byte(ca.Inline)
	}
	if pair := s.ClientTLS; pair != nil {
		endpoint.ClientCertificate = &v1alpha1.HookClientCertificate{
			Certificate: *pair.SecretRef.key(pair.CertKey, "tls.crt"), PrivateKey: *pair.SecretRef.key(pair.PrivateKeyKey, "tls.key"),
		}
	}
	switch token, basic := s.Authorization, s.BasicAuth; {
	case token != nil && basic != nil:
		return errors.New("it has both authorization and basicAuth: remove one")
	case token != nil:
		endpoint.Authorization = &v1alpha1.HookAuthorization{Scheme: strings.TrimSpace(token.Type), Token: token.SecretRef.key(token.SecretRef.Key, "")}
	case basic != nil:
		endpoint.Authorization = &v1alpha1.HookAuthorization{
			Username: basic.SecretRef.key(basic.UsernameKey, "username"), Password: basic.SecretRef.key(basic.PasswordKey, "password"),
		}
	}
	return nil
}
