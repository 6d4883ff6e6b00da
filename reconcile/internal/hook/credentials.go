package hook

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

const (
	// credentialsLife is how long a rotated credential goes unnoticed while calls succeed.
	credentialsLife = time.Minute
	// shortestLife keeps the failures of many parents from each costing reads.
	shortestLife = time.Second
)

// Reader reads the Secrets and ConfigMaps that hold credentials.
type Reader interface {
	Get(context.Context, watch.Resource, types.NamespacedName) (*unstructured.Unstructured, error)
}

// credentials are the values that an endpoint refers to.
type credentials map[*v1alpha1.KeyReference]string

// connector keeps the connections to one endpoint, and makes them anew when its
// credentials change. It is safe for concurrent use.
type connector struct {
	spec *v1alpha1.HookEndpoint
	// caBundle is used unless the endpoint reads one.
	caBundle []byte
	reader   Reader
	idle     int

	mu      sync.Mutex
	current *connection
	readAt  time.Time
	life    time.Duration
}

// connection is never changed.
type connection struct {
	*http.Client
	credentials   credentials
	authorization string
}

func (c *connector) connect(ctx context.Context) (*connection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil && time.Since(c.readAt) < c.life {
		return c.current, nil
	}
	values := credentials{}
	for _, ref := range parentkind.References(c.spec) {
		value, err := c.read(ctx, ref)
		if err != nil {
			return nil, fmt.Errorf("%s %s/%s: %w", cmp.Or(ref.Kind, "Secret"), ref.Namespace, ref.Name, err)
		}
		values[ref] = value
	}
	if c.current == nil || !maps.Equal(values, c.current.credentials) {
		fresh, err := c.newConnection(values)
		if err != nil {
			return nil, err
		}
		if c.current != nil {
			c.current.CloseIdleConnections()
		}
		c.current = fresh
	}
	c.readAt, c.life = time.Now(), credentialsLife
	return c.current, nil
}

// distrust has the credentials read again soon, after a call that has failed.
func (c *connector) distrust() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.life = shortestLife
}

func (c *connector) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil {
		c.current.CloseIdleConnections()
	}
}

func (c *connector) read(ctx context.Context, ref *v1alpha1.KeyReference) (string, error) {
	resource := watch.GuessResource(schema.GroupVersionKind{Version: "v1", Kind: cmp.Or(ref.Kind, "Secret")})
	object, err := c.reader.Get(ctx, resource, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	switch {
	case apierrors.IsNotFound(err):
		return "", errors.New("it does not exist: create it")
	case apierrors.IsForbidden(err):
		return "", errors.New("an administrator must grant Brood list on it")
	case err != nil:
		return "", err
	}
	value, found, _ := unstructured.NestedString(object.Object, "data", ref.Key)
	if !found {
		return "", fmt.Errorf("it has no key %q: add it", ref.Key)
	}
	if resource.GroupKind() != secrets {
		return value, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	return string(decoded), err
}

func (c *connector) newConnection(values credentials) (*connection, error) {
	config, bundle := &tls.Config{MinVersion: tls.VersionTLS12}, c.caBundle
	if c.spec.CABundleFrom != nil {
		bundle = []byte(values[c.spec.CABundleFrom])
	}
	if len(bundle) > 0 || c.spec.CABundleFrom != nil {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, errors.New("caBundleFrom names a value that holds no PEM certificate")
		}
	}
	if pair := c.spec.ClientCertificate; pair != nil {
		certificate, err := tls.X509KeyPair([]byte(values[&pair.Certificate]), []byte(values[&pair.PrivateKey]))
		if err != nil {
			return nil, fmt.Errorf("clientCertificate: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return &connection{credentials: values, authorization: values.header(c.spec.Authorization), Client: &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxHeaderBytes,
			MaxIdleConnsPerHost: c.idle, IdleConnTimeout: time.Minute, TLSClientConfig: config,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (c credentials) header(auth *v1alpha1.HookAuthorization) string {
	switch {
	case auth == nil:
		return ""
	case auth.Token != nil:
		return cmp.Or(auth.Scheme, "Bearer") + " " + strings.TrimSpace(c[auth.Token])
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(strings.TrimSpace(c[auth.Username])+":"+strings.TrimSpace(c[auth.Password])))
}
