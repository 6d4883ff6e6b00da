// Package kube is the controller's one package that changes anything on the API
// server, but for the Lease. It also makes the live reads that guard those changes.
//
// Every request has a deadline. A status or an object is sent once: whoever
// retries does so from the state that holds then. Statuses, children and Events
// have separate rate limits, so that a flood of one does not delay the others.
package kube

import (
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	authorizationv1 "k8s.io/client-go/kubernetes/typed/authorization/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
)

const (
	// fieldManager is Brood's name in managedFields.
	fieldManager   = "brood"
	requestTimeout = 15 * time.Second
	acceptMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
)

// Client is safe for concurrent use.
type Client struct {
	status rest.Interface
	// children is for every request that concerns a child, or guards one that does.
	children dynamic.Interface
	// metadata and metadataPatches share its rate limit, and receive no more than metadata.
	metadata        metadata.Interface
	metadataPatches dynamic.Interface
	reviews         authorizationv1.SelfSubjectAccessReviewInterface
	events          corev1.EventInterface
}

// New returns a Client that sends up to qps requests a second of each sort.
func New(config *rest.Config, qps float32) (*Client, error) {
	config = rest.CopyConfig(config)
	config.Timeout = requestTimeout
	config.QPS, config.Burst, config.RateLimiter = qps, max(1, int(2*qps)), nil
	config.WarningHandler, config.WarningHandlerWithContext = nil, rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}

	c := &Client{}
	if c.status, err = newREST(config, httpClient, runtime.ContentTypeJSON); err != nil {
		return nil, err
	}
	shared := rest.CopyConfig(config)
	shared.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, config.Burst)
	if c.children, err = newDynamic(shared, httpClient, runtime.ContentTypeJSON); err != nil {
		return nil, err
	}
	if c.metadataPatches, err = newDynamic(shared, httpClient, acceptMetadata); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(shared, httpClient); err != nil {
		return nil, err
	}
	authorization, err := authorizationv1.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	core, err := corev1.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	c.reviews, c.events = authorization.SelfSubjectAccessReviews(), core.Events("")
	return c, nil
}

func newDynamic(config *rest.Config, httpClient *http.Client, accept string) (dynamic.Interface, error) {
	client, err := newREST(config, httpClient, accept)
	return dynamic.New(client), err
}

// newREST returns a client that sends each request once.
func newREST(config *rest.Config, httpClient *http.Client, accept string) (rest.Interface, error) {
	config = dynamic.ConfigFor(config)
	config.AcceptContentTypes = accept
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return once{client}, err
}

// once turns off the client's own retries, which would hold a worker for ten
// seconds and send a stale body at the end of them.
type once struct {
	rest.Interface
}

func (c once) Get() *rest.Request    { return c.Interface.Get().MaxRetries(0) }
func (c once) Post() *rest.Request   { return c.Interface.Post().MaxRetries(0) }
func (c once) Put() *rest.Request    { return c.Interface.Put().MaxRetries(0) }
func (c once) Delete() *rest.Request { return c.Interface.Delete().MaxRetries(0) }
func (c once) Patch(patchType types.PatchType) *rest.Request {
	return c.Interface.Patch(patchType).MaxRetries(0)
}
