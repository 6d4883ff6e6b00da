package watch

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/cenkalti/backoff/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// answerTimeout bounds the wait for the start of a watch, or one page of a list.
const answerTimeout = 30 * time.Second

// Form is the shape in which a projection receives objects.
type Form uint8

// The forms.
const (
	// Whole objects are *unstructured.Unstructured.
	Whole Form = iota
	// Typed objects are of their k8s.io/api type, with no TypeMeta. They travel
	// as protobuf, which costs both ends a fraction of what JSON does.
	Typed
	// Metadata objects are *metav1.PartialObjectMetadata.
	Metadata
	// Raw objects are *RawObject.
	Raw
)

// Object is an object in any form.
type Object interface {
	runtime.Object
	metav1.Object
}

// Client reads from one API server.
type Client struct {
	discovery *discovery.DiscoveryClient
	whole     dynamic.Interface
	metadata  metadata.Interface
	// protobuf decodes into k8s.io/api types, and typed is the dynamic client over it.
	protobuf rest.Interface
	typed    dynamic.Interface
	// raw decodes into RawObjects.
	raw rest.Interface
}

// NewClient returns a client that sends no request yet.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.Timeout = 0                       // it would cut watches
	config.QPS, config.RateLimiter = -1, nil // a Set paces its own lists
	// A compressed watch holds a window at both ends for as long as it lasts.
	config.DisableCompression = true
	// Nobody asked for a deprecated kind by name, so its warning helps nobody.
	config.WarningHandler, config.WarningHandlerWithContext = nil, rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}

	c := &Client{}
	if c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.whole, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	config.ContentConfig = rest.ContentConfig{
		AcceptContentTypes:   runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON,
		ContentType:          runtime.ContentTypeProtobuf,
		NegotiatedSerializer: protobufCodecs{scheme.Codecs.WithoutConversion()},
	}
	if c.protobuf, err = rest.UnversionedRESTClientForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	c.typed = dynamic.New(c.protobuf)
	config.ContentConfig = rawContent()
	c.raw, err = rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return c, err
}

// query is what a list or a watch asks for.
type query struct {
	resource  Resource
	namespace string
	form      Form
}

func (c *Client) watch(ctx context.Context, q query, options metav1.ListOptions) (apiwatch.Interface, error) {
	resource := q.resource.GroupVersionResource()
	switch q.form {
	case Typed:
		return c.typed.Resource(resource).Namespace(q.namespace).Watch(ctx, options)
	case Raw:
		return dynamic.New(c.raw).Resource(resource).Namespace(q.namespace).Watch(ctx, options)
	case Metadata:
		return c.metadata.Resource(resource).Namespace(q.namespace).Watch(ctx, options)
	default:
		return c.whole.Resource(resource).Namespace(q.namespace).Watch(ctx, options)
	}
}

func (c *Client) list(ctx context.Context, q query, options metav1.ListOptions) (runtime.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	resource := q.resource.GroupVersionResource()
	switch q.form {
	case Typed:
		return q.request(c.protobuf, options).Do(ctx).Get()
	case Raw:
		options.Limit = rawPageSize
		result := q.request(c.raw, options).Do(ctx)
		if err := result.Error(); err != nil {
			return nil, err
		}
		data, _ := result.Raw()
		return decodeRawList(data, q.resource)
	case Metadata:
		return c.metadata.Resource(resource).Namespace(q.namespace).List(ctx, options)
	default:
		return c.whole.Resource(resource).Namespace(q.namespace).List(ctx, options)
	}
}

// request is a list. The dynamic client's would decode into maps, whatever lies beneath it.
func (q query) request(client rest.Interface, options metav1.ListOptions) *rest.Request {
	return q.resource.Address(client.Get(), q.namespace).SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// Address points a request at the resource, in a namespace or in none.
func (r Resource) Address(request *rest.Request, namespace string) *rest.Request {
	root := "/apis"
	if r.Group == "" {
		root = "/api"
	}
	return request.AbsPath(path.Join(root, r.APIVersion())).NamespaceIfScoped(namespace, namespace != "").Resource(r.Plural)
}

// permission says what to grant for the query to succeed.
func (q query) permission() string {
	scope := "cluster-wide"
	if q.namespace != "" {
		scope = "in namespace " + q.namespace
	}
	return fmt.Sprintf("forbidden: grant list and watch on %s %s", q.resource.GroupResource(), scope)
}

func newBackOff(first, longest time.Duration) backoff.BackOff {
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(first),
		backoff.WithMaxInterval(longest),
		backoff.WithMultiplier(2),
		backoff.WithMaxElapsedTime(0), // never give up
	)
}
